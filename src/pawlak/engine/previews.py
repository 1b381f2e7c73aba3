"""What splitting a cascade by each of several columns would do, found without doing it."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pawlak.engine.bits import ONE, WORD, Words, lowest_bit, unsigned
from pawlak.engine.cascade import Cascade
from pawlak.engine.columns import Codes, Column, Columns, Rows
from pawlak.engine.compile import kernel
from pawlak.engine.spill import beside, release
from pawlak.engine.splitting import Starts, pieces
from pawlak.engine.threads import parallel_map

SMALL_TASK = 256


class Preview(NamedTuple):
    """How many parts the tasks would make, and how many rows would fall in one-label parts."""

    parts: int
    settled: int


class Previewer:
    """Previews the same columns against one cascade after another.

    Each value of a narrow column is a bit, so one word holds a row's values in many columns.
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
        words = np.zeros(self._columns.n_rows, np.uint64)
        for codes, first_bit in sharing:
            _set_bits(words, codes, first_bit)
            release(codes)
        self._words.append(beside(sharing[0][0], words))
        self._used_bits.append((1 << used) - 1)

    def preview(
        self, cascade: Cascade, attributes: Sequence[int], counted: int
    ) -> dict[int, Preview]:
        """Preview some columns. Only rows with a label below `counted` count as settled."""

        def tally(words: Words, used: int, starts: Starts) -> NDArray[np.int64]:
            rows, labels = cascade.rows, cascade.labels
            if starts[-1] - starts[0] < SMALL_TASK * len(starts):
                # Small tasks are read whole, and a plain gather overlaps its cache misses.
                wanted = rows[starts[0] : starts[-1]].astype(np.intp)
                labels, words = labels.take(wanted), words.take(wanted)
                rows, starts = np.arange(len(wanted), dtype=np.uint32), starts - starts[0]
            return _tally(rows, starts, labels, words, unsigned(used), counted)

        tallies, parts = [np.zeros((1, 2), np.int64)], pieces(cascade.starts)
        for words, used in zip(self._words, self._used_bits, strict=True):
            each = parallel_map(partial(tally, words, used), parts, cells=4 * len(cascade.rows))
            tallies.append(np.sum(each, axis=0))
            release(words)
        totals = np.concatenate(tallies).cumsum(axis=0).tolist()

        def of(attribute: int) -> Preview:
            if (first := self._first_bit.get(attribute)) is None:
                return _preview_by_splitting(cascade, self._columns[attribute], counted)
            before, after = totals[first], totals[first + self._columns[attribute].size]
            return Preview(after[0] - before[0], after[1] - before[1])

        return {attribute: of(attribute) for attribute in attributes}


def _preview_by_splitting(cascade: Cascade, column: Column, counted: int) -> Preview:
    repeated = cascade.with_own_labels().refine([column])
    before, after = (c.count_rows(counted) for c in (cascade, cascade.refine([column])))
    return Preview(len(cascade.rows) - len(repeated.rows) + len(repeated), before - after)


@kernel
def _set_bits(words: Words, codes: Codes, first: int) -> None:
    for row in range(len(words)):
        words[row] |= ONE << unsigned(first + codes[row])


@kernel
def _tally(
    rows: Rows, starts: Starts, labels: Rows, words: Words, every_bit: np.uint64, counted: int
) -> NDArray[np.int64]:
    """For each bit: the tasks it occurs in, and its rows in tasks where it has one label."""
    tallies = np.zeros((WORD, 2), np.int64)
    for task in range(len(starts) - 1):
        begin, end = unsigned(starts[task]), unsigned(starts[task + 1])
        # In a large task, the two ends alone usually show that every value has two labels.
        front = back = unsigned(0)
        for step in range(unsigned((end - begin) >> unsigned(3))):
            one, other = rows[begin + step], rows[end - ONE - step]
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
        for place in range(begin, end if seen != mixed else begin):
            row = rows[place]
            pure = words[row] & ~mixed if labels[row] < counted else unsigned(0)
            while pure:
                tallies[lowest_bit(pure), 1] += 1
                pure &= pure - ONE
        while seen:
            tallies[lowest_bit(seen), 0] += 1
            seen &= seen - ONE
    return tallies
