"""Which rows and columns below the heading are data, for text files and sheets alike."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pawlak.data.source import abridge
from pawlak.errors import PawlakError
from pawlak.formats.grid import TextGrid, trimmed_row
from pawlak.formats.heading import SAVED_INDEX, Heading, describe_rows, distinct_names
from pawlak.formats.odd_rows import refuse_odd_rows
from pawlak.formats.texts import FEW_ROWS, Positions, blank_cells, take_texts
from pawlak.options import FileOptions


@dataclass(frozen=True)
class Body:
    """Where the data is: the name at each used column position, and the rows (None for all)."""

    places: dict[int, str]
    rows: Positions | None
    n_rows: int
    row_numbers: int | Positions
    notes: tuple[str, ...]
    # The numbers of the blank rows, other than those that the user skips.
    blank: list[int]
    blank_note: str | None


def find_body(grid: TextGrid, heading: Heading, options: FileOptions, title: str) -> Body:
    """Select the data, without blank rows and columns. Raise if a row is short or doubtful."""
    first, total = heading.rows_above + 1, len(grid.column(0))
    if (last := max(options.skip_rows | options.keep_rows, default=0)) >= first + total:
        raise PawlakError(f"There is no row {last}: {title} ends at row {first + total - 1}.")
    notes = list(heading.notes)
    is_data = np.ones(total, bool)
    is_data[[n - first for n in options.skip_rows if n >= first]] = False
    if options.skip_rows:
        notes.append(f"Left out {describe_rows(sorted(options.skip_rows))}, as asked.")
    blank = _blank_rows(grid, len(heading.names))
    is_data[blank] = False
    rows = None if is_data.all() else np.flatnonzero(is_data)
    blank_note = None
    if rows is not None and len(rows) and len(inner := blank[blank < rows[-1]]):
        notes.append(blank_note := f"Passed over blank {describe_rows((inner + first).tolist())}.")

    n_rows = total if rows is None else len(rows)
    places = dict(enumerate(heading.names))
    if not all(heading.names):
        # A column with no name is left out if it is empty. Its first cell mostly settles that.
        first_cells = list(trimmed_row(grid, int(is_data.argmax()))) if n_rows else []
        for place in [place for place, name in places.items() if not name]:
            if not n_rows or not (first_cells[place] or _has_text(grid.column(place), is_data)):
                del places[place]
    if places and n_rows and not heading.is_declared:
        is_data[[n - first for n in options.keep_rows if n >= first]] = False
        refuse_odd_rows(grid.select(list(places)), list(places.values()), is_data, first, title)
    places = _with_names(places, heading, notes)
    numbers = first if rows is None else rows + first
    unskipped = [number for number in (blank + first).tolist() if number not in options.skip_rows]
    return Body(places, rows, n_rows, numbers, tuple(notes), unskipped, blank_note)


def _has_text(column: pa.ChunkedArray, is_data: NDArray[np.bool_]) -> bool:
    return bool(is_data[blank_cells(column)].sum() < is_data.sum())


def _with_names(places: dict[int, str], heading: Heading, notes: list[str]) -> dict[int, str]:
    """Give every used column a distinct name, and add a note where one is made up."""
    named = {place: name or f"column {place + 1}" for place, name in places.items()}
    if heading.has_header:
        if places.get(0) == "" and SAVED_INDEX not in heading.names:
            named[0] = SAVED_INDEX
        if made := [repr(named[p]) for p in places if p and not places[p]]:
            notes.append(f"Gave names where the header has none: {abridge(made)}.")
    return dict(zip(named, distinct_names(list(named.values()), notes), strict=True))


def _blank_rows(grid: TextGrid, width: int) -> Positions:
    """The positions of the rows whose cells are all empty."""
    rows = blank_cells(grid.column(-1))
    for place in range(width - 1):
        if len(rows) <= FEW_ROWS:
            # In a wide table, calls to Arrow's kernels would cost far more.
            return rows[[not any(trimmed_row(grid, row)) for row in rows.tolist()]]
        rows = rows[blank_cells(take_texts(grid.column(place), rows))]
    return rows
