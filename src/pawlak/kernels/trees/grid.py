"""The arrays that trees and rules share: codes by row, conjunctions of tests, decision counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Codes, Column, Ints, Weights, code_type
from pawlak.kernels.runtime.spill import release

Tests: TypeAlias = NDArray[np.int32]

ROWS_PER_COPY = 1 << 15


class Grid(NamedTuple):
    """Codes row by row. Attribute a has `sizes[a]` codes, and its first `n_bins[a]` are ordered.

    With `has_wildcards`, each attribute's last code is for cells that meet every condition.
    """

    codes: Codes
    sizes: Ints
    n_bins: Ints
    has_wildcards: bool = False

    @classmethod
    def of(
        cls,
        columns: Sequence[Column],
        n_rows: int,
        n_bins: Sequence[int],
        has_wildcards: bool = False,
    ) -> "Grid":
        """Copy columns side by side."""
        sizes = np.array([column.size for column in columns], np.int64)
        codes = np.empty((n_rows, len(columns)), code_type(sizes.max(initial=1)))
        if columns:
            for first in range(0, n_rows, ROWS_PER_COPY):
                span = slice(first, first + ROWS_PER_COPY)
                codes[span] = np.array([column.codes[span] for column in columns]).T
                for column in columns:
                    release(column.codes)
        return cls(codes, sizes, np.array(n_bins, np.int64), has_wildcards)

    def take(self, rows: NDArray[Any]) -> "Grid":
        """Some of the rows."""
        return self._replace(codes=self.codes.take(rows, axis=0))


def starts_of(lengths: NDArray[Any]) -> Ints:
    """Where runs of these lengths begin, and then where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def owners_of(starts: Ints) -> Ints:
    """The run that each item belongs to."""
    return np.arange(len(starts) - 1).repeat(np.diff(starts))


def _select_runs(firsts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Return the new starts, and the positions of the items, for runs that begin at `firsts`."""
    starts = starts_of(lengths)
    return starts, np.arange(starts[-1]) + (firsts - starts[:-1]).repeat(lengths)


class Boxes(NamedTuple):
    """Conjunctions of tests, called boxes. Box b is `tests[starts[b]:starts[b + 1]]`.

    A test is (attribute, low, high), and holds for the codes from low to high inclusive.
    """

    starts: Ints
    tests: Tests

    @classmethod
    def join(cls, parts: Sequence["Boxes"]) -> "Boxes":
        """Several lists of boxes as one."""
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(starts_of(lengths), np.concatenate([part.tests for part in parts]))

    @property
    def lengths(self) -> Ints:
        """How many tests each box has."""
        return np.diff(self.starts)

    def take(self, boxes: Ints, longest: int | None = None) -> "Boxes":
        """Some boxes, each cut down to its first tests if it has too many."""
        starts, places = _select_runs(self.starts[boxes], self.lengths[boxes].clip(0, longest))
        return Boxes(starts, self.tests.take(places, axis=0))

    def in_column_order(self) -> "Boxes":
        """The same boxes, with the tests of each sorted."""
        keys = owners_of(self.starts) << 32 | self.tests[:, 0]
        return Boxes(self.starts, self.tests.take(keys.argsort(kind="stable"), axis=0))

    def sort_keys(self) -> NDArray[np.void]:
        """A key for each box. Equal boxes share one if their tests are in column order."""
        owners = owners_of(self.starts)
        padded = np.full((len(self.lengths), self.lengths.max(initial=1), 3), -1, np.int32)
        padded[owners, np.arange(len(owners)) - self.starts[owners]] = self.tests
        return padded.ravel().view(f"V{padded.shape[1] * 12}")

    def distinct(self) -> "Boxes":
        """Each box once. Their tests must be in column order."""
        return self.take(np.sort(np.unique(self.sort_keys(), return_index=True)[1]))


@dataclass(frozen=True, eq=False)
class DecisionCounts:
    """For each rule or node, the decisions that occur in it, ascending, and how often.

    Those of item i are at `starts[i]:starts[i + 1]`, and there is at least one.
    """

    starts: Ints
    decisions: Ints
    counts: Weights

    @classmethod
    def join(cls, parts: Sequence[tuple[Ints, Ints, Weights]]) -> "DecisionCounts":
        """One tally from pieces that each give the lengths, the decisions and the counts."""
        lengths, decisions, counts = map(np.concatenate, zip(*parts, strict=True))
        return cls(starts_of(lengths), decisions, counts)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def take(self, items: Ints) -> "DecisionCounts":
        """The counts of some items."""
        starts, places = _select_runs(
            self.starts[items], self.starts[items + 1] - self.starts[items]
        )
        return DecisionCounts(starts, self.decisions[places], self.counts[places])

    @cached_property
    def totals(self) -> Weights:
        """How many rows each item has."""
        return np.add.reduceat(self.counts, self.starts[:-1])

    @cached_property
    def largest(self) -> Weights:
        """How many rows have each item's majority decision."""
        return np.maximum.reduceat(self.counts, self.starts[:-1])

    @cached_property
    def majority(self) -> Ints:
        """Each item's most frequent decision, and the lowest among equals."""
        winning = self.counts == self.largest.repeat(np.diff(self.starts))
        return np.minimum.reduceat(np.where(winning, self.decisions, 1 << 62), self.starts[:-1])

    def dense(self, n_decisions: int) -> Weights:
        """The counts with a row an item and a column a decision."""
        table = np.zeros((len(self), n_decisions), self.counts.dtype)
        table[owners_of(self.starts), self.decisions] = self.counts
        return table
