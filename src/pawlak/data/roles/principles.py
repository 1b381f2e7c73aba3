"""What a column is for: a category, a quantity to bin, or only the name of its row.

Three questions settle it, and none depends on the order of the rows:

1. Would a new row bring a value that no other has? Then a text can explain nothing.
2. Does a whole number's order tell the decision of other rows? Then it is a quantity.
3. If not, does the very same number tell it (a code), or does it never repeat (a row's number)?
"""

import re
from typing import Literal, NamedTuple, TypeAlias

from pawlak.data.parsing.values import MOST_CODES
from pawlak.data.roles.evidence import Evidence
from pawlak.data.source import Name

Role: TypeAlias = Literal[
    "category", "ordinal", "continuous", "identifier", "ignored", "weight", "decision"
]

MOST_REPEATED_FRACTIONS = 10
# In fewer rows than this, all-different values are too likely to be chance.
FEWEST_NAMED_ROWS = 5
NEARLY_ALL = 0.85

_WORD_START = r"(?:^|[\W_]|(?<=[a-z])(?=[A-Z]))"
_SAYS_IDENTIFIER = re.compile(
    rf"{_WORD_START}(?i:id|uuid|idx|key|name)\.?$|(?i:^id[\W_])|编号|序号|姓名|^#$|^U$"
    r"|(?i:^(index|row|row[\W_]?names?|object|obj|unnamed: \d+)$)"
)
_SAYS_CODE = re.compile(rf"{_WORD_START}(?i:(zip|post|postal)?code|zip)$")
# These also end the names of quantities, as in votes_no and paid.
_MAY_SAY_IDENTIFIER = re.compile(rf"{_WORD_START}(?i:no|nr|num|number)\.?$|(?i:id)$")
# A table with no header gives no name to go by, but a record number is long and comes first.
LEAST_RECORD_NUMBER = 10_000
# Tables by age or by year have each one once, and are not numbered by them.
SCALES = ((10, 120), (1700, 2100))


class Verdict(NamedTuple):
    """A role, the reason for it in words, and whether models may test a category by order."""

    role: Role
    reason: str
    ordered: bool = False


AS_IS = Verdict("category", "taken as it is")
FEW_VALUES = Verdict("category", "few values")
BINNED_DECISION = Verdict("decision", "binned")
GIVEN = "you said so"
FOR_KEYS = Verdict("category", "there is no decision")
_UNORDERED = Verdict("category", "values with no order")
_ROW_NUMBER = Verdict("identifier", "it numbers the rows")
# It may as well be a day or a dose, so the user is told how to keep it.
SORTING_ROW_NUMBER = Verdict("identifier", "it numbers the rows, in step with the decision")


def has_few_values(column: Evidence) -> bool:
    """Whether a column is a category whatever its values are."""
    return not column.is_measured and column.n_values <= min(
        MOST_REPEATED_FRACTIONS, max(column.n_rows // 2, 1)
    )


def judge(name: Name, column: Evidence, *, first: bool, nominal: bool = False) -> Verdict:
    """The role that a condition's values suggest.

    `first` is for the table's first column, and `nominal` for one whose type has no order.
    """
    verdict = _role(name, column, first, nominal)
    is_countable = verdict.role == "category" and not nominal and column.is_whole
    if is_countable and 3 <= column.n_values <= MOST_CODES and not is_labelled(name):
        return Verdict(verdict.role, verdict.reason, ordered=True)
    return verdict


def is_labelled(name: Name) -> bool:
    """Whether a name says that its numbers identify something, and do not measure it."""
    return bool(_SAYS_IDENTIFIER.search(str(name)) or _SAYS_CODE.search(str(name)))


def _role(name: Name, column: Evidence, first: bool, nominal: bool) -> Verdict:
    if has_few_values(column):
        return FEW_VALUES
    if nominal or column.kind == "symbol":
        if not _names_rows(str(name), column, first):
            return _UNORDERED
        if column.n_values < NEARLY_ALL * column.n_present:
            return Verdict("identifier", "most rows have their own value")
        return Verdict("identifier", "nearly every row has its own text")
    quantity = Verdict("continuous", f"many different {column.kind}s")
    if column.is_whole:
        return _judge_whole_numbers(str(name), column, first) or quantity
    return quantity if column.is_measured or column.n_values > 2 else FEW_VALUES


def _names_rows(name: str, column: Evidence, first: bool) -> bool:
    if column.n_present >= 2 * FEWEST_NAMED_ROWS:
        return column.is_mostly_unique
    if not 3 <= column.n_values == column.n_rows:
        return False
    in_first_column = first and (column.n_values >= FEWEST_NAMED_ROWS or column.is_numbered_text)
    return in_first_column or bool(_SAYS_IDENTIFIER.search(name))


def _judge_whole_numbers(name: str, column: Evidence, first: bool) -> Verdict | None:
    """The role of whole numbers, unless they are a quantity."""
    low, high = column.ends
    says_code = is_labelled(name)
    if says_code and column.n_values >= 3 and column.is_mostly_unique:
        return _ROW_NUMBER
    if column.n_values >= FEWEST_NAMED_ROWS * (1 if first else 2) and column.counts_rows:
        doubtful = column.n_values > MOST_CODES and column.order_tells_decision
        return SORTING_ROW_NUMBER if doubtful else _ROW_NUMBER
    if column.n_values <= MOST_CODES:
        is_small = max(-low, high) <= MOST_CODES
        if is_small or column.n_values <= max(2, column.n_present // 2):
            return Verdict("category", "few whole numbers")
    if says_code:
        return Verdict("category", "its name says that it is a code")
    hinted = _MAY_SAY_IDENTIFIER.search(name) or (
        name in ("column 1", "0") and low >= LEAST_RECORD_NUMBER
    )
    is_scale = any(least <= low and high <= most for least, most in SCALES)
    is_assigned = (not is_scale and column.avoids_repeats) or (hinted and column.is_mostly_unique)
    if is_assigned and not column.order_tells_decision:
        return _ROW_NUMBER
    if not is_scale and column.identity_tells_decision:
        return Verdict("category", "equal numbers share a decision, and close ones do not")
    return None


def is_continuous_decision(name: Name, column: Evidence) -> bool:
    """Whether a decision is a quantity. Classes that are numbered from 0 or 1 are not."""
    if column.kind == "symbol":
        return False
    if not column.is_whole:
        return column.is_measured or column.n_values > max(2, min(MOST_CODES, column.n_rows // 2))
    low, high = column.ends
    if is_labelled(name):
        return False
    if column.n_values <= MOST_CODES:
        rare = column.n_values > max(MOST_REPEATED_FRACTIONS, column.n_rows // 5)
        return rare and high - low > 2 * column.n_values
    return low not in (0, 1) or column.n_values < NEARLY_ALL * (high - low + 1)
