"""Fayyad and Irani's cuts: split at the least entropy until the MDL criterion says to stop.

Sorting a column would cost more than all the rest. So its numbers are only distributed into
buckets, and a bucket is sorted if a bound cannot rule out that the best split is in it.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from pawlak.kernels.binning.cuts import LARGEST, Gap, Numbers
from pawlak.kernels.partition.columns import Codes, Column, Ints, UInts, Weights
from pawlak.kernels.partition.information import SCALE, n_log_n_table
from pawlak.kernels.runtime.bits import ONE, Words, unsigned
from pawlak.kernels.runtime.compile import kernel, read_only, step

MOST_BUCKETS = 4096
ROWS_PER_COUNT = 32
FEWEST_DEALT_ROWS = 1 << 14
# In units of entropy: more than any column has, and more than rounding can add for a row.
INFINITE_ENTROPY, ROUNDING = 1 << 62, 8


class LabelledNumbers:
    """A block of columns with their decisions, in ordered buckets that are sorted on demand.

    Each row of `block` is a column. One long column has many buckets, and otherwise each column is
    one. Each label is stored in the lowest bits of its number, since a plain sort is 4 times as
    fast as an indirect one. Numbers that differ only in those bits count as equal.
    """

    def __init__(self, block: Numbers, decision: Column) -> None:
        self._mask = _label_mask(decision.size)
        self._table = n_log_n_table(block.shape[1])
        count, low, scale = _bucket_layout(block, decision.size)
        self._tagged = np.empty(block.size, np.uint64)
        # Each label's count before each bucket, where each bucket begins, and each column's first.
        before = np.zeros((len(block) * count + 1, decision.size), np.int64)
        edges, firsts = np.zeros(len(before), np.int64), np.zeros(len(block) + 1, np.int64)
        buckets, cursors = np.empty(block.shape[1], np.uint16), np.empty(count + 1, np.uint32)
        counts = np.zeros((len(block), count + 1, decision.size), np.int64)
        _fill_buckets(
            read_only(block),
            decision.codes,
            self._mask,
            (low, scale),
            (buckets, cursors, counts),
            (self._tagged, before, edges, firsts),
        )
        self._before, self._edges = before[: firsts[-1] + 1], edges[: firsts[-1] + 1].tolist()
        self._firsts: list[int] = firsts.tolist()
        self._numbers = self._tagged.view(np.float64)
        self._unsorted = set(range(self._firsts[-1]))

    def sizes(self) -> list[int]:
        """How many numbers each column has, apart from NaN."""
        return [self._edges[last] - self._edges[first] for first, last in pairwise(self._firsts)]

    def gaps(self) -> list[list[Gap]]:
        """For each column, the pairs of neighbouring values to cut between, in ascending order."""
        buckets, before = np.arange(self._firsts[-1]), self._before
        sides = np.empty((2, before.shape[1]), np.int64)
        gaps = []
        for first, last in pairwise(self._firsts):
            # Each end of a span is given as the count of each label before it.
            places, spans = [], [(before[first], before[last])]
            while spans and first < last:
                begin, end = spans.pop()
                span, searched = (before, begin, end, self._table), buckets[first:last]
                if last - first > 1:
                    bounds = np.empty(len(searched), np.int64)
                    least = _bound_entropies(*span, sides, bounds)
                    searched = searched[bounds <= least]
                self._sort(searched.tolist())
                place = _least_entropy(self._tagged, self._mask, *span, searched, sides)
                if place and _passes_mdl(sides):
                    places.append(place)
                    spans += [(begin, middle := begin + sides[0]), (middle, end)]
            gaps.append([self._gap_at(place) for place in sorted(places)])
        return gaps

    def sorted_near(self, places: dict[int, list[float]]) -> Iterator[Numbers]:
        """Yield these columns' numbers, sorted at least in and next to the buckets of `places`."""
        for column, own in places.items() if self._unsorted else ():
            self._sort_near([self._edges[self._firsts[column]] + place for place in own])
        numbers = (self._tagged & ~self._mask).view(np.float64)
        for column in places:
            yield numbers[self._edges[self._firsts[column]] : self._edges[self._firsts[column + 1]]]

    def _gap_at(self, place: int) -> Gap:
        self._sort_near([place])
        low, high = (self._tagged[place - 1 : place + 1] & ~self._mask).view(np.float64).tolist()
        return low, high

    def _sort_near(self, places: list[float]) -> None:
        ends = [bisect_right(self._edges, place) for place in places]
        self._sort([near for end in ends for near in range(end - 2, end + 1)])

    def _sort(self, buckets: list[int]) -> None:
        for bucket in buckets:
            if bucket in self._unsorted:
                self._unsorted.remove(bucket)
                self._numbers[self._edges[bucket] : self._edges[bucket + 1]].sort()


def _label_mask(n_labels: int) -> Any:
    """The low bits of a number that hold its row's label."""
    return unsigned((1 << (n_labels - 1).bit_length()) - 1)


