"""Approximate reducts: minimal sets that keep all but a share of the whole table's quality."""

from collections.abc import Callable, Sequence
from typing import Literal

from pawlak.choices import Measure
from pawlak.errors import PawlakError, require_seed
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.scoring.disorder import conflicts_left
from pawlak.kernels.scoring.entropy import SMALLEST_SAMPLED_TASK, entropy_left
from pawlak.kernels.scoring.tiles import Tiles
from pawlak.reduction.grow import grow
from pawlak.reduction.measures import Quality
from pawlak.reduction.problem import Constraints, Problem
from pawlak.reduction.prune import leave_one_out, prune
from pawlak.reduction.selection.sample import Cells, Sample, draw_rows
from pawlak.reduction.selection.search import select_attributes
from pawlak.reduction.shuffled_copies import grow_while_significant
from pawlak.relations.base import Pair
from pawlak.relations.equality import Equality


def approximate(
    relation: Equality,
    constraints: Constraints,
    order: Sequence[int] | None,
    epsilon: float | Literal["auto"],
    measure: Measure,
    seed: int,
) -> tuple[list[int], dict[int, Pair], float]:
    """The attributes, a conflict for each one that is needed, and the share of the measure kept.

    With an order, attributes are dropped from its end. Otherwise they are first grown greedily.
    """
    quality = Quality.of(measure, relation)
    start = relation.refine(relation.undivided, constraints.required)
    candidates = constraints.free(relation.data.attributes)
    if epsilon == "auto":
        if order is not None:
            raise PawlakError("Only the greedy method takes epsilon auto. Give a share instead.")
        order = _beating_chance(relation, constraints.required, candidates, require_seed(seed))
        # An attribute goes only if the others settle every conflict that it does.
        n_pairs = relation.refine(start, order).count_pairs()
        needed = prune(relation, start, order, lambda left: left.count_pairs() == n_pairs)
        chosen = list(needed)
    else:
        is_enough = quality.keeps_all_but(epsilon)
        if constraints.excluded and not is_enough(relation.refine(start, candidates)):
            Problem.of(relation, "discernibility").under(constraints)  # This names two rows.
        if order is None:
            order, _ = grow(
                relation, start, _least_disorder(relation, candidates, measure), is_enough
            )
        chosen = list(needed := prune(relation, start, order, is_enough))
    if constraints.required:
        needed = settled_alone(relation, [*constraints.required, *chosen])
    kept = quality.kept(relation.refine(start, chosen))
    return list(dict.fromkeys([*constraints.required, *needed])), needed, kept


def settled_alone(relation: Equality, attributes: Sequence[int]) -> dict[int, Pair]:
    """For each attribute that has one, a conflict that none of the others settles and it does."""
    every = leave_one_out(relation, relation.undivided, attributes)
    return {a: pair for a, left in every if (pair := relation.conflict_on(left, a))}


def _beating_chance(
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


def _least_disorder(
    relation: Equality, candidates: Sequence[int], measure: Measure
) -> Callable[[Cascade, list[int]], int]:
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
        ranked = (candidates[int(place)] for place in left.argsort(kind="stable"))
        return next(a for a in ranked if a not in added and cascade.is_split_by(columns[a]))

    return choose
