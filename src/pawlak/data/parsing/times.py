"""Dates and times: parsing them from text, and converting them to and from microseconds."""

import datetime as dt
import re
from typing import Any, Literal, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from pawlak.data.cells import in_microseconds
from pawlak.data.parsing.numbers import try_cast
from pawlak.errors import PawlakError, option

# As a number, each is a count of microseconds: from 1970 in UTC, from midnight, or from zero.
TimeKind: TypeAlias = Literal["date", "datetime", "time", "duration"]

ISO_TYPES = (pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC"), pa.timestamp("ns"))
EPOCH = dt.datetime(1970, 1, 1)
# A two-digit year that would come out as this or later may well mean the century before.
FIRST_DOUBTFUL_YEAR = 2040
SECOND = 1_000_000
DAY = 86_400 * SECOND
ROUND_STEPS = (DAY, 3600 * SECOND, 60 * SECOND, SECOND, 1000, 1)
UNITS = {"day": DAY, "s": SECOND, "ms": 1000, "us": 1}
EARLIEST, LATEST = (
    (end - EPOCH).total_seconds() * SECOND
    for end in (dt.datetime(1, 1, 1), dt.datetime(9999, 12, 31, 23, 59, 59))
)

_LOOKS_LIKE_TIME = re.compile(
    r"\d+[-/.: 年]\w+[-/.: 月]|\d\d?:\d\d|[A-Za-z]{3,9} \d\d?,? \d|\d{4}-\d\d$"
)
_CLOCKS = ["%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p"]
_DAYS = ["%d.%m.%Y", "%d.%m.%y", "%Y/%m/%d", "%Y.%m.%d", "%Y-%m-%d", "%Y-%m", "%Y年%m月%d日"]
_DAYS += [
    f"{a}{s}{b}{s}{y}" for s in "/-" for a, b in (("%d", "%m"), ("%m", "%d")) for y in ("%Y", "%y")
]
_DAYS += [
    day.replace("%b", month)
    for day in ("%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y")
    for month in ("%b", "%B")
]
FORMATS = [*_DAYS, *(f"{day} {clock}" for day in _DAYS for clock in _CLOCKS), *_CLOCKS]


def looks_like_time(text: str) -> bool:
    """Whether a trimmed cell begins as dates and times do."""
    return bool(_LOOKS_LIKE_TIME.match(text))


def read_times(texts: Any, head: list[str], date_format: str | None) -> tuple[Any, str | None]:
    """Parse trimmed texts as dates or times. Raise if the day, month or century is ambiguous.

    Return the times and their format, which is None for ISO. Both are None for other texts.
    """
    if date_format and (times := parse_all(texts, date_format, head)) is not None:
        return times, date_format
    if not all(map(looks_like_time, head)):
        return None, None
    if (times := try_cast(texts, *ISO_TYPES)) is not None:
        return times, None
    readings = {f: times for f in FORMATS if (times := parse_all(texts, f, head)) is not None}
    if not readings:
        return None, None
    (chosen, times), *others = readings.items()
    if "%y" in chosen and pc.max(pc.year(times)).as_py() >= FIRST_DOUBTFUL_YEAR:
        example = texts[pc.index(times, pc.max(times)).as_py()].as_py()
        raise PawlakError(
            f"{example!r} could be in either century. Write the years in full, or use "
            f"{option('--date-format', chosen)} to read 00 to 68 as 2000 to 2068."
        )
    for other, reading in others:
        if not reading.equals(times):
            example = texts.filter(pc.not_equal(reading, times))[0].as_py()
            unfit = f"it does not fit the format '{date_format}'. " if date_format else ""
            raise PawlakError(
                f"{unfit}{example!r} could have the day or the month first. "
                f"Use {option('--date-format', chosen)} or {option('--date-format', other)} to say "
                "which."
            )
    return times, chosen


def parse_all(texts: Any, pattern: str, head: list[str]) -> Any:
    try:
        # Python is the stricter of the two: Arrow would read "20" as a four-digit year.
        for text in head[:4]:
            dt.datetime.strptime(text, pattern)
        times = parse_times(texts, pattern)
    except (ValueError, re.error):
        return None
    return None if "%Y" in pattern and pc.min(pc.year(times)).as_py() < 1000 else times


def parse_times(texts: Any, pattern: str) -> Any:
    """Texts in a `strptime` format as dates, times or both. A misfit raises ValueError."""
    if "%f" in pattern:
        # Arrow does not know fractions of a second.
        listed = (text and dt.datetime.strptime(text, pattern) for text in texts.to_pylist())
        times = pa.array(listed, pa.timestamp("us", "UTC" if "%z" in pattern else None))
    else:
        times = pc.strptime(texts, pattern, "us")
        if int(pa.__version__.partition(".")[0]) < 27:
            # These versions take 30 February for a day early in March.
            early = texts.filter(pc.less(pc.day(times), 4)).unique()
            for text in early.filter(pc.match_substring_regex(early, "29|3[01]")).to_pylist():
                dt.datetime.strptime(text, pattern)
    if not re.search("%[HI]", pattern):
        return times.cast(pa.date32())
    return times if re.search("%[Yy]", pattern) else times.cast(pa.time64("us"))


def stray_date(texts: Any) -> str | None:
    """In texts that are mostly dates of one format, the first that is not."""
    head: list[str] = texts[:50].to_pylist()
    if 5 * sum(map(looks_like_time, head)) < 4 * len(head):
        return None

    def fits(text: str, pattern: str | None) -> bool:
        try:
            dt.datetime.strptime(text, pattern) if pattern else dt.datetime.fromisoformat(text)
        except ValueError:
            return False
        return True

    fitting = {pattern: sum(fits(text, pattern) for text in head) for pattern in [None, *FORMATS]}
    best = max(fitting, key=fitting.__getitem__)
    if 2 * fitting[best] < len(head):
        return None
    return next((text for text in texts.to_pylist() if not fits(text, best)), None)


def time_kind(arrow_type: Any) -> TimeKind | None:
    """Which kind of time an Arrow type holds, if any."""
    if pa.types.is_date(arrow_type):
        return "date"
    if pa.types.is_timestamp(arrow_type):
        return "datetime"
    if pa.types.is_time(arrow_type):
        return "time"
    return "duration" if pa.types.is_duration(arrow_type) else None


def microseconds(times: Any) -> Any:
    """Convert times to microseconds as floats, clipped to the years 1 to 9999."""
    times = times.cast(in_microseconds(times.type), safe=False)
    unit = getattr(times.type, "unit", "day" if pa.types.is_date32(times.type) else "ms")
    counts = times.cast(pa.int32() if times.type.bit_width == 32 else pa.int64())
    places = pc.multiply(counts.cast(pa.float64(), safe=False), float(UNITS[unit]))
    above_first = pc.max_element_wise(places, EARLIEST, skip_nulls=False)
    return pc.min_element_wise(above_first, LATEST, skip_nulls=False)


def time_at(place: float, kind: TimeKind) -> dt.date | dt.time | dt.timedelta:
    """Convert microseconds back to a time of this kind."""
    elapsed = dt.timedelta(microseconds=int(place))
    if kind == "duration":
        return elapsed
    moment = EPOCH + elapsed
    return moment.date() if kind == "date" else moment.time() if kind == "time" else moment
