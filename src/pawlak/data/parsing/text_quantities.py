"""Reading a text column with many values as numbers or times, where strict cleaning failed.

Its numbers may be padded with zeros, carry a unit, or be mixed with a few other texts. In a frame,
numbers and dates may simply be held as text.
"""

import re
from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from pawlak.data.cells import python_values
from pawlak.data.parsing.cleaning import Cleaner, among_numbers, is_text, trimmed
from pawlak.data.parsing.numbers import (
    PATTERNS,
    UNIT_NAME,
    is_missing_mark,
    is_number,
    without_unit,
)
from pawlak.data.parsing.times import looks_like_time, stray_date
from pawlak.data.parsing.values import Values
from pawlak.data.symbols import code_cells, merge

SAMPLED_TEXTS = 64
# With more strays than this among the different texts, the numbers are only some of the codes.
MOST_STRAYS = 0.15

_WITH_UNIT = re.compile(rf"(.*?\d) ?({UNIT_NAME})")


class Reading(NamedTuple):
    """A column as numbers or times (or None), and an example of a text that could not be read."""

    values: Values | None
    stray: str | None = None


def read_as_quantity(values: Values, cleaner: Cleaner) -> Reading:
    """Try to read a column of symbols as numbers or times.

    A few texts that are not numbers become missing. For words, and for dates mixed with other
    texts, the result has no values.
    """
    texts = _texts(values.symbols.values)
    step = -(-len(texts) // SAMPLED_TEXTS)
    sample = [t for t in trimmed(texts[::step]).drop_null().to_pylist() if not is_missing_mark(t)]
    found = filter(None, map(_WITH_UNIT.fullmatch, sample))
    units = Counter(each[2] for each in found if is_number(each[1]) and not is_number(each[0]))
    unit = next((unit for unit, count in units.items() if 2 * count > len(sample)), "")
    if not unit and 2 * sum(is_number(t) or looks_like_time(t) for t in sample) <= len(sample):
        return Reading(None)

    cleaner = replace(cleaner, expects_quantities=True)
    bare, stray = among_numbers(without_unit(trimmed(texts), unit)), None
    if not (meanings := cleaner.quantities(bare)):
        is_numeric = pc.match_substring_regex(bare, "|".join(PATTERNS.values()))
        strays = texts.filter(pc.invert(is_numeric))
        if len(strays) > MOST_STRAYS * len(texts):
            return Reading(None, stray_date(bare.drop_null()))
        stray = pc.min(strays).as_py()
        if not (meanings := cleaner.quantities(pc.if_else(is_numeric, bare, None))):
            return Reading(None)
    coded = merge(values.symbols, code_cells(meanings.values))
    return Reading(Values(coded, None, *meanings[1:], unit=unit), stray)


def _texts(distinct: Any) -> Any:
    if isinstance(distinct, pa.Array) and is_text(distinct.type):
        return distinct
    listed = (None if each is None else str(each) for each in python_values(distinct))
    return pa.array([each and each.encode(errors="replace") for each in listed], pa.string())
