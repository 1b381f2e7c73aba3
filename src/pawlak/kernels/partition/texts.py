"""Coding a text column with few distinct values, by comparing its bytes eight at a time.

Most columns of a decision table are like this, and general string hashing is 5 times as slow.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Codes, Column
from pawlak.kernels.runtime.bits import GOLDEN_RATIO, ONE, Words, load_word, signed, unsigned
from pawlak.kernels.runtime.compile import kernel

MOST_VALUES = 256
MOST_BYTES = 1 << 14
SLOT_BITS = 12
# The columns of the table of known values.
HEAD, TAIL, BEGIN, LENGTH = range(4)


def code_texts(
    chunks: Iterable[tuple[NDArray[np.integer[Any]], NDArray[np.uint8]]], n_rows: int
) -> tuple[Column, NDArray[np.int32], NDArray[np.uint8]] | None:
    """Code texts that are given as Arrow stores them: chunks of offsets and bytes.

    Return the column, and the offsets and bytes of its distinct values. Return None as soon as the
    values prove too many or too long.
    """
    codes, done, size = np.empty(n_rows, np.uint8), 0, 0
    slots, known = np.zeros(1 << SLOT_BITS, np.uint16), np.empty((MOST_VALUES + 1, 4), np.uint64)
    stored, known[0, BEGIN] = np.empty(MOST_BYTES + 8, np.uint8), 0
    for offsets, data in chunks:
        size = _code(offsets, data, codes[done:], slots, known, stored, size)
        if size < 0:
            return None
        done += len(offsets) - 1
    return (
        Column(codes, size),
        known[: size + 1, BEGIN].astype(np.int32),
        stored[: known[size, BEGIN]].copy(),
    )


@kernel
def _code(
    offsets: NDArray[np.integer[Any]],
    data: NDArray[np.uint8],
    codes: Codes,
    slots: NDArray[np.uint16],
    known: Words,
    stored: NDArray[np.uint8],
    size: int,
) -> int:
    """Code one chunk. Return the new number of known values, or -1 if they no longer fit.

    `slots` is a hash table of codes plus 1, `known` describes each value, and `stored` has their
    bytes. `size` is the number of values known so far.
    """
    for row in range(len(offsets) - 1):
        begin, length = signed(offsets[row]), signed(offsets[row + 1] - offsets[row])
        head = tail = unsigned(0)
        if begin + 8 <= len(data):
            kept = unsigned(4 * min(length, 8))
            head = load_word(data, begin) & ((ONE << kept << kept) - ONE)
            if length > 8:
                tail = load_word(data, begin + length - 8)
        else:
            for place in range(length):
                head |= unsigned(data[begin + place]) << unsigned(8 * place)
        slot = (head + (tail + unsigned(length)) * GOLDEN_RATIO) * GOLDEN_RATIO >> unsigned(
            64 - SLOT_BITS
        )
        # Equal hashes are not trusted: every byte is compared.
        while slots[slot]:
            code = unsigned(slots[slot]) - ONE
            unequal = known[code, HEAD] ^ head | known[code, TAIL] ^ tail
            unequal |= known[code, LENGTH] ^ unsigned(length)
            if length > 16 and not unequal:
                for place in range(8, length - 8, 8):
                    own = load_word(stored, signed(known[code, BEGIN]) + place)
                    unequal |= own ^ load_word(data, begin + place)
            if not unequal:
                break
            slot = (slot + ONE) % unsigned(1 << SLOT_BITS)
        else:
            code, first = unsigned(size), signed(known[size, BEGIN])
            if size == MOST_VALUES or first + length > MOST_BYTES:
                return -1
            for place in range(length):
                stored[first + place] = data[begin + place]
            known[code, HEAD], known[code, TAIL], known[code, LENGTH] = head, tail, length
            size += 1
            slots[slot], known[size, BEGIN] = size, first + length
        codes[row] = code
    return size
