"""Approximate reducts: minimal sets that keep all but a share of the whole table's quality."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from pawlak.choices import Measure
from pawlak.errors import PawlakError
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Weights
from pawlak.kernels.scoring.disorder import conflicts_left
from pawlak.kernels.scoring.entropy import SMALLEST_SAMPLED_TASK, entropy_left
from pawlak.kernels.scoring.tiles import Tiles
from pawlak.reduction.gauges import Gauge, OwnMeasure, gauge_for, require_falling
from pawlak.reduction.grow import grow
from pawlak.reduction.measures import Quality, least_kept, require_epsilon
from pawlak.reduction.problem import Constraints, Problem
from pawlak.reduction.prune import leave_one_out, prune
from pawlak.reduction.selection.sample import Cells, Sample, draw_rows
from pawlak.reduction.selection.search import select_attributes
from pawlak.reduction.shuffled_copies import grow_while_significant
from pawlak.relations.base import Pair, Relation
from pawlak.relations.equality import Equality

# Given the open conflicts and the attributes added so far, the one to add next.
Choose: TypeAlias = Callable[[Any, list[int]], int]
# Under the caller's own measure, shares that are this close count as equal.
OWN_ROUNDING = 1e-9


class Approximate(NamedTuple):
    """The attributes, a conflict for each one that is needed, and the share of the measure kept."""

    attributes: list[int]
    needed: dict[int, Pair]
    kept: float


class _Objective(NamedTuple):
    """A measure, as the share that is `kept` where some attributes have refined `start`."""

    start: Any
    kept: Callable[[Any], float]
    chooser: Callable[[Sequence[int]], Choose]
    margin: float = 0


def approximate(
    relation: Relation[Any],
    constraints: Constraints,
    order: Sequence[int] | None,
    epsilon: float,
    measure: Measure | OwnMeasure,
) -> Approximate:
    """Find a minimal set that loses at most the share `epsilon` of the measure.

    With an order, attributes are dropped from its end. Otherwise they are first grown greedily.
    """
    objective, least = _objective(relation, measure), least_kept(require_epsilon(epsilon))
    start = relation.refine(objective.start, constraints.required)
    candidates = constraints.free(relation.data.attributes)

    def is_enough(left: Any) -> bool:
        return objective.kept(left) >= least - objective.margin

    if constraints.excluded and not is_enough(relation.refine(start, candidates)):
        # This raises, with two rows as the proof, if there are such rows.
        has_classes = isinstance(relation, Equality)
        Problem.of(relation, "discernibility" if has_classes else "positive-region").under(
            constraints
        )
        raise PawlakError("No set keeps enough without the excluded columns. Exclude fewer.")
    if order is None:
        order, _ = grow(relation, start, objective.chooser(candidates), is_enough)
    needed = prune(relation, start, order, is_enough)
    chosen = [*constraints.required, *needed]
    kept = objective.kept(relation.refine(start, list(needed)))
    if not isinstance(relation, Equality):
        needed = _settled_alone(relation, objective.start, chosen)
    elif constraints.required or callable(measure):
        needed = _settled_alone(relation, relation.undivided, chosen)
    return Approximate(chosen, needed, min(kept, 1.0))


def better_than_chance(
    relation: Equality, constraints: Constraints, measure: Measure, seed: int
) -> Approximate:
    """Find a set with no epsilon, in which each attribute does better than chance."""
    required, candidates = constraints.required, constraints.free(relation.data.attributes)
    added = _significant(relation, required, candidates, seed)
    start = relation.refine(relation.undivided, required)
    # An attribute goes only if the others settle every conflict that it does.
    n_pairs = relation.refine(start, added).count_pairs()
    needed = prune(relation, start, added, lambda left: left.count_pairs() == n_pairs)
    chosen = [*required, *needed]
    kept = Quality.of(measure, relation).kept(relation.refine(start, list(needed)))
    if required:
        needed = _settled_alone(relation, relation.undivided, chosen)
    return Approximate(chosen, needed, kept)


def _settled_alone(
    relation: Relation[Any], conflicts: Any, attributes: Sequence[int]
) -> dict[int, Pair]:
    """For each attribute that has one, a conflict that it settles and none of the others does."""
    every = leave_one_out(relation, conflicts, attributes)
    return {a: pair for a, left in every if (pair := relation.conflict_on(left, a))}


def _objective(relation: Relation[Any], measure: Measure | OwnMeasure) -> _Objective:
    if callable(measure):
        return _by_gauge(gauge_for(measure, relation))
    if measure == "positive-region" and not isinstance(relation, Equality):
        return _by_dependency(Problem.of(relation, measure))
    equality = Equality.required(relation, f"The measure {measure}")
    chooser = partial(_least_disorder, equality, measure)
    return _Objective(equality.undivided, Quality.of(measure, equality).kept, chooser)


def _by_gauge(gauge: Gauge) -> _Objective:
    """The share of the disorder that all the attributes remove. Each candidate is tried in turn."""
    worst, best = gauge.of([]), gauge.of(gauge.relation.data.attributes)
    require_falling(worst, best)

    def kept(left: Any) -> float:
        return (worst - gauge.disorder(left)) / (worst - best) if worst > best else 1.0

    def choose(candidates: Sequence[int], left: Any, added: list[int]) -> int:
        others = (a for a in candidates if a not in added)
        return max(
            others, key=lambda a: round(kept(gauge.relation.refine(left, [a])) / OWN_ROUNDING)
        )

    return _Objective(gauge.start, kept, lambda among: partial(choose, among), OWN_ROUNDING)


def _by_dependency(problem: Problem) -> _Objective:
    """The share of the positive region, under a relation that makes no classes."""
    whole = problem.positive_region()

    def kept(left: Any) -> float:
        return problem.positive_region(left) / whole if whole and left else 1.0

    def chooser(candidates: Sequence[int]) -> Choose:
        # One attribute often decides no row, so the pairs that it tells apart steer instead.
        pairs_left = problem.relation.scorer(candidates)
        return lambda left, added: next(_best_first(candidates, pairs_left(left), added))

    return _Objective(problem.start, kept, chooser)


def _best_first(candidates: Sequence[int], losses: Weights, added: list[int]) -> Iterator[int]:
    ranked = (candidates[int(place)] for place in losses.argsort(kind="stable"))
    return (attribute for attribute in ranked if attribute not in added)


def _significant(
    relation: Equality, required: Sequence[int], candidates: Sequence[int], seed: int
) -> list[int]:
    """Select on a sample, which needs few rows and finds parity, then test the rest on all rows."""
    data = relation.data
    rows = draw_rows(data.decision.codes, data.weights, seed)
    columns = [Cells(codes[rows], ordered=False) for codes, _ in data.columns.take(data.attributes)]
    allowed = sorted({*required, *candidates})
    found = select_attributes(Sample.of(data, rows, columns), allowed, required, None, seed)
    selected = [each.attribute for each in found if each.attribute not in required]
    others = sorted(set(candidates) - set(selected))
    return selected + grow_while_significant(relation, [*required, *selected], others, seed)


def _least_disorder(relation: Equality, measure: Measure, candidates: Sequence[int]) -> Choose:
    """A way to choose the attribute that leaves the fewest conflicts, or the least entropy.

    The positive region and accuracy often gain nothing from any one attribute, so entropy
    steers for them too.
    """
    columns = relation.data.columns
    tiles = Tiles(columns, candidates)

    def choose(cascade: Cascade, added: list[int]) -> int:
        if measure == "conflicts":
            left = conflicts_left(tiles, cascade)
        else:
            left = entropy_left(tiles, tiles.sample(cascade, SMALLEST_SAMPLED_TASK))
        # Inconsistent rows stay open, so a sample can hide every gain: skip what splits nothing.
        ranked = _best_first(candidates, left, added)
        return next(attribute for attribute in ranked if cascade.is_split_by(columns[attribute]))

    return choose
