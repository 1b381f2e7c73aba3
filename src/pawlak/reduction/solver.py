"""The exact questions about a table, behind the one interface that Spark also implements."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pawlak import progress
from pawlak.choices import Measure, Method
from pawlak.errors import PawlakError, require_seed
from pawlak.reduction.approximate import approximate, better_than_chance
from pawlak.reduction.deadline import Deadline
from pawlak.reduction.gauges import OwnMeasure
from pawlak.reduction.grow import greedy
from pawlak.reduction.problem import ONE_SIDED, Constraints, Problem
from pawlak.reduction.prune import find_core, indispensable, leave_one_out, prune
from pawlak.reduction.segment_sig import Recorder, segment_sig
from pawlak.reduction.shortest import shortest
from pawlak.relations.base import Pair, Relation
from pawlak.relations.equality import Equality
from pawlak.relations.precision import Preserved

DEFAULT_TIME_LIMIT = 10.0

# For each attribute, two rows: their positions, or on a cluster, their values.
Witnesses = dict[int, Any]


@dataclass(frozen=True)
class ReductOptions:
    """The options of `pawlak.reduct`, with attributes as numbers.

    `preference` has all the free attributes, best first. `min_significance` is a weight of rows.
    """

    method: Method
    preserve: Preserved
    constraints: Constraints
    preference: Sequence[int]
    min_significance: float | None = None
    trace: Recorder | None = None
    costs: NDArray[np.float64] | None = None
    time_limit: float | None = None
    epsilon: float | Literal["auto"] | None = None
    measure: Measure | OwnMeasure | None = None
    seed: int = 0


@dataclass(frozen=True)
class Found:
    """A reduct, the core if that was found on the way, and the `Reduct` fields of its method."""

    attributes: list[int]
    witnesses: Witnesses
    positive_region: float
    core: Witnesses | None = None
    details: dict[str, Any] = field(default_factory=dict)


class Checked(NamedTuple):
    """What a set decides, a conflict if it is not sufficient, and the attributes that it needs."""

    positive_region: float
    conflict: Any
    witnesses: Witnesses


class Solver(ABC):
    """Answers about one table. Attributes are numbers, and rows are counted by weight."""

    @abstractmethod
    def core(self, preserve: Preserved) -> Witnesses:
        """The attributes that are in every reduct."""

    @abstractmethod
    def reduct(self, options: ReductOptions) -> Found:
        """One reduct."""

    @abstractmethod
    def check(self, attributes: Sequence[int], preserve: Preserved) -> Checked:
        """Test a set. One that is not sufficient is minimal if it needs all for what it keeps."""

    @abstractmethod
    def count_decided(self, attributes: Sequence[int] | None) -> float:
        """The size of these attributes' positive region, or with None, of all the attributes'."""

    def decided_without_each(self, attributes: Sequence[int]) -> list[float]:
        """For each attribute, the size of the others' positive region."""
        return [self.count_decided([a for a in attributes if a != each]) for each in attributes]

    def decided_by_prefixes(self, attributes: Sequence[int]) -> list[float]:
        """The size of the positive region after each attribute is added."""
        return [self.count_decided(attributes[: n + 1]) for n in range(len(attributes))]


