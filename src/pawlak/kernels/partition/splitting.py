"""Splitting groups of rows by columns, and dropping the parts that have only one label."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Codes, Column, Labels, Rows, UInts, code_type
from pawlak.kernels.runtime.bits import GOLDEN_RATIO, ONE, independent, signed, unsigned
from pawlak.kernels.runtime.compile import kernel
from pawlak.kernels.runtime.spill import is_spilled, release
from pawlak.kernels.runtime.threads import parallel_map

Starts: TypeAlias = NDArray[np.uint32]

# Work goes to the threads in pieces of about this many rows, whose scratch stays in the cache.
PIECE = 1 << 15
MOST_SORT_SPANS = 64
# A key of up to this many bits indexes a table directly. A longer one is hashed.
DIRECT_BITS = 14


def bits_of(column: Column) -> int:
    """How many bits of a key the column takes."""
    return (column.size - 1).bit_length()


def split(
    rows: Rows, starts: Starts, labels: Labels, columns: Sequence[Column]
) -> tuple[Rows, Starts]:
    """Split each group `rows[starts[g]:starts[g + 1]]` by columns that fit one 64-bit key.

    Parts come in order of first appearance and keep their rows' order, so the outcome depends
    neither on how values were numbered nor on the number of threads.
    """
    keys = _Keys(columns, rows, len(labels))

    def split_piece(bounds: Starts) -> tuple[Rows, Starts]:
        span = slice(bounds[0], bounds[-1])
        given = (keys.at(span), bounds - bounds[0] if span.start else bounds)
        parts = _number_slots(*given, 1 << keys.bits) if keys.direct else _number_keys(*given)
        return _sort_by_part(rows[span], labels, *parts)

    if len(starts) == 2 and len(rows) > 4 * PIECE and keys.direct:
        outcome = _split_one_group(rows, labels, keys.at, 1 << keys.bits)
    elif len(rows) <= PIECE or len(starts) == 2:
        outcome = split_piece(starts)
    else:
        outcome = _join(parallel_map(split_piece, pieces(starts), cells=4 * len(rows)))
    for column in columns:
        release(column.codes)
    return outcome


class _Keys:
    """Some rows' codes in several columns, packed side by side."""

    def __init__(self, columns: Sequence[Column], rows: Rows, n_rows: int) -> None:
        self._rows, self._fields = rows, [(column.codes, bits_of(column)) for column in columns]
        self.bits = sum([width for _, width in self._fields])
        self.direct = self.bits <= DIRECT_BITS
        self._all: Codes | None = None
        self._by_row: Codes | None = None
        if len(columns) <= 2 or len(rows) <= PIECE // 8:
            return
        if len(rows) > n_rows // 4:
            # Packing in row order vectorises, which pays unless most rows are already gone.
            kind = np.uint32 if self.bits <= 32 else np.uint64
            self._by_row = _pack_every_row(self._fields, kind)
        elif is_spilled(columns[0].codes):
            # Every piece would read every column from the disk again.
            self._all = self.at(slice(None))

    def at(self, span: slice) -> Codes:
        """The keys of a span of the rows."""
        if self._all is not None:
            return self._all[span]
        rows, kind = self._rows[span], np.uint32 if self.direct else np.uint64
        if self._by_row is not None:
            return self._by_row.take(rows).astype(kind, copy=False)
        keys: Codes = np.zeros(len(rows), kind)
        for codes, width in self._fields:
            _append_codes_of_rows(keys, codes, width, rows)
            if len(self._fields) > 2:
                release(codes)
        return keys


def sorted_by_label(labels: Codes, n_labels: int, rows: Rows) -> Rows:
    """Sort rows stably by their labels, which are below `n_labels`."""
    if len(rows) <= 4 * PIECE or n_labels > 1 << DIRECT_BITS:
        narrow = labels.take(rows).astype(code_type(n_labels), copy=False)
        return rows[narrow.argsort(kind="stable")]
    counting_sort = _ParallelCountingSort(
        rows, lambda span: labels.take(rows[span]).astype(np.uint32), n_labels
    )
    return counting_sort.sorted(np.arange(n_labels))


def _split_one_group(
    rows: Rows, labels: Labels, keys_in: Callable[[slice], Codes], n_slots: int
) -> tuple[Rows, Starts]:
    """`split` for one large group, whose rows are shared among the threads."""
    counting_sort = _ParallelCountingSort(rows, keys_in, n_slots)
    first, last = counting_sort.firsts.min(axis=0), counting_sort.lasts.max(axis=0)
    mixed = labels[rows[first.clip(0, len(rows) - 1)]] != labels[rows[last]]
    mixed &= counting_sort.total > 1
    # Parts with one label go after the others, and are then cut off.
    order = np.lexsort((first, ~mixed))
    starts = np.append(0, counting_sort.total[order[: mixed.sum()]].cumsum()).astype(np.uint32)
    return counting_sort.sorted(order)[: starts[-1]], starts


