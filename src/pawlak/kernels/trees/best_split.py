"""Choosing the attribute, and any pivot, that each node of a tree splits by."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.binning.cuts import Numbers
from pawlak.kernels.partition.columns import Codes, Ints, Labels, Rows, Weights
from pawlak.kernels.runtime.bits import GOLDEN_RATIO, ONE, Words, prefetch, signed, unsigned
from pawlak.kernels.runtime.compile import kernel, step
from pawlak.kernels.trees.nodes import NONE

TIE = 1e-9


class ValueCounts(NamedTuple):
    """One task's values. Value v of attribute a is number `offsets[a] + v`.

    The `n_present[a]` values that occur are listed in `present` from `offsets[a]`. `purity` sums
    n log n over the labels: of a value's rows, or of both sides of a binary split at that value.
    `x_log_x` is a table for unweighted rows, and empty if there are `weights`.
    """

    offsets: Ints
    n_bins: Ints
    binary: NDArray[np.bool_]
    x_log_x: Numbers
    weights: Weights
    total: Weights
    scratch: Weights
    present: Ints
    n_present: Ints
    purity: Numbers


@kernel
def first_varying(codes: Codes, order: Rows, tasks: Ints, depth: int) -> tuple[Ints, Ints]:
    """Return each task's last attribute that has two values in it, and NONE as its pivot.

    A task is the span of a node's rows in `order`. One with no such attribute gets NONE.
    """
    chosen, pivots = np.empty(len(tasks), np.int64), np.empty(len(tasks), np.int64)
    for task in range(len(tasks)):
        begin, end = tasks[task, 0], tasks[task, 1]
        chosen[task] = pivots[task] = NONE
        # Each level above has used up at least one attribute.
        for attribute in range(codes.shape[1] - 1 - depth, -1, -1):
            place, code = begin + 1, codes[order[begin], attribute]
            while place < end and codes[order[place], attribute] == code:
                place += 1
            if place < end:
                chosen[task] = attribute
                break
    return chosen, pivots


@kernel
def most_informative(
    codes: Codes,
    offsets: Ints,
    n_bins: Ints,
    binary: NDArray[np.bool_],
    labels: Labels,
    weights: Weights,
    order: Rows,
    tasks: Ints,
    x_log_x: Numbers,
    by_ratio: bool,
    seed: int,
) -> tuple[Ints, Ints]:
    """Return each task's best attribute by gain or gain ratio, and its pivot if it is binary.

    A task is the span of a node's rows in `order`, then a number that seeds its random draws. Only
    the values that occur in a task are visited.
    """
    chosen, pivots = np.empty(len(tasks), np.int64), np.empty(len(tasks), np.int64)
    width, n_values = codes.shape[1], offsets[-1]
    total, scratch = np.zeros(n_values, weights.dtype), np.zeros(n_values, weights.dtype)
    present, n_present = np.empty(n_values + 1, np.int64), np.zeros(width, np.int64)
    purity, offered = np.empty(n_values, np.float64), np.empty(width, np.uint64)
    counts = ValueCounts(
        offsets, n_bins, binary, x_log_x, weights, total, scratch, present, n_present, purity
    )
    for task in range(len(tasks)):
        rows, n_varying = order[tasks[task, 0] : tasks[task, 1]], 0
        # If no drawn attribute varies, the others are offered.
        for attempt in range(2 if seed else 1):
            if n_varying:
                break
            n_offered = 0
            for a in range(width):
                offered[n_offered] = a
                n_offered += not seed or _is_drawn(seed, tasks[task, 2], a, width) != attempt
            n_varying += _keep_varying(counts, codes, rows, offered[:n_offered])
        entropy, size = _count_labels(counts, codes, labels, rows, offered[:n_varying])
        best, chosen[task], pivots[task] = -np.inf, NONE, NONE
        for attribute in offered[:n_varying]:
            gain, spread, pivot = _best_split(counts, signed(attribute), size, entropy)
            if by_ratio:
                # Damped, so that a split that only peels off a few rows does not win.
                gain /= _x_log_x(x_log_x, size) - spread + size / 2
            if gain > best + TIE:
                best, chosen[task], pivots[task] = gain, attribute, pivot
    return chosen, pivots


@step
def _is_drawn(seed: int, node: int, attribute: int, width: int) -> bool:
    """Whether a node may use an attribute. It draws about the square root of their number."""
    draw = unsigned((seed * 1_000_003 + node) * 1_000_003 + attribute)
    for _ in range(2):
        draw = (draw ^ draw >> unsigned(29)) * GOLDEN_RATIO
    return bool((draw >> unsigned(40)) / (1 << 24) <= 1 / np.sqrt(width))


@step
def _x_log_x(table: Numbers, x: Any) -> float:
    if len(table):
        return float(table[unsigned(x)])
    return float(x * np.log(x)) if x > 0 else 0.0


@step
def _prefetch_row(codes: Codes, rows: Rows, place: int) -> None:
    """Start loading a later row's codes. A task's rows lie far apart, and so miss the cache."""
    prefetch(codes, signed(rows[min(place + 16, len(rows) - 1)]) * codes.shape[1])


@step
def _keep_varying(counts: ValueCounts, codes: Codes, rows: Rows, attributes: Words) -> int:
    """Count and list the values in these rows. Return how many attributes have two or more.

    Those attributes are moved to the front of `attributes`.
    """
    offsets, _, binary, _, weights, total, listed, present, n_present, purity = counts
    if not len(attributes):
        return 0
    for place, row in enumerate(rows):
        _prefetch_row(codes, rows, place)
        weight = weights[row] if len(weights) else 1
        for a in attributes:
            total[unsigned(offsets[a] + codes[row, a])] += weight
    n_varying = 0
    for a in attributes:
        first, found = offsets[a], 0
        if binary[a] or offsets[a + ONE] - first <= 4 * len(rows):
            for value in range(first, offsets[a + ONE]):
                present[first + found], purity[value] = value, 0.0
                found += total[value] > 0
        else:
            for row in rows:
                value = first + codes[row, a]
                if not listed[value]:
                    present[first + found], listed[value], purity[value] = value, 1, 0.0
                    found += 1
            for slot in range(first, first + found):
                listed[present[slot]] = 0
        n_present[a], attributes[n_varying] = found, a
        n_varying += found > 1
        total[present[first]] *= found > 1
    return n_varying


@step
def _count_labels(
    counts: ValueCounts, codes: Codes, labels: Labels, rows: Rows, attributes: Words
) -> tuple[float, Any]:
    """Fill in the purities. Give the task's entropy and weight. The rows are sorted by label."""
    offsets, n_bins, binary, x_log_x, weights, _, count, present, n_present, purity = counts
    within, whole, place = 0.0, 0, 0
    while place < len(rows):
        label, size = labels[rows[place]], 0
        while place < len(rows) and labels[rows[place]] == label:
            _prefetch_row(codes, rows, place)
            weight = weights[rows[place]] if len(weights) else 1
            for a in attributes:
                count[unsigned(offsets[a] + codes[rows[place], a])] += weight
            place, size = place + 1, size + weight
        within, whole = within + _x_log_x(x_log_x, size), whole + size
        for a in attributes:
            inside, cumulative = 0, binary[a] and n_bins[a] > 0
            for slot in range(unsigned(offsets[a]), unsigned(offsets[a] + n_present[a])):
                value = unsigned(present[slot])
                # Multiplying by flags keeps branches out of this hot loop.
                inside, count[value] = count[value] + inside * cumulative, 0
                purity[value] += (
                    _x_log_x(x_log_x, inside) + _x_log_x(x_log_x, size - inside) * binary[a]
                )
    return _x_log_x(x_log_x, whole) - within, whole


@step
def _best_split(counts: ValueCounts, a: int, size: Any, entropy: float) -> tuple[float, float, int]:
    """An attribute's gain, its branches' sum of n log n, and its pivot. Its counts are cleared."""
    offsets, n_bins, binary, x_log_x, _, total, _, present, n_present, purity = counts
    first, last = offsets[a], offsets[a] + n_present[a]
    gain, spread, pivot, inside = -1.0, 0.0, NONE, 0
    if binary[a]:
        for slot in range(first, last - (n_bins[a] > 0)):
            value = present[slot]
            inside = total[value] + (inside if n_bins[a] else 0)
            sides = _x_log_x(x_log_x, inside) + _x_log_x(x_log_x, size - inside)
            if entropy - sides + purity[value] > gain + TIE:
                gain, spread, pivot = entropy - sides + purity[value], sides, value - first
                if n_bins[a]:  # Cut half way across the bins that the task lacks.
                    pivot = (value + present[slot + 1] - 1) // 2 - first
    else:
        gain = entropy
        for slot in range(first, last):
            spread += _x_log_x(x_log_x, total[present[slot]])
            gain += purity[present[slot]]
        gain -= spread
    for slot in range(first, last):
        total[present[slot]] = 0
    return gain, spread, pivot
