"""Reducts under a measure that the caller wrote."""

from collections.abc import Sequence
from typing import Any

from pawlak.errors import PawlakError
from pawlak.reduction.gauges import Gauge, require_falling
from pawlak.reduction.grow import grow
from pawlak.reduction.problem import Constraints
from pawlak.reduction.prune import prune

# Two disorders are equal if they differ by this share of the whole range.
ROUNDING = 1e-9


def reduce_by(
    gauge: Gauge, constraints: Constraints, order: Sequence[int] | None, epsilon: float
) -> tuple[list[int], float]:
    """A minimal set that removes all but `epsilon` of what all attributes do, and its share.

    Without an order it is grown greedily, and a tie goes to the leftmost attribute.
    """
    relation, candidates = gauge.relation, constraints.free(gauge.relation.data.attributes)
    worst, best = gauge.of([]), gauge.of(relation.data.attributes)
    require_falling(worst, best)

    def kept(left: Any) -> float:
        return (worst - gauge.disorder(left)) / (worst - best) if worst > best else 1.0

    def is_enough(left: Any) -> bool:
        return kept(left) >= 1 - epsilon - ROUNDING

    def choose(left: Any, added: list[int]) -> int:
        others = (a for a in candidates if a not in added)
        return max(others, key=lambda a: round(kept(relation.refine(left, [a])) / ROUNDING))

    start = relation.refine(gauge.start, constraints.required)
    if not is_enough(relation.refine(start, candidates)):
        raise PawlakError("No set keeps enough without the excluded columns. Exclude fewer.")
    if order is None:
        order, _ = grow(relation, start, choose, is_enough)
    chosen = [*constraints.required, *prune(relation, start, order, is_enough)]
    return chosen, min(kept(relation.refine(gauge.start, chosen)), 1.0)
