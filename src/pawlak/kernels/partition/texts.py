"""Coding a text column with few distinct values, by comparing its bytes eight at a time.

Most columns of a decision table are like this, and general string hashing is 5 times as slow.
"""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Codes, Column
from pawlak.kernels.runtime.bits import GOLDEN_RATIO, ONE, Words, load_word, signed, unsigned
from pawlak.kernels.runtime.compile import kernel, step

Offsets: TypeAlias = NDArray[np.integer[Any]]
Bytes: TypeAlias = NDArray[np.uint8]

MOST_VALUES = 256
MOST_BYTES = 1 << 14
SLOT_BITS = 12
N_SLOTS = unsigned(1 << SLOT_BITS)
# The hash table has four words in each slot. A text of up to 16 bytes is told by the first three.
HEAD, TAIL, LENGTH, CODE = (unsigned(word) * N_SLOTS for word in range(4))
# For each length up to 8, a word in which that many of the first bytes are set.
FIRST_BYTES = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)


def code_texts(
    chunks: Iterable[tuple[Offsets, Bytes]], n_rows: int
) -> tuple[Column, NDArray[np.int32], Bytes] | None:
    """Code texts that are given as Arrow stores them: chunks of offsets and bytes.

    Return the column, and the offsets and bytes of its distinct values. Return None as soon as the
    values prove too many or too long.
    """
    codes, done, size = np.empty(n_rows, np.uint8), 0, 0
    table = np.empty(4 << SLOT_BITS, np.uint64)
    table[LENGTH:CODE] = 0
    starts, stored = np.zeros(MOST_VALUES + 1, np.int32), np.empty(MOST_BYTES + 8, np.uint8)
    for offsets, data in chunks:
        size = _code(offsets, data, codes[done:], table, starts, stored, size)
        if size < 0:
            return None
        done += len(offsets) - 1
    return Column(codes, size), starts[: size + 1], stored[: starts[size]].copy()


@kernel
def _code(
    offsets: Offsets,
    data: Bytes,
    codes: Codes,
    table: Words,
    starts: NDArray[np.int32],
    stored: Bytes,
    size: int,
) -> int:
    """Code one chunk. Return the new number of known values, or -1 if they no longer fit.

    There are `size` known values, whose bytes are in `stored` from their `starts`. In the hash
    `table`, a slot's LENGTH is 1 more than its text's, and 0 if it is free.
    """
    row = 0
    while True:
        row = _code_known(offsets, data, codes, table, row)
        if row == len(offsets) - 1:
            return size
        begin, end = signed(offsets[row]), signed(offsets[row + 1])
        length, head, tail = end - begin, unsigned(0), unsigned(0)
        if begin + 8 <= len(data):
            head, tail = _outer_words(data, begin, end)
        else:
            for place in range(length):
                head = tail = head | unsigned(data[begin + place]) << unsigned(8 * place)
        slot = _first_slot(head, tail, length)
        # Equal hashes are not trusted: every byte is compared.
        while table[LENGTH + slot]:
            if not _difference(table, slot, head, tail, length) and _middles_agree(
                data, begin, stored, signed(starts[table[CODE + slot]]), length
            ):
                break
            slot = (slot + ONE) % N_SLOTS
        else:
            if size == MOST_VALUES or starts[size] + length > MOST_BYTES:
                return -1
            for place in range(length):
                stored[starts[size] + place] = data[begin + place]
            table[HEAD + slot], table[TAIL + slot] = head, tail
            table[LENGTH + slot], table[CODE + slot] = length + 1, size
            starts[size + 1], size = starts[size] + length, size + 1
        codes[row], row = table[CODE + slot], row + 1


@step
def _code_known(offsets: Offsets, data: Bytes, codes: Codes, table: Words, first: int) -> int:
    """From a row on, code the short texts that are in their first slot. Return the next row."""
    for row in range(first, len(offsets) - 1):
        begin, end = signed(offsets[unsigned(row)]), signed(offsets[unsigned(row) + ONE])
        if end - begin > 16 or begin + 8 > len(data):
            return row
        head, tail = _outer_words(data, begin, end)
        slot = _first_slot(head, tail, end - begin)
        if _difference(table, slot, head, tail, end - begin):
            return row
        codes[unsigned(row)] = table[CODE + slot]
    return len(offsets) - 1


@step
def _outer_words(data: Bytes, begin: int, end: int) -> tuple[Any, Any]:
    """A text's first 8 bytes and its last 8, without a branch on its length."""
    length = min(end - begin, 8)
    kept = FIRST_BYTES[unsigned(length)]
    return load_word(data, begin) & kept, load_word(data, end - length) & kept


@step
def _middles_agree(data: Bytes, begin: int, stored: Bytes, start: int, length: int) -> bool:
    """Whether two texts of one length are equal between their outer words."""
    unequal = unsigned(0)
    for place in range(8, length - 8, 8):
        unequal |= load_word(data, begin + place) ^ load_word(stored, start + place)
    return not unequal


@step
def _first_slot(head: Any, tail: Any, length: int) -> Any:
    return (head + tail + tail + unsigned(length)) * GOLDEN_RATIO >> unsigned(64 - SLOT_BITS)


@step
def _difference(table: Words, slot: Any, head: Any, tail: Any, length: int) -> Any:
    """0 if a slot's text has these outer words and this length."""
    words = table[HEAD + slot] ^ head | table[TAIL + slot] ^ tail
    return words | table[LENGTH + slot] ^ unsigned(length + 1)
