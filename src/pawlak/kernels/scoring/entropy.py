"""How much entropy each attribute would leave, on the real rows or on shuffled ones."""

from __future__ import annotations

from itertools import chain

import numpy as np

from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Codes, Column, Weights
from pawlak.kernels.partition.splitting import Starts
from pawlak.kernels.runtime.bits import GOLDEN_RATIO, unsigned
from pawlak.kernels.runtime.compile import kernel
from pawlak.kernels.runtime.spill import gather
from pawlak.kernels.runtime.threads import parallel_map
from pawlak.kernels.scoring.disorder import scorer
from pawlak.kernels.scoring.tiles import Tiles, tile_of

# Thinning a task makes its parts look purer than they are, so samples keep large ones.
SMALLEST_SAMPLED_TASK = 512
# Shuffled copies are scored side by side, within these limits.
COPIES_AT_ONCE = 20
MOST_COPIED_CELLS = 1 << 22


def entropy_left(tiles: Tiles, cascade: Cascade, seed: int | None = None) -> Weights:
    """Return the entropy left after splitting by each candidate.

    With a seed, the candidates' values are first shuffled within each task.
    """
    rows = cascade.rows if seed is None else _shuffled(cascade.rows, cascade.starts, seed)
    return tiles.score(scorer(cascade, by_entropy=True), rows)


def excess_gain(tiles: Tiles, cascade: Cascade, seed: int) -> Weights:
    """Return each candidate's entropy gain, less that of a shuffled copy of it.

    This corrects for the gain that attributes with many values have by chance.
    """
    return entropy_left(tiles, cascade, seed) - entropy_left(tiles, cascade)


class ShuffledCopies:
    """The entropy left after splitting by one column (`real`), and by shuffled copies of it."""

    def __init__(self, column: Column, cascade: Cascade) -> None:
        self._score = scorer(cascade, by_entropy=True)
        self._cells, self._size = gather(column.codes, cascade.rows), column.size
        self._starts = cascade.starts
        (self.real,) = self._left([self._cells])

    def shuffled(self, seeds: range) -> list[int]:
        """Return the entropy that a shuffled copy would leave, for each seed."""

        def of(some: range) -> list[int]:
            return self._left([_shuffled(self._cells, self._starts, seed) for seed in some])

        step = max(1, min(COPIES_AT_ONCE, MOST_COPIED_CELLS // len(self._cells)))
        groups = [seeds[first : first + step] for first in range(0, len(seeds), step)]
        return list(chain(*parallel_map(of, groups, cells=2 * len(self._cells) * len(seeds))))

    def _left(self, copies: list[Codes]) -> list[int]:
        offsets = np.arange(len(copies) + 1, dtype=np.uint32) * np.uint32(self._size)
        lines = np.arange(len(self._cells), dtype=np.uint32)
        worth_padding = len(lines) * COPIES_AT_ONCE <= MOST_COPIED_CELLS and len(copies) > 1
        cells = tile_of(copies) if worth_padding else np.stack(copies, axis=1)
        left: list[int] = self._score(cells, offsets, lines).tolist()
        return left


@kernel
def _shuffled(rows: Codes, starts: Starts, seed: int) -> Codes:
    """Return a copy shuffled within each task: Fisher and Yates, on a congruential generator."""
    shuffled, state = np.empty_like(rows), unsigned(seed) * GOLDEN_RATIO
    for task in range(len(starts) - 1):
        begin = unsigned(starts[task])
        for count in range(unsigned(starts[task + 1]) - begin):
            state = state * unsigned(6364136223846793005) + unsigned(1442695040888963407)
            other = begin + ((state >> unsigned(32)) * (count + unsigned(1)) >> unsigned(32))
            shuffled[begin + count] = shuffled[other]
            shuffled[other] = rows[begin + count]
    return shuffled
