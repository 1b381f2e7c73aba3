"""Searching a text column. A dictionary column is searched through its distinct values.

A null marks a cell of a row that ended early, and counts as empty text.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pawlak.formats.heading import SPACES

Positions = NDArray[np.intp]

# This many rows may be looked at one by one.
FEW_ROWS = 20


def distinct_texts(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Every text of a column at least once."""
    if pa.types.is_dictionary(column.type):
        return pa.chunked_array([chunk.dictionary for chunk in column.chunks], pa.string())
    return column


def may_contain(texts: pa.Array, marks: bytes) -> bool:
    """Whether the texts' buffer holds one of these bytes. False means that no text does."""
    data = np.frombuffer(texts.buffers()[2] or b"", np.uint8)
    return bool(data.min(initial=255) <= max(marks)) and any(mark in data for mark in marks)


def rows_where(column: pa.ChunkedArray, test: Callable[[Any], Any]) -> Positions:
    """The rows whose text, without spaces round it, passes a test."""
    if pa.types.is_dictionary(column.type) and not column.null_count:
        passing = test(pc.utf8_trim(distinct_texts(column), SPACES))
        if not pc.any(passing).as_py():
            return np.empty(0, np.intp)
    return np.flatnonzero(test(pc.utf8_trim(padded(column.cast(pa.string())), SPACES)))


def blank_cells(column: pa.ChunkedArray) -> Positions:
    """The rows in which a column is empty."""
    return rows_where(column, lambda texts: pc.equal(texts, ""))


def padded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Replace nulls by empty text."""
    return column.cast(pa.string()).fill_null("") if column.null_count else column


def take_texts(column: pa.ChunkedArray, rows: Positions) -> pa.ChunkedArray:
    """Select rows by rising position. Arrow's `take` would first copy all chunks into one."""
    if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
        return column.slice(rows[0], len(rows))
    wanted = np.zeros(len(column), bool)
    wanted[rows] = True
    return column.filter(wanted)
