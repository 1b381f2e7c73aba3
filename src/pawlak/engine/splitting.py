"""The one primitive: split groups of rows by a key and drop the parts that have one label."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.engine.bits import GOLDEN_RATIO, ONE, signed, unsigned
from pawlak.engine.columns import Codes, Column, Rows
from pawlak.engine.compile import kernel
from pawlak.engine.spill import is_spilled, release
from pawlak.engine.threads import parallel_map

Starts: TypeAlias = NDArray[np.uint32]

# Work goes to the threads in pieces of about this many rows, whose scratch stays in the cache.
PIECE = 1 << 15
MOST_STRETCHES = 64
# A key of up to this many bits indexes a table directly. A longer one is hashed.
DIRECT_BITS = 14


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
    digits = [(column.codes, bits_of(column)) for column in columns]
    bits = sum(width for _, width in digits)
    on_disk = any(is_spilled(codes) for codes, _ in digits)
    # Packing in row order vectorises, which pays unless most rows are already gone.
    if len(columns) > 2 and len(rows) > max(PIECE // 8, len(labels) // 4):
        digits = [(_pack_every_row(digits, np.uint32 if bits <= 32 else np.uint64), 0)]
        on_disk = False

    def keys_of(members: Rows) -> Codes:
        keys: Codes = np.zeros(len(members), np.uint32 if bits <= DIRECT_BITS else np.uint64)
        for codes, width in digits:
            _append_gathered(keys, codes, width, members)
            if every_key_first:
                release(codes)
        return keys

    # Every piece reads every column, so many columns on disk are read once, for all the pieces.
    every_key_first = on_disk and len(digits) > 2
    every_key = keys_of(rows) if every_key_first else None

    def keys_in(span: slice) -> Codes:
        return keys_of(rows[span]) if every_key is None else every_key[span]

    def split_piece(bounds: Starts) -> tuple[Rows, Starts]:
        span, bounds = slice(bounds[0], bounds[-1]), bounds - bounds[0]
        members, keys = rows[span], keys_in(span)
        slots, n_slots = (keys, 1 << bits) if bits <= DIRECT_BITS else _number_keys(keys, bounds)
        return _split_by_slot(members, bounds, labels, slots, n_slots)

    if len(starts) == 2 and len(rows) > 4 * PIECE and bits <= DIRECT_BITS:
        outcome = _split_one_group(rows, labels, keys_in, 1 << bits)
    elif len(rows) <= PIECE or len(starts) == 2:
        outcome = split_piece(starts)
    else:
        outcome = _join(parallel_map(split_piece, pieces(starts), cells=4 * len(rows)))
    for codes, _ in digits if on_disk else ():
        release(codes)
    return outcome


def _split_one_group(
    rows: Rows, labels: Rows, keys_in: Callable[[slice], Codes], n_slots: int
) -> tuple[Rows, Starts]:
    """A large group cannot go to one thread, so each counts and then moves a stretch of it."""
    step = max(2 * PIECE, len(rows) // MOST_STRETCHES + 1)
    spans = [slice(first, first + step) for first in range(0, len(rows), step)]

    def survey(span: slice) -> tuple[Codes, NDArray[np.int64]]:
        return (keys := keys_in(span)), _survey(keys, span.start, n_slots)

    keys, surveys = zip(*parallel_map(survey, spans, cells=len(rows)), strict=True)
    counts, firsts, lasts = np.stack(surveys, axis=1)
    total, first, last = counts.sum(axis=0), firsts.min(axis=0), lasts.max(axis=0)
    mixed = labels[rows[first.clip(0, len(rows) - 1)]] != labels[rows[last]]
    mixed &= total > 1
    # Parts with one label go after the others, and are then cut off.
    order = np.lexsort((first, ~mixed))
    ends = total[order].cumsum()
    cursors = counts.cumsum(axis=0) - counts
    cursors[:, order] += ends - total[order]
    moved = np.empty_like(rows)
    parallel_map(
        lambda n: _move(rows[spans[n]], keys[n], cursors[n].copy(), moved),
        range(len(spans)),
        cells=len(rows),
    )
    starts = np.append(0, ends[: mixed.sum()]).astype(np.uint32)
    return moved[: starts[-1]], starts


def pieces(starts: Starts) -> list[Starts]:
    """Runs of whole groups, of about equal size and even in number."""
    count = 2 * (int(starts[-1]) // (4 * PIECE) + 1)
    targets = (np.arange(count + 1) * int(starts[-1]) // count).astype(np.uint32)
    cuts = sorted(set(starts.searchsorted(targets).tolist()))
    return [starts[first : last + 1] for first, last in pairwise(cuts)] or [starts]


def _join(outcomes: list[tuple[Rows, Starts]]) -> tuple[Rows, Starts]:
    offset, starts = 0, [np.zeros(1, np.uint32)]
    for piece_rows, piece_starts in outcomes:
        starts.append(piece_starts[1:] + np.uint32(offset))
        offset += len(piece_rows)
    return np.concatenate([piece_rows for piece_rows, _ in outcomes]), np.concatenate(starts)


def _pack_every_row(digits: list[tuple[Codes, int]], dtype: type) -> Codes:
    keys: Codes = np.empty(len(digits[0][0]), dtype)

    def pack(first: int) -> None:
        block = keys[first : first + 4 * PIECE]
        block.fill(0)
        for codes, width in digits:
            _append(block, codes[first : first + 4 * PIECE], width)
            release(codes)

    parallel_map(pack, range(0, len(keys), 4 * PIECE), cells=len(keys) // 2)
    return keys


@kernel
def _append(keys: Codes, codes: Codes, bits: int) -> None:
    for row in range(len(keys)):
        keys[row] = keys[row] << unsigned(bits) | codes[row]


@kernel
def _append_gathered(keys: Codes, codes: Codes, bits: int, rows: Rows) -> None:
    for place in range(len(keys)):
        keys[place] = keys[place] << unsigned(bits) | codes[rows[place]]


@kernel
def _survey(slots: Codes, offset: int, n_slots: int) -> NDArray[np.int64]:
    """For each slot: its count, its first place and its last."""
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
def _move(rows: Rows, slots: Codes, cursors: NDArray[np.int64], moved: Rows) -> None:
    for place in range(len(rows)):
        target = cursors[slots[place]]
        moved[unsigned(target)], cursors[slots[place]] = rows[place], target + 1


@kernel
def _largest(starts: Starts) -> int:
    largest = 0
    for group in range(len(starts) - 1):
        largest = max(largest, signed(starts[group + 1] - starts[group]))
    return largest


@kernel
def _number_keys(keys: Codes, starts: Starts) -> tuple[Rows, int]:
    """Replace each key by the place, within its group, where it first occurs."""
    largest = _largest(starts)
    numbers = np.empty(len(keys), np.uint32)
    # An owner is a place counted from 1, so what earlier groups left behind reads as empty.
    owner = np.zeros(max(16 * largest, 256), np.uint32)
    for group in range(len(starts) - 1):
        begin, end = unsigned(starts[group]), unsigned(starts[group + 1])
        bits = 8
        while 1 << bits < 8 * signed(end - begin):
            bits += 1
        shift, mask = unsigned(64 - bits), unsigned((1 << bits) - 1)
        for place in range(begin, end):
            key = keys[place]
            slot = key * GOLDEN_RATIO >> shift
            # The hash only proposes a slot: the keys decide.
            while owner[slot] > begin and keys[owner[slot] - ONE] != key:
                slot = (slot + ONE) & mask
            if owner[slot] <= begin:
                owner[slot] = place + ONE
            numbers[place] = owner[slot] - ONE - begin
    return numbers, largest


@kernel
def _split_by_slot(
    rows: Rows, starts: Starts, labels: Rows, slots: Codes, n_slots: int
) -> tuple[Rows, Starts]:
    """A stable counting sort of each group."""
    largest = _largest(starts)
    count = np.zeros(n_slots, np.uint32)
    cursor = np.empty(n_slots, np.uint32)
    last = np.empty(n_slots, np.uint32)
    first = np.empty(n_slots + 1, np.uint32)
    # Dropped parts are written past the end, which spares the loop a branch.
    kept = np.empty(len(rows) + largest, np.uint32)
    kept_starts = np.empty(min(len(rows) // 2, n_slots * len(starts)) + 2, np.uint32)
    kept_starts[0] = n_kept = n_groups = unsigned(0)

    for group in range(len(starts) - 1):
        begin, end = unsigned(starts[group]), unsigned(starts[group + 1])
        # New slots turn up at random in a small group, where storing always beats branching.
        found, small = unsigned(0), signed(end - begin) < 16 * n_slots
        for place in range(begin, end):
            slot = slots[place]
            seen = count[slot]
            count[slot], last[slot] = seen + 1, place
            if small or not seen:
                first[found] = place
                found += unsigned(seen == 0)

        before = n_kept
        for part in range(found):
            slot = slots[first[part]]
            # Rows are sorted by label, so a part's two ends tell whether it has one label.
            mixed = count[slot] > 1 and labels[rows[first[part]]] != labels[rows[last[slot]]]
            cursor[slot] = n_kept if mixed else unsigned(len(rows))
            n_kept += unsigned(count[slot]) * unsigned(mixed)
            kept_starts[n_groups + ONE], count[slot] = n_kept, 0
            n_groups += unsigned(mixed)
        if n_kept > before:
            for place in range(begin, end):
                slot = slots[place]
                target = cursor[slot]
                kept[target], cursor[slot] = rows[place], target + 1
    return kept[:n_kept], kept_starts[: n_groups + ONE]
