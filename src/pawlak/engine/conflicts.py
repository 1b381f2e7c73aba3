"""How many conflicting pairs each attribute would leave, counted across attributes at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pawlak.engine.bits import signed
from pawlak.engine.cascade import Cascade
from pawlak.engine.columns import Codes, Columns, Rows
from pawlak.engine.compile import kernel
from pawlak.engine.splitting import Starts
from pawlak.engine.threads import parallel_map

# Up to this many undecided rows the counts are exact. Past it they come from a sample.
EXACT_ROWS = 8192
SAMPLED_SHARE = 64
MIN_SAMPLED_TASK = 16
LANES = 32
TILE_WIDTH = 128
# Comparing two rows vectorises and counting does not, so a pair costs a fraction of a row.
PAIRS_PER_ROW = 12


class _Tile(NamedTuple):
    """Some columns of one type, row by row, padded to whole vectors."""

    places: NDArray[np.intp]
    cells: Codes
    offsets: Rows


class ConflictCounter:
    """Scores the same candidate attributes against one cascade after another."""

    def __init__(self, columns: Columns, candidates: Sequence[int]) -> None:
        self._columns = columns.take(candidates)
        self._sample_size = max(EXACT_ROWS, columns.n_rows // SAMPLED_SHARE)
        by_type: dict[int, list[int]] = {}
        for place, column in enumerate(self._columns):
            by_type.setdefault(column.codes.itemsize, []).append(place)
        width = LANES if len(candidates) <= 2 * TILE_WIDTH else TILE_WIDTH
        self._groups = [
            places[first : first + width]
            for places in by_type.values()
            for first in range(0, len(places), width)
        ]
        # Laying out a short table once is cheaper than laying out every sample of it.
        self._tiles = None
        if columns.n_rows <= 16 * self._sample_size:
            cells = columns.n_rows * len(candidates)
            self._tiles = parallel_map(self._tile, self._groups, cells=cells // 8)

    def conflicts_left(self, cascade: Cascade) -> NDArray[np.int64]:
        """For each candidate, the pairs in a task that differ in label and agree on it."""
        rows, starts = cascade.rows, cascade.starts
        if len(rows) > self._sample_size:
            rows, starts = _thin(rows, starts, self._sample_size / len(rows))
        labels = cascade.labels[rows]
        left = np.empty(len(self._columns), np.int64)
        lines, ascending = rows, None
        if not self._tiles:
            order = rows.argsort()
            lines, ascending = np.empty_like(rows), rows[order].astype(np.intp)
            lines[order] = np.arange(len(rows))

        def count(group: int) -> None:
            tile = self._tiles[group] if self._tiles else self._tile(self._groups[group], ascending)
            left[tile.places] = _count_agreeing(tile.cells, tile.offsets, lines, starts, labels)

        parallel_map(count, range(len(self._groups)), cells=len(rows) * len(left) // 4)
        return left

    def _tile(self, places: list[int], rows: NDArray[np.intp] | None = None) -> _Tile:
        columns = [self._columns[place] for place in places]
        stacked = np.array([c.codes if rows is None else c.codes.take(rows) for c in columns])
        cells = np.zeros((stacked.shape[1], -(-len(places) // LANES) * LANES), stacked.dtype)
        cells[:, : len(places)] = stacked.T
        offsets = np.cumsum([0, *(column.size for column in columns)], dtype=np.uint32)
        return _Tile(np.array(places), cells, offsets)


@kernel
def _thin(rows: Rows, starts: Starts, share: float) -> tuple[Rows, Starts]:
    """About this share of the rows: part of each large task, and some of the small ones.

    A sampled task keeps its first and last rows, so it still holds a conflict.
    """
    kept = np.empty(len(rows), np.uint32)
    kept_starts = np.zeros(len(starts), np.uint32)
    n_kept, n_tasks, credit = 0, 0, float(MIN_SAMPLED_TASK)
    for task in range(len(starts) - 1):
        begin, size = signed(starts[task]), signed(starts[task + 1] - starts[task])
        wanted = max(int(size * share), min(size, MIN_SAMPLED_TASK))
        credit += size * share
        if credit >= wanted:
            credit -= wanted
            for step in range(wanted):
                kept[n_kept + step] = rows[begin + step * (size - 1) // (wanted - 1)]
            n_kept += wanted
            n_tasks += 1
            kept_starts[n_tasks] = n_kept
    return kept[:n_kept], kept_starts[: n_tasks + 1]


@kernel
def _count_agreeing(
    cells: Codes, offsets: Rows, lines: Rows, starts: Starts, labels: Rows
) -> NDArray[np.int64]:
    n_columns, n_lanes = len(offsets) - 1, cells.shape[1]
    total = np.zeros(n_columns, np.int64)
    # Narrow tallies fill the vectors. Each pair adds at most 1, so they are emptied in time.
    tally, pending = np.zeros(n_lanes, np.uint32), 0
    earlier = np.zeros(offsets[n_columns], np.uint32)

    for task in range(len(starts) - 1):
        begin, end = signed(starts[task]), signed(starts[task + 1])
        pairs, segment = 0, begin
        for place in range(begin, end):
            if labels[place] != labels[segment]:
                segment = place
            pairs += segment - begin
        pairwise = pairs * n_lanes <= PAIRS_PER_ROW * (end - begin) * n_columns

        segment = begin
        for place in range(begin, end):
            if labels[place] != labels[segment]:
                for other in range(place if pairwise else segment, place):
                    line = lines[other]
                    for column in range(n_columns):
                        earlier[np.uint32(offsets[column] + cells[line, column])] += 1
                segment = place
            line = lines[place]
            if pairwise:
                for other in range(begin, segment):
                    other_line = lines[other]
                    for lane in range(n_lanes):
                        tally[lane] += cells[line, lane] == cells[other_line, lane]
            elif segment > begin:
                for column in range(n_columns):
                    total[column] += earlier[np.uint32(offsets[column] + cells[line, column])]

        if pairwise:
            pending += pairs
        elif len(earlier) < 8 * (segment - begin) * n_columns:
            for code in range(len(earlier)):
                earlier[code] = 0
        else:
            for place in range(begin, segment):
                for column in range(n_columns):
                    earlier[np.uint32(offsets[column] + cells[lines[place], column])] = 0
        if pending > 1 << 30 or task == len(starts) - 2:
            for column in range(n_columns):
                total[column] += tally[column]
                tally[column] = 0
            pending = 0
    return total
