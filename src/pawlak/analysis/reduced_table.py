"""Saving a table with only some of its conditions."""

import os
from collections.abc import Iterable

from pawlak.data.frames import cells_of
from pawlak.data.source import Name
from pawlak.formats.writing import write_columns
from pawlak.table.decision_table import DecisionTable


def write_reduced(
    table: DecisionTable,
    attributes: Iterable[Name],
    path: str | os.PathLike[str],
    *,
    verbatim: bool,
) -> None:
    """Write these conditions, the decision and any weights, with their original values."""
    source, names = table.source, [*attributes, *table.decision]
    names += [each.name for each in table.local.notable if each.role == "weight"]
    if source.weights is not None:
        source = source.with_column("weight", cells_of(source.weights))
        names.append(source.names[-1])
    write_columns(source, names, path, table.decision, verbatim=verbatim)
