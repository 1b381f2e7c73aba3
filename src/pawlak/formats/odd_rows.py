"""Rows that may not be data: short ones, totals, footers and repeated headers."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pawlak.data.parsing.numbers import is_number, try_cast
from pawlak.formats.grid import TextGrid, trimmed_row
from pawlak.formats.heading import SPACES, doubtful_row_error, ragged_row_error
from pawlak.formats.texts import FEW_ROWS, Positions, rows_where

TOTALS = (
    *("total", "totals", "grand total", "subtotal", "sum", "totale", "totaal", "summe", "gesamt"),
    *("razem", "suma", "итого", "合计", "总计", "小计", "合計", "總計", "합계"),
)
SUMMARIES = (
    *(*TOTALS, "average", "avg", "mean", "median", "minimum", "maximum", "count", "std", "stdev"),
    *("mittelwert", "moyenne", "promedio", "gemiddelde", "średnia", "среднее", "平均", "평균"),
)
# These are also people's names, so the row's numbers must bear them out.
EXTREMES = ("min", "max")


def refuse_odd_rows(
    grid: TextGrid,
    names: Sequence[str],
    to_check: NDArray[np.bool_],
    first: int,
    title: str,
) -> None:
    """Raise if a row flagged in `to_check` is short, a total, a footer or the header again.

    `first` is the number that messages give to the first row.
    """

    def cells_of(row: int) -> list[str]:
        return list(trimmed_row(grid, row))

    def among(rows: Positions) -> list[int]:
        return list(map(int, rows[to_check[rows]][:FEW_ROWS]))

    def is_label(texts: Any) -> Any:
        return pc.is_in(pc.utf8_lower(texts), pa.array([names[0].lower(), *TOTALS]))

    if not to_check.any():
        return
    last_column = grid.column(-1)
    if last_column.null_count and (short := among(np.flatnonzero(last_column.is_null()))):
        if _is_total(cells_of(short[0]), TOTALS):
            raise doubtful_row_error(short[0] + first, "a totals row", title)
        length = sum(cell is not None for cell in grid.row(short[0]))
        raise ragged_row_error(short[0] + first, length, len(names), title)

    labelled = {row: cells_of(row) for row in among(rows_where(grid.column(0), is_label))}
    headers = [row for row, cells in labelled.items() if cells == names]
    # Among letters, or where a column is named after its value, a row may equal the header.
    if headers and max(map(len, names)) > 2 and _occur_together(grid, names):
        raise doubtful_row_error(headers[0] + first, "the header again", title)
    totals = [row for row, cells in labelled.items() if _is_total(cells, TOTALS)]
    if totals and all("" in labelled[row] for row in totals):
        raise doubtful_row_error(totals[0] + first, "a totals row", title)

    last = len(to_check) - 1 - int(to_check[::-1].argmax())
    if last >= 2 and (what := _last_row_kind(grid, cells_of(last), last, to_check)):
        raise doubtful_row_error(last + first, what, title)


def _last_row_kind(
    grid: TextGrid, cells: Sequence[str], last: int, rows: NDArray[np.bool_]
) -> str | None:
    """Describe the last row if it is a footer or a total, and otherwise return None."""
    place = next((place for place, cell in enumerate(cells) if cell), 0)
    label = cells[place]
    alone = len(cells) > 2 and not any(cells[place + 1 :]) and not is_number(label)
    is_footer = alone and re.search(r"[ :]|^[#*`=]", label)
    is_total = label.lower().rstrip(": ") in TOTALS or _is_total(cells, SUMMARIES)
    if _is_total(cells, EXTREMES):
        numbers = (_numbers(grid.column(p), rows) for p, c in enumerate(cells) if is_number(c))
        extreme = pc.min if "min" in "".join(cells).lower() else pc.max
        is_total = all(each and extreme(each[:-1]) == each[-1] for each in numbers)
    if (is_footer or is_total) and len(_rows_with(grid.column(place), label)) == 1:
        return "a totals row" if is_total else "a footer"
    filled = [grid.column(place) for place in [p for p, cell in enumerate(cells) if cell][-3:]]
    is_sum = len(filled) > 1 and all(
        _adds_up(column, rows, last, start)
        for start in (max(0, last - FEW_ROWS), 0)
        for column in filled
    )
    return "a totals row" if is_sum else None


def _rows_with(column: pa.ChunkedArray, text: str) -> Positions:
    return rows_where(column, lambda texts: pc.equal(texts, text))


def _occur_together(grid: TextGrid, names: Sequence[str]) -> bool:
    """Whether the first and the last name occur in the same rows only."""
    return np.array_equal(
        _rows_with(grid.column(0), names[0]), _rows_with(grid.column(-1), names[-1])
    )


def _is_total(cells: Sequence[str], labels: Iterable[str]) -> bool:
    """Whether a row is one of the labels followed by numbers only."""
    label, *rest = [cell for cell in cells if cell.strip("-")] or [""]
    label = label.lower().rstrip(": ")
    # "Total (4 regions)" is a label too, where it leaves some cell empty. "Total Recall" need not.
    named = label in labels or ("" in cells and label.partition(" ")[0] in labels)
    return named and bool(rest) and all(map(is_number, rest))


def _numbers(column: pa.ChunkedArray, rows: NDArray[np.bool_]) -> Any:
    """The filled cells of some rows, or None unless they are all plain numbers."""
    texts = pc.utf8_trim(column.filter(rows).cast(pa.string()), SPACES)
    return try_cast(texts.filter(pc.not_equal(texts, "")), pa.float64())


def _adds_up(column: pa.ChunkedArray, rows: NDArray[np.bool_], last: int, start: int) -> bool:
    """Whether the number in row `last` is the sum of those above it.

    With `start` above 0 this is only a quick test that it exceeds the sum from that row on.
    """
    span = slice(start, last + 1)
    if (numbers := _numbers(column[span], rows[span])) is None:
        return False
    parts, total = numbers[:-1], numbers[-1].as_py()
    above = pc.sum(parts, min_count=0).as_py()
    if start:
        return bool(abs(total) > abs(above))
    return bool(np.count_nonzero(parts) >= 3 and total > 3) and math.isclose(above, total)
