"""Integers to dense codes, by subtraction and a look-up table rather than by hashing."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.engine.columns import Codes, Column, code_type
from pawlak.engine.compile import kernel

Integers: TypeAlias = NDArray[np.integer[Any]]

# Past this range a look-up table leaves the cache, and hashing wins.
MAX_SPAN = 1 << 20


def code_integers(columns: Sequence[Integers]) -> list[tuple[Column, Integers] | None]:
    """Each column's codes and its values in ascending order, or None where they spread too far.

    The columns share a type and a length. Short ones are cheaper to code many at a time.
    """
    block = np.array(columns) if len(columns) > 1 else np.ascontiguousarray(columns[0])[None]
    lows = block.min(axis=1)
    spans = (block.max(axis=1) - lows).view(f"u{block.itemsize}")
    widest = int(spans.max()) + 1
    if len(columns) > 1 and widest > 1 << 8:
        return [code_integers([column])[0] for column in columns]
    if widest > min(MAX_SPAN, 256 + 16 * block.shape[1]):
        return [None]

    codes = np.empty(block.shape, code_type(widest))
    np.subtract(block, lows[:, None], out=codes, casting="unsafe")
    offsets = np.zeros((len(block), widest), np.uint32)
    sizes = spans.astype(np.int64) + 1
    _close_gaps(codes, sizes, offsets)
    values = offsets.astype(block.dtype) + lows[:, None]
    return [
        (Column(row if widest <= 1 << 8 else row.astype(code_type(size)), size), seen[:size])
        for row, size, seen in zip(codes, sizes.tolist(), values, strict=True)
    ]


def renumbered(codes: Codes, new_codes: Codes) -> Codes:
    """`new_codes[codes]`, without the copy of the codes as 64-bit indices that NumPy makes."""
    result = np.empty(len(codes), new_codes.dtype)
    _look_up(codes, new_codes, result)
    return result


@kernel
def _look_up(codes: Codes, new_codes: Codes, result: Codes) -> None:
    for row in range(len(codes)):
        result[row] = new_codes[codes[row]]


@kernel
def _close_gaps(codes: Codes, sizes: NDArray[np.int64], used: NDArray[np.uint32]) -> None:
    """Renumber each column so that every code occurs. Leave its old codes, in order, in `used`."""
    rank = np.empty(used.shape[1], np.uint32)
    for column in range(len(codes)):
        cells, span = codes[column], sizes[column]
        for code in range(span):
            rank[code] = 0
        size = 0
        for code in cells:
            if not rank[code]:
                rank[code] = 1
                size += 1
                if size == span:
                    break
        size = 0
        for code in range(span):
            if rank[code]:
                rank[code] = size
                used[column, size] = code
                size += 1
        if size < span:
            for row in range(len(cells)):
                cells[row] = rank[cells[row]]
        sizes[column] = size
