"""Coding integers as 0, 1, 2, ... by subtraction and a look-up table, without hashing."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Codes, Column, Rows, UInts, code_type
from pawlak.kernels.runtime.bits import independent, signed, unsigned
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
    unwanted = np.empty((1, 0), column.codes.dtype)
    rows, _ = _first_uses(column.codes.reshape(1, -1), column.size, unwanted)
    return np.sort(column.codes[rows])


def by_first_appearance(joined: Column, count: int = 1) -> tuple[list[Column], Rows]:
    """Cut codes into `count` columns, and renumber each one's codes in order of first appearance.

    Also return where in `joined` each new code first appears, column after column.
    """
    block = joined.codes.reshape(count, -1)
    codes = np.empty_like(block)
    rows, sizes = _first_uses(block, joined.size, codes)
    pairs = zip(codes, sizes.tolist(), strict=True)
    return [Column(own.astype(code_type(size), copy=False), size) for own, size in pairs], rows


def renumbered(codes: Codes, new_codes: Codes) -> Codes:
    """`new_codes[codes]`, without the copy of the codes as 64-bit indices that NumPy makes."""
    result = np.empty(len(codes), new_codes.dtype)
    _look_up(codes, new_codes, result)
    return result


def _first_uses(block: Codes, size: int, result: Codes) -> tuple[Rows, UInts]:
    """Return the flat position of each column's first use of each code, and the columns' counts.

    A column is a row of `block`. `result` gets as many of the new codes as it has room for.
    """
    rows = np.empty(min(block.size, len(block) * size), np.uint32)
    sizes = np.empty(len(block), np.uint32)
    last_user, new_codes = np.zeros(size, np.uint32), np.empty(size, np.uint32)
    return rows[: _number_by_appearance(block, last_user, new_codes, rows, sizes, result)], sizes


@kernel
def _number_by_appearance(
    block: Codes, last_user: UInts, new_codes: UInts, rows: Rows, sizes: UInts, result: Codes
) -> int:
    """Fill in the last three arrays as `_first_uses` says, and return how many `rows` there are."""
    (count, n_rows), size, found = block.shape, len(new_codes), 0
    for column in range(count):
        first = found
        for row in range(n_rows):
            code = block[column, row]
            if last_user[code] <= column:
                last_user[code], new_codes[code] = column + 1, found - first
                rows[found], found = column * n_rows + row, found + 1
                if found - first == size:
                    break
        sizes[column] = found - first
        for row in independent(result.shape[1]):
            result[column, row] = new_codes[block[column, row]]
    return found


@kernel
def _look_up(codes: Codes, new_codes: Codes, result: Codes) -> None:
    for row in independent(len(codes)):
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
