"""Rules under dominance, which conclude "at least" or "at most" a decision.

They predict by the first that matches, like any list. Rules that place a row above the median
decision come first, the strongest first, and then those that place it below. Any other row gets
the median. So a row that is at least as good as another never gets a worse decision.
"""

import datetime as dt
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from pawlak.data.encoder import Bin, Encoder, Levels, bins_of
from pawlak.data.ordering import with_values
from pawlak.data.preferences import COST, PLAIN, Criterion
from pawlak.data.unbinned import SortedNumbers
from pawlak.errors import PawlakError
from pawlak.kernels.partition.columns import Column, Ints, Weights
from pawlak.kernels.rules.domlem import UNUSED, Examples, SortedRows, cover
from pawlak.kernels.runtime.threads import parallel_map
from pawlak.kernels.trees.grid import Boxes, DecisionCounts, Grid, starts_of
from pawlak.models.rules import Rules
from pawlak.models.schema import Rule, Schema
from pawlak.models.training import Attributes, Limits, is_all
from pawlak.relations.dominance import Dominance, DominanceBoundary, Union
from pawlak.table.decision_table import DecisionTable

DOMLEM = "vc-domlem"


class Conclusion(Levels):
    """A union of decisions: at least `low`, or at most `high`."""

    def __str__(self) -> str:
        return f">={self.low}" if self.high is None else f"<={self.high}"


@dataclass(frozen=True, eq=False, repr=False)
class DominanceRules(Rules):
    """Rules that conclude a union of decisions, as `pawlak.rules` makes them under dominance.

    Attributes
    ----------
    parameters : dict of arrays
        `ranks` has each class's place in ascending order. For each rule, `unions` has whether it
        says "at least", its rank, and the rows that it matches inside and outside that union.
        `outcomes` has the training rows of each class, for each class that is predicted. If the
        classes are bins of a number, `cuts` lie between them.

    Examples
    --------
    >>> import pawlak
    >>> frame = {"rooms": [1, 2, 4], "stars": [1, 1, 2]}
    >>> pawlak.rules(pawlak.DecisionTable(frame, relation="dominance", gain="rooms"))[0]
    IF rooms>=4 THEN stars>=2 (1)
    """

    def __post_init__(self) -> None:
        n_classes = len(self.classes)
        ranks, unions, outcomes = (
            np.asarray(self.parameters.get(name, ())) for name in ("ranks", "unions", "outcomes")
        )
        is_whole = sorted(ranks) == [*range(n_classes)] and len(unions) == 4 * len(self)
        if not (is_whole and len(outcomes) == n_classes**2 and self._has_sound_counts()):
            raise PawlakError("The model's unions do not fit its rules. Save the model again.")

    def _has_sound_counts(self) -> bool:
        is_rising, rank, inside, outside = self._unions.T
        return bool(
            np.isin(is_rising, (0, 1)).all()
            and np.isin(rank - is_rising, range(len(self.classes) - 1)).all()
            and (inside > 0).all()
            and (outside >= 0).all()
            and (self._outcomes >= 0).all()
            and self._outcomes.any(axis=0).all()
        )

    @cached_property
    def _unions(self) -> Weights:
        return np.reshape(self.parameters["unions"], (len(self), 4))

    @cached_property
    def _outcomes(self) -> Weights:
        return np.reshape(self.parameters["outcomes"], (len(self.classes), -1))

    def _levels(self, union: Union) -> Conclusion | Bin:
        if len(cuts := np.asarray(self.parameters.get("cuts", ()))) == len(self.classes) - 1:
            return bins_of([cuts.item(union.grade - union.is_upward)], "number")[union.is_upward]
        end = self.classes[np.argsort(self.parameters["ranks"])[union.grade]]
        return Conclusion(end, None) if union.is_upward else Conclusion(None, end)

    def rule(self, number: int) -> Rule:
        """One rule. Its `counts` are of the rows in its union, and of any outside it."""
        tests = self.boxes.tests[slice(*self.boxes.starts[number : number + 2])].tolist()
        is_rising, rank, inside, outside = (
            int(each) if each.is_integer() else each for each in self._unions[number].tolist()
        )
        union, totals = Union(bool(is_rising), rank), self._outcomes.sum(axis=0)
        counts = {self._levels(union): inside}
        if outside:
            counts[self._levels(union.complement)] = outside
        coverage = float(inside / totals[union.holds(self.parameters["ranks"])].sum())
        lift = float(coverage * totals.sum() / (inside + outside))
        conditions = tuple(self.schema.condition(*test) for test in tests)
        return Rule(conditions, self._levels(union), counts, coverage, lift, self.schema.decision)

    def _chosen(self, numbers: Ints) -> "DominanceRules":
        parameters = {**self.parameters, "unions": self._unions[numbers].ravel()}
        boxes, tally = self.boxes.take(numbers), self.tally.take(numbers)
        return replace(self, notes=(), boxes=boxes, tally=tally, parameters=parameters)

    def _weigh(self, grid: Grid) -> Weights:
        """The classes of the training rows that got the same prediction."""
        is_unused = ~self._outcomes.any(axis=1)
        return np.asarray((self._outcomes + np.diag(is_unused))[self._decide(grid)[0]])


