"""Numbers as people type them: with either decimal mark, thousands marks, currency or percent."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pawlak.errors import PawlakError

# What spreadsheets show, and write to CSV, where a formula has no value.
FORMULA_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!")
# What stands for "no value" among numbers. Among words, "NA" is a word.
MISSING_NUMBERS = frozenset(
    {"", "?", "na", "n/a", "n.a.", "<na>", "nan", "null", "none", "nil", "missing", "\\n"}
    | {"-", "--", "\u2013", "\u2014", ".", "..", *map(str.lower, FORMULA_ERRORS)}
)
# Beside a few numbers these are answers, as in "none, 1, 2". They are missing only in a quantity.
ANSWERS = frozenset({"none", "nil"})
UNIT = "[$€£¥₹%]"
UNIT_NAME = r"(?:[^\W\d_]|°)[\w/²³]{0,11}"
GAP = "[ '\u00a0\u2019\u202f]"


def _pattern(decimal: str, thousands: str) -> str:
    marks = (f"[{thousands}]", GAP)
    grouped = "|".join(f"[1-9][0-9]{{0,2}}({m}[0-9]{{2}})*({m}[0-9]{{3}})+" for m in marks)
    digits = f"(([0-9]+|{grouped})([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][-+]?[0-9]+)?"
    plain = f"({UNIT}{GAP}?)?[-+−]?{UNIT}?({digits}|(?i:inf|infinity))({GAP}?{UNIT})?"
    return rf"^({plain}|\({plain}\))$"


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_MATCHERS = {mark: re.compile(pattern).match for mark, pattern in PATTERNS.items()}
_HAS_DIGIT_OR_INF = re.compile("[0-9]|(?i:inf)").search


def marks_of(text: str) -> set[str]:
    """The decimal marks under which a cell reads as a number."""
    return {mark for mark, match in _MATCHERS.items() if match(text.strip())}


def is_number(text: str) -> bool:
    """Whether a cell reads as a number under either decimal mark."""
    return bool(_HAS_DIGIT_OR_INF(text) and marks_of(text))


def is_missing_mark(text: str) -> bool:
    """Whether a trimmed cell would be missing in a quantity."""
    return text.lower() in MISSING_NUMBERS


def without_unit(texts: Any, unit: str) -> Any:
    """Trimmed cells without this unit after their last digit."""
    return pc.replace_substring_regex(texts, rf"(\d) ?\Q{unit}\E$", r"\1") if unit else texts


def evident_mark(texts: Collection[str]) -> str | None:
    """The decimal mark, if some of these cells read only with it and none only with the other."""
    # A cell that reads with only one mark has that mark, or two of the other.
    evident = [
        mark
        for mark, other in (".,", ",.")
        if any(marks_of(t) == {mark} for t in texts if mark in t or t.count(other) > 1)
    ]
    return evident[0] if len(evident) == 1 else None


def plain_numbers(texts: Any, head: list[str], *, uses_point: bool = False) -> Any:
    """Cast texts to numbers if none needs cleaning, else return None.

    `head` is a sample, and `uses_point` says that a text such as 1.234 is a fraction.
    """
    if evident_mark(head) == "." or (uses_point and not _is_padded(texts, "[0-9]")):
        numbers = try_cast(texts, pa.float64())
        numbers = numbers.combine_chunks() if isinstance(numbers, pa.ChunkedArray) else numbers
        # Past 2**53, different whole numbers may have become one float.
        return None if numbers is None or _largest(numbers) >= 2**53 else numbers
    if all(text.lstrip("-").isdecimal() for text in head) and not _is_padded(texts):
        return try_cast(texts, pa.int64())
    return None


def typed_numbers(
    texts: Any, settle: Callable[[str], str], *, padded: bool
) -> tuple[Any, str | None] | None:
    """Trimmed cells as numbers with the decimal mark they show, or None if one is no number.

    `settle` picks the mark where all the cells read either way, as "1,234" does. Zeros in front
    make the cells codes, unless `padded` allows them.
    """
    valid = {mark: pc.match_substring_regex(texts, pattern) for mark, pattern in PATTERNS.items()}
    marks = [mark for mark in valid if pc.all(valid[mark]).as_py()]
    if not marks and pc.all(pc.or_(*valid.values())).as_py():
        one, other = (texts.filter(pc.invert(each))[0].as_py() for each in valid.values())
        raise PawlakError(f"it has both {one!r} and {other!r}. Use one decimal mark throughout.")
    if not marks or _is_code(texts) or (not padded and _is_padded(texts, "[0-9]")):
        return None
    marked = texts.filter(pc.match_substring_regex(texts, "[.,]"))
    mark = None if not len(marked) else settle(marked[0].as_py()) if marks[1:] else marks[0]
    numbers = to_numbers(texts, mark or ".")
    if pc.any(percent := pc.ends_with(texts, "%")).as_py():
        fraction = pc.and_(pc.greater(numbers, 0), pc.less(numbers, 1))
        if len(shares := texts.filter(pc.and_not(fraction, percent))):
            raise PawlakError(
                f"it has both percentages and {shares[0].as_py()!r}. Write all alike."
            )
    return numbers, mark


def signs_in(texts: Any, mark: str) -> str:
    """Which of the thousands mark, the percent sign and the currency signs some texts have."""
    signs = ("," if mark == "." else ".") + UNIT[1:-1]
    marked = texts.filter(pc.match_substring_regex(texts, f"[{signs}]"))
    return "".join(sign for sign in signs if pc.any(pc.match_substring(marked, sign)).as_py())


def to_numbers(texts: Any, mark: str) -> Any:
    """Trimmed cells as numbers under a decimal mark. A cell that is no number becomes null."""
    bare = pc.if_else(pc.match_substring_regex(texts, PATTERNS[mark]), texts, None)
    bare = pc.replace_substring_regex(bare, "^[(]|−", "-")
    bare = pc.replace_substring_regex(bare, f"{UNIT}|{GAP}|[+){'.' if mark == ',' else ','}]", "")
    bare = pc.replace_substring(pc.replace_substring(bare, ",", "."), "--", "-")
    whole = try_cast(bare, pa.int64())
    return bare.cast(pa.float64()) if whole is None else whole


def _largest(numbers: Any) -> float:
    """The largest absolute value. NumPy finds it many times as fast as Arrow."""
    plain = numbers.to_numpy(zero_copy_only=False)
    return float(max(np.fmax.reduce(plain), -np.fmin.reduce(plain)))


def _is_code(texts: Any) -> bool:
    """Whether numerals are codes: too long for a float, or in several currencies."""
    units = pc.unique(pc.extract_regex(texts, f"(?P<unit>{UNIT})").drop_null().flatten()[0])
    too_long = pc.match_substring_regex(texts, "^[-+]?[0-9]{16,}$")
    return len(units) > 1 or pc.any(too_long).as_py()


def _is_padded(texts: Any, follower: str = ".") -> bool:
    """Whether a whole number has a leading zero, followed by a match of `follower`."""
    leading_zero = texts.filter(pc.starts_with(texts, "0"))
    # Compiling a pattern takes longer than cleaning a short column, and a lone 0 is no padding.
    if len(leading_zero) < 2 and leading_zero.to_pylist() in ([], ["0"]):
        return False
    return bool(pc.any(pc.match_substring_regex(leading_zero, f"^0{follower}[^.,]*$")).as_py())


def try_cast(values: Any, *types: pa.DataType) -> Any:
    """Cast Arrow values to the first of the types that fits them all, or return None."""
    for kind in types:
        with suppress(pa.ArrowInvalid):
            return values.cast(kind)
    return None
