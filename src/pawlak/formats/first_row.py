"""Deciding whether a row is a header or data, by how well the rows below predict its cells."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import Literal, NamedTuple

from pawlak.data.parsing.numbers import is_missing_mark, is_number

# How many columns, from each end, are compared.
COMPARED_COLUMNS = 32

# Most files have a header.
PRIOR_ODDS = 30
# How often a name is also a value of its own column: a word, and a single letter.
WORD_RECURS, LETTER_RECURS = 0.005, 0.1
# How often names count (0, 1, 2 or a, b, c), are other numbers in order, or repeat.
COUNTING, IN_ORDER, REPEATED = 0.01, 0.003, 0.1
# How often a cell of data is a word among numbers, or a number very far from all the others.
WORD_AMONG_NUMBERS, OUTLIER = 0.001, 0.02

Fit = Literal["recurs", "number", "word above numbers", "new word", "unclear"]


class ComparedCell(NamedTuple):
    """A cell of the row in question, and how often each text occurs below it."""

    text: str
    below: Counter[str]

    @property
    def fit(self) -> Fit:
        """How the cell compares with its column."""
        values = [value for value in list(self.below)[:50] if not is_missing_mark(value)]
        numeric = sum(self.below[v] if is_number(v) else -4 * self.below[v] for v in values) > 0
        if numeric and self.text not in self.below:
            return "number" if is_number(self.text) else "word above numbers"
        if self.text in self.below:
            # A column of "milk" and empty cells may well be called milk.
            blanks = len(values) == 1 < len(self.below) and not is_number(self.text)
            return "unclear" if blanks else "recurs"
        if not values and is_number(self.text):
            return "number"
        return "new word" if 0 < len(self.below) * 2 <= self.below.total() else "unclear"

    @property
    def stands_out(self) -> bool:
        """Whether it is a word that one more row of data would probably not have."""
        return not is_number(self.text) and _word_odds(self) > 2

    @property
    def chance_of_new(self) -> float:
        """The chance that one more row of data has a value unlike those below (Good and Turing)."""
        once = sum(count == 1 for count in self.below.values())
        return (once + 0.5) / (self.below.total() + 1)

    @property
    def chance(self) -> float:
        """The chance that one more row of data has this very value."""
        seen = self.below[self.text] / max(self.below.total(), 1)
        return seen or self.chance_of_new * self.chance_of_outlier / 10

    @property
    def chance_of_outlier(self) -> float:
        """The chance that one more row of data has a number as far from those below."""
        others = [number for number in map(_plain_number, self.below) if not math.isnan(number)]
        if len(others) < 2:
            return 1
        low, high, number = min(others), max(others), _plain_number(self.text)
        # The first row of sorted data is an extreme, so only a wide gap counts.
        gap = max(low - number, number - high)
        return max(OUTLIER, (high - low) / gap) if gap > high - low else 1


def compare_with_columns(row: Sequence[str], below: Sequence[Sequence[str]]) -> list[ComparedCell]:
    """Pair each non-missing cell of a row with the counts of the texts below it."""
    others = [other for other in below if len(other) >= len(row)]
    places = {
        place
        for order in (range(len(row)), reversed(range(len(row))))
        for place in islice((p for p in order if not is_missing_mark(row[p])), COMPARED_COLUMNS)
    }
    return [
        ComparedCell(row[place], Counter(other[place] for other in others))
        for place in sorted(places)
    ]


def odds_of_names(cells: Sequence[ComparedCell]) -> float:
    """How many times as likely the row is to be a header as to be data."""
    counting = _counting_names(cells)
    rest = [cell for place, cell in enumerate(cells) if place not in counting]
    numbers = [cell for cell in rest if is_number(cell.text)]
    words = [cell for cell in rest if not is_number(cell.text)]
    odds = PRIOR_ODDS * math.prod(map(_word_odds, words)) * _number_odds(numbers)
    if counting:
        odds *= COUNTING / math.prod(max(cells[place].chance, 1e-3) for place in counting)
        # A header of letters above letters may well end in one more, such as d.
        if all(len(cell.text) == 1 and cell.text.isalpha() for cell in cells):
            return max(odds, 1)
    return odds * (REPEATED if len({cell.text for cell in words}) < len(words) else 1)


def _counting_names(cells: Sequence[ComparedCell]) -> set[int]:
    """The positions of cells that count up: numbers such as 1, 2, 3, or letters a, b, c."""
    places = [place for place, cell in enumerate(cells) if is_number(cell.text)]
    texts = [cells[place].text for place in places[:COMPARED_COLUMNS]]
    if len(texts) > 1 and all(re.fullmatch(r"\d{1,9}", text) for text in texts):
        steps = {int(b) - int(a) for a, b in pairwise(texts)}
        # Just two consecutive numbers may be a coincidence, unless they start at 0, 1 or a year.
        is_run = steps == {1} and (len(texts) > 2 or int(texts[0]) not in range(2, 1000))
        return set(places) if is_run else set()
    letters = [cell.text.lower() for cell in cells[:-1]]
    from_a = len(letters) > 1 and letters == [chr(ord("a") + n) for n in range(len(letters))]
    return set(range(len(letters))) if from_a else set()


def _word_odds(cell: ComparedCell) -> float:
    """The factor by which one word raises the odds of a header."""
    if cell.fit == "word above numbers":
        return 1 / WORD_AMONG_NUMBERS
    if cell.fit == "recurs":
        return LETTER_RECURS if len(cell.text) == 1 else WORD_RECURS
    if cell.text in cell.below:
        return 1
    # Dates, codes and ranges are like each other in all but their digits, and names are not.
    shape = _shape(cell.text)
    alike = sum(count for text, count in cell.below.items() if _shape(text) == shape)
    if shape != cell.text and 2 * alike > cell.below.total():
        return IN_ORDER
    return 1 / cell.chance_of_new


def _shape(text: str) -> str:
    """A text with each run of digits replaced by 0."""
    return re.sub(r"\d+", "0", text)


def _number_odds(cells: Sequence[ComparedCell]) -> float:
    """The factor for the row's numbers. As names (years, doses) they are usually sorted."""
    if not cells:
        return 1
    values = [_plain_number(cell.text) for cell in cells]
    rising, falling = (all(sign * (b - a) > 0 for a, b in pairwise(values)) for sign in (1, -1))
    if not (rising or falling):
        return IN_ORDER ** min(len(cells), 20)
    return IN_ORDER / math.prod(cell.chance_of_outlier for cell in cells)


def _plain_number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan
