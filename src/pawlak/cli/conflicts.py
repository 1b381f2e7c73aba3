"""The command `conflicts`."""

from pathlib import Path
from typing import Annotated

import typer

from pawlak import progress
from pawlak.cli.options import Json, Verbatim, split_names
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
        Path | None, typer.Option("-o", "--output", help="Write every group's rows as a table.")
    ] = None,
    verbatim: Verbatim = False,
) -> None:
    """List rows that agree on some columns but not on the decision, the likeliest errors first."""
    from pawlak.analysis.conflicts import conflicts as find_conflicts
    from pawlak.formats.writing import check_table_target
    from pawlak.views.conflicts import conflicts_record, conflicts_text

    if output:
        check_table_target(output, given.file)
    table = given.open()
    found = find_conflicts(
        table, split_names(attributes, table.source.names) if attributes else None
    )
    if output:
        found.write(output, verbatim=verbatim)
        progress.announce(f"Wrote {output}")
    if json:
        show_json(conflicts_record(found))
    else:
        show(conflicts_text(found, top))
