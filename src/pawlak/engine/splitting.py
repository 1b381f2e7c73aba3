"""The one primitive: split groups of rows by a key and drop the parts that have one label."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.engine.columns import Codes, Column, Rows
from pawlak.engine.compile import kernel
from pawlak.engine.threads import parallel_map, thread_count

Starts: TypeAlias = NDArray[np.uint32]
Keys: TypeAlias = NDArray[np.uint64]

# This many packed keys stay in the cache while column after column is added to them.
PACKED_AT_ONCE = 1 << 15
MIN_SHARED_ROWS = 1 << 15
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def bits_of(column: Column) -> int:
    """How many bits of a key the column takes."""
    return (column.size - 1).bit_length()


def split(
    rows: Rows, starts: Starts, labels: Rows, columns: Sequence[Column]
) -> tuple[Rows, Starts]:
    """Split each group `rows[starts[g]:starts[g + 1]]` by columns that fit one 64-bit key.

    Parts come in order of first appearance and keep their rows' order, so the outcome depends
    neither on how values were numbered nor on the number of threads.
    """
    # Packing in row order vectorises, which pays unless most rows are already gone.
    if len(columns) > 2 and 4 * len(rows) > len(labels) > PACKED_AT_ONCE:
        digits = [(_pack_every_row(columns), 0)]
    else:
        digits = [(column.codes, bits_of(column)) for column in columns]
    bits = sum(map(bits_of, columns))

    def split_groups(groups: tuple[int, int]) -> tuple[Rows, Starts]:
        bounds = starts[groups[0] : groups[1] + 1]
        members = rows[bounds[0] : bounds[-1]]
        keys = np.zeros(len(members), np.uint64)
        for codes, width in digits:
            _append_gathered(keys, codes, width, members)
        return _split_by_key(members, bounds, labels, keys, bits)

    n_groups = len(starts) - 1
    if len(rows) < MIN_SHARED_ROWS or n_groups == 1 or thread_count() == 1:
        return split_groups((0, n_groups))
    even_shares = np.linspace(0, len(rows), thread_count() + 1).astype(np.uint32)
    shares = list(pairwise(sorted(set(starts.searchsorted(even_shares).tolist()))))
    return _join(parallel_map(split_groups, shares, cells=4 * len(rows)))


def _join(pieces: list[tuple[Rows, Starts]]) -> tuple[Rows, Starts]:
    offset, starts = 0, [np.zeros(1, np.uint32)]
    for piece_rows, piece_starts in pieces:
        starts.append(piece_starts[1:] + np.uint32(offset))
        offset += len(piece_rows)
    return np.concatenate([piece_rows for piece_rows, _ in pieces]), np.concatenate(starts)


def _pack_every_row(columns: Sequence[Column]) -> Codes:
    keys = np.zeros(len(columns[0].codes), np.uint64)

    def pack(first: int) -> None:
        block = slice(first, first + PACKED_AT_ONCE)
        for column in columns:
            _append(keys[block], column.codes[block], bits_of(column))

    parallel_map(pack, range(0, len(keys), PACKED_AT_ONCE), cells=len(keys) // 2)
    return keys


@kernel
def _append(keys: Keys, codes: Codes, bits: int) -> None:
    for row in range(len(keys)):
        keys[row] = keys[row] << np.uint64(bits) | codes[row]


@kernel
def _append_gathered(keys: Keys, codes: Codes, bits: int, rows: Rows) -> None:
    for place in range(len(keys)):
        keys[place] = keys[place] << np.uint64(bits) | codes[rows[place]]


@kernel
def _split_by_key(
    rows: Rows, starts: Starts, labels: Rows, keys: Keys, bits: int
) -> tuple[Rows, Starts]:
    """A stable counting sort of each group. `starts` may count from any offset."""
    largest = 0
    for group in range(len(starts) - 1):
        largest = max(largest, np.int64(starts[group + 1] - starts[group]))
    n_parts = min(largest, 1 << min(bits, 32))
    # A slot holds the place, from 1, of the first row with its key. Places only grow, so
    # what earlier groups left behind is recognised as empty and never needs clearing.
    slots = np.zeros(max(8 * n_parts, 256), np.uint32)
    part_of = np.empty(largest, np.uint32)
    first = np.empty(n_parts, np.uint32)
    last = np.empty(n_parts, np.uint32)
    cursor = np.empty(n_parts, np.uint32)
    kept = np.empty(len(rows) + 1, np.uint32)
    kept_starts = np.empty(len(rows) // 2 + 1, np.uint32)
    kept_starts[0] = 0
    n_kept, n_groups, dropped = 0, 0, len(rows)

    for group in range(len(starts) - 1):
        begin, end = np.uint64(starts[group] - starts[0]), np.uint64(starts[group + 1] - starts[0])
        slot_bits = 8
        while slot_bits < bits and 1 << slot_bits < 4 * np.int64(end - begin):
            slot_bits += 1
        direct = bits <= slot_bits
        shift, mask = np.uint64(64 - slot_bits), np.uint64((1 << slot_bits) - 1)

        found = np.uint32(0)
        for place in range(begin, end):
            key = keys[place]
            slot = key if direct else key * GOLDEN_RATIO >> shift
            # The hash only proposes a slot: the keys themselves decide.
            while not direct and slots[slot] > begin and keys[slots[slot] - np.uint64(1)] != key:
                slot = (slot + np.uint64(1)) & mask
            if slots[slot] > begin:
                part = part_of[slots[slot] - np.uint64(1) - begin]
            else:
                part, found = found, np.uint32(found + 1)
                slots[slot], first[part], cursor[part] = place + np.uint64(1), rows[place], 0
            part_of[place - begin], last[part] = part, rows[place]
            cursor[part] += 1

        before = n_kept
        for each in range(found):
            size, cursor[each] = np.int64(cursor[each]), dropped
            # Rows are sorted by label, so a part's two ends tell whether it has one label.
            if size > 1 and labels[first[each]] != labels[last[each]]:
                cursor[each] = n_kept
                n_kept += size
                n_groups += 1
                kept_starts[n_groups] = n_kept
        if n_kept > before:
            for place in range(begin, end):
                part = part_of[place - begin]
                kept[cursor[part]] = rows[place]
                cursor[part] += cursor[part] != dropped
    return kept[:n_kept], kept_starts[: n_groups + 1]