class _Found(NamedTuple):
    """A rule, as tests of the criteria's own codes, and the distinct rows' weight that it meets."""

    union: Union
    tests: list[tuple[int, ...]]
    inside: float
    outside: float


def dominance_rules(table: DecisionTable, attributes: Attributes, limits: Limits) -> DominanceRules:
    """Cover each union's lower approximation by VC-DomLEM. Rules outside the limits are dropped."""
    relation = cast(Dominance, table.relation)
    if attributes is not None and not is_all(attributes):
        relation = cast(Dominance, table.local.relation_over(sorted(table.attributes(attributes))))
    boundary, n_grades = cast(DominanceBoundary, relation.boundary()), relation.n_grades
    by_grade = np.bincount(relation.grades, relation.weights)
    median = int(by_grade.cumsum().searchsorted(by_grade.sum() / 2))

    def predicted(union: Union) -> int:
        return max(union.grade, median) if union.is_upward else min(union.grade, median)

    def precedence(rule: _Found) -> tuple[bool, bool, int, float]:
        is_upward, grade = rule.union
        is_neutral = predicted(rule.union) == median
        return is_neutral, not is_upward, -grade if is_upward else grade, -rule.inside

    sides = parallel_map(
        lambda way: _one_side(relation, boundary, limits, is_upward=way),
        [True, False],
        cells=relation.space.cells.size,
    )
    found = sorted([*sides[0][0], *sides[1][0]], key=precedence)
    code_of, is_cost = relation.grade_of.argsort(), relation.decision_direction == COST
    grades = np.where(sides[0][1] > median, sides[0][1], np.minimum(sides[1][1], median))
    cells = code_of[grades] * n_grades + relation.labels
    ranks = n_grades - 1 - relation.grade_of if is_cost else relation.grade_of
    unions = [
        (union.is_upward != is_cost, ranks[code_of[union.grade]], inside, outside)
        for union, _, inside, outside in found
    ]
    parameters = {
        "ranks": ranks.astype(np.float64),
        "unions": np.array(unions, np.float64).ravel(),
        "outcomes": np.bincount(cells, relation.weights, n_grades**2),
    }
    (decision,) = table.backend.describe(table.backend.decision_positions)
    if decision.binned and decision.kind == "number":
        highs = [each.high for each in decision.values if str(each) in table.decision_values]
        parameters["cuts"] = np.array(highs[:-1], np.float64)
    encoders, boxes = _boxes(relation, found)
    # The largest of a schema's counts is the decision of a row that no rule matches.
    favoured = 1 + (relation.grade_of == median)
    classes, origin = tuple(table.decision_values), table.source.origin
    schema = Schema(encoders, table.decision, classes, favoured, origin=origin)
    ones = np.ones(len(found), np.int64)
    tally = DecisionCounts(
        starts_of(ones), code_of[[predicted(each.union) for each in found]], ones
    )
    note = (
        f"The median decision is {classes[code_of[median]]!r}. To predict, the first rule that "
        "puts a row above or below the median decides, and any other row gets the median."
    )
    return DominanceRules(schema, DOMLEM, (note,), boxes, tally, None, parameters)


