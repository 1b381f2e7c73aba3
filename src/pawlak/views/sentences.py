"""Conditions as they are said aloud."""

import sys
from typing import Any

from pawlak.data.encoder import Bin, Levels, OneOf
from pawlak.models.schema import Condition
from pawlak.views.wording import shown

MOST_NAMED_VALUES = 8


def value_words(value: Any) -> str:
    """A value, a range or a set, as it follows "is"."""
    if isinstance(value, OneOf):
        *others, last = sorted(map(value_words, value.values))
        if len(others) >= MOST_NAMED_VALUES:
            named = ", ".join(others[: MOST_NAMED_VALUES - 1])
            return f"{named} or one of {len(others) + 2 - MOST_NAMED_VALUES:,} others"
        return f"{', '.join(others)} or {last}" if others else last
    if not isinstance(value, Bin | Levels):
        return "missing" if value is None else shown(value, sys.maxsize)
    low, high = value_words(value.low), value_words(value.high)
    if value.high is None:
        if value.low is None:
            return "filled in"
        return f"over {low}" if isinstance(value, Bin) else f"{low} or more"
    if value.low is None:
        return f"up to {high}"
    return f"{low} to {high}"


def condition_words(condition: Condition) -> str:
    """What follows the column's name, as in "is over 40"."""
    return f"is {'not ' if condition.negated else ''}{value_words(condition.value)}"
