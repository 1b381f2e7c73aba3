"""The facts about one column that its role rests on. None depends on the order of the rows."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.data.cells import python_values
from pawlak.data.parsing.values import MOST_CODES, Kind, Lazy, Values, on_number_line
from pawlak.kernels.binning.cuts import Numbers
from pawlak.kernels.binning.mdl import LabelledNumbers
from pawlak.kernels.partition.columns import Column, Ints, Rows

# Given a column and the decision, the table's rows without their copies; or None for all of them.
DistinctRows: TypeAlias = Callable[[Column, Column], Rows | None]

# Rows that are equal this many times over are equal by nature, and are no copies of one record.
MOST_COPIES = 4
# Measurements that should repeat this often all differ in under 1 of 10,000 tables.
TELLING_REPEATS = 10
# A code makes rows agree on the decision by this share of what chance leaves, at this many
# standard errors above neighbouring numbers, and this many times as much as they do.
LEAST_AGREEMENT, LEAST_ERRORS, LEAST_LEAD = 0.25, 3, 3
# The share of the range between the quartiles: a half if it is even, and a quarter for a bell.
LEAST_SPREAD = 1 / 3

_NUMBERED = re.compile(r"(\D+)\d+")


@dataclass(eq=False)
class Evidence:
    """A column beside the decision. Each fact is worked out when it is first asked for."""

    values: Values
    # How often each row occurs, where that is not once.
    counts: Ints | None = None
    decision: Column | None = None
    distinct_rows: DistinctRows | None = None

    @property
    def kind(self) -> Kind:
        """What sort of values the column has."""
        return self.values.kind

    @Lazy
    def is_measured(self) -> bool:
        """Whether it plainly has many fractions or times, so that they need not be counted."""
        if self.values.coded or self.kind == "symbol":
            return False
        return self.kind != "number" or not _are_whole(self.values.numbers)

    @Lazy
    def is_whole(self) -> bool:
        """Whether it holds whole numbers only."""
        if self.kind != "number" or self.is_measured:
            return False
        values = self.values.symbols.values
        return (isinstance(values, np.ndarray) and values.dtype.kind != "f") or _are_whole(
            self._numbers
        )

    @Lazy
    def n_rows(self) -> int:
        """How many cells it has."""
        return (
            len(self.values.symbols.column.codes) if self.counts is None else int(self.counts.sum())
        )

    @Lazy
    def n_present(self) -> int:
        """How many of its cells are not missing."""
        is_whole_column = self.values.missing_code is None
        return self.n_rows if is_whole_column else int(self._counts(slice(None)).sum())

    @Lazy
    def n_values(self) -> int:
        """How many different values it has, apart from the missing one."""
        return self.values.symbols.column.size - (self.values.missing_code is not None)

    @Lazy
    def ends(self) -> tuple[float, float]:
        """The least number and the greatest."""
        return float(np.fmin.reduce(self._numbers)), float(np.fmax.reduce(self._numbers))

    @Lazy
    def is_mostly_unique(self) -> bool:
        """Whether most distinct rows have a value that no other has, as a new row would too."""
        return self._holds_for_distinct_rows(lambda counts: 2 * (counts == 1).sum() > counts.sum())

    @Lazy
    def counts_rows(self) -> bool:
        """Whether its numbers are 0 or 1, and so on without a gap, one for each distinct row."""
        low, high = self.ends
        if low not in (0, 1) or high - low + 1 != self.n_values or self.n_present < self.n_rows:
            return False
        if self.n_values <= MOST_CODES:
            return self.n_values == self.n_rows
        return self._holds_for_distinct_rows(lambda counts: counts.max() == 1)

    @Lazy
    def avoids_repeats(self) -> bool:
        """Whether its numbers lie so close that measurements would repeat, and yet hardly do."""
        if self.n_values * MOST_COPIES <= self.n_present:
            return False
        # Two measurements differ by one about twice as often as they are equal.
        # Halved, since a difference of the numbers themselves may overflow.
        expected = int(np.count_nonzero(np.diff(np.sort(self._numbers) / 2) == 0.5)) / 2
        return expected >= TELLING_REPEATS and self._holds_for_distinct_rows(
            lambda counts: counts.sum() - self.n_values <= expected / TELLING_REPEATS
        )

    @Lazy
    def is_numbered_text(self) -> bool:
        """Whether its texts are one word with different numbers, as x1, x2 and x3 are."""
        texts = python_values(self.values.symbols.values)
        stems = {found and found[1] for found in map(_NUMBERED.fullmatch, map(str, texts))}
        return len(stems) == 1 and None not in stems

    @Lazy
    def order_tells_decision(self) -> bool:
        """Whether some cut of its numbers tells enough about the decision to pay for itself."""
        if not self.decision:
            return False
        # Each number counts once with each of its decisions, however often the row was copied.
        codes, decisions, _ = self._pairs(slice(None), np.arange(len(self._numbers)))
        labels = Column(decisions.astype(self.decision.codes.dtype), self.decision.size)
        return bool(LabelledNumbers(self._numbers[None, codes], labels).gaps()[0])

    @Lazy
    def identity_tells_decision(self) -> bool:
        """Whether rows with equal numbers share a decision far more than those with close ones.

        So do a patient's visits share an age. But measurements thin out towards their ends, and
        codes do not.
        """
        if not self.decision or not MOST_CODES < self.n_values <= self.n_present // 2:
            return False
        # Copies of a row agree whatever the number means, but looking for them costs most.
        return (
            self._agrees_by_identity(slice(None))
            and self._is_spread_evenly()
            and self._agrees_by_identity(self._distinct)
        )

    def _is_spread_evenly(self) -> bool:
        numbers, counts = self._numbers[~np.isnan(self._numbers)], self._counts(slice(None))
        first, third = np.quantile(numbers, [0.25, 0.75], method="inverted_cdf", weights=counts)
        return bool(third - first > LEAST_SPREAD * (self.ends[1] - self.ends[0]))

    @Lazy
    def _numbers(self) -> Numbers:
        """The number of each code, and NaN for the missing one."""
        return on_number_line(self.values.symbols.values)

    @Lazy
    def _distinct(self) -> Any:
        if not self.distinct_rows or not self.decision:
            return slice(None)
        rows = self.distinct_rows(self.values.symbols.column, self.decision)
        return slice(None) if rows is None or len(rows) * MOST_COPIES <= self.n_rows else rows

    def _holds_for_distinct_rows(self, test: Callable[[NDArray[np.intp]], Any]) -> bool:
        """Test how often each value occurs. Leaving out copies can only help to pass."""
        if self.n_values * MOST_COPIES <= self.n_present:
            return False
        if test(self._counts(slice(None))):
            return True
        if self.n_values <= MOST_CODES:
            return False
        # Looking for copies costs most, and rows with different decisions are none.
        if self.decision and not test(self._decisions_of_each_value()):
            return False
        return bool(test(self._counts(self._distinct)))

    def _decisions_of_each_value(self) -> NDArray[np.intp]:
        codes, _, _ = self._pairs(slice(None), np.arange(self.values.symbols.column.size))
        return self._without_missing(np.bincount(codes))

    def _counts(self, rows: Any) -> NDArray[np.intp]:
        codes, size = self.values.symbols.column
        return self._without_missing(np.bincount(codes[rows], self._weights(rows), size))

    def _without_missing(self, by_code: NDArray[np.intp]) -> NDArray[np.intp]:
        missing = self.values.missing_code
        return by_code if missing is None else np.delete(by_code, missing)

    def _weights(self, rows: Any) -> Ints | None:
        """Among distinct rows each counts once."""
        return self.counts if isinstance(rows, slice) else None

    def _pairs(self, rows: Any, places: NDArray[np.intp]) -> tuple[Any, Any, Any]:
        """The pairs of a code's place and a decision that occur, in order, and their counts."""
        assert self.decision
        decisions, n_decisions = self.decision
        keys = (places * n_decisions).take(self.values.symbols.column.codes[rows])
        keys += decisions[rows]
        if len(places) * n_decisions > 4 * len(keys):
            keys, places = np.unique(keys, return_inverse=True)
            counts = np.bincount(places, self._weights(rows))
        else:
            counts = np.bincount(keys, self._weights(rows))
            counts = counts[keys := np.flatnonzero(counts)]
        return keys // n_decisions, keys % n_decisions, counts

    def _agrees_by_identity(self, rows: Any) -> bool:
        assert self.decision
        places, decisions, counts = self._pairs(rows, self._numbers.argsort().argsort())
        # The missing value comes last. Each value that recurs weighs the same.
        sizes = np.bincount(places, counts)[: self.n_values]
        recurs = np.append(sizes > 1, False)
        if (n_values := int(recurs.sum())) <= MOST_CODES:
            return False
        kept, sizes = recurs[places], sizes[sizes > 1]
        places, decisions, counts = (
            (recurs.cumsum() - 1)[places[kept]],
            decisions[kept],
            counts[kept],
        )
        shares, keys = counts / sizes[places], places * self.decision.size + decisions

        equal = np.bincount(places, shares * (counts - 1)) / (sizes - 1)
        above = keys.searchsorted(keys + self.decision.size).clip(max=len(keys) - 1)
        is_shared = keys[above] == keys + self.decision.size
        close = np.bincount(places, shares * shares[above] * is_shared)[:-1]
        chance = np.square(np.bincount(decisions, shares) / n_values).sum()
        lead = equal[:-1] - close
        return bool(
            equal.mean() - chance > LEAST_AGREEMENT * (1 - chance)
            and equal.mean() - chance > LEAST_LEAD * (close.mean() - chance)
            and lead.mean() > LEAST_ERRORS * lead.std() / math.sqrt(n_values)
        )


def _are_whole(numbers: Numbers) -> bool:
    return not any((np.floor(part) < part).any() for part in (numbers[:1024], numbers[1024:]))
