"""Which rows and columns below the heading are data, for text files and sheets alike.

Cells are text here. A null stands where a row ended early.
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pawlak.errors import PawlakError
from pawlak.formats.heading import SAVED_INDEX, SPACES, Heading, doubtful, ragged, rows_named
from pawlak.formats.options import Hints
from pawlak.table.numbers import is_number
from pawlak.table.source import abridge

Positions = NDArray[np.intp]

TOTALS = (
    *("total", "totals", "grand total", "subtotal", "sum", "totale", "totaal", "summe", "gesamt"),
    *("razem", "suma", "итого", "合计", "总计", "小计", "合計", "總計", "합계"),
)
SUMMARIES = (*TOTALS, "average", "mean", "平均")
# How many rows of a kind are looked at one by one.
INSPECTED = 20


@dataclass(frozen=True)
class Body:
    """The named columns and their places, and the rows that hold data: None for all."""

    places: dict[int, str]
    rows: Positions | None
    n_rows: int
    row_numbers: int | Positions
    notes: tuple[str, ...]


def find_body(
    columns: Sequence[pa.ChunkedArray], heading: Heading, hints: Hints, title: str
) -> Body:
    """Leave out blank rows and columns. Refuse rows that are short, or may not be data."""
    first, total = heading.rows_above + 1, len(columns[0])
    if (last := max(hints.skip_rows | hints.keep_rows, default=0)) >= first + total:
        raise PawlakError(f"There is no row {last}: {title} ends at row {first + total - 1}.")
    notes = list(heading.notes)
    is_data = np.ones(total, bool)
    is_data[[n - first for n in hints.skip_rows if n >= first]] = False
    if hints.skip_rows:
        notes.append(f"Left out {rows_named(sorted(hints.skip_rows))}, as asked.")
    blank = _blank_rows(columns)
    is_data[blank] = False
    rows = None if is_data.all() else np.flatnonzero(is_data)
    if rows is not None and len(rows) and len(inner := blank[blank < rows[-1]]):
        notes.append(f"Passed over blank {rows_named((inner + first).tolist())}.")

    n_rows = total if rows is None else len(rows)
    places = {
        place: name
        for place, name in enumerate(heading.names)
        if name or is_data[_where(columns[place], _is_blank)].sum() < n_rows
    }
    if places and n_rows and not heading.is_declared:
        is_data[[n - first for n in hints.keep_rows if n >= first]] = False
        kept = [columns[place] for place in places]
        _refuse_odd_rows(kept, list(places.values()), is_data, first, title)
    places = _with_names(places, heading, notes)
    return Body(places, rows, n_rows, first if rows is None else rows + first, tuple(notes))


def _with_names(places: dict[int, str], heading: Heading, notes: list[str]) -> dict[int, str]:
    named = {place: name or f"column {place + 1}" for place, name in places.items()}
    if heading.has_header:
        if places.get(0) == "" and SAVED_INDEX not in heading.names:
            named[0] = SAVED_INDEX
        if made := [repr(named[p]) for p in places if p and not places[p]]:
            notes.append(f"Gave names where the header has none: {abridge(made)}.")
    return named


def _trimmed(texts: Any) -> Any:
    return pc.utf8_trim(texts, SPACES)


def _is_blank(texts: Any) -> Any:
    return pc.equal(pc.binary_length(_trimmed(texts)), 0)


def distinct_texts(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Every text of a column at least once, with no work for each row if it is a dictionary."""
    if pa.types.is_dictionary(column.type):
        return pa.chunked_array([chunk.dictionary for chunk in column.chunks], pa.string())
    return column


def _where(column: pa.ChunkedArray, test: Callable[[Any], Any]) -> Positions:
    """The rows whose text passes a test. A null counts as empty text."""
    if pa.types.is_dictionary(column.type):
        if not column.null_count and not pc.any(test(distinct_texts(column))).as_py():
            return np.empty(0, np.intp)
        column = column.cast(pa.string())
    return np.flatnonzero(test(column.fill_null("") if column.null_count else column))


def _blank_rows(columns: Sequence[pa.ChunkedArray]) -> Positions:
    rows = _where(columns[-1], _is_blank)
    for column in columns[:-1]:
        if not len(rows):
            break
        few = len(rows) < len(column)
        rows = rows[_where(take_texts(column, rows) if few else column, _is_blank)]
    return rows


