"""Rows and tables as the papers write them."""

from collections import Counter
from collections.abc import Sequence
from itertools import count
from typing import TypeAlias

import numpy as np

from pawlak.analysis.naming import unused_suffix
from pawlak.reduction.matrix_kinds import Universe
from pawlak.table.decision_table import DecisionTable

# Columns of text by their headers. The first has the rows' names.
Sheet: TypeAlias = dict[str, Sequence[str | None]]
CORNER = "U"


def textbook_names(table: DecisionTable, positions: Sequence[int]) -> list[str]:
    """The rows' own names, or else x1 for the first row, x2 for the second and so on.

    A name that several of these rows share is followed by that number.
    """
    numbered = [f"x{position + 1}" for position in positions]
    if all(column.role != "identifier" for column in table.describe()):
        return numbered
    names = table.row_names(positions)
    uses = Counter([CORNER, *names])
    return [n if uses[n] == 1 else f"{n} ({x})" for n, x in zip(names, numbered, strict=True)]


def simplified_table(table: DecisionTable, universe: Universe) -> Sheet:
    """One row for each class of equal rows. An inconsistent class gets a fresh decision."""
    rows = universe.simplified
    positions = table.data.positions(rows)
    sheet: Sheet = {}
    for attribute, name in enumerate(table.conditions):
        codes = table.data.columns[attribute].codes[rows]
        _, firsts, numbers = np.unique(codes, return_index=True, return_inverse=True)
        texts = [_text(table.value(name, position)) for position in positions[firsts].tolist()]
        sheet[str(name)] = [texts[number] for number in numbers.tolist()]
    if table.decision:
        decisions = list(map(_text, table.decision_values))
        taken = set(decisions)
        fresh = (mark for number in count(1) if (mark := f"?{number}") not in taken)
        sheet[", ".join(map(str, table.decision))] = [
            next(fresh) if label == universe.undecided else decisions[label]
            for label in universe.labels[rows].tolist()
        ]
    corner = CORNER + unused_suffix([CORNER], sheet)
    return {corner: textbook_names(table, positions.tolist()), **sheet}


def _text(value: object) -> str | None:
    if isinstance(value, tuple):
        return ", ".join(map(str, value))
    return None if value is None else str(value)