def _one_side(
    relation: Dominance, boundary: DominanceBoundary, limits: Limits, *, is_upward: bool
) -> tuple[list[_Found], Ints]:
    """The "at least" or the "at most" rules, and the furthest grade that they give each row.

    The narrowest union comes first, since its rules hold for the wider ones too.
    """
    criteria, weights = relation.criteria, relation.weights.astype(np.float64)
    n_ordered = np.array(
        [0 if c.direction == PLAIN else c.encoder.n_ordered for c in criteria], np.int64
    )
    is_reversed = np.array([(each.direction == COST) == is_upward for each in criteria], np.bool_)
    n_reversed = (n_ordered * is_reversed)[:, None]

    def oriented(attributes: int | Ints, codes: Any) -> Any:
        """Turn a criterion's codes into the kernel's, where higher is better, or back."""
        size = n_reversed[attributes]
        return np.where(codes < size, size - 1 - codes, codes)

    codes = np.empty((len(criteria), relation.n_distinct), np.int32)
    for a, each in enumerate(criteria):
        codes[a] = oriented(a, each.column.codes[relation.firsts].astype(np.int64))
    by_code = SortedRows.of(codes, n_ordered)
    unions = sorted((u for u in relation.unions if u.is_upward == is_upward), reverse=is_upward)
    found, is_covered = [], np.zeros(relation.n_distinct, np.bool_)
    furthest = np.full(relation.n_distinct, 0 if is_upward else relation.n_grades - 1)
    for union in unions:
        is_outside = ~union.holds(relation.grades)
        allowed = float(relation.allowed(weights[is_outside].sum()))
        examples = Examples(weights, is_outside, boundary.lower(union), allowed)
        for rule, rows in cover(by_code, examples, is_covered):
            (tested,) = (rule[:, 0] != UNUSED).nonzero()
            inside, outside = np.bincount(is_outside[rows], weights[rows], 2).tolist()
            is_short = limits.max_length is None or len(tested) <= limits.max_length
            is_sure = inside >= limits.min_confidence * (inside + outside)
            if is_short and is_sure and inside >= limits.least_support:
                ranges = oriented(tested, rule[tested]).tolist()
                tests = [(a, *sorted(ends)) for a, ends in zip(tested, ranges, strict=True)]
                found.append(_Found(union, tests, inside, outside))
                furthest[rows[~union.holds(furthest[rows])]] = union.grade
    return found, furthest


def _boxes(relation: Dominance, found: list[_Found]) -> tuple[tuple[Encoder, ...], Boxes]:
    """The rules' conditions, in the codes of encoders that are fit for new rows."""
    tests = np.array([test for each in found for test in each.tests], np.int64).reshape(-1, 3)
    is_upward = np.array([each.union.is_upward for each in found for _ in each.tests], np.bool_)
    encoders = []
    for a, criterion in enumerate(relation.criteria):
        own = np.flatnonzero(tests[:, 0] == a)
        encoder, tests[own, 1:] = _for_new_rows(criterion, tests[own, 1:], is_upward[own])
        encoders.append(encoder)
    lengths = np.array([len(each.tests) for each in found], np.int64)
    return tuple(encoders), Boxes(starts_of(lengths), tests.astype(np.int32))


def _for_new_rows(criterion: Criterion, ranges: Ints, is_upward: Any) -> tuple[Encoder, Ints]:
    """An encoder with only the numbers that are tested, and the ranges in its codes.

    It gets a level beyond each end, so that "at least the highest" is not read as "equal to it".
    """
    encoder = criterion.encoder
    is_threshold = (ranges[:, 0] < encoder.n_ordered) & (criterion.direction != PLAIN)
    if isinstance(encoder.values, SortedNumbers):
        used = np.union1d(ranges, [0, max(encoder.n_ordered - 1, 0), len(encoder.values) - 1])
        encoder = replace(encoder, values=[encoder.values[code] for code in used.tolist()])
        ranges = used.searchsorted(ranges)
    if not encoder.is_by_magnitude or not is_threshold.any():
        return encoder, ranges
    levels, missing = encoder.values[: encoder.n_ordered], encoder.values[encoder.n_ordered :]
    wider = [*_beyond(levels[0], -1), *levels, *_beyond(levels[-1], 1), *missing]
    every_code = Column(np.arange(len(encoder.values), dtype=np.uint32), len(encoder.values))
    encoder, (new_codes, _) = with_values(encoder, every_code, wider)
    ranges, is_open_above = (
        new_codes[ranges].astype(np.int64),
        is_upward != (criterion.direction == COST),
    )
    ranges[is_threshold & is_open_above, 1] = encoder.n_ordered - 1
    ranges[is_threshold & ~is_open_above, 0] = 0
    return encoder, ranges


def _beyond(value: Any, way: int) -> list[Any]:
    """A value above or below a number or a time, if there is one."""
    other = value
    with suppress(OverflowError):
        if isinstance(value, dt.time):
            other = dt.time.max if way > 0 else dt.time.min
        elif isinstance(value, dt.date | dt.timedelta):
            other = value + dt.timedelta(days=way)
        elif abs(value) < np.inf:
            other = value + way * max(1, abs(value))
    return [] if other == value else [other]
