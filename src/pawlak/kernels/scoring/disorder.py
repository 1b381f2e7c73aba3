"""The disorder that each column of a tile would leave in a cascade's tasks.

Conflicting pairs and entropy are one sum: f(n) over each value's rows in a task, less f(n) over
its rows in each segment. For pairs f(n) is n(n - 1)/2, and for entropy it is n log n.
"""

import math
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Codes, Ints, Rows, Weights
from pawlak.kernels.partition.information import SCALE, n_log_n_table
from pawlak.kernels.partition.splitting import Starts
from pawlak.kernels.runtime.bits import LANES, add_equal, signed, unsigned
from pawlak.kernels.runtime.compile import kernel, step
from pawlak.kernels.scoring.tiles import Scorer, Tiles

PAIRS = np.empty(0, np.int64)
# Comparing two rows vectorises and counting does not, so a pair costs a fraction of a row.
PAIRS_PER_ROW = 80
# Columns with up to this many values are counted by comparing with each value.
FEW_VALUES = 16
FULL_TALLY = 255
SMALLEST_SAMPLED_TASK = 16
Tally: TypeAlias = NDArray[np.uint8]


def conflicts_left(tiles: Tiles, cascade: Cascade) -> Weights:
    """For each candidate, the pairs in a task that differ in label and agree on it."""
    sample = tiles.sample(cascade, SMALLEST_SAMPLED_TASK)
    return tiles.score(scorer(sample, by_entropy=False), sample.rows)


def scorer(cascade: Cascade, *, by_entropy: bool) -> Scorer:
    """A function that gives the entropy or the pairs that each column of a tile would leave."""
    labels = cascade.labels.take(cascade.rows)
    if cascade.weights is not None:
        weights = cascade.weights[cascade.rows].astype(np.float64)
        return partial(_weighted_disorder, cascade.starts, labels, weights, by_entropy)
    table = n_log_n_table(len(cascade.labels)) if by_entropy else PAIRS
    return partial(_disorder_left, cascade.starts, labels, table)


def _disorder_left(
    starts: Starts, labels: Rows, table: Ints, cells: Codes, offsets: Rows, lines: Rows
) -> Ints:
    """The sum for each column, with f as a `table`, or for `PAIRS`."""
    n_columns, n_lanes = len(offsets) - 1, cells.shape[1]
    most_values, padded = max((offsets[1:] - offsets[:-1]).tolist()), n_lanes % LANES == 0
    compared = most_values if padded and most_values <= FEW_VALUES else 0
    affordable = PAIRS_PER_ROW * n_columns / n_lanes / (3 if compared else 1) * padded
    left = np.zeros(n_columns, np.int64)
    if len(tasks := _compare_small_tasks(starts, labels, table, cells, lines, affordable, left)):
        values = _each_value(compared, cells.dtype)
        _count_tasks(tasks, starts, labels, table, cells, offsets, lines, values, left)
    return left


@cache
def _each_value(count: int, kind: np.dtype[Any]) -> Codes:
    return np.arange(count, dtype=kind).repeat(LANES).reshape(count, LANES)


@kernel
def _weighted_disorder(
    starts: Starts,
    labels: Rows,
    weights: Weights,
    by_entropy: bool,
    cells: Codes,
    offsets: Rows,
    lines: Rows,
) -> Weights:
    """The sum for each column, where n is a weight and so f cannot be looked up."""
    left, sums = np.zeros(len(offsets) - 1), np.zeros(offsets[-1])
    for task in range(len(starts) - 1):
        segment = begin = signed(starts[task])
        end = signed(starts[task + 1])
        for place in range(begin + 1, end + 1):
            if place == end or labels[place] != labels[segment]:
                own = slice(segment, place)
                _add_weighted(
                    left, -1.0, sums, by_entropy, cells, offsets, lines[own], weights[own]
                )
                segment = place
        own = slice(begin, end)
        _add_weighted(left, 1.0, sums, by_entropy, cells, offsets, lines[own], weights[own])
    return left


@step
def _add_weighted(
    left: Weights,
    sign: float,
    sums: Weights,
    by_entropy: bool,
    cells: Codes,
    offsets: Rows,
    lines: Rows,
    weights: Weights,
) -> None:
    """Add or subtract f of each value's weight in some rows. `sums` is zero before and after."""
    for place, line in enumerate(lines):
        for column in range(len(left)):
            sums[offsets[column] + cells[line, column]] += weights[place]
    for line in lines:
        for column in range(len(left)):
            code = offsets[column] + cells[line, column]
            n, sums[code] = sums[code], 0
            if not by_entropy:
                left[column] += sign * n * n / 2
            elif n:
                left[column] += sign * np.floor(n * math.log2(n) * SCALE + 0.5)


