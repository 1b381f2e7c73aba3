"""Attributes scored by their part in many approximate reducts of random sub-tables."""

import math

import numpy as np

from pawlak import progress
from pawlak.data.dataset import Dataset
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.runtime.threads import parallel_map
from pawlak.kernels.scoring.entropy import excess_gain
from pawlak.kernels.scoring.tiles import Tiles
from pawlak.reduction.grow import grow
from pawlak.reduction.measures import Quality
from pawlak.reduction.prune import prune
from pawlak.relations.equality import Equality

ROW_SHARE = 0.8
MOST_ROWS = 4096
FEWEST_TRIALS = 100
OFFERS = 10
TRIALS_AT_ONCE = 32


def score_attributes(
    data: Dataset, trials: int | None, epsilon: float, seed: int
) -> tuple[list[float], list[float], int]:
    """Each attribute's mean gain, how often it was kept when offered, and the number of trials."""
    n_attributes = len(data.columns)
    width = min(n_attributes, max(4, round(2 * math.sqrt(n_attributes))))
    trials = trials or max(FEWEST_TRIALS, OFFERS * math.ceil(n_attributes / width))
    offers = _offers(n_attributes, width, trials, np.random.default_rng(seed))
    n_rows = min(MOST_ROWS, math.ceil(ROW_SHARE * data.n_cases))
    offered, kept, gained = np.zeros((3, n_attributes))

    def run(number: int) -> dict[int, float]:
        rng = np.random.default_rng([seed, number])
        return _trial(Equality(data.select(offers[number]).sample(n_rows, rng)), epsilon, rng)

    for first in range(0, trials, TRIALS_AT_ONCE):
        progress.report(f"Ranking: trial {first:,} of {trials:,}")
        numbers = range(first, min(first + TRIALS_AT_ONCE, trials))
        for number, gains in zip(
            numbers, parallel_map(run, numbers, cells=n_rows * width * 4), strict=True
        ):
            offered[offers[number]] += 1
            for place, gain in gains.items():
                kept[offers[number][place]] += 1
                gained[offers[number][place]] += gain
    mean_gains, frequencies = (np.array([gained, kept]) / np.maximum(offered, 1)).tolist()
    return mean_gains, frequencies, trials


def _offers(
    n_attributes: int, width: int, trials: int, rng: np.random.Generator
) -> list[list[int]]:
    """The attributes of each trial. Shuffles are cut up, so all are offered equally often."""
    offers: list[list[int]] = []
    while len(offers) < trials:
        shuffled = rng.permutation(n_attributes)
        offers += [
            part.tolist() for part in np.array_split(shuffled, math.ceil(n_attributes / width))
        ]
    return offers


def _trial(relation: Equality, epsilon: float, rng: np.random.Generator) -> dict[int, float]:
    """The gain of each attribute that is in this sub-table's approximate reduct."""
    tiles, gains = Tiles(relation.data.columns, relation.data.attributes), dict[int, float]()
    quality = Quality.of("entropy", relation)
    is_enough = quality.keeps_all_but(epsilon)

    def most_gaining(cascade: Cascade, added: list[int]) -> int:
        excess = excess_gain(tiles, cascade, int(rng.integers(2**62)))
        best = next(int(a) for a in (-excess).argsort(kind="stable") if a not in added)
        gains[best] = max(int(excess[best]), 0) / quality.perfect
        return best

    added, _ = grow(relation, relation.undivided, most_gaining, is_enough)
    return {a: gains[a] for a in prune(relation, relation.undivided, added, is_enough)}
