"""The command `select`."""

from pathlib import Path
from typing import Annotated

import typer

import pawlak
from pawlak import progress
from pawlak.cli.options import Exclude, Json, Require, Seed, Verbatim, split_names
from pawlak.cli.output import TABLE, output_flag
from pawlak.cli.running import show, show_json
from pawlak.cli.table_options import GivenTable


def select(
    given: GivenTable,
    k: Annotated[
        int | None,
        typer.Option(
            "-k", "--k", help="How many columns. As many as help by default.", metavar="N"
        ),
    ] = None,
    require: Require = None,
    exclude: Exclude = None,
    seed: Seed = 0,
    json: Json = False,
    output: Annotated[
        Path | None, output_flag("Write the selected columns and the decision."), TABLE
    ] = None,
    verbatim: Verbatim = False,
) -> None:
    """Find the columns that really matter on a noisy table, best first, and any leaks."""
    from pawlak.views import selection

    table = given.open()
    found = pawlak.select(
        table,
        k,
        require=split_names(require, table.source.names),
        exclude=split_names(exclude, table.source.names),
        seed=seed,
    )
    if output:
        found.write(output, verbatim=verbatim)
        progress.announce(f"Wrote the selected columns to {output}")
    if json:
        show_json(selection.selection_record(found))
    else:
        show(selection.selection_text(found))