@kernel
def _count_tasks(
    tasks: Rows,
    starts: Starts,
    labels: Rows,
    table: Ints,
    cells: Codes,
    offsets: Rows,
    lines: Rows,
    values: Codes,
    left: Ints,
) -> None:
    """Score tasks by counting each value's rows. Any `values` are vectors to compare with."""
    n_columns, n_codes = len(left), signed(offsets[len(left)])
    in_task, in_segment = np.zeros(n_codes, np.uint32), np.zeros(n_codes, np.uint32)
    tally = np.zeros(len(values) * cells.shape[1], np.uint8)
    for task in tasks:
        segment = begin = signed(starts[task])
        end = signed(starts[task + 1])
        for place in range(begin + 1, end + 1):
            if place == end or labels[place] != labels[segment]:
                own, segment = lines[segment:place], place
                if 0 < len(values) < len(own):
                    _count_by_comparing(in_segment, cells, offsets, own, values, tally)
                else:
                    for line in own:
                        for column in range(n_columns):
                            in_segment[unsigned(offsets[column] + cells[line, column])] += 1
                _collect(in_segment, in_task, signed(-1), left, table, cells, offsets, own)
        _collect(in_task, in_segment, signed(1), left, table, cells, offsets, lines[begin:end])


@kernel
def _compare_small_tasks(
    starts: Starts,
    labels: Rows,
    table: Ints,
    cells: Codes,
    lines: Rows,
    affordable: float,
    left: Ints,
) -> Rows:
    """Score the tasks that have at most `affordable` pairs a row, and give the others.

    A row adds f(r + a + 1) - f(r + a) - f(a + 1) + f(a), if its value is in r earlier rows of other
    labels and in a earlier rows of its own. For pairs that is r.
    """
    n_lanes, by_table, pending = cells.shape[1], len(table) > 0, 0
    rivals, allies = np.zeros(n_lanes, np.uint8), np.zeros(n_lanes, np.uint8)
    steps = np.zeros(FULL_TALLY, np.int64)
    for count in range(min(FULL_TALLY, len(table) - 1)):
        steps[count] = table[count + 1] - table[count]
    others, n_others = np.empty(len(starts), np.uint32), 0
    for task in range(len(starts) - 1):
        begin, end = signed(starts[task]), signed(starts[task + 1])
        pairs, segment = 0, begin
        for place in range(begin, min(end, begin + FULL_TALLY)):
            segment = segment if labels[place] == labels[segment] else place
            pairs += (place if by_table and segment > begin else segment) - begin
        if end - begin >= FULL_TALLY or pairs > affordable * (end - begin):
            others[n_others], n_others = task, n_others + 1
            continue
        segment = begin
        for place in range(begin + 1, end):
            segment = segment if labels[place] == labels[segment] else place
            if segment == begin:
                continue
            if not by_table and pending + segment - begin > FULL_TALLY:
                pending = _empty(rivals, left)
            line, pending = signed(lines[place]) * n_lanes, pending + segment - begin
            for other in range(begin, place if by_table else segment):
                other_line = signed(lines[other]) * n_lanes
                for lane in range(0, n_lanes, LANES):
                    if other < segment:
                        add_equal(rivals, lane, cells, line + lane, cells, other_line + lane)
                    else:
                        add_equal(allies, lane, cells, line + lane, cells, other_line + lane)
            if by_table:
                for column in range(len(left)):
                    left[column] += steps[rivals[column] + allies[column]] - steps[allies[column]]
                for lane in range(n_lanes):
                    rivals[lane] = allies[lane] = 0
    _empty(rivals, left)
    return others[:n_others]


@step
def _empty(tally: Tally, totals: Ints) -> int:
    for column in range(len(totals)):
        totals[column] += tally[column]
        tally[column] = 0
    return 0


@step
def _count_by_comparing(
    counts: Rows, cells: Codes, offsets: Rows, lines: Rows, values: Codes, tally: Tally
) -> None:
    """Count each value but 0, which has the rows that are left."""
    n_lanes = cells.shape[1]
    for first in range(0, len(lines), FULL_TALLY):
        last = min(first + FULL_TALLY, len(lines))
        for place in range(first, last):
            line = signed(lines[place]) * n_lanes
            for value in range(1, len(values)):
                for lane in range(0, n_lanes, LANES):
                    at = value * n_lanes + lane
                    add_equal(tally, at, cells, line + lane, values, value * LANES)
        for column in range(len(offsets) - 1):
            zero, rest = unsigned(offsets[column]), last - first
            for value in range(1, signed(offsets[column + 1] - offsets[column])):
                at = unsigned(value * n_lanes + column)
                counts[zero + unsigned(value)] += tally[at]
                rest, tally[at] = rest - tally[at], 0
            counts[zero] += rest


@step
def _collect(
    counts: Rows,
    into: Rows,
    sign: int,
    left: Ints,
    table: Ints,
    cells: Codes,
    offsets: Rows,
    lines: Rows,
) -> None:
    """Add or subtract f of each count, and clear it. A subtracted count moves to `into`."""
    moved, every_code = np.uint32(sign < 0), len(counts) < len(lines) * len(left)
    for column in range(len(left)):
        first, total = unsigned(offsets[column]), 0
        for item in range(unsigned(offsets[column + 1] - first if every_code else len(lines))):
            code = first + unsigned(item if every_code else cells[lines[item], column])
            n = counts[code]
            total += table[n] if len(table) else signed(n) * (signed(n) - 1) >> 1
            into[code], counts[code] = into[code] + moved * n, 0
        left[column] += sign * total
