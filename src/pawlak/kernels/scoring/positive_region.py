"""Scoring columns by how much they would add to the positive region, without splitting."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Codes, Column, Columns, Labels, Rows
from pawlak.kernels.partition.splitting import PIECE, Starts, pieces
from pawlak.kernels.runtime.bits import ONE, WORD, Words, lowest_bit, signed, unsigned
from pawlak.kernels.runtime.compile import kernel
from pawlak.kernels.runtime.spill import release, spill_like
from pawlak.kernels.runtime.threads import parallel_map

SMALL_TASK = 256


class Preview(NamedTuple):
    """The effect of a split: the number of parts, and the weight of the rows it would decide."""

    parts: int
    settled: float


class Previewer:
    """Computes the `Preview` of the same columns for one cascade after another.

    Each value of a column with at most 64 values is a bit, so one word holds a row's values in many
    columns.
    """

    def __init__(self, columns: Columns, attributes: Sequence[int]) -> None:
        self._columns = columns
        self._words: list[Words] = []
        self._used_bits: list[int] = []
        self._first_bit: dict[int, int] = {}
        sharing: list[tuple[Codes, int]] = []
        used = 0
        for attribute, (codes, size) in zip(attributes, columns.stream(attributes), strict=True):
            if size <= WORD:
                if used + size > WORD:
                    self._add_word(sharing, used)
                    sharing, used = [], 0
                self._first_bit[attribute] = len(self._words) * WORD + used
                sharing.append((codes, used))
                used += size
        if sharing:
            self._add_word(sharing, used)

    def _add_word(self, sharing: list[tuple[Codes, int]], used: int) -> None:
        """Pack columns, each given as its codes and first bit, into one more word for each row."""
        words = np.zeros(self._columns.n_rows, np.uint64)

        def fill(first: int) -> None:
            for codes, first_bit in sharing:
                _set_bits(words[first : first + 2 * PIECE], codes[first:], first_bit)
                release(codes)

        parallel_map(fill, range(0, len(words), 2 * PIECE), cells=len(words))
        self._words.append(spill_like(sharing[0][0], words))
        self._used_bits.append((1 << used) - 1)

    def preview(
        self, cascade: Cascade, attributes: Sequence[int], counted: int
    ) -> dict[int, Preview]:
        """Return each attribute's `Preview`. Only labels below `counted` count as decided."""

        if cascade.weights is not None:
            return {
                a: _preview_by_splitting(cascade, self._columns[a], counted) for a in attributes
            }

        def count(words: Words, used: int, starts: Starts) -> NDArray[np.int64]:
            given = (cascade.rows, starts, cascade.labels, words)
            if starts[-1] - starts[0] < SMALL_TASK * len(starts):
                return _count_in_small_tasks(*given, counted)
            return _count_in_large_tasks(*given, unsigned(used), counted)

        counts, parts = [np.zeros((1, 2), np.int64)], pieces(cascade.starts)
        for words, used in zip(self._words, self._used_bits, strict=True):
            each = parallel_map(partial(count, words, used), parts, cells=4 * len(cascade.rows))
            counts.append(np.sum(each, axis=0))
            release(words)
        totals = np.concatenate(counts).cumsum(axis=0).tolist()

        def of(attribute: int) -> Preview:
            if (first := self._first_bit.get(attribute)) is None:
                return _preview_by_splitting(cascade, self._columns[attribute], counted)
            before, after = totals[first], totals[first + self._columns[attribute].size]
            return Preview(after[0] - before[0], after[1] - before[1])

        return {attribute: of(attribute) for attribute in attributes}


def _preview_by_splitting(cascade: Cascade, column: Column, counted: int) -> Preview:
    """The slow way, for weighted rows and for columns with many values."""
    repeated = cascade.with_own_labels().refine([column])
    before, after = (c.open_weight(counted) for c in (cascade, cascade.refine([column])))
    return Preview(len(cascade.rows) - len(repeated.rows) + len(repeated), max(before - after, 0))


