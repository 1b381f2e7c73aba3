"""One column's values after cleaning, before its role is known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pawlak.data.cells import Cells, python_values
from pawlak.data.parsing.cleaning import (
    MISSING,
    PADDING,
    Cleaner,
    Meanings,
    is_text,
    trimmed,
    words,
)
from pawlak.data.parsing.numbers import evident_mark, is_number, signs_in, to_numbers, try_cast
from pawlak.data.parsing.spellings import Spellings, plain
from pawlak.data.parsing.times import TimeKind, looks_like_time, microseconds, time_kind
from pawlak.data.symbols import Outcome, Symbols, code_cells, merge
from pawlak.errors import PawlakError
from pawlak.kernels.binning.cuts import Numbers

# "symbol" is whatever has no order: words, booleans, and any cell of a table taken as it is.
Kind: TypeAlias = Literal["symbol", "number"] | TimeKind

MOST_CODES = 20
# A column this long is left uncoded if over this many of its first cells differ.
LONG_COLUMN, MANY_VALUES = 4096, 256


class Lazy(Generic[Outcome]):
    """As `cached_property`, whose one lock for all instances in Python 3.11 stalls the threads."""

    def __init__(self, function: Callable[[Any], Outcome]) -> None:
        self._function = function

    def __get__(self, instance: Any, _: type) -> Outcome:
        vars(instance)[self._function.__name__] = outcome = self._function(instance)
        return outcome


@dataclass(eq=False)
class Values:
    """A column's cleaned values: `coded`, or one of `cells` a row if nearly all of them differ."""

    coded: Symbols | None = None
    cells: Any = None
    decimal: str = "."
    date_format: str | None = None
    signs: str = ""
    spellings: Spellings | None = None
    # For text that was cleaned, the distinct texts as typed and the code that each one got.
    typed: tuple[Any, Any] | None = field(default=None, repr=False)
    # Why the texts could not be read as quantities, where they nearly could.
    obstacle: PawlakError | None = None
    # The text that uncoded `cells` were read from.
    texts: Any = field(default=None, repr=False)
    # Any unit such as kg that `read_as_quantity` took off.
    unit: str = ""

    @Lazy
    def symbols(self) -> Symbols:
        """A code for each distinct value."""
        return self.coded or code_cells(self.cells)

    @Lazy
    def kind(self) -> Kind:
        """What sort of values these are."""
        values = self.coded.values if self.coded else self.cells
        if isinstance(values, np.ndarray):
            return "number" if values.dtype.kind in "iuf" else "symbol"
        is_number = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
        if any(test(values.type) for test in is_number):
            return "number"
        return time_kind(values.type) or "symbol"

    @Lazy
    def numbers(self) -> Numbers:
        """Each row's value as a float (microseconds for a time), and NaN where it is missing."""
        if self.coded:
            return on_number_line(self.coded.values).take(self.coded.column.codes)
        return on_number_line(self.cells)

    @Lazy
    def missing_code(self) -> int | None:
        """The code of the missing value, if there is one."""
        values = self.symbols.values
        if isinstance(values, np.ndarray):
            listed = values.tolist() if values.dtype == object else []
            return listed.index(None) if None in listed else None
        return pc.index(values.is_null(), True).as_py() if values.null_count else None

    def is_missing(self) -> np.ndarray[Any, np.dtype[np.bool_]]:
        """Flag the rows whose value is missing."""
        if not self.coded and self.kind != "symbol":
            return np.isnan(self.numbers)
        codes = self.symbols.column.codes
        if self.missing_code is None:
            return np.zeros(len(codes), np.bool_)
        return np.equal(codes, self.missing_code)


def on_number_line(values: Any) -> Numbers:
    """Numbers or times as floats, with NaN for null."""
    if not isinstance(values, np.ndarray):
        values = microseconds(values) if time_kind(values.type) else values
        if pa.types.is_decimal(values.type):
            # Arrow's own cast can miss the nearest float.
            if values.type.precision > 15:
                return on_number_line(values.cast(pa.string()))
            return np.round(on_number_line(values.cast(pa.float64())), values.type.scale)
        values = values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    return np.asarray(values, np.float64)


