"""The command `predict`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import pawlak
from pawlak import progress
from pawlak.cli.options import Json, Verbatim
from pawlak.cli.running import show_exactly, show_json
from pawlak.cli.table_options import GivenFile


def predict(
    model: Annotated[Path, typer.Argument(help="A saved model.", metavar="MODEL", readable=False)],
    given: GivenFile,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Add each decision's probability.")
    ] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add the rule or path that decided each row.")
    ] = False,
    json: Json = False,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="Write the labelled table to this file.")
    ] = None,
    verbatim: Verbatim = False,
) -> None:
    """Label each row of a file with a saved model, and print the table as CSV."""
    from pawlak.data.cells import python_values
    from pawlak.data.parsing.cleaning import Cleaner
    from pawlak.formats.writing import check_table_target, csv_text, stored_cells, write_table
    from pawlak.models.labelling import prediction_columns

    if output:
        check_table_target(output, given.file, model)
    loaded, source = pawlak.load(model), given.read()
    added, unmatched = prediction_columns(
        loaded, source, probabilities=probabilities, explain=explain
    )
    notes = list(source.notes)
    if unmatched:
        rows = f"{unmatched:,} of {source.n_rows:,} rows"
        notes.append(f"No rule matched {rows}, which got the most frequent decision.")
    if output or not json:
        cleaner = Cleaner(source)
        columns: dict[Any, Any] = {n: stored_cells(cleaner, n, output) for n in source.names}
        if output:
            write_table(columns | added, output, storage=source.storage, verbatim=verbatim)
            progress.announce(f"Wrote {output}")
        else:
            for lines in csv_text(columns | added, source.storage, verbatim=verbatim):
                show_exactly(lines.removesuffix("\n"))
    if json:
        listed = {name: python_values(cells) for name, cells in added.items()}
        show_json({"rows": source.n_rows, "notes": notes} | listed)
    for note in () if json else notes:
        progress.announce(note)
