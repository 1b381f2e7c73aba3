"""The marks `*` and `?`, and which missing cells mean "any value" and which "lost"."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pawlak.data.cells import Cells, python_values
from pawlak.data.parsing.cleaning import BLANK, PADDING, is_text
from pawlak.data.source import Source
from pawlak.data.symbols import code_cells

ANY_MARK, LOST_MARK = "*", "?"


def without_marks(source: Source) -> Source:
    """The same table with null for `*`, `?` and empty text, even if it is then taken as it is."""
    return replace(source, fetch=partial(_fetch_unmarked, source))


def _fetch_unmarked(source: Source, position: int) -> Cells:
    return unmarked(source.fetch(position))


def unmarked(cells: Cells) -> Cells:
    """The same cells with null for `*`, `?` and empty text."""
    if not (is_marked := rows_marked(cells, ANY_MARK, *BLANK)).any():
        return cells
    if isinstance(cells, np.ndarray):
        return np.where(is_marked, np.array(None), cells)
    return pc.if_else(is_marked, pa.scalar(None, cells.type), cells)


def rows_marked(cells: Cells, *marks: str) -> NDArray[np.bool_]:
    """Flag the cells that hold one of these texts."""
    holds_text = cells.dtype == object if isinstance(cells, np.ndarray) else is_text(cells.type)
    if not holds_text or not len(cells):
        return np.zeros(len(cells), np.bool_)
    column, values = code_cells(cells)
    listed: list[Any] = python_values(values)
    is_mark = [isinstance(value, str) and value.strip(PADDING) in marks for value in listed]
    return np.array(is_mark).take(column.codes)
