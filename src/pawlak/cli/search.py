"""The commands `reducts` and `rank`."""

import sys
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

import pawlak
from pawlak import progress
from pawlak.cli.options import (
    Exclude,
    Json,
    Precision,
    Preserve,
    Require,
    Seed,
    Verbatim,
    split_names,
)
from pawlak.cli.output import TABLE, output_flag
from pawlak.cli.running import show, show_json, show_lines
from pawlak.cli.table_options import GivenTable

TERMINAL_LIMIT = 50


def reducts(
    given: GivenTable,
    count: Annotated[bool, typer.Option("--count", help="Only count them.")] = False,
    limit: Annotated[
        int | None,
        typer.Option(help=f"Stop after this many: {TERMINAL_LIMIT} on a terminal.", metavar="N"),
    ] = None,
    max_size: Annotated[
        int | None, typer.Option(help="Only reducts of at most this many columns.", metavar="N")
    ] = None,
    time_limit: Annotated[
        float | None, typer.Option(help="Stop after this long.", metavar="SECONDS")
    ] = None,
    preserve: Preserve = "positive-region",
    precision: Precision = None,
    require: Require = None,
    exclude: Exclude = None,
    json: Json = False,
    output: Annotated[Path | None, output_flag("Write the list as text, a reduct a line.")] = None,
) -> None:
    """List or count all the reducts."""
    from pawlak.formats.output import replacing
    from pawlak.views import search

    table = given.open()
    capped = limit is None and not count and not output and sys.stdout.isatty()
    found = pawlak.reducts(
        table,
        preserve=preserve,
        precision=precision,
        require=split_names(require, table.source.names),
        exclude=split_names(exclude, table.source.names),
        max_size=max_size,
        limit=TERMINAL_LIMIT if capped else limit,
        time_limit=time_limit,
    )
    if count:
        found.count()
    if json:
        lines = search.reducts_json(found, listed=not count)
    else:
        lines = chain(search.reduct_lines(found), search.reducts_summary(found, max_size))
        for note in (*search.caveats(table), *table.notes):
            progress.announce(f"Note: {note}")
    if output:
        with replacing(output, given.file) as draft, draft.open("w", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)
        lines = search.reducts_summary(found, max_size)
    show_lines(lines)
    if capped and not found.complete:
        progress.announce(
            "Use --limit 1000 for more, --count to count them, or -o reducts.txt for all."
        )


def rank(
    given: GivenTable,
    trials: Annotated[
        int | None, typer.Option(help="How many sub-tables to reduce: 100 or more.", metavar="N")
    ] = None,
    epsilon: Annotated[
        float, typer.Option(help="The share of its information that each reduct may lose.")
    ] = 0.1,
    seed: Seed = 0,
    json: Json = False,
    output: Annotated[Path | None, output_flag("Write the ranking as a table."), TABLE] = None,
    verbatim: Verbatim = False,
) -> None:
    """Rank the columns by their part in many approximate reducts."""
    from pawlak.formats.writing import write_table
    from pawlak.views import search

    ranking = pawlak.rank(given.open(), trials=trials, epsilon=epsilon, seed=seed)
    if output:
        write_table(ranking.to_frame("pyarrow").to_reader(), output, verbatim=verbatim)
        progress.announce(f"Wrote {output}")
    if json:
        show_json(search.ranking_record(ranking))
    else:
        show(search.ranking_text(ranking))
