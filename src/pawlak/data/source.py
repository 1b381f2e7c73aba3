"""Named columns as they came, from a frame or a file."""

import difflib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property, partial
from operator import getitem
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pawlak.data.cells import Cells, CellsByRow, own_copy, python_values
from pawlak.data.storage import IN_MEMORY, Budget, Storage
from pawlak.errors import PawlakError, option

# Frames may number their columns, and results must be able to index them.
Name: TypeAlias = str | int
Declared: TypeAlias = Literal["nominal", "ordinal", "numeric", "ignored"]

MAX_ROWS = 2**31 - 1


@dataclass(frozen=True, eq=False)
class Source:
    """A table before coding. `fetch(i)` gives column i, and may do the reading only then."""

    names: tuple[Name, ...]
    n_rows: int
    fetch: Callable[[int], Cells]
    path: Path | None = None
    # What a person sees beside each row: the number of the first, or of every one.
    row_numbers: int | NDArray[np.integer[Any]] = 0
    # Gives the numbers of a file's rows that have every cell empty, and are not among these.
    blank_rows: Callable[[], Sequence[int]] = tuple
    # The one of the `notes` that says that they were left out.
    blank_rows_note: str | None = None
    # Whether text cells are as a person typed them, and so need cleaning and may be numbers.
    raw_text: bool = False
    # The decimal mark of such cells if it is known, and the character that separated them.
    decimal: str | None = None
    separator: str | None = None
    # What the file or the frame's types say of the columns, and what reading it had to settle.
    decision: tuple[Name, ...] = ()
    declared: Mapping[Name, Declared] = field(default_factory=dict)
    # The columns that the file says are a gain or a cost, with any values from low to high.
    preferences: Mapping[Name, tuple[str, list[str] | None]] = field(default_factory=dict)
    # How often each row counts, where that is not once.
    weights: NDArray[Any] | None = None
    # Whether the format says that `?` is a lost value and `*` is any value, and has such cells.
    has_lers_marks: bool = False
    notes: tuple[str, ...] = ()
    budget: Budget | None = None
    # The file's full path, which nothing may overwrite, and the options that it was read with.
    origin: Path | None = None
    read_options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.names:
            raise PawlakError(f"{self.title} has no columns. Check that it is the right table.")
        if self.n_rows > MAX_ROWS:
            raise PawlakError(f"{self.title} has over {MAX_ROWS:,} rows. Take a sample of it.")
        if len(self._positions) < len(self.names):
            name = Counter(map(str, self.names)).most_common(1)[0][0]
            places = [str(i) for i, other in enumerate(self.names, 1) if str(other) == name]
            raise PawlakError(
                f"{self.title} repeats the column name {name!r} (columns {abridge(places)}). "
                "Give each column its own name."
            )

    @property
    def title(self) -> str:
        """What messages call this table."""
        return str(self.path or "The table")

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {str(name): position for position, name in enumerate(self.names)}

    @cached_property
    def storage(self) -> Storage:
        """Where to keep this table's arrays, so that they fit the budget."""
        return self.budget.storage_for(self.n_rows, len(self.names)) if self.budget else IN_MEMORY

    def is_categorical(self, position: int) -> bool:
        """Whether the file or the frame's type says that a column holds categories."""
        return self.declared.get(self.names[position]) in ("nominal", "ordinal")

    def position(self, name: Name) -> int:
        """Where a column stands."""
        if (position := self._positions.get(str(name))) is not None:
            return position
        # A file's names lose the spaces round them, and a frame's do not.
        alike = [p for other, p in self._positions.items() if other.strip() == str(name).strip()]
        if len(alike) == 1:
            return alike[0]
        folded = {other.casefold(): other for other in self._positions}
        close = difflib.get_close_matches(str(name).casefold(), folded, n=1)
        hint = f"Did you mean {folded[close[0]]!r}?" if close else "Use one of its columns:"
        listed = "" if close else f" {abridge(self.names)}."
        raise PawlakError(f"{self.title} has no column {name!r}. {hint}{listed}")

    def locate(self, column: Name) -> int:
        """Where a column stands that a user gave by name, or by position from 1 or from -1."""
        text, width = str(column), len(self.names)
        if text in self._positions or not re.fullmatch(r"-?\d{1,9}", text) or self._is_numbered:
            return self.position(column)
        if not 1 <= abs(number := int(text)) <= width:
            raise PawlakError(
                f"{self.title} has no column {text}. Give a name, or a position from 1 to {width}."
            )
        return number - 1 if number > 0 else width + number

    @cached_property
    def _is_numbered(self) -> bool:
        """Whether some name could be taken for a position. Numbers are then names only."""
        return any(str(number) in self._positions for number in range(len(self.names) + 1))

    def option(self, flag: str, position: int, value: object = None) -> str:
        """An option about one column, such as `--roles age=ignore`, to paste into a shell."""
        name = str(self.names[position])
        is_plain = name.isprintable() and name == name.strip() and not re.search("[,=]|^$", name)
        column = name if is_plain or self._is_numbered else position + 1
        return option(flag, column if value is None else f"{column}={value}")

    def with_column(self, name: str, cells: Cells) -> "Source":
        """The table with one more column at its end, under this name or a longer one."""
        while name in self._positions:
            name += "_"
        fetch = partial(_fetch_or_last, self.fetch, len(self.names), cells)
        return replace(self, names=(*self.names, name), fetch=fetch)

    def row_number(self, position: int) -> int:
        """The row's number as a spreadsheet shows it, or its position in a frame."""
        numbers = self.row_numbers
        return numbers + position if isinstance(numbers, int) else int(numbers[position])

    def take(self, positions: NDArray[np.integer[Any]]) -> "Source":
        """Some of the rows, which keep their numbers."""
        numbers = self.row_numbers
        kept = positions + numbers if isinstance(numbers, int) else numbers[positions]
        return replace(
            self,
            n_rows=len(positions),
            fetch=self.fetch.of_rows(positions)
            if isinstance(self.fetch, CellsByRow)
            else partial(_fetch_some, self.fetch, positions),
            row_numbers=self.storage.keep(kept),
            blank_rows=tuple,
            weights=None if self.weights is None else self.weights[positions],
        )

    def with_blank_rows(self) -> "Source":
        """The table with its `blank_rows` back in their places, as missing cells."""
        if not (blank := self.blank_rows()):
            return self
        own = self.row_numbers
        own = np.arange(self.n_rows) + own if isinstance(own, int) else own
        numbers = np.union1d(own, blank)
        rows = pa.array(own.searchsorted(numbers), mask=np.isin(numbers, blank))
        return replace(
            self,
            n_rows=len(rows),
            fetch=partial(_fetch_some, self.fetch, rows),
            row_numbers=numbers,
            blank_rows=tuple,
            notes=tuple(note for note in self.notes if note != self.blank_rows_note),
        )

    def __getstate__(self) -> dict[str, Any]:
        """The cells themselves, since an open file cannot be pickled."""
        columns = [_without_spare_bytes(self.fetch(p)) for p in range(len(self.names))]
        state = {each.name: getattr(self, each.name) for each in fields(self)}
        blank = partial(tuple, self.blank_rows())
        return state | {"fetch": partial(getitem, columns), "blank_rows": blank, "budget": None}

    def parts(self) -> Iterator["Source"]:
        """The rows in consecutive parts that fit the budget: one part, if the table does."""
        if not self.storage.on_disk or not self.n_rows:
            yield self
            return
        stored = cache(lambda position: self.storage.keep_column(self.fetch(position)))
        step = self.storage.rows_per_part(self.n_rows, len(self.names))
        for first in range(0, self.n_rows, step):
            rows = slice(first, min(first + step, self.n_rows))
            fetch = partial(_fetch_slice, stored, rows)
            numbers = self.row_numbers
            yield replace(
                self,
                n_rows=rows.stop - first,
                fetch=fetch,
                row_numbers=numbers + first if isinstance(numbers, int) else numbers[rows],
                blank_rows=tuple,
                weights=None,
                budget=None,
            )
            self.storage.release()

    def cells(self, name: Name, positions: Sequence[int]) -> list[Any]:
        """Some of a column's original values."""
        column = self.fetch(self.position(name))
        # Arrow's own take would first join all the chunks.
        values = [python_values(column[position : position + 1])[0] for position in positions]
        self.storage.release()
        return values


def _without_spare_bytes(cells: Cells) -> Cells:
    if isinstance(cells, np.ndarray) or cells.get_total_buffer_size() <= 2 * cells.nbytes:
        return cells
    return pa.chunked_array(map(own_copy, cells.chunks), cells.type)


def _fetch_some(
    fetch: Callable[[int], Cells], rows: NDArray[np.integer[Any]], column: int
) -> Cells:
    return fetch(column).take(rows)


def _fetch_or_last(fetch: Callable[[int], Cells], last: int, cells: Cells, column: int) -> Cells:
    return cells if column == last else fetch(column)


def _fetch_slice(fetch: Callable[[int], Cells], rows: slice, column: int) -> Cells:
    return fetch(column)[rows]


def listed_names(names: Name | Iterable[Name]) -> list[Name]:
    """One name or several, as a list. A bare string is a name, not a list of letters."""
    if isinstance(names, str) or not isinstance(names, Iterable):
        return [names]
    return list(names)


def abridge(items: Sequence[object], most: int = 12) -> str:
    """A comma-separated list that stays short."""
    shown = ", ".join(map(str, items[:most]))
    return f"{shown} and {len(items) - most:,} more" if len(items) > most else shown
