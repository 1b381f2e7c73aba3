"""How many conflicting pairs each attribute would leave."""

from functools import partial

from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Ints
from pawlak.kernels.scoring.disorder import PAIRS, disorder_left
from pawlak.kernels.scoring.tiles import Tiles

SMALLEST_SAMPLED_TASK = 16


def conflicts_left(tiles: Tiles, cascade: Cascade) -> Ints:
    """For each candidate, the pairs in a task that differ in label and agree on it."""
    sample = tiles.sample(cascade, SMALLEST_SAMPLED_TASK)
    scorer = partial(disorder_left, sample.starts, sample.labels.take(sample.rows), PAIRS)
    return tiles.score(scorer, sample.rows)