def without_label_bits(numbers: Numbers, decision: Column) -> Numbers:
    """The numbers as `LabelledNumbers` sees them, so that weights and repeats give equal cuts."""
    bits: Words = (numbers + 0.0).clip(-LARGEST, LARGEST).view(np.uint64)
    return (bits & ~_label_mask(decision.size)).view(np.float64)  # type: ignore[no-any-return]


def weighted_gaps(ascending: Numbers, decision: Column, weights: Weights) -> list[Gap]:
    """The gaps to cut in sorted numbers, given each one's decision and weight."""
    places, spans, labels = [], [(0, len(ascending))], decision.codes.astype(np.uint32)
    weights = weights.astype(np.float64)
    while spans:
        begin, end = spans.pop()
        whole = np.bincount(labels[begin:end], weights[begin:end], decision.size)
        place = begin + _least_weighted_entropy(
            ascending[begin:end], labels[begin:end], weights[begin:end], whole
        )
        halves = slice(begin, place), slice(place, end)
        sides = np.array([np.bincount(labels[h], weights[h], decision.size) for h in halves])
        if place > begin and _passes_mdl(sides):
            places.append(place)
            spans += [(begin, place), (place, end)]
    return [(ascending.item(place - 1), ascending.item(place)) for place in sorted(places)]


@kernel
def _least_weighted_entropy(
    ascending: Numbers, labels: Codes, weights: Weights, whole: Weights
) -> int:
    """The first place that splits the numbers best, or 0. `whole` has each label's weight."""
    left, n_left, n_right, within = np.zeros(len(whole)), 0.0, 0.0, 0.0
    for weight in whole:
        n_right, within = n_right + weight, within + _rounded_n_log_n(weight)
    best, least = 0, np.inf
    for place in range(1, len(ascending)):
        label, weight = labels[place - 1], weights[place - 1]
        within -= _rounded_n_log_n(left[label]) + _rounded_n_log_n(whole[label] - left[label])
        left[label], n_left, n_right = left[label] + weight, n_left + weight, n_right - weight
        within += _rounded_n_log_n(left[label]) + _rounded_n_log_n(whole[label] - left[label])
        entropy = _rounded_n_log_n(n_left) + _rounded_n_log_n(n_right) - within
        if entropy < least and ascending[place - 1] < ascending[place]:
            best, least = place, entropy
    return best


@step
def _rounded_n_log_n(n: float) -> float:
    return float(np.floor(n * math.log2(n) * SCALE + 0.5)) if n > 0 else 0.0