@kernel
def _set_bits(words: Words, codes: Codes, first: int) -> None:
    for row in range(len(words)):
        words[row] |= ONE << unsigned(first + codes[row])


@kernel
def _count_in_large_tasks(
    rows: Rows, starts: Starts, labels: Labels, words: Words, every_bit: np.uint64, counted: int
) -> NDArray[np.int64]:
    """For each bit: the tasks it occurs in, and its rows in tasks where it has one label."""
    counts = np.zeros((WORD, 2), np.int64)
    for task in range(len(starts) - 1):
        begin, end = unsigned(starts[task]), unsigned(starts[task + 1])
        # In a large task, the two ends alone usually show that every value has two labels.
        front = back = unsigned(0)
        for inward in range(unsigned((end - begin) >> unsigned(3))):
            one, other = rows[begin + inward], rows[end - ONE - inward]
            if front & back == every_bit or labels[one] == labels[other]:
                break
            front, back = front | words[one], back | words[other]
        seen = mixed = front & back
        if mixed != every_bit:
            label, in_earlier_segments = labels[rows[begin]], unsigned(0)
            for place in range(begin, end):
                row = rows[place]
                in_earlier_segments = seen if labels[row] != label else in_earlier_segments
                label = labels[row]
                mixed |= words[row] & in_earlier_segments
                seen |= words[row]
        if seen != mixed:
            for place in range(begin, end):
                row = rows[place]
                pure = words[row] & ~mixed if labels[row] < counted else unsigned(0)
                while pure:
                    counts[lowest_bit(pure), 1] += 1
                    pure &= pure - ONE
        while seen:
            counts[lowest_bit(seen), 0] += 1
            seen &= seen - ONE
    return counts


@kernel
def _count_in_small_tasks(
    rows: Rows, starts: Starts, labels: Labels, words: Words, counted: int
) -> NDArray[np.int64]:
    """As `_count_in_large_tasks`, with no branches, which small tasks would mispredict."""
    rows, counts = rows[starts[0] : starts[-1]], np.zeros((WORD, 2), np.int64)
    own_words, own_labels = np.empty(len(rows), np.uint64), np.empty(len(rows), np.uint32)
    for place in range(len(rows)):
        own_words[place], own_labels[place] = words[rows[place]], labels[rows[place]]
    begins = np.zeros(len(rows) + 1, np.uint8)
    for start in starts:
        begins[start - starts[0]] = 1
    seen, mixed = np.empty(len(starts), np.uint64), np.empty(len(starts), np.uint64)
    task = label = so_far = in_earlier_segments = in_two = unsigned(0)
    for place in range(len(rows)):
        same_task = unsigned(begins[place]) - ONE
        new_segment = unsigned(0) - unsigned(own_labels[place] != label)
        task, label = task + begins[place], unsigned(own_labels[place])
        in_earlier_segments = (in_earlier_segments | so_far & new_segment) & same_task
        seen[task] = so_far = so_far & same_task | own_words[place]
        mixed[task] = in_two = in_two & same_task | own_words[place] & in_earlier_segments
    task = unsigned(0)
    for place in range(len(rows)):
        task += begins[place]
        own_words[place] &= ~mixed[task] & unsigned(0) - unsigned(own_labels[place] < counted)
    _count_bits(seen[1:], counts, signed(0))
    _count_bits(own_words, counts, signed(1))
    return counts


@kernel
def _count_bits(words: Words, counts: NDArray[np.int64], column: int) -> None:
    """Add to `counts[b, column]` the words that have bit b, counting 8 bits in 8 bytes at once."""
    for first in range(0, len(words), 240):
        block = words[first : first + 240]
        for bit in range(8):
            total = unsigned(0)
            for place in range(len(block)):
                total += block[place] >> unsigned(bit) & unsigned(0x0101010101010101)
            for byte in range(8):
                counts[8 * byte + bit, column] += signed(total >> unsigned(8 * byte)) & 255
