"""How many conflicting pairs each attribute would leave, counted across attributes at once."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from pawlak.engine.bits import signed
from pawlak.engine.cascade import Cascade
from pawlak.engine.columns import Codes, Rows
from pawlak.engine.compile import kernel
from pawlak.engine.splitting import Starts
from pawlak.engine.tiles import Tiles

SMALLEST_SAMPLED_TASK = 16
# Comparing two rows vectorises and counting does not, so a pair costs a fraction of a row.
PAIRS_PER_ROW = 12


def conflicts_left(tiles: Tiles, cascade: Cascade) -> NDArray[np.int64]:
    """For each candidate, the pairs in a task that differ in label and agree on it."""
    sample = tiles.sample(cascade, SMALLEST_SAMPLED_TASK)
    scorer = partial(_count_agreeing, sample.starts, sample.labels.take(sample.rows))
    return tiles.score(scorer, sample.rows)


@kernel
def _count_agreeing(
    starts: Starts, labels: Rows, cells: Codes, offsets: Rows, lines: Rows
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