def _bucket_layout(block: Numbers, n_labels: int) -> tuple[int, float, float]:
    """Return a column's number of equal-width buckets, their lower end and the buckets per unit."""
    numbers = block[0]
    if len(block) > 1 or len(numbers) < FEWEST_DEALT_ROWS:
        return 1, 0.0, 1.0
    count = min(MOST_BUCKETS, len(numbers) // (ROWS_PER_COUNT * n_labels) + 1)
    sample = numbers[:: len(numbers) // 1024 + 1]
    finite = np.sort(sample[np.isfinite(sample)]).tolist() or [0.0]
    low, high = finite[len(finite) // 512], finite[-1 - len(finite) // 512]
    scale = count / (high - low) if high > low else 0.0
    return (count, low, scale) if 0 < scale < math.inf else (1, 0.0, 1.0)


@kernel
def _fill_buckets(
    block: Numbers,
    labels: Codes,
    mask: int,
    layout: tuple[float, float],
    scratch: tuple[Codes, UInts, Ints],
    results: tuple[Words, Ints, Ints, Ints],
) -> None:
    """Tag the numbers with their labels and order them by bucket, leaving out NaN.

    Empty buckets are left out. `LabelledNumbers` makes the arrays, which is quicker to compile.
    """
    low, scale = layout
    buckets, cursors, all_counts = scratch
    tagged, before, edges, firsts = results
    n_rows, n_labels, count, made = len(labels), before.shape[1], len(cursors) - 1, 0
    for column in range(len(block)):
        numbers, counts = block[column], all_counts[column]
        for row in range(n_rows):
            offset = (np.uint64(_untagged_bits(numbers[row], mask)).view(np.float64) - low) * scale
            nearest = np.int32(max(0.0, min(offset, count - 1.0)))
            buckets[row] = nearest if numbers[row] == numbers[row] else count
        for row in range(n_rows):
            counts[buckets[row], labels[row]] += 1
        for bucket in range(count):
            cursors[bucket] = edges[made + 1] = edges[made]
            for label in range(n_labels):
                before[made + 1, label] = before[made, label] + counts[bucket, label]
                edges[made + 1] += counts[bucket, label]
            made += edges[made + 1] > edges[made]
        # NaN goes after the last bucket, where the next column overwrites it.
        cursors[count], firsts[column + 1] = edges[made], made
        for row in range(n_rows):
            place = cursors[buckets[row]]
            tagged[place] = _untagged_bits(numbers[row], mask) | labels[row]
            cursors[buckets[row]] = place + 1


@step
def _untagged_bits(number: float, mask: int) -> Any:
    """A number's bits with the label's bits cleared. It is made finite, and -0.0 becomes 0.0."""
    return np.float64(max(-LARGEST, min(number + 0.0, LARGEST))).view(np.uint64) & ~mask


@kernel
def _bound_entropies(
    before: Ints, begin: Ints, end: Ints, table: Ints, sides: Ints, bounds: Ints
) -> int:
    """Return the least entropy of a split between buckets, and store a lower bound for each bucket.

    `begin` and `end` are the label counts before each end of the span, `table` is n log n, and
    `sides` is room to work in.
    """
    left, right, least = sides[0], sides[1], INFINITE_ENTROPY
    for bucket in range(len(bounds)):
        n_left, n_right, within = _count_sides(before[bucket], begin, end, table, left, right)
        bound, empty = table[n_left] + table[n_right] - within, True
        least = min(least, bound)
        for label in range(len(begin)):
            inside = min(before[bucket + 1, label] - begin[label] - left[label], right[label])
            if inside > 0:
                # The least that one of these rows can add as it crosses, allowing for rounding.
                most, fewest = left[label] + inside, right[label] - inside
                joining = table[n_left + 1] - table[n_left] - table[most] + table[most - 1]
                leaving = table[n_right] - table[n_right - 1] - table[fewest + 1] + table[fewest]
                bound, empty = bound + inside * min(joining - leaving - ROUNDING, 0), False
        bounds[bucket] = INFINITE_ENTROPY if empty else bound
    return least


@kernel
def _least_entropy(
    tagged: Words,
    mask: int,
    before: Ints,
    begin: Ints,
    end: Ints,
    table: Ints,
    buckets: Ints,
    sides: Ints,
) -> int:
    """Return the first position in these sorted buckets that splits a span best, or 0.

    The two rows of `sides` get the label counts on each side of it.
    """
    left, right, first = sides[0], sides[1], 0
    for count in begin:
        first += count
    best, least, best_bucket = 0, INFINITE_ENTROPY, 0
    for bucket in buckets:
        stop, _, _ = _count_sides(before[bucket + 1], begin, end, table, left, right)
        start, n_right, within = _count_sides(before[bucket], begin, end, table, left, right)
        for n_left in range(start, stop):
            key = tagged[unsigned(first + n_left)]
            entropy = table[unsigned(n_left)] + table[unsigned(n_right)] - within
            if entropy < least and n_left and key ^ tagged[first + n_left - 1] > mask:
                best, least, best_bucket = first + n_left, entropy, bucket
            label = key & mask
            on_left, on_right = unsigned(left[label]), unsigned(right[label] - 1)
            left[label], right[label], n_right = on_left + ONE, on_right, n_right - 1
            within += table[on_left + ONE] - table[on_left]
            within -= table[on_right + ONE] - table[on_right]
    start, _, _ = _count_sides(before[best_bucket], begin, end, table, left, right)
    for place in range(first + start, best):
        left[tagged[place] & mask] += 1
        right[tagged[place] & mask] -= 1
    return best


@step
def _count_sides(
    counts: Ints, begin: Ints, end: Ints, table: Ints, left: Ints, right: Ints
) -> tuple[int, int, int]:
    """Fill `left` and `right` with a span's label counts on each side of a position.

    `counts` has the label counts before the position. Return both sides' sizes, and the sum of n
    log n over their counts.
    """
    n_left = n_right = within = 0
    for label in range(len(counts)):
        at = min(max(counts[label], begin[label]), end[label])
        left[label], right[label] = at - begin[label], end[label] - at
        n_left, n_right = n_left + left[label], n_right + right[label]
        within += table[left[label]] + table[right[label]]
    return n_left, n_right, within


@kernel
def _passes_mdl(sides: Weights) -> bool:
    """Whether a split with these label counts gains more bits than it takes to describe."""
    gain = cost = 0.0
    for side in range(3):  # The left side, the right side, and both.
        rows, kinds, within, sign = 0.0, 0, 0.0, 1 if side == 2 else -1
        for label in range(sides.shape[1]):
            count = float(sides[0, label] + sides[1, label] if side == 2 else sides[side, label])
            rows, kinds = rows + count, kinds + (count > 0)
            within += _rounded_n_log_n(count)
        bits = (_rounded_n_log_n(rows) - within) / SCALE
        gain, cost = gain + sign * bits, cost - sign * kinds * bits / rows
    # The last side was the whole. Its term is log2(3**kinds - 2), which must not overflow.
    cost = cost + math.log2(max(rows - 1, 1)) + kinds * math.log2(3)
    return gain > cost + math.log2(1 - 2 / 3.0**kinds)