def has_many_values(cells: Cells) -> bool:
    """Whether a long column's first cells differ so much that coding it is not worth while."""
    if isinstance(cells, np.ndarray) or len(cells) < LONG_COLUMN:
        return False
    is_continuous = pa.types.is_floating(cells.type) or pa.types.is_timestamp(cells.type)
    may_have_many = is_continuous or cells.type in (pa.string(), pa.large_string())
    return may_have_many and len(pc.unique(cells[: LONG_COLUMN // 4])) > MANY_VALUES


def clean(cells: Cells | Symbols, cleaner: Cleaner | None) -> Values:
    """A column's values. Text is read by the cleaner, if there is one; all else stays as it is."""
    if not isinstance(cells, Symbols):
        if isinstance(cells, np.ndarray) or not is_text(cells.type):
            return Values(cells=cells)
        if cleaner and (meanings := _try_quantities(cleaner, cells)[0]):
            return Values(None, *meanings, texts=cells)
        cells = code_cells(cells)
    texts = cells.values
    if not cleaner or isinstance(texts, np.ndarray) or not is_text(texts.type):
        return Values(cells)
    meanings, spellings, obstacle = _read_distinct(texts, cells.column.codes, cleaner)
    recoded = code_cells(meanings.values)
    typed = texts, recoded.column.codes
    return Values(merge(cells, recoded), None, *meanings[1:], spellings, typed, obstacle)


def clean_declared(cells: Cells | Symbols, cleaner: Cleaner | None) -> Values:
    """A column whose values a file declares. It is cleaned only if that keeps each of them."""
    exact = Values(cells if isinstance(cells, Symbols) else code_cells(cells))
    cleaned = clean(exact.symbols, cleaner)
    return cleaned if _are_alike(exact, cleaned) else exact


def clean_if_untidy(values: Values, cleaner: Cleaner) -> Values:
    """A frame's text, cleaned as a file's is if that merges values or finds missing ones.

    Otherwise the values stay as they are, so "1" is still text.
    """
    if values.kind != "symbol" or _are_distinct_words(values.symbols.values):
        return values
    cleaned = clean(values.symbols, cleaner)
    return values if _are_alike(values, cleaned) else cleaned


def _are_distinct_words(texts: Any) -> bool:
    """Whether a short list needs no cleaning. Asking Arrow would cost more than the analysis."""
    if len(texts) > MANY_VALUES:
        return False
    bare = [text.strip(PADDING) for text in python_values(texts) if isinstance(text, str)]
    keys = {plain(text).casefold() for text in bare}
    has_quantities = any(is_number(key) or looks_like_time(key) for key in keys)
    return len(keys) == len(bare) and not has_quantities and set(bare).isdisjoint(MISSING)


def _are_alike(one: Values, other: Values) -> bool:
    """Whether cleaning has left the same rows equal, and the same ones missing."""
    same_size = one.symbols.column.size == other.symbols.column.size
    return same_size and (one.missing_code is None) == (other.missing_code is None)


def _read_distinct(
    texts: Any, codes: Any, cleaner: Cleaner
) -> tuple[Meanings, Spellings | None, PawlakError | None]:
    """What a column's distinct texts mean, with their spellings and any obstacle: see `Values`.

    The codes say how often each text occurs.
    """
    # The columns of a wide table mostly share a few small sets of texts, each in its own order.
    listed = texts.to_pylist() if len(texts) <= MOST_CODES + 1 else []
    if known := cleaner.readings.get(frozenset(listed)):
        earlier, same = known
        if listed != earlier:
            same = same._replace(values=same.values.take(np.array([*map(earlier.index, listed)])))
        return same, None, None
    meanings, obstacle = _try_quantities(cleaner, texts)
    spellings = None
    if not meanings:
        bare, spellings = words(texts, codes, cleaner.weights)
        meanings = Meanings(bare)
    elif pa.types.is_floating(meanings.values.type):
        meanings = meanings._replace(values=try_cast(meanings.values, pa.int64(), pa.float64()))
    if listed and not spellings and not obstacle:
        cleaner.readings[frozenset(listed)] = listed, meanings
    return meanings, spellings, obstacle


def _try_quantities(cleaner: Cleaner, texts: Any) -> tuple[Meanings | None, PawlakError | None]:
    """Return the texts as numbers or times, or the error that says why they are ambiguous.

    The error is not raised, since it matters only if the order of the values is needed later.
    """
    try:
        return cleaner.quantities(texts), None
    except PawlakError as error:
        return None, error


def forced_numbers(values: Values, decimal: str | None) -> Values:
    """A column of symbols read as numbers, with whatever is no number as missing."""
    column, distinct = values.symbols
    listed: Sequence[Any] = python_values(distinct)
    texts = trimmed(pa.array([None if each is None else str(each) for each in listed], pa.string()))
    mark = decimal or evident_mark(texts.drop_null()[:1000].to_pylist()) or "."
    numbers = on_number_line(to_numbers(texts, mark))
    return Values(cells=numbers.take(column.codes), decimal=mark, signs=signs_in(texts, mark))