class _ParallelCountingSort:
    """A stable counting sort in which each thread counts, then moves, one span of the rows.

    `total` has each key's count. `firsts` and `lasts` have its first and last position in each
    span.
    """

    def __init__(self, rows: Rows, keys_in: Callable[[slice], Codes], n_slots: int) -> None:
        step = max(2 * PIECE, len(rows) // MOST_SORT_SPANS + 1)
        self._rows = rows
        self._spans = [slice(first, first + step) for first in range(0, len(rows), step)]

        def count(span: slice) -> tuple[Codes, NDArray[np.int64]]:
            return (keys := keys_in(span)), _count_keys(keys, span.start, n_slots)

        self._keys, counted = zip(*parallel_map(count, self._spans, cells=len(rows)), strict=True)
        self._counts, self.firsts, self.lasts = np.stack(counted, axis=1)
        self.total = self._counts.sum(axis=0)

    def sorted(self, order: NDArray[np.intp]) -> Rows:
        """Return the rows sorted by key, with the keys in this order."""
        cursors, moved = self._counts.cumsum(axis=0) - self._counts, np.empty_like(self._rows)
        cursors[:, order] += self.total[order].cumsum() - self.total[order]

        def move(n: int) -> None:
            _move(self._rows[self._spans[n]], self._keys[n], cursors[n].astype(np.uint32), moved)

        parallel_map(move, range(len(self._spans)), cells=len(moved))
        return moved


def pieces(starts: Starts) -> list[Starts]:
    """Divide groups into an even number of runs with about equally many rows, as `starts`."""
    count = 2 * (int(starts[-1]) // (4 * PIECE) + 1)
    targets = (np.arange(count + 1) * int(starts[-1]) // count).astype(np.uint32)
    cuts = sorted(set(starts.searchsorted(targets).tolist()))
    return [starts[first : last + 1] for first, last in pairwise(cuts)] or [starts]


def _join(outcomes: list[tuple[Rows, Starts]]) -> tuple[Rows, Starts]:
    """Concatenate the rows and group starts of several pieces."""
    row_ends = [0, *accumulate(len(own) for own, _ in outcomes)]
    group_ends = [0, *accumulate(len(own) - 1 for _, own in outcomes)]
    rows, starts = np.empty(row_ends[-1], np.uint32), np.empty(group_ends[-1] + 1, np.uint32)

    def copy(numbers: range) -> None:
        for n in numbers:
            rows[row_ends[n] : row_ends[n + 1]] = outcomes[n][0]
            np.add(outcomes[n][1], row_ends[n], out=starts[group_ends[n] : group_ends[n + 1] + 1])

    every = range(len(outcomes))
    parallel_map(copy, [every[first : first + 4] for first in every[::4]], cells=len(rows) // 4)
    return rows, starts


def _pack_every_row(fields: list[tuple[Codes, int]], dtype: type) -> Codes:
    """Pack each row's codes into one key. A field is a column's codes and their bit width."""
    keys: Codes = np.empty(len(fields[0][0]), dtype)

    def pack(first: int) -> None:
        block = keys[first : first + 4 * PIECE]
        block.fill(0)
        for codes, width in fields:
            _append_codes(block, codes[first : first + 4 * PIECE], width)
            release(codes)

    parallel_map(pack, range(0, len(keys), 4 * PIECE), cells=len(keys) // 2)
    return keys


@kernel
def _append_codes(keys: Codes, codes: Codes, bits: int) -> None:
    """Shift each key left by `bits`, and put its row's code in the freed bits."""
    for row in independent(len(keys)):
        keys[row] = keys[row] << unsigned(bits) | codes[row]


@kernel
def _append_codes_of_rows(keys: Codes, codes: Codes, bits: int, rows: Rows) -> None:
    """As `_append_codes`, where key i belongs to row `rows[i]`."""
    for place in independent(len(keys)):
        keys[place] = keys[place] << unsigned(bits) | codes[rows[place]]


@kernel
def _count_keys(slots: Codes, offset: int, n_slots: int) -> NDArray[np.int64]:
    """Return each key's count, first position and last position. Positions start at `offset`."""
    found = np.zeros((3, n_slots), np.int64)
    for slot in range(n_slots):
        found[1, slot] = 1 << 32
    for place in range(len(slots)):
        slot = slots[place]
        if not found[0, slot]:
            found[1, slot] = offset + place
        found[0, slot], found[2, slot] = found[0, slot] + 1, offset + place
    return found


@kernel
def _move(rows: Rows, parts: UInts, cursors: UInts, moved: Rows) -> None:
    """Write each row to `moved` at its part's cursor. This overwrites `parts` and `cursors`."""
    # Two passes are quicker than one, since no store then waits for another.
    for place in range(len(rows)):
        part = parts[place]
        parts[place] = cursors[part]
        cursors[part] += 1
    for place in independent(len(rows)):
        moved[parts[place]] = rows[place]


@kernel
def _number_slots(slots: UInts, starts: Starts, n_slots: int) -> tuple[UInts, UInts]:
    """Number the parts of each group by a table indexed by key. This overwrites `slots`.

    Return each row's part and each part's first position. Parts are numbered from 1 as they appear,
    so entries left by earlier groups are recognised by their low numbers and need no clearing.
    """
    part_in, first = np.zeros(n_slots, np.uint32), np.empty(len(slots) + 2, np.uint32)
    n_parts = earlier = unsigned(0)
    if len(slots) > 12 * n_slots * (len(starts) - 1):
        for group in range(len(starts) - 1):
            earlier = n_parts
            for place in range(unsigned(starts[group]), unsigned(starts[group + 1])):
                if part_in[slots[place]] <= earlier:
                    n_parts += ONE
                    part_in[slots[place]], first[n_parts] = n_parts, place
                slots[place] = part_in[slots[place]]
    else:
        # Branches on the ends of small groups would be mispredicted, so this loop has none.
        begins = np.zeros(len(slots) + 1, np.bool_)
        for start in starts:
            begins[start] = True
        for place in range(len(slots)):
            earlier += (n_parts - earlier) * unsigned(begins[place])
            slot, first[n_parts + ONE] = slots[place], place
            part = unsigned(part_in[slot])
            new = unsigned(signed(part - earlier - ONE) >> 63)
            n_parts -= new
            slots[place] = part_in[slot] = part + (n_parts - part & new)
    return slots, first[: n_parts + ONE]


@kernel
def _number_keys(keys: Codes, starts: Starts) -> tuple[UInts, UInts]:
    """As `_number_slots`, with a hash table, for keys that are too long to index a table."""
    largest = 0
    for group in range(len(starts) - 1):
        largest = max(largest, signed(starts[group + 1] - starts[group]))
    parts, first = np.empty(len(keys), np.uint32), np.empty(len(keys) + 1, np.uint32)
    part_in, n_parts = np.zeros(max(16 * largest, 256), np.uint32), unsigned(0)
    for group in range(len(starts) - 1):
        begin, end, earlier = unsigned(starts[group]), unsigned(starts[group + 1]), n_parts
        bits = 8
        while 1 << bits < 8 * signed(end - begin):
            bits += 1
        shift, mask = unsigned(64 - bits), unsigned((1 << bits) - 1)
        for place in range(begin, end):
            key = keys[place]
            slot = key * GOLDEN_RATIO >> shift
            # Linear probing. Equal hashes are not trusted: the keys are compared.
            while part_in[slot] > earlier and keys[first[part_in[slot]]] != key:
                slot = (slot + ONE) & mask
            if part_in[slot] <= earlier:
                n_parts += ONE
                part_in[slot], first[n_parts] = n_parts, place
            parts[place] = part_in[slot]
    return parts, first[: n_parts + ONE]


@kernel
def _sort_by_part(rows: Rows, labels: Labels, parts: UInts, first: UInts) -> tuple[Rows, Starts]:
    """Sort rows stably by part, and drop parts with one label. Return the rows and starts."""
    count, last = np.zeros(len(first), np.uint32), np.empty(len(first), np.uint32)
    for place in range(len(rows)):
        part = parts[place]
        count[part], last[part] = count[part] + 1, place
    # Dropped parts are written past the end, which spares the loops a branch.
    cursors, shared = np.empty(len(first), np.uint32), np.empty(len(first), np.uint32)
    n_shared = n_kept = n_groups = unsigned(0)
    for part in range(len(first)):
        cursors[part], shared[n_shared] = len(rows), part
        n_shared += unsigned(count[part] > 1)
    starts = np.zeros(signed(n_shared) + 2, np.uint32)
    for part in shared[:n_shared]:
        # Rows are sorted by label, so a part's two ends tell whether it has one label.
        mixed = unsigned(labels[rows[first[part]]] != labels[rows[last[part]]])
        cursors[part] -= (unsigned(len(rows)) - n_kept) * mixed
        n_kept += unsigned(count[part]) * mixed
        starts[n_groups + ONE] = n_kept
        n_groups += mixed
    kept = np.empty(2 * len(rows), np.uint32)
    if n_kept:
        _move(rows, parts, cursors, kept)
    return kept[:n_kept], starts[: n_groups + ONE]
