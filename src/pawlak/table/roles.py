"""What a column is for: a category, a quantity to bin, or only the name of its row."""

import re
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from pawlak.engine.cuts import Numbers
from pawlak.table.cells import python_values
from pawlak.table.source import Name
from pawlak.table.values import MOST_CODES, Kind, Values, on_number_line

Role: TypeAlias = Literal["category", "continuous", "identifier", "ignored", "decision"]

MOST_REPEATED_FRACTIONS = 10
NEARLY_ALL = 0.85
# In fewer rows than this, all-different values are too likely to be chance.
FEWEST_NAMED_ROWS = 5
_NAMES_ROWS = re.compile(
    r"(?i:(^|[\W_])(id|uuid|idx|key|no|nr|name)\.?$|^(index|row|object|obj|unnamed: \d+)$)"
    r"|(?i:^id[\W_])|[a-z](Id|ID)$|^#$|^U$|编号|序号|姓名"
)
_NUMBERED = re.compile(r"(\D+)\d+")


class Verdict(NamedTuple):
    """A role, and the reason for it in words."""

    role: Role
    reason: str


AS_IS = Verdict("category", "taken as it is")
_OWN_TEXT = Verdict("identifier", "nearly every row has its own text")
_ROW_NUMBER = Verdict("identifier", "it numbers the rows")
_UNORDERED = Verdict("category", "values with no order")
FEW_VALUES = Verdict("category", "few values")
BINNED_DECISION = Verdict("decision", "binned")
GIVEN = "you said so"
FOR_KEYS = Verdict("category", "there is no decision")


def judge(name: Name, values: Values, *, first: bool) -> Verdict:
    """The role that a condition's values suggest. `first` is for the table's first column."""
    if not values.coded and values.kind != "symbol" and not _whole(values.numbers[:1024], values):
        return Verdict("continuous", _many(values.kind))
    (codes, size), distinct = values.symbols
    missing = values.missing_code
    n_values = size - (missing is not None)
    if n_values <= min(MOST_REPEATED_FRACTIONS, max(len(codes) // 2, 1)):
        return FEW_VALUES
    n_present = len(codes) - (0 if missing is None else int(values.is_missing().sum()))
    titled = bool(_NAMES_ROWS.search(str(name)))
    if values.kind == "symbol":
        if _names_rows(values, n_values, n_present, titled=titled, first=first):
            return _OWN_TEXT
        return _UNORDERED
    numbers = on_number_line(distinct)
    numbers = numbers if missing is None else numbers[~np.isnan(numbers)]
    if not _whole(numbers, values):
        return FEW_VALUES if n_values <= 2 else Verdict("continuous", _many(values.kind))
    # A file with no header gives no name to go by, but a record number is long and comes first.
    titled |= name == "column 1" and numbers.min() >= 10_000
    if _numbers_rows(values, numbers, n_present, titled=titled, first=first):
        return _ROW_NUMBER
    repeated = 2 * n_values <= n_present
    if n_values <= 2 or (
        n_values <= MOST_CODES and (repeated or np.abs(numbers).max() <= MOST_CODES)
    ):
        return Verdict("category", "few whole numbers")
    return Verdict("continuous", _many(values.kind))


def judge_by_counts(
    name: Name,
    kind: Kind,
    n_values: int,
    n_present: int,
    n_rows: int,
    span: int | None,
    *,
    first: bool,
) -> Verdict:
    """`judge` for many values in no order. Whole numbers have a `span`."""
    nearly_all = n_values >= NEARLY_ALL * n_present
    if kind == "symbol":
        return _OWN_TEXT if nearly_all else _UNORDERED
    running = span and n_values == n_rows and span <= n_rows * (3 if first else 1)
    if span and (nearly_all if _NAMES_ROWS.search(str(name)) else running):
        return _ROW_NUMBER
    return Verdict("continuous", _many(kind))


def is_continuous_decision(values: Values) -> bool:
    """Whether a decision is a quantity. Hundreds of numbered classes are not."""
    if values.kind == "symbol":
        return False
    (codes, size), distinct = values.symbols
    numbers = on_number_line(distinct)
    if not _whole(numbers, values):
        return size > max(2, min(MOST_CODES, len(codes) // 2))
    many = size > max(MOST_REPEATED_FRACTIONS, len(codes) // 5)
    return many and bool(np.nanmax(numbers) - np.nanmin(numbers) > 2 * size)


def _many(kind: Kind) -> str:
    return f"many different {kind}s"


def _whole(numbers: Numbers, values: Values) -> bool:
    return values.kind == "number" and not np.count_nonzero(np.floor(numbers) < numbers)


def _names_rows(
    values: Values, n_values: int, n_present: int, *, titled: bool, first: bool
) -> bool:
    if n_present >= 2 * FEWEST_NAMED_ROWS:
        return n_values >= NEARLY_ALL * n_present
    if n_values < len(values.symbols.column.codes) or n_values < 3:
        return False
    matches = [_NUMBERED.fullmatch(str(text)) for text in python_values(values.symbols.values)]
    numbered = len({match and match[1] for match in matches}) == 1 and all(matches)
    return titled or (first and (numbered or n_values >= FEWEST_NAMED_ROWS))


def _numbers_rows(
    values: Values, distinct: Numbers, n_present: int, *, titled: bool, first: bool
) -> bool:
    count = len(distinct)
    if titled:
        return count >= max(3, NEARLY_ALL * n_present)
    if count < max(len(values.symbols.column.codes), FEWEST_NAMED_ROWS):
        return False
    span, rising = np.ptp(distinct) + 1, (np.diff(values.numbers) > 0).all()
    # A few consecutive values that start elsewhere are as likely to be years, ages or degrees.
    if distinct.min() < 0 or (distinct.min() > 1 and count <= MOST_CODES):
        return False
    if span == count:
        return bool(first or rising or count > MOST_CODES)
    # What is left of a running number after some rows were filtered out.
    return bool(first and rising and count > MOST_CODES and span <= 3 * count)
