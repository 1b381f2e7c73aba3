"""One column's way from cell to code, as it was fitted on a table."""

import math
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, Literal, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pawlak.data import json_values
from pawlak.data.cells import Cells, python_values
from pawlak.data.json_values import require, typed
from pawlak.data.missing_marks import ANY_MARK, rows_marked, unmarked
from pawlak.data.notation import (
    Notation,
    UnreadableCellError,
    has_no_value,
    in_single_precision,
    place_of,
)
from pawlak.data.parsing.cleaning import PADDING, is_text
from pawlak.data.parsing.times import time_at
from pawlak.data.parsing.values import Kind, has_many_values
from pawlak.data.source import Name, Source
from pawlak.data.symbols import code_cells
from pawlak.data.vocabulary import WAYS, Texts, Vocabulary, text_of, truth_spellings
from pawlak.errors import PawlakError
from pawlak.kernels.binning.cuts import Numbers, bin_codes
from pawlak.kernels.partition.columns import Codes

# What `encode` gives for a value that training lacked, for a cell that may be any value, and for
# one that training had but that meets no condition.
UNSEEN, ANY, UNUSED = -1, -2, -3
# Up to this many cells, finding the distinct ones costs more than it saves.
FEW_CELLS = 16
MOST_CHECKSUMS = 64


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
class Encoder(Notation):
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
    spellings
        The code of each text that was written differently from its value.
    unknown
        What a missing cell means, if it is not a value of its own.
    checksums
        16 bits for each of a few values that `pruned` dropped, to tell them from unseen ones.
        It is None if they were many, and then no value counts as unseen.
    """

    name: Name
    kind: Kind = "symbol"
    values: Sequence[Any] = field(default=(), repr=False)
    cuts: tuple[float, ...] | None = None
    ordered: bool = False
    as_is: bool = False
    spellings: Mapping[str, int] = field(default_factory=dict, repr=False)
    unknown: Literal["any", "lost"] | None = None
    checksums: tuple[int, ...] | None = field(default=(), repr=False)

    @property
    def binned(self) -> bool:
        """Whether the codes stand for bins."""
        return self.cuts is not None

    @cached_property
    def missing_code(self) -> int | None:
        """The code of a missing cell, if the table had one."""
        return self.values.index(None) if None in self.values else None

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

    def encode(self, source: Source) -> NDArray[np.int32]:
        """The code of each cell in a table's column of this name, or a negative constant."""
        codes = self._each(source, self._codes)
        if self.unknown:
            codes[rows_marked(source.fetch(source.position(self.name)), ANY_MARK)] = ANY
        return codes

    def levels_below(self, source: Source) -> NDArray[np.int32]:
        """For a column that `is_by_magnitude`, how many levels lie below each cell, or `UNSEEN`."""

        def count(cells: Cells, source: Source) -> NDArray[Any]:
            numbers = self.read(cells, self.kind, source)
            return np.where(np.isnan(numbers), UNSEEN, self._levels.searchsorted(numbers))

        return self._each(source, count)

    def bin_codes(self, numbers: Numbers) -> Codes:
        """How many cuts lie below each number. NaN gets the code after the last bin's."""
        codes = bin_codes(numbers, self.cuts or ())
        for code, single in self.single_cuts.items():
            codes[numbers == single] = code
        return codes

    def _each(self, source: Source, code: Callable[[Cells, Source], Any]) -> NDArray[np.int32]:
        """Call a function on the column's cells, or only on the distinct ones if that pays."""
        cells = source.fetch(source.position(self.name))
        if not len(cells):
            return np.empty(0, np.int32)
        try:
            cells = unmarked(cells) if self.unknown else cells
            if self._takes_each_cell(cells):
                return np.asarray(code(cells, source), np.int32)
            column, distinct = code_cells(cells)
            return np.asarray(code(distinct, source), np.int32).take(column.codes)
        except (pa.ArrowNotImplementedError, TypeError) as error:
            raise PawlakError(
                f"Column {self.name!r} holds lists or other compound values. "
                "Give it one value a cell."
            ) from error
        except UnreadableCellError as error:
            rows = (n for n, cell in enumerate(python_values(cells)) if error.is_about(cell))
            row = next((f", row {source.row_number(n)}" for n in rows), "")
            message = f"Column {self.name!r}{row}: {error.cell!r} {error.reason}"
            raise PawlakError(message) from None

    def _takes_each_cell(self, cells: Cells) -> bool:
        if isinstance(cells, np.ndarray):
            return cells.dtype != object and (self.binned or len(cells) <= FEW_CELLS)
        is_quick = self.binned and (not is_text(cells.type) or has_many_values(cells))
        return (is_quick or len(cells) <= FEW_CELLS) and not pa.types.is_dictionary(cells.type)

    def _codes(self, cells: Cells, source: Source) -> Any:
        if self.binned:
            return self._code_of_bin.take(self.bin_codes(self.read(cells, self.kind, source)))
        listed = python_values(cells)
        if self.kind == "symbol":
            return list(map(self._word_code, listed))
        codes = [self._code_of_value.get(cell) for cell in listed]
        if None not in codes:
            return codes
        places = self.read(cells, self.kind, source).tolist()
        return [
            self._quantity_code(cell, place) if code is None else code
            for cell, place, code in zip(listed, places, codes, strict=True)
        ]

    def _word_code(self, cell: Any) -> int:
        code = self.vocabulary.code(cell)
        if code is not None and code != self.missing_code:
            return code
        key = self.vocabulary.key(text_of(cell))
        return self._unlisted(key) if code is None and key else self._missing

    def _quantity_code(self, cell: Any, place: float) -> int:
        if math.isnan(place):
            return self._missing if has_no_value(cell) else UNSEEN
        if type(cell) is float:
            place = cell  # A 32-bit float as it prints.
        elif self.kind == "number" and 2**53 <= abs(place) < math.inf:
            # A float no longer says which whole number this was.
            digits = str(cell).strip(PADDING).removesuffix(".0")
            place = int(digits) if digits.lstrip("+-").isdecimal() else place
        return self._code_of_place.get(
            place, UNSEEN if self.ordered else self._unlisted(text_of(place))
        )

    def _unlisted(self, key: str) -> int:
        return UNUSED if self.checksums is None or _checksum(key) in self.checksums else UNSEEN

    @cached_property
    def _missing(self) -> int:
        """What a missing cell is coded as."""
        if self.unknown:
            return ANY if self.unknown == "any" else UNUSED
        return UNSEEN if self.missing_code is None else self.missing_code

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The words of a column of symbols."""
        return Vocabulary(self.values, self.spellings, self.as_is)

    @cached_property
    def _code_of_bin(self) -> NDArray[np.int32]:
        return np.array([*range(self.n_ordered), self._missing], np.int32)

    @cached_property
    def _code_of_value(self) -> dict[Any, int]:
        codes = {value: code for code, value in enumerate(self.values)}
        digits = {str(value): code for value, code in codes.items() if type(value) is int}
        return codes | digits | {None: self._missing}

    @cached_property
    def _code_of_place(self) -> dict[Any, int]:
        present = {v: code for code, v in enumerate(self.values) if v is not None}
        singles = {single: c for v, c in present.items() if (single := in_single_precision(v))}
        return singles | {v if type(v) is int else place_of(v): c for v, c in present.items()}

    @cached_property
    def _levels(self) -> Numbers:
        return np.array([place_of(level) for level in self.values[: self.n_ordered]])

    @cached_property
    def single_cuts(self) -> dict[int, float]:
        """A 32-bit 0.1 is a little over 0.1, yet belongs below a cut there."""
        cuts = self.cuts or ()
        # The cheapest test comes first, since this is done for each column of a wide table.
        raised = ((code, cuts[code]) for code, s in enumerate(array("f", cuts)) if s > cuts[code])
        short = ((code, cut) for code, cut in raised if cut % 1 and float(f"{cut:.6g}") == cut)
        return {code: single for code, cut in short if (single := in_single_precision(cut))}

    def single_of(self, value: Any) -> float | None:
        """The 32-bit float that counts as this value, if that is another number."""
        single = in_single_precision(value)
        return None if single in self._code_of_value else single

    def missing_meets(self, codes: Collection[int]) -> bool:
        """Whether a missing cell meets a condition that allows these codes."""
        return self._missing == ANY or self._missing in codes

    def texts_of(self, codes: Collection[int]) -> Texts:
        """In a column of symbols, the texts that meet a condition that allows these codes."""
        present = [code for code in sorted(codes) if code != self.missing_code]
        groups = list(map(self.vocabulary.texts, present))
        if self.missing_meets(codes) or self.vocabulary.code(None) in present:
            groups.append(self.vocabulary.missing_texts(is_unknown=bool(self.unknown)))
        if self.unknown:
            groups.append({"trimmed": [ANY_MARK]})
        return {way: [text for group in groups for text in group.get(way, ())] for way in WAYS}

    def pruned(self, ranges: Collection[tuple[int, int]]) -> tuple[Self, list[int]]:
        """The encoder with only the values that these ranges need, and each old code's new one."""
        codes = range(len(self.values))
        missing = [] if self.missing_code is None else [self.missing_code]
        if self.cuts is not None:
            ends = {end for low, high in ranges for end in (low - 1, high)}
            kept = sorted(ends.intersection(range(len(self.cuts))))
            cuts = tuple(self.cuts[code] for code in kept)
            values = [*bins_of(cuts, self.kind), *(None for _ in missing)]
            new = [bisect_left(kept, code) + (code in missing) for code in codes]
            return replace(self, values=values, cuts=cuts), new
        if self.is_by_magnitude:
            # The outer levels stay, since a range that reaches one is open at that end.
            needed = {0, self.n_ordered - 1, *chain(*ranges)}.intersection(codes)
        else:
            needed = set(codes if self.ordered else chain(*(codes[a : b + 1] for a, b in ranges)))
        if self.kind == "symbol":
            # SQL fails on what looks like a new spelling of a tested word, unless it is known.
            lookalikes = self.vocabulary.lookalikes(self.texts_of(needed))
            written = [*zip(map(text_of, self.values), codes, strict=True), *self.spellings.items()]
            needed.update(code for text, code in written if text in lookalikes)
        needed.update(missing)
        # A value also stays if, once dropped, it would be taken for one that is left.
        rest = self._with_codes(sorted(needed))
        keys = {
            code: rest._key_if_unlisted(self.values[code]) for code in codes if code not in needed
        }
        kept = sorted(needed.union(code for code, key in keys.items() if key is None))
        dropped = {_checksum(key) for key in keys.values() if key and not self.ordered}
        is_few = self.checksums is not None and len(dropped) <= MOST_CHECKSUMS
        checksums = tuple(sorted(dropped.union(self.checksums or ()))) if is_few else None
        new = [bisect_left(kept, code) for code in codes]
        return replace(self._with_codes(kept), checksums=checksums), new

    def _with_codes(self, kept: list[int]) -> Self:
        new = {code: place for place, code in enumerate(kept)}
        spellings = {text: new[code] for text, code in self.spellings.items() if code in new}
        return replace(
            self,
            values=[self.values[code] for code in kept],
            spellings=spellings if self.kind == "symbol" else {},
        )

    def _key_if_unlisted(self, value: Any) -> str | None:
        if self.kind != "symbol":
            place = value if type(value) is int else place_of(value)
            # A level is placed as a float, and very large whole numbers share one.
            is_alike = self.is_by_magnitude and place_of(value) in self._levels
            return None if is_alike or place in self._code_of_place else text_of(place)
        return None if self.vocabulary.resembles(value) else self.vocabulary.key(text_of(value))

    def to_record(self) -> dict[str, Any]:
        """The encoder as JSON, without the fields that have their defaults."""
        blank = Encoder("")
        keys = [key for key in (*_FIELD_TYPES, "cuts") if getattr(self, key) != getattr(blank, key)]
        record = {key: getattr(self, key) for key in ("name", "kind", *keys)}
        if self.binned:
            return record | {"missing": self.missing_code is not None}
        return record | {"values": list(map(json_values.encode, self.values))}

    @classmethod
    def from_record(cls, record: Any, version: int) -> Self:
        """The encoder that a record of some format version describes. Damage is a ValueError."""
        known = {
            key: typed(record[key], *types) for key, types in _FIELD_TYPES.items() if key in record
        }
        kind = record["kind"]
        require(kind in json_values.TYPES_OF_KIND, "an attribute is of no known kind")
        if "cuts" in record:
            known["cuts"] = cuts = tuple(map(float, record["cuts"]))
            require(kind != "symbol" and np.isfinite(cuts).all(), "a cut is not a number")
            require(list(cuts) == sorted(set(cuts)), "cuts are out of order")
            values = [*bins_of(cuts, kind), *([None] if typed(record["missing"], bool) else [])]
        else:
            values = list(map(json_values.decode, typed(record["values"], list)))
            json_values.require_kind(values, kind, is_text=bool(record.get("cleaned")))
        if version == 1:
            # That format recorded less, so its columns accept whatever they did before.
            spellings = truth_spellings(values) if record["cleaned"] else {}
            known["spellings"] = spellings | known.get("spellings", {})
            known |= {"signs": None if record["cleaned"] else "", "zoned": kind == "datetime"}
        if known.get("checksums") is not None:
            known["checksums"] = tuple(typed(each, int) for each in known["checksums"])
        encoder = cls(typed(record["name"], str, int), kind, values, **known)
        for code in encoder.spellings.values():
            require(typed(code, int) in range(len(values)), "a spelling has no value")
        require(encoder.decimal in (".", ","), "a decimal mark is neither a point nor a comma")
        require("\\" not in encoder.unit, "a unit is no word")
        require(encoder.unknown in (None, "any", "lost"), "a missing cell has no known meaning")
        require(not encoder.ordered or None not in values[:-1], "a level is missing")
        return encoder


_FIELD_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("ordered", "as_is", "zoned", "lenient"), (bool,)),
    **dict.fromkeys(("date_format", "signs", "unknown"), (str, type(None))),
    **dict.fromkeys(("decimal", "unit"), (str,)),
    "spellings": (dict,),
    "checksums": (list, type(None)),
}


def _checksum(key: str) -> int:
    return zlib.crc32(key.encode(errors="replace")) & 0xFFFF
