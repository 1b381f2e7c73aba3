"""The command `matrix`."""

from pathlib import Path
from typing import Annotated, get_args

import typer

import pawlak
from pawlak import choices, progress
from pawlak.cli.options import Json, Verbatim
from pawlak.cli.output import TABLE_OR_LATEX, output_flag
from pawlak.cli.running import show, show_json
from pawlak.cli.table_options import GivenTable


def matrix(
    given: GivenTable,
    kind: Annotated[
        choices.MatrixKind, typer.Option(help="Which pairs of rows to store.")
    ] = "sidm",
    function: Annotated[
        bool, typer.Option("--function", help="Give the discernibility function, however large.")
    ] = False,
    count: Annotated[
        bool, typer.Option("--count", help="Only count what each kind would store.")
    ] = False,
    simplified: Annotated[
        bool, typer.Option("--simplified", help="Give the table with equal rows merged instead.")
    ] = False,
    json: Json = False,
    output: Annotated[
        Path | None, output_flag("Write it as LaTeX (.tex) or as a table."), TABLE_OR_LATEX
    ] = None,
    verbatim: Verbatim = False,
) -> None:
    """Show a discernibility matrix: for pairs of rows, the columns that tell them apart."""
    from pawlak.views import matrix_text, records

    if function + count + simplified > 1:
        raise pawlak.PawlakError("Give only one of --function, --count and --simplified")
    if output and count:
        raise pawlak.PawlakError("Counting builds no matrix to write. Leave out --count or -o")
    found = pawlak.matrix(given.open(), kind)
    if count:
        every = list(map(found.of_kind, get_args(choices.MatrixKind)))
        if json:
            show_json(records.counts_record(every))
        else:
            show(matrix_text.counts_text(every))
        return
    if output:
        found.write(output, simplified=simplified, verbatim=verbatim)
        progress.announce(f"Wrote the {'simplified table' if simplified else 'matrix'} to {output}")
    small = matrix_text.is_small(found)
    if json and simplified:
        show_json(records.simplified_record(found))
    elif json:
        show_json(records.matrix_record(found, function=function or small, cells=small))
    elif simplified:
        show(matrix_text.simplified_text(found))
    else:
        show(matrix_text.matrix_text(found, function=function or small))
