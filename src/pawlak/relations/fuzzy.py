"""Fuzzy rough sets (Jensen and Shen, 2009), with Łukasiewicz's connectives.

A row is decided to the degree min(1, its Manhattan distance to the nearest row of another
decision). Numbers are measured in sample standard deviations, and a differing category counts 1.
A set keeps every degree if it leaves no opponent nearer to a row than that row's degree.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pawlak.data.dataset import Dataset
from pawlak.data.weights import evidence_scale
from pawlak.errors import PawlakError
from pawlak.kernels.binning.cuts import Numbers
from pawlak.kernels.partition.columns import Rows, Weights
from pawlak.kernels.partition.proximity import SUM_OF_GAPS
from pawlak.relations.base import Pair
from pawlak.relations.distance import DistanceRelation, Scale, points
from pawlak.relations.pairs import NO_ROWS, OpenPairs, PairBoundary
from pawlak.relations.precision import Preserved

# Degrees that differ by less than this differ only by rounding.
ROUNDING = 1e-10


class FuzzyBoundary(PairBoundary):
    """The rows that are not wholly decided, and the degree of every distinct row."""

    def __init__(self, conflicts: OpenPairs, degrees: Numbers) -> None:
        super().__init__(conflicts)
        self.degrees = degrees


class Fuzzy(DistanceRelation):
    """Rows are similar to the degree 1 less their distance, and told apart where that is 0."""

    option = "relation=fuzzy"

    def __init__(self, data: Dataset, scales: Sequence[Scale]) -> None:
        def standardised(attribute: int) -> Numbers:
            numbers, first, _, _ = scales[attribute]
            assert numbers is not None
            counts = data.count_by(*data.columns[attribute])[first : first + len(numbers)]
            return _in_deviations(numbers, counts * weight_of_one)

        self.scales, weight_of_one = scales, evidence_scale(data.weights)
        cells = points(data, scales, standardised)
        super().__init__(data, cells, np.zeros(len(scales)), SUM_OF_GAPS, 1 - ROUNDING)

    def _nearest(self, conflicts: OpenPairs) -> tuple[Rows, Rows, Numbers]:
        """Each row that has a conflict, its nearest opponent, and their distance."""
        rows = np.flatnonzero(self.flags(conflicts.ones) | self.flags(conflicts.unfinished))
        index = self.index(conflicts.attributes, conflicts.opponents)
        ones, others = index.nearest(rows.astype(np.uint32))
        return ones, others, self.space.distances(conflicts.attributes, ones, others)

    def _find_boundary(self, attributes: Sequence[int]) -> FuzzyBoundary:
        every_pair = self.refine(self.unsearched(self.opponents), attributes)
        ones, others, distances = self._nearest(every_pair)
        degrees = np.ones(self.n_distinct)
        degrees[ones] = distances
        found = replace(every_pair, unfinished=ones, ones=ones, others=others)
        return FuzzyBoundary(found, degrees)

    def conflicts(self, preserve: Preserved, boundary: FuzzyBoundary) -> OpenPairs:
        if preserve != "positive-region":
            raise PawlakError(
                f"With {self.option} a reduct keeps each row's degree, and cannot preserve the "
                f"{preserve}. Leave out --preserve"
            )
        limits = boundary.degrees - ROUNDING
        return self.unsearched(self.opponents._replace(limits=limits), limits >= 0)

    def degrees(self, boundary: FuzzyBoundary) -> Weights:
        return boundary.degrees[self.distinct_of]

    def count_decided(self, boundary: FuzzyBoundary, left: OpenPairs | None = None) -> float:
        degrees = boundary.degrees.copy()
        if left is not None:
            ones, _, distances = self._nearest(left)
            degrees[ones] = distances
        weights = self.data.count_by(self.distinct_of, self.n_distinct)
        # Sums of fractional weights round differently, and both ends must be exact.
        if degrees.min() == 1:
            return float(self.data.total_weight)
        return float((weights * degrees).sum())

    def conflict_on(self, conflicts: OpenPairs, attribute: int) -> Pair | None:
        """The conflict that gains most from an attribute, which need not settle it wholly."""
        ones, others, distances = self._nearest(conflicts)
        gaps = self.space.distances([attribute], ones, others)
        gains = np.minimum(gaps, conflicts.opponents.limits[ones] + ROUNDING - distances)
        if not gains.any():
            return None
        nearest = replace(conflicts, unfinished=NO_ROWS, ones=ones, others=others)
        return nearest.pair(int(gains.argmax()))


def _in_deviations(numbers: Numbers, counts: Weights) -> Numbers:
    """Ascending numbers, each with its count, as sample standard deviations above the least."""
    if len(numbers) == 1:
        return np.zeros(1)
    # Scaled to [0, 1] first, so that no square overflows.
    shares = numbers / 2 - numbers[0] / 2
    shares /= shares[-1]
    total = counts.sum()
    squares = (counts * (shares - (counts * shares).sum() / total) ** 2).sum()
    deviation = np.sqrt(squares / (total - 1 if total > 1 else total))
    return np.asarray(shares / (deviation or 1))
