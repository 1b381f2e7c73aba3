"""The text cells below a heading, held by column or by row, and read either way."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

import pyarrow as pa

from pawlak.data.cells import CellsByRow
from pawlak.formats.heading import SPACES
from pawlak.formats.texts import Positions, padded, take_texts


class TextGrid(Protocol):
    """Rows of text cells. A null marks a cell of a row that ended early."""

    def column(self, place: int) -> pa.ChunkedArray:
        """One column. A negative place counts from the last."""

    def row(self, number: int) -> Iterable[str | None]:
        """One row's cells."""

    def select(self, places: Sequence[int]) -> "TextGrid":
        """Some of the columns."""

    def fetcher(self, rows: Positions | None) -> Callable[[int], pa.ChunkedArray]:
        """A `Source.fetch` for these rows (None for all), with empty text in place of nulls."""


@dataclass(frozen=True)
class ColumnGrid:
    """A `TextGrid` with an array for each column."""

    columns: Sequence[pa.ChunkedArray]

    def column(self, place: int) -> pa.ChunkedArray:
        return self.columns[place]

    def row(self, number: int) -> Iterable[str | None]:
        return (column[number].as_py() for column in self.columns)

    def select(self, places: Sequence[int]) -> TextGrid:
        return ColumnGrid([self.columns[place] for place in places])

    def fetcher(self, rows: Positions | None) -> Callable[[int], pa.ChunkedArray]:
        return partial(self._fetch, rows)

    def _fetch(self, rows: Positions | None, place: int) -> pa.ChunkedArray:
        column = self.columns[place]
        return padded(column if rows is None else take_texts(column, rows))


@dataclass(frozen=True)
class RowGrid:
    """A `TextGrid` in one array, row after row, so that a column costs nothing until it is used."""

    cells: CellsByRow

    def column(self, place: int) -> pa.ChunkedArray:
        return self.cells(place)

    def row(self, number: int) -> Iterable[str | None]:
        return list(
            self.cells.texts.take(self.cells.starts[number] + self.cells.places).to_pylist()
        )

    def select(self, places: Sequence[int]) -> TextGrid:
        return RowGrid(replace(self.cells, places=self.cells.places[places]))

    def fetcher(self, rows: Positions | None) -> Callable[[int], pa.ChunkedArray]:
        cells = self.cells if rows is None else self.cells.of_rows(rows)
        return replace(cells, texts=cells.texts.fill_null("")) if cells.texts.null_count else cells


def trimmed_row(grid: TextGrid, number: int) -> Iterable[str]:
    """One row's cells, without spaces round them."""
    return (cell.strip(SPACES) if cell else "" for cell in grid.row(number))
