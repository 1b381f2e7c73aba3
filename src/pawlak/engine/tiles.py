"""Candidate columns laid out row by row, so that one pass over the rows scores them all."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.engine.bits import signed
from pawlak.engine.cascade import Cascade
from pawlak.engine.columns import Codes, Columns, Rows
from pawlak.engine.compile import kernel
from pawlak.engine.spill import gather, is_spilled
from pawlak.engine.splitting import Starts
from pawlak.engine.threads import parallel_map

# Given a tile's cells, where each column's codes begin in one table of counts, and each row's
# line in the tile, a scorer gives a number for each column.
Scorer: TypeAlias = Callable[[Codes, Rows, Rows], NDArray[np.int64]]
Tile: TypeAlias = tuple[Codes, Rows]

# Up to this many undecided rows, scores are exact. Past it they come from a sample.
EXACT_ROWS = 8192
SAMPLED_SHARE = 64
LANES = 32
WIDE_TILE = 128


class Tiles:
    """Groups of candidates of one type, padded to whole vectors."""

    def __init__(self, columns: Columns, candidates: Sequence[int]) -> None:
        self._columns = columns.take(candidates)
        self._sample_size = max(EXACT_ROWS, columns.n_rows // SAMPLED_SHARE)
        by_type: dict[int, list[int]] = {}
        for place, column in enumerate(self._columns):
            by_type.setdefault(column.codes.itemsize, []).append(place)
        width = LANES if len(candidates) <= 2 * WIDE_TILE else WIDE_TILE
        self._groups: list[list[int]] = [
            group.tolist()
            for places in by_type.values()
            for group in np.array_split(np.array(places), -(-len(places) // width))
        ]
        # Laying out a short table once is cheaper than laying out every sample of it.
        self._whole = None
        on_disk = any(is_spilled(column.codes) for column in self._columns[:1])
        if columns.n_rows <= 16 * self._sample_size and not on_disk:
            cells = columns.n_rows * len(candidates)
            self._whole = parallel_map(self._tile, self._groups, cells=cells // 8)

    def sample(self, cascade: Cascade, smallest_task: int) -> Cascade:
        """The cascade, or a fixed part of a large one. No task is cut below the given size."""
        if len(cascade.rows) <= self._sample_size:
            return cascade
        share = self._sample_size / len(cascade.rows)
        return Cascade(cascade.labels, *_thin(cascade.rows, cascade.starts, share, smallest_task))

    def score(self, scorer: Scorer, rows: Rows) -> NDArray[np.int64]:
        """Each candidate's score on these rows."""
        scores = np.empty(len(self._columns), np.int64)
        lines, ascending = rows, None
        if not self._whole:
            order = rows.argsort()
            lines, ascending = np.empty_like(rows), rows[order].astype(np.intp)
            lines[order] = np.arange(len(rows))

        def score_group(group: int) -> None:
            places = self._groups[group]
            tile = self._whole[group] if self._whole else self._tile(places, ascending)
            scores[places] = scorer(*tile, lines)

        parallel_map(score_group, range(len(self._groups)), cells=len(rows) * len(scores) // 4)
        return scores

    def _tile(self, places: list[int], rows: NDArray[np.intp] | None = None) -> Tile:
        columns = [self._columns[place] for place in places]
        stacked = np.array([c.codes if rows is None else gather(c.codes, rows) for c in columns])
        cells = np.zeros((stacked.shape[1], -(-len(places) // LANES) * LANES), stacked.dtype)
        cells[:, : len(places)] = stacked.T
        return cells, np.cumsum([0, *(column.size for column in columns)], dtype=np.uint32)


@kernel
def _thin(rows: Rows, starts: Starts, share: float, smallest: int) -> tuple[Rows, Starts]:
    """About this share of the rows: part of each large task, and some of the small ones.

    A sampled task keeps its first and last rows, so it still holds a conflict.
    """
    kept = np.empty(len(rows), np.uint32)
    kept_starts = np.zeros(len(starts), np.uint32)
    n_kept, n_tasks, credit = 0, 0, float(smallest)
    for task in range(len(starts) - 1):
        begin, size = signed(starts[task]), signed(starts[task + 1] - starts[task])
        wanted = max(int(size * share), min(size, smallest))
        credit += size * share
        if credit >= wanted:
            credit -= wanted
            for step in range(wanted):
                kept[n_kept + step] = rows[begin + step * (size - 1) // (wanted - 1)]
            n_kept += wanted
            n_tasks += 1
            kept_starts[n_tasks] = n_kept
    return kept[:n_kept], kept_starts[: n_tasks + 1]
