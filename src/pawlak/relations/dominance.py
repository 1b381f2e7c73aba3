"""The dominance-based approach (Greco, Matarazzo and Słowiński, 2001).

y dominates x if it is at least as good in every criterion and equal in every plain column. A
conflict is a pair (x, y) in which y dominates x and yet has a worse decision.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pawlak import progress
from pawlak.data.dataset import Dataset
from pawlak.data.encoder import Bin
from pawlak.data.preferences import COST, PLAIN, Criterion
from pawlak.errors import PawlakError
from pawlak.kernels.binning.cuts import Numbers
from pawlak.kernels.partition.columns import Ints, Rows, Weights
from pawlak.kernels.partition.proximity import LARGEST_GAP, BlockIndex, OpponentLimits, PointSpace
from pawlak.relations.distance import DistanceRelation, Scale, points
from pawlak.relations.pairs import Flags, OpenPairs
from pawlak.relations.precision import Preserved

COUNTED_PAIRS = 1 << 24
# Shares that differ by less than this share of themselves differ only by rounding.
ROUNDING = 1e-12


class Union(NamedTuple):
    """The rows whose decision is at least a grade, or if not `is_upward`, at most that grade."""

    is_upward: bool
    grade: int

    @property
    def complement(self) -> "Union":
        """The union of the other rows."""
        return Union(not self.is_upward, self.grade + (-1 if self.is_upward else 1))

    def holds(self, grades: Ints) -> Flags:
        """Whether each of these grades is in the union."""
        return grades >= self.grade if self.is_upward else grades <= self.grade


class DominanceBoundary:
    """A group for each distinct row that is outside the lower approximation of one of its unions.

    `worst[x]` is a row of the worst grade among those that dominate x, and `best[x]` one of the
    best among those that x dominates. `low` and `high` are their grades.
    """

    def __init__(self, relation: "Dominance", attributes: Sequence[int]) -> None:
        self._relation, self._attributes, grades = relation, attributes, relation.grades
        top, everyone = relation.n_grades - 1, ~relation.flags(np.empty(0, np.uint32))
        self.worst = _worst_dominating(relation.space, attributes, grades, everyone)
        self.low = grades[self.worst]
        # Only a row that a worse one dominates can be a better one that is dominated.
        self.best = np.arange(relation.n_distinct, dtype=np.uint32)
        if (is_dominated := self.low < grades).any():
            self.best = _worst_dominating(relation.mirrored, attributes, top - grades, is_dominated)
        self.high = grades[self.best]
        self.is_consistent = self.low == self.high
        if relation.inconsistency:
            for union in relation.unions:
                everyone &= self.lower(union) | ~union.holds(grades)
            self.is_consistent = everyone
        self.undecided = np.flatnonzero(~self.is_consistent).astype(np.uint32)
        self.rows, self.starts = relation.groups(self.undecided)

    def lower(self, union: Union) -> Flags:
        """Which distinct rows are in a union's lower approximation."""
        relation = self._relation
        is_certain = union.holds(self.low if union.is_upward else self.high)
        if not relation.inconsistency:
            return is_certain
        is_inside = union.holds(relation.grades)
        n_worse = union.grade if union.is_upward else relation.n_grades - 1 - union.grade
        rows, against = self._counts[union.is_upward]
        allowed = relation.allowed(relation.weights[~is_inside].sum())
        is_certain[rows] = is_inside[rows] & (against[:, n_worse - 1] <= allowed)
        return is_certain

    @cached_property
    def _counts(self) -> dict[bool, tuple[Rows, Numbers]]:
        """Each way, the contradicted rows and the weight against them up to each grade."""
        relation, grades = self._relation, self._relation.grades
        ways = {
            True: (relation.space, grades, self.low < grades),
            False: (relation.mirrored, relation.n_grades - 1 - grades, self.high > grades),
        }
        return {
            way: _weigh_worse(self._attributes, relation.weights, *w) for way, w in ways.items()
        }

    def examples(self) -> tuple[Ints, Rows]:
        """For each group: itself, and the rows of the worst and best grades that contradict it."""
        rows = self.undecided
        shown = np.column_stack([self.worst[rows], rows, self.best[rows]])
        is_shown = (shown != rows[:, None]) | np.array([False, True, False])
        return is_shown.nonzero()[0], self._relation.firsts[shown[is_shown]]


def _below(labels: Sequence[Ints], bounds: Sequence[Ints]) -> OpponentLimits:
    """Opponents that have, for some k, `labels[k]` below the row's `bounds[k]`."""
    endless = np.full(np.shape(labels), np.max(labels))
    return OpponentLimits.outside(np.zeros(len(labels[0])), labels, bounds, endless)


def _worst_dominating(
    space: PointSpace, attributes: Sequence[int], grades: Ints, may_be: Flags
) -> Rows:
    """For each row, itself or the worst row that dominates it, of those that `may_be` worse."""
    opponents = _below([np.where(may_be, grades, grades.max())], [grades])
    index, (bounds,) = BlockIndex(space, attributes, opponents), opponents.low
    worst = np.arange(len(grades), dtype=np.uint32)
    rows = worst[grades > 0]
    while len(rows):
        rows, others = index.search(rows, 1)
        # The index shares the bounds, so the next search is for a row that is worse still.
        worst[rows], bounds[rows] = others, grades[others]
        rows = rows[bounds[rows] > 0]
    return worst


