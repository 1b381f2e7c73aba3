"""What the relations that measure gaps between cells share."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pawlak.data.dataset import Dataset
from pawlak.data.decision import number_classes
from pawlak.kernels.binning.cuts import Numbers
from pawlak.kernels.partition.columns import Codes, Column, Columns, Ints, Rows, Weights
from pawlak.kernels.partition.proximity import (
    ANY_VALUE,
    LARGEST_GAP,
    LOST_VALUE,
    BlockIndex,
    OpponentLimits,
    PointSpace,
)
from pawlak.relations.missing import Unknowns
from pawlak.relations.pairs import OpenPairs, PairRelation, PairTest

# A gap beyond every radius. It lies between categories, and between a missing cell and any number.
FAR = 2.0
LISTED_PER_ROW = 8


class Scale(NamedTuple):
    """What a column's codes measure.

    `numbers` has the ascending number of each code, or is None for a category. They begin at the
    code `first`, and any other code is a missing cell or infinity, which equals only itself.
    `rounding` bounds the error of a difference. `unknowns` is given if missing cells are unknown.
    """

    numbers: Numbers | None
    first: int = 0
    rounding: float = 0.0
    unknowns: Unknowns | None = None


def points(data: Dataset, scales: Sequence[Scale], place: Callable[[int], Numbers]) -> Numbers:
    """The rows as points. `place` gives the position, from 0, of each of an attribute's numbers."""
    cells = np.empty((len(scales), data.n_rows))
    for a, (codes, size) in enumerate(data.columns.take(data.attributes)):
        numbers, first, _, unknowns = scales[a]
        positions = -FAR * np.arange(size, 0, -1)
        if numbers is not None:
            positions[first : first + len(numbers)] = place(a)
        positions.take(codes, out=cells[a], mode="clip")
        if unknowns and unknowns.code is not None:
            is_missing = codes == unknowns.code
            cells[a, is_missing] = LOST_VALUE
            cells[a, is_missing & unknowns.is_any] = ANY_VALUE
    return np.ascontiguousarray(cells.T)


class DistanceRelation(PairRelation):
    """Rows are told apart if their distance exceeds a limit, which for Euclid's is squared."""

    opponents: OpponentLimits
    scales: Sequence[Scale]
    is_quickly_indexed = True
    way_to_classes = "Leave out --relation to bin the numbers for it."

    def __init__(
        self, data: Dataset, cells: Numbers, leeway: Numbers, metric: int, limit: float
    ) -> None:
        super().__init__(data, *_distinct_rows(data, self.scales))
        cells = cells if self.n_distinct == data.n_rows else cells[self.firsts]
        self.space, self.limit = PointSpace.of(cells, leeway, metric, limit), limit
        self.has_difference_sets = metric == LARGEST_GAP
        limits = np.full(self.n_distinct, limit)
        self.opponents = OpponentLimits.outside(limits, self.labels, self.labels, self.labels)

    @property
    def n_listed(self) -> int:
        # Searching again costs less here than measuring long lists.
        return min(super().n_listed, max(LISTED_PER_ROW * self.n_distinct, super().n_listed // 16))

    def index(self, attributes: Sequence[int], opponents: OpponentLimits) -> BlockIndex:
        return BlockIndex(self.space, attributes, opponents)

    def pair_test(self, attributes: Sequence[int]) -> PairTest:
        # Where gaps add up, any gap helps to tell rows apart.
        least = self.limit if self.has_difference_sets else 0.0
        return partial(self.space.gaps_over, least, np.array(attributes, np.int64))

    def opponents_told_by(self, attributes: Sequence[int]) -> OpponentLimits:
        return self.opponents._replace(all_columns=np.array(attributes, np.int64))

    def _is_left(self, conflicts: OpenPairs, attributes: Sequence[int]) -> Any:
        measured = attributes if self.has_difference_sets else [*conflicts.attributes, *attributes]
        return self.space.within(
            measured, conflicts.opponents.limits, conflicts.ones, conflicts.others
        )

    def still_open(self, conflicts: OpenPairs, attributes: Sequence[int]) -> tuple[Rows, Rows]:
        is_left = np.flatnonzero(self._is_left(conflicts, attributes))
        return conflicts.ones.take(is_left), conflicts.others.take(is_left)

    def _settled(self, conflicts: OpenPairs, attribute: int) -> Ints:
        return np.flatnonzero(~self._is_left(conflicts, [attribute]))

    def scorer(self, candidates: Sequence[int]) -> Callable[[OpenPairs], Weights]:
        columns = np.array(candidates, np.int64)

        def shortfalls(conflicts: OpenPairs) -> Weights:
            chosen, limits = conflicts.attributes, conflicts.opponents.limits
            totals = self.space.shortfalls(chosen, limits, *conflicts.sample())
            totals[list(chosen)] = np.inf
            return totals[columns]

        return shortfalls


def _distinct_rows(data: Dataset, scales: Sequence[Scale]) -> tuple[Codes, Rows]:
    """A number for each row that equal rows share, and the first row with each."""
    marks = (np.asarray(each.unknowns.is_any, np.uint8) for each in scales if each.unknowns)
    columns = [*data.columns.take(data.attributes), *(Column(m, 2) for m in marks if m.ndim)]
    classes, firsts = number_classes(Columns.of([*columns, data.decision], data.n_rows))
    return classes.codes, firsts
