"""Tiles: candidate columns copied row by row, so that one pass over the rows scores them all."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import TypeAlias

import numpy as np

from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Codes, Columns, Rows, UInts, Weights
from pawlak.kernels.runtime.bits import VECTOR_LENGTH, WORD, Words, independent, unsigned
from pawlak.kernels.runtime.compile import kernel
from pawlak.kernels.runtime.spill import gather, is_spilled
from pawlak.kernels.runtime.threads import parallel_map

# Given a tile's cells, where each column's codes begin in one table of counts, and each row's
# line in the tile, a scorer gives a number for each column.
Scorer: TypeAlias = Callable[[Codes, UInts, Rows], Weights]

# Up to this many undecided rows, scores are exact. Past it they come from a sample.
EXACT_ROWS = 8192
SAMPLED_SHARE = 64
WIDE_TILE = 128


class Tiles:
    """Candidate attributes in groups of one code type, each of which is scored as one tile."""

    def __init__(self, columns: Columns, candidates: Sequence[int]) -> None:
        self._columns = columns.take(candidates)
        self._sample_size = max(EXACT_ROWS, columns.n_rows // SAMPLED_SHARE)
        by_type: dict[int, list[int]] = {}
        for place, column in enumerate(self._columns):
            by_type.setdefault(column.codes.itemsize, []).append(place)
        width = VECTOR_LENGTH if len(candidates) <= 2 * WIDE_TILE else WIDE_TILE
        self._groups: list[list[int]] = []
        for places in by_type.values():
            count = -(-len(places) // width)
            ends = [number * len(places) // count for number in range(count + 1)]
            self._groups += [places[begin:end] for begin, end in pairwise(ends)]
        self._places_in_groups = np.argsort([place for group in self._groups for place in group])
        self._offsets = [
            np.array([0, *accumulate(self._columns[place].size for place in group)], np.uint32)
            for group in self._groups
        ]
        # Laying out a short table once is cheaper than laying out every sample of it.
        self._whole: list[Codes] = []
        on_disk = any(is_spilled(column.codes) for column in self._columns[:1])
        if columns.n_rows <= 16 * EXACT_ROWS and not on_disk:
            codes = [[self._columns[place].codes for place in group] for group in self._groups]
            self._whole = parallel_map(tile_of, codes, cells=columns.n_rows * len(candidates) // 8)

    def sample(self, cascade: Cascade, smallest_task: int) -> Cascade:
        """The cascade, or a fixed part of a large one. No task is cut below the given size."""
        if len(cascade.rows) <= self._sample_size:
            return cascade
        return cascade.thinned(self._sample_size / len(cascade.rows), smallest_task)

    def score(self, scorer: Scorer, rows: Rows) -> Weights:
        """Return each candidate's score on these rows, in the order of the candidates."""
        lines, ascending = rows, None
        if not self._whole:
            # Reading columns in row order is quicker, and a plain sort beats an indirect one.
            places = np.arange(len(rows))
            tagged = np.sort(rows.astype(np.int64) << 32 | places)
            lines, ascending = np.empty_like(rows), tagged >> 32
            lines[tagged & 0xFFFFFFFF] = places

        def score_group(number: int) -> Weights:
            group = self._groups[number]
            if ascending is None:
                cells = self._whole[number]
            else:
                cells = tile_of([gather(self._columns[place].codes, ascending) for place in group])
            return scorer(cells, self._offsets[number], lines)

        n_cells = len(rows) * len(self._columns) // 4
        scores = np.concatenate(parallel_map(score_group, range(len(self._groups)), cells=n_cells))
        return scores[self._places_in_groups]


def tile_of(columns: list[Codes]) -> Codes:
    """Copy columns of one type into a row-major array, with its rows padded to whole vectors."""
    width = -(-len(columns) // VECTOR_LENGTH) * VECTOR_LENGTH
    cells = np.zeros((len(columns[0]), width), columns[0].dtype)
    _transpose(np.array(columns), cells.view(np.uint64))
    return cells


@kernel
def _transpose(columns: Codes, words: Words) -> None:
    """Transpose columns into rows, 64 bits at a time: several times as fast as NumPy's copy."""
    block, bits = np.empty(256, np.uint64), 8 * columns.itemsize
    for first in range(0, len(words), len(block)):
        lines = words[first : first + len(block)]
        for column in range(len(columns)):
            cells, shift = columns[column, first:], unsigned(column * bits % WORD)
            earlier = unsigned(-1 if shift else 0)
            for row in independent(len(lines)):
                block[row] = block[row] & earlier | unsigned(cells[row]) << shift
            if (column + 1) * bits % WORD == 0 or column + 1 == len(columns):
                for row in independent(len(lines)):
                    lines[row, unsigned(column * bits // WORD)] = block[row]
