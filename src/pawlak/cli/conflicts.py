"""The command `conflicts`."""

from pathlib import Path
from typing import Annotated

import typer

import pawlak
from pawlak import progress
from pawlak.cli.options import Json, Verbatim, split_names
from pawlak.cli.output import TABLE, output_flag
from pawlak.cli.running import show, show_json
from pawlak.cli.table_options import GivenTable


def conflicts(
    given: GivenTable,
    attributes: Annotated[
        list[str] | None,
        typer.Argument(help="The columns that should decide. All by default.", metavar="COLUMN..."),
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many groups to show.")] = 20,
    json: Json = False,
    output: Annotated[
        Path | None, output_flag("Write every group's rows as a table."), TABLE
    ] = None,
    verbatim: Verbatim = False,
) -> None:
    """List rows that agree on some columns but not on the decision, the likeliest errors first."""
    from pawlak.views.conflicts import conflicts_record, conflicts_text

    table = given.open()
    found = pawlak.conflicts(
        table, split_names(attributes, table.source.names) if attributes else None
    )
    if output:
        found.write(output, verbatim=verbatim)
        progress.announce(f"Wrote {output}")
    if json:
        show_json(conflicts_record(found))
    else:
        show(conflicts_text(found, top))
