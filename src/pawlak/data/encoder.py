"""One column's way from cell to code, as it was fitted on a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pawlak.data.cells import python_values
from pawlak.data.missing_marks import ANY_MARK, rows_marked, without_marks
from pawlak.data.parsing.cleaning import MISSING, PADDING, Cleaner
from pawlak.data.parsing.numbers import MISSING_NUMBERS
from pawlak.data.parsing.spellings import case_matters, plain
from pawlak.data.parsing.text_quantities import read_as_quantity
from pawlak.data.parsing.times import time_at
from pawlak.data.parsing.values import Kind, Values, clean, forced_numbers, has_many_values
from pawlak.data.source import Name, Source
from pawlak.data.symbols import Symbols, code_cells
from pawlak.errors import PawlakError
from pawlak.kernels.binning.cuts import bin_codes

# What `encode` gives for a value that the table lacked, and for a cell that may be any value.
UNSEEN, ANY = -1, -2
TRUTH_WORDS = (("yes", "no"), ("y", "n"), ("t", "f"))


@dataclass(frozen=True)
class Bin:
    """The values above `low` and up to `high`. An end that is None is open."""

    low: Any
    high: Any

    def __str__(self) -> str:
        if self.low is None:
            return "any" if self.high is None else f"<={self.high}"
        return f">{self.low}" if self.high is None else f"({self.low}, {self.high}]"


@dataclass(frozen=True)
class Levels:
    """Ordinal levels from `low` to `high`, both included. An end that is None is open."""

    low: Any
    high: Any


@dataclass(frozen=True)
class OneOf:
    """Several values of a column that has no order. None stands for a missing cell."""

    values: tuple[Any, ...]


def bins_of(cuts: Sequence[float], kind: Kind) -> list[Bin]:
    """The bins that cuts make, with their ends as numbers, dates or times like the column's."""

    def as_value(cut: float) -> Any:
        if kind == "number" or kind == "symbol":
            return int(cut) if cut.is_integer() and abs(cut) < 1e15 else cut
        return time_at(cut, kind)

    return [Bin(low, high) for low, high in pairwise([None, *map(as_value, cuts), None])]


