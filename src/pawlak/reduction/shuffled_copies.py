"""Growing a reduct with no epsilon: each attribute must beat shuffled copies of itself.

The idea is that of dynamically adjusted approximate reducts (DAAR). Copies are shuffled within
the classes made so far, and the threshold allows for the attribute being the best of many.
"""

from collections.abc import Iterator, Sequence
from itertools import count
from statistics import NormalDist

import numpy as np

from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.scoring.entropy import SMALLEST_SAMPLED_TASK, ShuffledCopies, excess_gain
from pawlak.kernels.scoring.tiles import Tiles
from pawlak.reduction.grow import grow
from pawlak.reduction.prune import leave_one_out
from pawlak.relations.equality import Equality

COPIES = 48
# The chance, at each step, that some useless candidate passes.
FALSE_ALARM = 0.01
CONTENDERS = 3
# A few copies settle most cases: one of them wins, or all are this many deviations behind.
FIRST_COPIES = 8
CLEAR_DEVIATIONS = 12
# A weighted row is shuffled as separate observations. Past this many, they are sampled.
MOST_SHUFFLED_CASES = 1 << 18


def grow_while_significant(
    relation: Equality, required: Sequence[int], candidates: Sequence[int], seed: int
) -> list[int]:
    """Add attributes while one beats its copies, then drop any that no longer does."""
    if not candidates:
        return []
    if (data := relation.data).weights is not None:
        relation = Equality(
            data.sample(max(data.n_rows, MOST_SHUFFLED_CASES), np.random.default_rng(seed))
        )
    columns, start = relation.data.columns, relation.refine(relation.undivided, required)
    tiles = Tiles(columns, candidates)
    confirmed: set[int] = set()
    seeds = count(seed << 24, COPIES)
    normal = NormalDist().inv_cdf(1 - FALSE_ALARM / len(candidates))
    threshold = normal * (1 + (normal**2 + 3) / (4 * COPIES))  # The copies' spread is an estimate.

    def sample_then_all(cascade: Cascade) -> Iterator[Cascade]:
        """A sample settles the clear cases, and only all the rows can say no."""
        yield (sample := tiles.sample(cascade, SMALLEST_SAMPLED_TASK))
        if sample is not cascade:
            yield cascade

    def significant(attribute: int, cascade: Cascade) -> bool:
        first = next(seeds)
        copies = ShuffledCopies(columns[attribute], cascade)
        before = cascade.losses().entropy
        left = [copies.real]
        for count_so_far, needed in ((FIRST_COPIES, CLEAR_DEVIATIONS), (COPIES, threshold)):
            left += copies.shuffled(range(first + len(left) - 1, first + count_so_far))
            # A chance gain is close to chi-squared, whose cube root is close to normal.
            gains = np.cbrt(np.maximum(before - np.array(left), 0))
            real, chance = gains[0], gains[1:]
            if real <= chance.max():
                return False
            if real > chance.mean() + needed * chance.std() and (
                chance.std() or needed == threshold
            ):
                return True
        return False

    def best_significant(cascade: Cascade, chosen: list[int]) -> int | None:
        for rows in sample_then_all(cascade):
            excess = excess_gain(tiles, rows, next(seeds))
            ranked = [candidates[int(place)] for place in (-excess).argsort(kind="stable")]
            for attribute in [a for a in ranked if a not in chosen][:CONTENDERS]:
                if significant(attribute, rows):
                    return attribute
        return None

    def needless() -> int | None:
        without = dict(leave_one_out(relation, start, chosen))
        for attribute in (a for a in chosen[:-1] if a not in confirmed):
            left = sample_then_all(without[attribute]) if attribute in without else ()
            if not any(significant(attribute, rows) for rows in left):
                return attribute
            confirmed.add(attribute)
        return None

    chosen, _ = grow(relation, start, best_significant)
    while (dropped := needless()) is not None:
        chosen.remove(dropped)
    return chosen
