"""The conflicting pairs or entropy that would be left after splitting by each column of a tile.

Both are one sum: f(n) over each value's rows in a task, less f(n) over its rows in each segment.
For pairs f(n) is n(n - 1)/2, and for entropy it is n log n.

Throughout, `cells` is the tile, `lines` has the tile's row for each row of the cascade, `offsets`
says where each column's values begin in one table of counts, and `left` collects the result for
each column.
"""

import math
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Codes, Ints, Labels, Rows, UInts, Weights
from pawlak.kernels.partition.information import SCALE, n_log_n_table
from pawlak.kernels.partition.splitting import Starts
from pawlak.kernels.runtime.bits import VECTOR_LENGTH, add_equal, independent, signed, unsigned
from pawlak.kernels.runtime.compile import kernel, step
from pawlak.kernels.scoring.tiles import Scorer, Tiles

NO_TABLE = np.empty(0, np.int64)
# Comparing two rows vectorises and counting does not, so a pair costs a fraction of a row.
PAIRS_PER_ROW = 80
# Columns with up to this many values are counted by comparing with each value.
FEW_VALUES = 16
MAX_BYTE_COUNT = 255
SMALLEST_PAIR_SAMPLE = 16
ByteCounts: TypeAlias = NDArray[np.uint8]


def conflicts_left(tiles: Tiles, cascade: Cascade) -> Weights:
    """For each candidate, the pairs in a task that differ in label and agree on it."""
    sample = tiles.sample(cascade, SMALLEST_PAIR_SAMPLE)
    return tiles.score(scorer(sample, by_entropy=False), sample.rows)


def scorer(cascade: Cascade, *, by_entropy: bool) -> Scorer:
    """A function that gives the entropy or the pairs that each column of a tile would leave."""
    labels = cascade.labels.take(cascade.rows)
    if cascade.weights is not None:
        weights = cascade.weights[cascade.rows].astype(np.float64)
        return partial(_weighted_disorder, cascade.starts, labels, weights, by_entropy)
    table = n_log_n_table(len(cascade.labels)) if by_entropy else NO_TABLE
    return partial(_disorder_left, cascade.starts, labels, table)


def _disorder_left(
    starts: Starts, labels: Labels, table: Ints, cells: Codes, offsets: UInts, lines: Rows
) -> Ints:
    """The sum for each column. `table` lists f, or is empty to count pairs."""
    n_columns, width = len(offsets) - 1, cells.shape[1]
    most_values, padded = max((offsets[1:] - offsets[:-1]).tolist()), width % VECTOR_LENGTH == 0
    compared = most_values if padded and most_values <= FEW_VALUES else 0
    pair_limit = PAIRS_PER_ROW * n_columns / width / (3 if compared else 1) if padded else 0.0
    left = np.zeros(n_columns, np.int64)
    if len(tasks := _compare_small_tasks(starts, labels, table, cells, lines, pair_limit, left)):
        values = _each_value(compared, cells.dtype)
        _count_tasks(tasks, starts, labels, table, cells, offsets, lines, values, left)
    return left


@cache
def _each_value(count: int, kind: np.dtype[Any]) -> Codes:
    """An array whose row v is the value v, repeated to fill a vector."""
    return np.arange(count, dtype=kind).repeat(VECTOR_LENGTH).reshape(count, VECTOR_LENGTH)


@kernel
def _weighted_disorder(
    starts: Starts,
    labels: Labels,
    weights: Weights,
    by_entropy: bool,
    cells: Codes,
    offsets: UInts,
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
    offsets: UInts,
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
    tasks: UInts,
    starts: Starts,
    labels: Labels,
    table: Ints,
    cells: Codes,
    offsets: UInts,
    lines: Rows,
    values: Codes,
    left: Ints,
) -> None:
    """Add these tasks' sums to `left`, by counting each value's rows.

    If `values`, from `_each_value`, is not empty, long segments are counted by vector comparisons.
    """
    n_columns, n_codes = len(left), signed(offsets[len(left)])
    in_task, in_segment = np.zeros(n_codes, np.uint32), np.zeros(n_codes, np.uint32)
    byte_counts = np.zeros(len(values) * cells.shape[1], np.uint8)
    for task in tasks:
        segment = begin = signed(starts[task])
        end = signed(starts[task + 1])
        for place in range(begin + 1, end + 1):
            if place == end or labels[place] != labels[segment]:
                own, segment = lines[segment:place], place
                if 0 < len(values) < len(own):
                    _count_by_comparing(in_segment, cells, offsets, own, values, byte_counts)
                else:
                    for line in own:
                        for column in range(n_columns):
                            in_segment[unsigned(offsets[column] + cells[line, column])] += 1
                _add_terms(in_segment, in_task, signed(-1), left, table, cells, offsets, own)
        _add_terms(in_task, in_segment, signed(1), left, table, cells, offsets, lines[begin:end])


