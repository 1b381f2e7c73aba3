"""The command `predict`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import pawlak
from pawlak import progress
from pawlak.cli.options import Json, Verbatim
from pawlak.cli.output import TABLE, output_flag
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
        Path | None, output_flag("Write the labelled table to this file."), TABLE
    ] = None,
    verbatim: Verbatim = False,
) -> None:
    """Label each row of a file with a saved model, and print the table as CSV."""
    from pawlak.data.cells import python_values
    from pawlak.formats.writing import csv_text, with_added, write_table
    from pawlak.models.labelling import Labelling

    loaded = pawlak.load(model)
    source = loaded.rows_of(pawlak.DecisionTable(given.read()))
    labelling = Labelling(loaded, source, probabilities, explain)
    parts = list(labelling) if json else labelling
    if output:
        rows = with_added(source, parts, output)
        write_table(rows, output, storage=source.storage, verbatim=verbatim)
        progress.announce(f"Wrote {output}")
    elif not json:
        for lines in csv_text(with_added(source, parts, None), source.storage, verbatim=verbatim):
            show_exactly(lines.removesuffix("\n"))
    notes = [*source.notes, *labelling.notes]
    if json:
        listed: dict[str, list[Any]] = {}
        for part in parts:
            for name in part.column_names:
                listed.setdefault(name, []).extend(python_values(part[name]))
        show_json({"rows": source.n_rows, "notes": notes} | listed)
    for note in () if json else notes:
        progress.announce(note)
