"""How a column's numbers or times were written in training, and reading new cells that way.

Each cell is read by itself. Nothing here draws on the other rows.
"""

import datetime as dt
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pawlak.data.cells import Cells, python_values
from pawlak.data.frames import cells_of
from pawlak.data.parsing.cleaning import PADDING, among_numbers, is_text, trimmed
from pawlak.data.parsing.numbers import UNIT, is_missing_mark, to_numbers, try_cast, without_unit
from pawlak.data.parsing.times import EPOCH, ISO_TYPES, parse_all, time_kind
from pawlak.data.parsing.values import Kind, Values, on_number_line
from pawlak.data.source import Source
from pawlak.errors import PawlakError
from pawlak.kernels.binning.cuts import Numbers

MICROSECOND = dt.timedelta(microseconds=1)
# A time of day, or a duration as Python and pandas write it.
_ELAPSED = re.compile(r"(?:(-?\d+) days?,? ?\+?)?(?:(\d+):(\d\d)(?::(\d\d)(?:\.(\d+))?)?)?")
LARGEST_SINGLE = float(np.finfo(np.float32).max)


class UnreadableCellError(PawlakError):
    """A new cell cannot be read as its column was in training."""

    def __init__(self, cell: Any, reason: str = "") -> None:
        super().__init__(cell, reason)
        self.cell, self.reason = cell, reason

    def is_about(self, cell: Any) -> bool:
        """Whether this is the cell that was refused, or one like it."""
        return type(cell) is type(self.cell) and bool(np.all(cell == self.cell))