@kernel
def _compare_small_tasks(
    starts: Starts,
    labels: Labels,
    table: Ints,
    cells: Codes,
    lines: Rows,
    pair_limit: float,
    left: Ints,
) -> UInts:
    """Add to `left` the sums of tasks with at most `pair_limit` pairs a row. Return the others.

    A row adds f(r + a + 1) - f(r + a) - f(a + 1) + f(a), if its value is in r earlier rows of other
    labels and in a earlier rows of its own. For pairs that is r.
    """
    width, by_table, pending = cells.shape[1], len(table) > 0, 0
    in_others, in_own = np.zeros(width, np.uint8), np.zeros(width, np.uint8)
    steps = np.zeros(MAX_BYTE_COUNT, np.int64)
    for count in range(min(MAX_BYTE_COUNT, len(table) - 1)):
        steps[count] = table[count + 1] - table[count]
    others, n_others = np.empty(len(starts), np.uint32), 0
    for task in range(len(starts) - 1):
        begin, end = signed(starts[task]), signed(starts[task + 1])
        pairs, segment = 0, begin
        for place in range(begin, min(end, begin + MAX_BYTE_COUNT)):
            segment = segment if labels[place] == labels[segment] else place
            pairs += (place if by_table and segment > begin else segment) - begin
        if end - begin >= MAX_BYTE_COUNT or pairs > pair_limit * (end - begin):
            others[n_others], n_others = task, n_others + 1
            continue
        segment = begin
        for place in range(begin + 1, end):
            segment = segment if labels[place] == labels[segment] else place
            if segment == begin:
                continue
            if not by_table and pending + segment - begin > MAX_BYTE_COUNT:
                _flush(in_others, left)
                pending = 0
            line, pending = signed(lines[place]) * width, pending + segment - begin
            for other in range(begin, place if by_table else segment):
                other_line = signed(lines[other]) * width
                for block in range(0, width, VECTOR_LENGTH):
                    if other < segment:
                        add_equal(in_others, block, cells, line + block, cells, other_line + block)
                    else:
                        add_equal(in_own, block, cells, line + block, cells, other_line + block)
            if by_table:
                for column in range(len(left)):
                    left[column] += (
                        steps[in_others[column] + in_own[column]] - steps[in_own[column]]
                    )
                for block in range(width):
                    in_others[block] = in_own[block] = 0
    _flush(in_others, left)
    return others[:n_others]


@step
def _flush(byte_counts: ByteCounts, totals: Ints) -> None:
    """Add one-byte counts to the totals before they overflow, and clear them."""
    for column in independent(len(totals)):
        totals[column] += byte_counts[column]
        byte_counts[column] = 0


@step
def _count_by_comparing(
    counts: UInts, cells: Codes, offsets: UInts, lines: Rows, values: Codes, byte_counts: ByteCounts
) -> None:
    """Add each value's rows among `lines` to `counts`. Value 0 gets the rows that are left."""
    width = cells.shape[1]
    for first in range(0, len(lines), MAX_BYTE_COUNT):
        last = min(first + MAX_BYTE_COUNT, len(lines))
        for place in range(first, last):
            line = signed(lines[place]) * width
            for value in range(1, len(values)):
                for block in range(0, width, VECTOR_LENGTH):
                    at = value * width + block
                    add_equal(byte_counts, at, cells, line + block, values, value * VECTOR_LENGTH)
        for column in range(len(offsets) - 1):
            zero, rest = unsigned(offsets[column]), last - first
            for value in range(1, signed(offsets[column + 1] - offsets[column])):
                at = unsigned(value * width + column)
                counts[zero + unsigned(value)] += byte_counts[at]
                rest, byte_counts[at] = rest - byte_counts[at], 0
            counts[zero] += rest


@step
def _add_terms(
    counts: UInts,
    into: UInts,
    sign: int,
    left: Ints,
    table: Ints,
    cells: Codes,
    offsets: UInts,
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


# What scoring unweighted rows compiles.
KERNELS = (_compare_small_tasks, _count_tasks)