@dataclass(frozen=True)
class Encoder:
    """How one column's cells become codes. Training, prediction, saving and SQL all use it.

    Attributes
    ----------
    values
        What each code stands for: a value or a `Bin`, or None for a missing cell.
    cuts
        None unless the column is binned. Its code is then the number of cuts below the value.
        For times, cuts are in microseconds.
    ordered
        Whether the values are levels in ascending order. As after bins, any None comes last.
    as_is
        Whether each cell is a symbol, exactly as it is written.
    cleaned
        Whether the column was text, which was trimmed and read as words, numbers or times.
    spellings
        The code of each text that was written differently from its value.
    decimal, date_format, unit
        How numbers and times were written.
    unknown
        What a missing cell means, if it is not a value of its own.
    """

    name: Name
    kind: Kind = "symbol"
    values: Sequence[Any] = field(default=(), repr=False)
    cuts: tuple[float, ...] | None = None
    ordered: bool = False
    as_is: bool = False
    cleaned: bool = False
    spellings: Mapping[str, int] = field(default_factory=dict, repr=False)
    decimal: str = "."
    date_format: str | None = None
    unit: str = ""
    unknown: Literal["any", "lost"] | None = None

    @property
    def binned(self) -> bool:
        """Whether the codes stand for bins."""
        return self.cuts is not None

    @cached_property
    def missing_code(self) -> int | None:
        """The code of a missing cell, if the table had one."""
        return next((code for code, value in enumerate(self.values) if value is None), None)

    @property
    def n_ordered(self) -> int:
        """How many codes, from 0, have an order."""
        has_order = self.binned or self.ordered
        return len(self.values) - (self.missing_code is not None) if has_order else 0

    @cached_property
    def is_by_magnitude(self) -> bool:
        """Whether the levels are ascending numbers or times, so that a new one has its place."""
        levels = self.values[: self.n_ordered]
        return self.ordered and self.kind != "symbol" and all(a < b for a, b in pairwise(levels))

    def covered(self, low: int, high: int) -> Any:
        """What a range of codes stands for: a value, a `Bin`, `Levels` or `OneOf`."""
        values = self.values
        if low == high:
            return values[low]
        if high >= self.n_ordered:
            return OneOf(tuple(values[low : high + 1]))
        if self.binned:
            return Bin(values[low].low, values[high].high)
        return Levels(
            values[low] if low else None, values[high] if high < self.n_ordered - 1 else None
        )

    def all_spellings(self) -> dict[str, int]:
        """`spellings`, and true and false for yes and no, which other readers make booleans of."""
        if self.cleaned and len(self.values) <= 3:
            code_of = {str(v).lower(): code for code, v in enumerate(self.values) if v is not None}
            for yes, no in TRUTH_WORDS:
                if set(code_of) == {yes, no}:
                    return {"true": code_of[yes], "false": code_of[no], **self.spellings}
        return dict(self.spellings)

    def encode(self, source: Source) -> NDArray[np.int32]:
        """The code of each cell in a table's column of this name, or `UNSEEN` or `ANY`."""
        try:
            if not self.unknown:
                return self._codes(
                    source, UNSEEN if self.missing_code is None else self.missing_code
                )
            codes = self._codes(without_marks(source), ANY if self.unknown == "any" else UNSEEN)
            codes[rows_marked(source.fetch(source.position(self.name)), ANY_MARK)] = ANY
            return codes
        except (pa.ArrowNotImplementedError, TypeError) as error:
            raise PawlakError(
                f"Column {self.name!r} holds lists or other compound values. "
                "Give it one value a cell."
            ) from error

    def levels_below(self, source: Source) -> NDArray[np.int32]:
        """For a column that `is_by_magnitude`, how many levels lie below each cell, or `UNSEEN`."""
        source = without_marks(source) if self.unknown else source
        numbers = self._quantities(
            source, code_cells(source.fetch(source.position(self.name)))
        ).numbers
        levels = Values(cells=pa.array(self.values[: self.n_ordered])).numbers
        return np.where(np.isnan(numbers), UNSEEN, levels.searchsorted(numbers)).astype(np.int32)

    def _codes(self, source: Source, missing: int) -> NDArray[np.int32]:
        cells = source.fetch(source.position(self.name))
        if self.cuts is not None:
            values = self._quantities(
                source, cells if has_many_values(cells) else code_cells(cells)
            )
            lookup = np.array([*range(len(self.cuts) + 1), missing], np.int32)
            return lookup.take(bin_codes(values.numbers, self.cuts))
        column, distinct = code_cells(cells)
        known = {value: code for code, value in enumerate(self.values)} | dict(self.spellings)
        codes = np.array([known.get(value, UNSEEN) for value in python_values(distinct)], np.int32)
        if (codes == UNSEEN).any():
            each_once = column._replace(codes=np.arange(column.size, dtype=np.uint32))
            match = self._match_words if self.kind == "symbol" else self._match_quantities
            lenient = np.array(match(source, Symbols(each_once, distinct), missing), np.int32)
            codes = np.where(codes == UNSEEN, lenient, codes)
        if self.missing_code is not None:
            codes[codes == self.missing_code] = missing
        return codes.take(column.codes)

    def _quantities(self, source: Source, cells: Any) -> Values:
        """Text that is no number counts as missing, so one bad cell does not stop a batch."""
        mark = source.decimal or self.decimal
        cleaner = Cleaner(source, self.date_format, mark, expects_quantities=True)
        values = clean(cells, cleaner)
        if values.kind == "symbol":
            if values.obstacle or (self.kind != "number" and not values.is_missing().all()):
                stray = not values.obstacle and read_as_quantity(values, cleaner).stray
                which = f"{stray!r} is no" if stray else "not every cell is a"
                reason = values.obstacle or f"{which} {self.kind}. Mend it."
                raise PawlakError(f"Column {self.name!r}: {reason}")
            return forced_numbers(values, mark if self.unit else source.decimal, self.unit)
        is_same_kind = values.kind.removesuffix("time") == self.kind.removesuffix("time")
        if not is_same_kind and not values.is_missing().all():
            raise PawlakError(
                f"Column {self.name!r} holds {values.kind}s, but the model was made from "
                f"{self.kind}s. Give it the same kind of values."
            )
        return values

    def _match_quantities(self, source: Source, distinct: Symbols, missing: int) -> list[int]:
        present = {code: value for code, value in enumerate(self.values) if value is not None}
        known = Values(cells=pa.array(list(present.values()))).numbers.tolist() if present else []
        # Past 2**53 a float no longer says which whole number it was.
        limit = 2**53 if self.kind == "number" else np.inf
        code_at = {n: code for n, code in zip(known, present, strict=True) if abs(n) < limit}
        by_digits = {str(value): code for code, value in present.items()}
        numbers = self._quantities(source, distinct).numbers.tolist()
        texts = (str(value).strip(PADDING).lower() for value in python_values(distinct.values))
        return [
            missing if text in MISSING_NUMBERS else code_at.get(number, by_digits.get(text, UNSEEN))
            for text, number in zip(texts, numbers, strict=True)
        ]

    def _match_words(self, source: Source, distinct: Symbols, missing: int) -> list[int]:
        """A frame may hold as numbers or booleans what a file had as text, and the other way."""
        is_cleaned = self.cleaned or (source.raw_text and not self.as_is)

        def key(value: Any) -> str | None:
            if value is None:
                return None
            if not is_cleaned:
                return str(value)
            if (text := plain(str(value).strip(PADDING))) in MISSING:
                return None
            return text if case_matters(text.casefold()) else text.casefold()

        code_of: dict[str | None, int] = {"": missing} if source.raw_text else {}
        own = ((value, code) for code, value in enumerate(self.values))
        code_of |= {key(value): code for value, code in [*self.all_spellings().items(), *own]}
        code_of[None] = missing
        return [code_of.get(key(value), UNSEEN) for value in python_values(distinct.values)]
