"""Coding integers as 0, 1, 2, ... by subtraction and a look-up table, without hashing."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Codes, Column, Rows, code_type
from pawlak.kernels.runtime.bits import signed, unsigned
from pawlak.kernels.runtime.compile import kernel, read_only

Integers: TypeAlias = NDArray[np.integer[Any]]

# Past this range a look-up table leaves the cache, and hashing wins.
MAX_SPAN = 1 << 20


def code_integers(cells: Integers) -> tuple[Column, Integers] | None:
    """Return the coded column and its distinct values, ascending; or None if they span too much."""
    codes: Codes = np.empty(len(cells), np.uint8)
    if len(values := _code(read_only(cells), codes, 1 << 8)):
        return Column(codes, len(values)), values
    low = cells.min()
    if (span := int(cells.max()) - int(low) + 1) > min(MAX_SPAN, 16 * len(cells)):
        return None
    # Wider columns all take one type, since each pair of types is compiled again.
    codes = np.subtract(cells, low, dtype=np.uint32, casting="unsafe")
    values = _code(read_only(codes), codes, span).astype(cells.dtype) + low
    return Column(codes.astype(code_type(len(values)), copy=False), len(values)), values


def used_codes(column: Column) -> Codes:
    """The codes that occur, in ascending order."""
    new_codes = np.empty(column.size, column.codes.dtype)
    return np.sort(column.codes[_first_rows(column.codes, new_codes)])


def by_first_appearance(column: Column) -> tuple[Column, Rows]:
    """Renumber the used codes in order of first appearance. Also return each one's first row."""
    new_codes = np.empty(column.size, column.codes.dtype)
    rows = _first_rows(column.codes, new_codes)
    codes = renumbered(column.codes, new_codes).astype(code_type(len(rows)), copy=False)
    return Column(codes, len(rows)), rows


def renumbered(codes: Codes, new_codes: Codes) -> Codes:
    """`new_codes[codes]`, without the copy of the codes as 64-bit indices that NumPy makes."""
    result = np.empty(len(codes), new_codes.dtype)
    _look_up(codes, new_codes, result)
    return result


@kernel
def _first_rows(codes: Codes, new_codes: Codes) -> Rows:
    """Return the first row of each used code, and store its rank among those in `new_codes`."""
    seen, rows, size = np.zeros(len(new_codes), np.bool_), np.empty(len(new_codes), np.uint32), 0
    for row, code in enumerate(codes):
        if not seen[code]:
            seen[code], new_codes[code], rows[size], size = True, size, row, size + 1
            if size == len(rows):
                break
    return rows[:size]


@kernel
def _look_up(codes: Codes, new_codes: Codes, result: Codes) -> None:
    for row in range(len(codes)):
        result[row] = new_codes[codes[row]]


@kernel
def _code(cells: Integers, codes: Codes, widest: int) -> Integers:
    """Fill in `codes` and return the distinct values; or none, once they span over `widest`."""
    low = high = cells[0]
    for first in range(0, len(cells), 4096):
        # Each cell's low bits are stored before `low` is known, so that cells are read only once.
        block, own = cells[first : first + 4096], codes[first : first + 4096]
        for row in range(len(block)):
            low, high, own[row] = min(low, block[row]), max(high, block[row]), block[row]
        if unsigned(high) - unsigned(low) >= unsigned(widest):
            return np.empty(0, cells.dtype)
    if low:
        for row in range(len(codes)):
            codes[row] -= unsigned(low)

    span, size = signed(unsigned(high) - unsigned(low)) + 1, 0
    rank = np.zeros(span, np.uint32)
    for code in codes:
        if not rank[code]:
            rank[code], size = 1, size + 1
            if size == span:
                break
    values, size = np.empty(size, cells.dtype), 0
    for code in range(span):
        if rank[code]:
            rank[code], values[size], size = size, signed(low) + code, size + 1
    if size < span:
        for row in range(len(codes)):
            codes[row] = rank[codes[row]]
    return values