@dataclass(frozen=True, kw_only=True)
class Notation:
    """How a column's numbers or times were written.

    Attributes
    ----------
    decimal, date_format, unit
        The decimal mark, the format of times that were not ISO, and any unit such as kg.
    signs
        Which of the thousands mark, the percent sign and the currency signs occurred, or None if
        that is not known.
    zoned
        Whether the times had a time zone.
    lenient
        Whether a cell that cannot be read has no value, as in training. If not, it is an error.
    """

    decimal: str = "."
    date_format: str | None = None
    unit: str = ""
    signs: str | None = ""
    zoned: bool = False
    lenient: bool = False

    def read(self, cells: Cells, kind: Kind, source: Source) -> Numbers:
        """Each cell's place on the number line, and NaN where it has no value."""
        given: Kind | None
        if isinstance(cells, np.ndarray):
            if cells.dtype == object:
                return self._read_mixed(cells, kind, source)
            given = "number"
        elif is_text(cells.type):
            if kind != "number":
                return self._read_times(cells, kind)
            return self._read_numbers(cells, source)
        else:
            given = "number" if cells.type in (pa.bool_(), pa.null()) else Values(cells=cells).kind
        if _family(given) != _family(kind):
            for cell in python_values(cells):
                if cell is not None and cell == cell:
                    self._refuse(cell, f"is not a {kind}, as the column was in training. Mend it.")
            return np.full(len(cells), np.nan)
        return self._without_shares(on_number_line(cells), cells)

    def _read_mixed(self, cells: Any, kind: Kind, source: Source) -> Numbers:
        rows_of, numbers = defaultdict(list), np.full(len(cells), np.nan)
        for row, cell in enumerate(cells):
            rows_of[type(cell)].append(row)
        for rows in rows_of.values():
            if isinstance(alike := cells_of(cells[rows].tolist()), np.ndarray):
                alike = cells_of(list(map(ascii, alike)))
            numbers[rows] = self.read(alike, kind, source)
        return numbers

    def _read_numbers(self, texts: Any, source: Source) -> Numbers:
        mark = source.decimal or self.decimal
        if mark == "." and (plain := try_cast(texts, pa.float64())) is not None:
            return self._without_shares(on_number_line(plain), texts)
        bare = among_numbers(without_unit(trimmed(texts), self.unit))
        other = "," if mark == "." else "."
        numbers = on_number_line(to_numbers(bare, mark))
        is_unread = np.isnan(numbers) & _flags(bare.is_valid())
        # "2,500" reads both ways. Training settles it if it grouped thousands, or else the file.
        is_doubtful = _flags(pc.match_substring(bare, other))
        is_doubtful &= not source.decimal and self.signs is not None and other not in self.signs
        if (is_unread | is_doubtful).any():
            swapped = on_number_line(to_numbers(bare, other))
            is_doubtful &= ~is_unread & ~np.isnan(swapped)
            of_file = {";": ",", ",": "."}.get(source.separator or "") if source.names[1:] else None
            if mark == "," and not of_file:
                remedy = "Write it without that point, or say which mark is decimal with --decimal."
                self._refuse_any(texts, is_doubtful, f"could have a thousands mark. {remedy}")
            numbers = np.where(is_unread | (is_doubtful & (of_file == other)), swapped, numbers)
            written = f"number in {self.unit}" if self.unit else "number"
            reason = f"is not a {written}, as the column was in training. Mend or empty the cell."
            self._refuse_any(texts, is_unread & np.isnan(numbers), reason)
        if self.signs is not None:
            # A currency sign changes no amount, unless training had another.
            has_unit = self.unit or re.search(UNIT, self.signs)
            if foreign := "".join(
                s for s in (UNIT[1:-1] if has_unit else "%") if s not in self.signs
            ):
                is_foreign = _flags(pc.match_substring_regex(bare, f"[{foreign}]"))
                reason = "has a sign that training did not. Write it as training did."
                self._refuse_any(texts, is_foreign, reason)
        return self._without_shares(numbers, texts, pc.match_substring(bare, "%"))

    def _without_shares(self, numbers: Numbers, cells: Cells, has_sign: Any = None) -> Numbers:
        """Refuse 0.05 among percentages, since that is how a spreadsheet stores 5%."""
        if self.signs and "%" in self.signs:
            is_share = (numbers > 0) & (numbers < 1)
            is_share &= True if has_sign is None else ~_flags(has_sign)
            self._refuse_any(cells, is_share, "could be a share or a percentage. Write it with %.")
        return numbers

    def _read_times(self, texts: Any, kind: Kind) -> Numbers:
        bare = among_numbers(trimmed(texts))
        # This is only a quicker way, for when all the cells are in the column's own format.
        if self.date_format and (head := bare.drop_null()[:4].to_pylist()):
            times = parse_all(bare, self.date_format, head)
        else:
            times = try_cast(bare, *ISO_TYPES)
        if times is not None and _family(time_kind(times.type)) == _family(kind):
            return on_number_line(times)
        return np.array([self._read_time(text, kind) for text in bare.to_pylist()], np.float64)

    def _read_time(self, text: str | None, kind: Kind) -> float:
        if text is None or text == "NaT":
            return np.nan
        with suppress(ValueError, re.error):
            if self.date_format:
                return place_of(_as_kind(dt.datetime.strptime(text, self.date_format), kind))
        with suppress(ValueError, OverflowError):
            if kind in ("date", "datetime"):
                return place_of(dt.datetime.fromisoformat(text))
            if found := _ELAPSED.fullmatch(text):
                days, hours, minutes, seconds = (int(part or 0) for part in found.groups()[:4])
                fraction = int((found[5] or "").ljust(6, "0")[:6])
                return place_of(dt.timedelta(days, seconds, fraction, 0, minutes, hours))
        form = f"as {self.date_format} or " if self.date_format else ""
        self._refuse(text, f"is not a {kind}, as in training. Write it {form}in ISO form.")
        return np.nan

    def _refuse_any(self, cells: Cells, is_refused: Any, reason: str) -> None:
        if is_refused.any():
            row = int(is_refused.argmax())
            self._refuse(python_values(cells[row : row + 1])[0], reason)

    def _refuse(self, cell: Any, reason: str) -> None:
        if not self.lenient:
            raise UnreadableCellError(cell, reason)


def has_no_value(cell: Any) -> bool:
    """Whether a cell of a column of numbers or times is missing."""
    if isinstance(cell, str):
        return is_missing_mark(cell.strip(PADDING)) or cell == "NaT"
    return cell is None or cell != cell


def place_of(value: Any) -> float:
    """A number's or a time's place on the number line. A time with no zone is in UTC."""
    if isinstance(value, dt.datetime):
        value = value.replace(tzinfo=None) - EPOCH - (value.utcoffset() or dt.timedelta())
    elif isinstance(value, dt.date):
        value -= EPOCH.date()
    elif isinstance(value, dt.time):
        return place_of(dt.datetime.combine(EPOCH, value))
    return float(value // MICROSECOND if isinstance(value, dt.timedelta) else value)


def in_single_precision(value: Any) -> float | None:
    """The other number that a 32-bit float makes of this one, if it prints as this one."""
    if not isinstance(value, float) or not abs(value) < LARGEST_SINGLE:
        return None
    single = np.float32(value)
    return single.item() if float(str(single)) == value != single.item() else None


def _as_kind(moment: dt.datetime, kind: Kind) -> dt.datetime | dt.time:
    return moment.time() if kind == "time" else moment


def _family(kind: Kind | None) -> Kind | None:
    return "date" if kind == "datetime" else kind


def _flags(mask: Any) -> Any:
    return np.array(mask.fill_null(False), np.bool_)
