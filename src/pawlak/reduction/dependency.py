"""Approximate reducts under any relation: minimal sets that keep most of the dependency."""

from collections.abc import Sequence
from typing import Any

from pawlak.reduction.grow import grow
from pawlak.reduction.measures import least_kept
from pawlak.reduction.problem import Constraints, Problem
from pawlak.reduction.prune import leave_one_out, prune
from pawlak.relations.base import Pair


def keeping_dependency(
    problem: Problem, constraints: Constraints, order: Sequence[int] | None, epsilon: float
) -> tuple[list[int], dict[int, Pair], float]:
    """The attributes, a conflict for each one that is needed, and the share of the dependency kept.

    With an order, attributes are dropped from its end. Otherwise they are first grown greedily.
    """
    relation, whole = problem.relation, problem.positive_region()

    def kept(left: Any) -> float:
        return problem.positive_region(left) / whole if whole and left else 1.0

    def is_enough(left: Any) -> bool:
        return kept(left) >= least_kept(epsilon)

    start = problem.refine(problem.start, constraints.required)
    candidates = constraints.free(problem.attributes)
    if constraints.excluded and not is_enough(problem.refine(start, candidates)):
        problem.under(constraints)  # This names two rows.
    if order is None:
        conflicts_left = relation.scorer(candidates)

        def best(left: Any, added: list[int]) -> int:
            # One attribute often decides no row, so the pairs that it tells apart steer instead.
            ranked = (
                candidates[int(place)] for place in conflicts_left(left).argsort(kind="stable")
            )
            return next(a for a in ranked if a not in added)

        order, _ = grow(relation, start, best, is_enough)
    pruned = list(prune(relation, start, order, is_enough))
    chosen = [*constraints.required, *pruned]
    without_each = leave_one_out(relation, problem.start, chosen)
    needed = {a: pair for a, left in without_each if (pair := relation.conflict_on(left, a))}
    return chosen, needed, kept(problem.refine(start, pruned))