def take_texts(column: pa.ChunkedArray, rows: Positions) -> pa.ChunkedArray:
    """Some rows of a column, in order. A filter does not join the chunks first, as a take would."""
    if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
        return column.slice(rows[0], len(rows))
    wanted = np.zeros(len(column), bool)
    wanted[rows] = True
    return column.filter(wanted)


def _refuse_odd_rows(
    columns: Sequence[pa.ChunkedArray],
    names: Sequence[str],
    unsettled: NDArray[np.bool_],
    first: int,
    title: str,
) -> None:
    def cells_of(row: int) -> list[str]:
        cells = (column[row].as_py() for column in columns)
        return [cell.strip(SPACES) for cell in cells if cell is not None]

    def among(rows: Positions) -> list[int]:
        return list(map(int, rows[unsettled[rows]][:INSPECTED]))

    def is_label(texts: Any) -> Any:
        labels = pa.array([names[0].lower(), *TOTALS])
        return pc.is_in(pc.utf8_lower(pc.utf8_trim(texts, SPACES + ":")), labels)

    if not unsettled.any():
        return
    last = len(unsettled) - 1 - int(unsettled[::-1].argmax())
    if columns[-1].null_count:
        short = among(np.flatnonzero(columns[-1].is_null()))
        if short and not _is_total(cells := cells_of(short[0]), TOTALS):
            raise ragged(short[0] + first, len(cells), len(columns), title)
        if short:
            raise doubtful(short[0] + first, "a totals row", title)

    labelled = {row: cells_of(row) for row in among(_where(columns[0], is_label))}
    for row, cells in labelled.items():
        # Tables of letters may have a row that equals the header by chance.
        if (
            cells == names
            and max(map(len, names)) > 2
            and _is_rare(columns[-1], names[-1], labelled)
        ):
            raise doubtful(row + first, "the header again", title)
    totals = [row for row, cells in labelled.items() if _is_total(cells, TOTALS)]
    if totals and all("" in labelled[row] or row == last for row in totals):
        raise doubtful(totals[0] + first, "a totals row", title)

    cells = cells_of(last)
    place = next(place for place, cell in enumerate([*cells, "end"]) if cell)
    if last < 2 or place == len(cells):
        return
    label = cells[place]
    alone = len(cells) > 2 and not any(cells[place + 1 :]) and not is_number(label)
    if alone and re.search(r"[ :]|^[#*`=]", label) and _is_rare(columns[place], label, [last]):
        raise doubtful(last + first, "a footer", title)
    is_summary = _is_total(cells, SUMMARIES) and _is_rare(columns[place], label, [last])
    if is_summary or _adds_up(columns, cells, unsettled):
        raise doubtful(last + first, "a totals row", title)


def _is_rare(column: pa.ChunkedArray, text: str, rows: Iterable[int]) -> bool:
    """Whether a text occurs in these rows only."""
    return set(_where(column, lambda texts: pc.equal(_trimmed(texts), text)).tolist()) <= set(rows)


def _is_total(cells: Sequence[str], labels: Sequence[str]) -> bool:
    label, *rest = [cell for cell in cells if cell.strip("-")] or [""]
    return label.lower().rstrip(": ") in labels and bool(rest) and all(map(is_number, rest))


def _adds_up(
    columns: Sequence[pa.ChunkedArray], cells: Sequence[str], rows: NDArray[np.bool_]
) -> bool:
    """Whether the last row has gaps, and two or more numbers that are their columns' sums."""
    sums = [place for place, cell in enumerate(cells) if cell][-3:]
    if all(cells) or len(sums) < 2 or rows.sum() < 5:
        return False
    for place in sums:
        texts = _trimmed(columns[place].filter(rows).cast(pa.string()))
        try:
            numbers = texts.filter(pc.not_equal(texts, "")).cast(pa.float64())
        except pa.ArrowInvalid:
            return False
        parts, total = numbers[:-1], numbers[-1].as_py()
        if np.count_nonzero(parts) < 3 or not math.isclose(pc.sum(parts).as_py(), total):
            return False
    return True