class LocalSolver(Solver):
    """The solver for a relation over rows on this machine."""

    def __init__(self, relation: Relation[Any]) -> None:
        self.relation = relation

    def core(self, preserve: Preserved) -> Witnesses:
        problem = Problem.of(self.relation, preserve)
        return problem.witnesses(find_core(problem))

    def reduct(self, options: ReductOptions) -> Found:
        if options.epsilon is not None:
            return self._approximate(options, options.epsilon)
        if options.method == "segment-sig":
            return self._segment_sig(options)
        if options.method == "shortest":
            self.relation.require_difference_sets("The shortest reduct")
        problem = Problem.of(self.relation, options.preserve).under(options.constraints)
        if options.method == "ordered":
            progress.report("Dropping needless attributes")
            return _found(problem, prune(self.relation, problem.start, options.preference))
        deadline = Deadline(
            DEFAULT_TIME_LIMIT if options.time_limit is None else options.time_limit
        )
        core = find_core(problem)
        needed, details = greedy(problem, core), {}
        if options.method == "shortest":
            costs = (
                np.ones(len(self.relation.data.columns)) if options.costs is None else options.costs
            )
            needed, gap = shortest(problem, core, needed, costs, deadline)
            cost = math.fsum(costs[[*options.constraints.required, *needed]])
            details = {"cost": cost, "lower_bound": cost - gap, "optimal": not gap}
        whole_core = None if options.constraints else problem.witnesses(core)
        return replace(_found(problem, needed), core=whole_core, details=details)

    def _approximate(self, options: ReductOptions, epsilon: float | Literal["auto"]) -> Found:
        constraints = options.constraints
        order = options.preference if options.method == "ordered" else None
        measure = options.measure or ("entropy" if epsilon == "auto" else "positive-region")
        if epsilon != "auto":
            chosen, needed, kept = approximate(self.relation, constraints, order, epsilon, measure)
        elif order is not None or callable(measure):
            raise PawlakError(
                "Only the greedy method takes epsilon auto, and only with a named measure. "
                "Give a share instead."
            )
        else:
            relation = Equality.required(self.relation, "epsilon=auto")
            seed = require_seed(options.seed)
            chosen, needed, kept = better_than_chance(relation, constraints, measure, seed)
        problem = Problem.of(self.relation, options.preserve)
        details = {"measure": getattr(measure, "__name__", str(measure)), "kept": kept}
        return _compared_with_whole(
            Found(chosen, problem.witnesses(needed), 0, details=details), problem
        )

    def _segment_sig(self, options: ReductOptions) -> Found:
        relation, least = Equality.required(self.relation, "SEGMENT-SIG"), options.min_significance
        found = _found(
            *segment_sig(
                relation,
                options.preserve,
                options.constraints,
                options.preference,
                least or 0,
                options.trace,
            )
        )
        return (
            _compared_with_whole(found, Problem.of(relation, options.preserve)) if least else found
        )

    def check(self, attributes: Sequence[int], preserve: Preserved) -> Checked:
        problem = Problem.of(self.relation, preserve)
        left = problem.refine(problem.start, attributes)
        conflict = problem.witness(left.conflict()) if left else None
        decided = problem.decided_by(attributes, left)
        problem = problem.cut_down(attributes) if left else problem
        return Checked(decided, conflict, problem.witnesses(indispensable(problem, attributes)))

    def count_decided(self, attributes: Sequence[int] | None) -> float:
        return self.relation.count_decided(self.relation.boundary(attributes))

    def decided_without_each(self, attributes: Sequence[int]) -> list[float]:
        problem = Problem.of(self.relation, "positive-region")
        without = leave_one_out(self.relation, problem.start, attributes)
        decided = {attribute: problem.positive_region(left) for attribute, left in without}
        return [decided.get(attribute, problem.positive_region()) for attribute in attributes]

    def decided_by_prefixes(self, attributes: Sequence[int]) -> list[float]:
        problem = Problem.of(self.relation, "positive-region")
        left = problem.start
        return [problem.positive_region(left := problem.refine(left, [a])) for a in attributes]


def _found(problem: Problem, needed: dict[int, Pair]) -> Found:
    """An exact reduct, from the attributes that it needs beyond the required ones."""
    chosen = [*problem.constraints.required, *needed]
    if problem.constraints.required:
        needed = indispensable(problem.under(Constraints()), chosen)
    # A reduct of one side's unions may decide fewer rows than all the attributes do.
    left = problem.refine(problem.conflicts, chosen) if problem.preserve in ONE_SIDED else None
    return Found(chosen, problem.witnesses(needed), problem.decided_by(chosen, left))


def _compared_with_whole(found: Found, whole: Problem) -> Found:
    """Say how a set that may have stopped short compares with the whole table."""
    left = whole.refine(whole.start, found.attributes)
    details = found.details | {"approximate": bool(left)}
    return replace(found, positive_region=whole.positive_region(left), details=details)