def _weigh_worse(
    attributes: Sequence[int], weights: Weights, space: PointSpace, grades: Ints, is_wanted: Flags
) -> tuple[Rows, Numbers]:
    """Some rows, and for each the weight of the worse rows up to each grade that dominate it."""
    rows, n_grades = np.flatnonzero(is_wanted).astype(np.uint32), int(grades.max()) + 1
    index, size = BlockIndex(space, attributes, _below([grades], [grades])), len(grades)
    totals, step = np.zeros((len(rows), n_grades)), COUNTED_PAIRS // size + 1
    place = is_wanted.cumsum() - 1
    for first in range(0, len(rows), step):
        progress.report(f"Counting contradictions: row {first:,} of {len(rows):,}")
        ones, others = index.search(rows[first : first + step], size)
        part, cells = totals[first : first + step], (place[ones] - first) * n_grades
        part.flat[:] = np.bincount(cells + grades[others], weights[others], part.size)
    return rows, totals.cumsum(axis=1)


class Dominance(DistanceRelation):
    """An attribute tells x from y if y is worse than x in it, or differs in a plain column.

    `grade_of` ranks each of the decision's codes from 0 for the worst. With variable consistency,
    a row stays in a lower approximation if at most the share `inconsistency` of the rows outside
    the union contradict it.
    """

    option = "relation=dominance"

    def __init__(
        self,
        data: Dataset,
        criteria: Sequence[Criterion],
        grade_of: Ints,
        decision_direction: int,
        inconsistency: float,
    ) -> None:
        self.criteria, self.grade_of, self.inconsistency = criteria, grade_of, inconsistency
        self.decision_direction, self.n_grades = decision_direction, len(grade_of)
        counts = [0 if each.direction == PLAIN else each.encoder.n_ordered for each in criteria]

        def merit(attribute: int) -> Numbers:
            rising = np.arange(counts[attribute]) / counts[attribute]
            return rising[::-1] if criteria[attribute].direction == COST else rising

        self.scales = [Scale(np.empty(count) if count else None) for count in counts]
        cells = points(data, self.scales, merit)
        # All merits lie from 0 to 1, so a better one is within this leeway and no other cell is.
        super().__init__(data, cells, np.minimum(counts, 1.0), LARGEST_GAP, 0.0)
        self.grades = grade_of[self.labels]
        self.weights = data.count_by(self.distinct_of, self.n_distinct)
        self.unions = [Union(True, grade) for grade in range(1, self.n_grades)]
        self.unions += [union.complement for union in self.unions]

    @cached_property
    def mirrored(self) -> PointSpace:
        """The rows with every criterion reversed, for finding those that a row dominates."""
        cells = self.space.cells
        return PointSpace.of(
            np.where(cells >= 0, 1 - cells, cells), self.space.leeway, LARGEST_GAP, 0
        )

    def name_of(self, union: Union, decision: object) -> str:
        """A union in the decision's own terms, given the decision that has its grade."""
        is_rising = union.is_upward != (self.decision_direction == COST)
        if isinstance(decision, Bin):
            return f">{decision.low}" if is_rising else f"<={decision.high}"
        return f">={decision}" if is_rising else f"<={decision}"

    def allowed(self, outside: float) -> float:
        """The weight that may contradict a row or a rule, of this much outside its union."""
        return self.inconsistency * outside * (1 + ROUNDING)

    def _find_boundary(self, attributes: Sequence[int]) -> DominanceBoundary:
        return DominanceBoundary(self, attributes)

    def count_decided(self, boundary: DominanceBoundary, left: OpenPairs | None = None) -> float:
        # Both rows of a conflict are inconsistent, and a reduct may keep only one side's unions.
        return super().count_decided(boundary if left is None else self.boundary(left.attributes))

    def conflicts(self, preserve: Preserved, boundary: DominanceBoundary) -> OpenPairs:
        if self.inconsistency:
            raise PawlakError(
                "The core and reducts are not defined here for variable consistency. Leave out "
                "--inconsistency, and use --epsilon for a reduct that may lose some quality."
            )
        grades, low, high = self.grades, boundary.low, boundary.high
        # Each test is a label of y, and the bound of x that it must be below.
        upward, downward = (grades, low), (high, grades)
        x_is_consistent = grades, np.where(boundary.is_consistent, grades, 0)
        y_is_consistent = np.where(boundary.is_consistent, grades, self.n_grades), grades
        tests = {
            "positive-region": [x_is_consistent, y_is_consistent],
            "generalized-decision": [upward, downward],
            "upward": [upward],
            "downward": [downward],
        }
        if preserve not in tests:
            raise PawlakError(
                f"With {self.option} a reduct cannot preserve the {preserve}. Use --preserve with "
                f"one of: {', '.join(tests)}."
            )
        labels, bounds = zip(*tests[str(preserve)], strict=True)
        return self.unsearched(_below(labels, bounds), np.max(bounds, axis=0) > 0)
