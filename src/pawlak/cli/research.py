"""The commands `significance`, `bireducts` and `minimal-rules`."""

from pathlib import Path
from typing import Annotated

import typer

import pawlak
from pawlak import choices, progress
from pawlak.cli.options import Json, Seed
from pawlak.cli.output import TABLE_OR_LATEX, output_flag
from pawlak.cli.running import show, show_json, show_lines
from pawlak.cli.table_options import GivenTable
from pawlak.errors import PawlakError

Output = Annotated[
    Path | None, output_flag("Write the result as a table, or as .tex."), TABLE_OR_LATEX
]


def significance(
    given: GivenTable,
    measure: Annotated[choices.Measure, typer.Option(help="What is weighed.")] = "entropy",
    seed: Seed = 0,
    json: Json = False,
    output: Output = None,
) -> None:
    """Weigh each column: what is lost without it, what it gives alone, and its share."""
    from pawlak.views.records import table_record
    from pawlak.views.research_text import significance_text

    found = pawlak.significance(given.open(), measure, seed=seed)
    _write(found, output)
    if json:
        scores = [each._asdict() for each in found]
        show_json(table_record(found.table) | {"measure": measure, "attributes": scores})
    else:
        show(significance_text(found))


def bireducts(
    given: GivenTable,
    n: Annotated[int, typer.Option("-n", help="How many to draw.")] = 100,
    epsilon: Annotated[float, typer.Option(help="The share of rows that may be left out.")] = 0.1,
    seed: Seed = 0,
    json: Json = False,
    output: Output = None,
) -> None:
    """Draw bireducts: few columns, and the rows that they decide without contradiction."""
    from pawlak.views.records import table_record
    from pawlak.views.research_text import bireducts_text

    found = pawlak.bireducts(given.open(), n, epsilon=epsilon, seed=seed)
    _write(found, output)
    if json:
        drawn = [{"attributes": each.attributes, "rows": each.rows.tolist()} for each in found]
        show_json(table_record(found.table) | {"bireducts": drawn})
    else:
        show(bireducts_text(found))


def minimal_rules(
    given: GivenTable,
    row: Annotated[
        int | None, typer.Option(help="Only this row's rules, numbered as in the file.")
    ] = None,
    max_length: Annotated[int | None, typer.Option(help="The most conditions in a rule.")] = None,
    min_support: Annotated[int, typer.Option(help="The fewest rows a rule is right on.")] = 1,
    time_limit: Annotated[
        float | None, typer.Option(help="When to stop searching.", metavar="SECONDS")
    ] = None,
    count: Annotated[bool, typer.Option("--count", help="Print only their number.")] = False,
) -> None:
    """Print every minimal rule as it is found, or the local reducts of one row."""
    table = given.open()
    position = None
    if row is not None:
        numbers = list(map(table.source.row_number, range(table.source.n_rows)))
        if row not in numbers:
            raise PawlakError(
                f"The table has no row {row}. Its rows are numbered as in the file, "
                f"from {numbers[0]} to {numbers[-1]}."
            )
        position = numbers.index(row)
    found = pawlak.minimal_rules(
        table, position, max_length=max_length, min_support=min_support, time_limit=time_limit
    )
    show_lines([str(found.count())] if count else map(repr, found))
    if not found.complete:
        progress.announce(f"Incomplete: the time limit came after {found.found:,} rules.")


def _write(found: "pawlak.Significance | pawlak.Bireducts", output: Path | None) -> None:
    from pawlak.formats.writing import write_result

    if output:
        write_result(found.to_frame("pyarrow"), output, found.table.source.origin)
        progress.announce(f"Wrote {output}")
