"""Cells to codes: one code for each distinct value, and one for all that are missing."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pawlak.data.cells import Cells
from pawlak.kernels.partition.coding import code_integers, renumbered, used_codes
from pawlak.kernels.partition.columns import Column, code_type
from pawlak.kernels.partition.texts import code_texts

Outcome = TypeVar("Outcome")

# The text kernel is compiled only for a column or a block of over this many cells.
SHORT_COLUMN, SMALL_BLOCK = 1024, 1 << 16
# Chunks that average fewer cells than this are joined first, unless they hold too many bytes.
SHORT_CHUNK = 8192
MOST_JOINED_BYTES = 1 << 24
FEW_TEXTS = 64
OFFSET_TYPES = {pa.string(): np.int32, pa.large_string(): np.int64}


class Symbols(NamedTuple):
    """A coded column, and the value that each code stands for. A missing value is null."""

    column: Column
    values: NDArray[Any] | pa.Array


def _unwrapped(cells: Cells) -> Cells:
    """Integers with no null as NumPy's, which have the quickest coding."""
    if isinstance(cells, np.ndarray) or not pa.types.is_integer(cells.type) or cells.null_count:
        return cells
    return cells.to_numpy()


def code_cells(cells: Cells | pa.Array, *, is_block: bool = False) -> Symbols:
    """Code one column, or a block of short ones that are joined end to end."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "iu":
        return _code_integers(cells)
    cells = _unwrapped(pa.chunked_array([cells]) if isinstance(cells, pa.Array) else cells)
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "f":
        return _code_by_hashing(pa.chunked_array([cells]))
    if isinstance(cells, np.ndarray):
        return _code_objects(cells) if cells.dtype == object else _code_integers(cells)
    if pa.types.is_dictionary(cells.type):
        return _code_dictionary(cells)
    is_long = len(cells) > (SMALL_BLOCK if is_block else SHORT_COLUMN)
    long_text = is_long and cells.type in OFFSET_TYPES and not cells.null_count
    return (long_text and _code_texts(cells)) or _code_by_hashing(cells)


def merge(symbols: Symbols, meanings: Symbols) -> Symbols:
    """Recode a column, given its own values coded anew. Values that now share a code merge."""
    new_codes, size = meanings.column
    if len(symbols.column.codes) > SHORT_COLUMN and np.array_equal(new_codes, np.arange(size)):
        return Symbols(symbols.column, meanings.values)
    return Symbols(Column(renumbered(symbols.column.codes, new_codes), size), meanings.values)


def _code_integers(cells: NDArray[Any]) -> Symbols:
    coded = code_integers(cells)
    return Symbols(*coded) if coded else _code_by_hashing(pa.chunked_array([cells]))


def _code_texts(cells: pa.ChunkedArray) -> Symbols | None:
    def buffers(chunk: pa.Array) -> tuple[NDArray[Any], NDArray[np.uint8]]:
        _, offsets, data = chunk.buffers()
        places = np.frombuffer(memoryview(offsets).toreadonly(), OFFSET_TYPES[cells.type])
        octets = np.frombuffer(memoryview(data or b"").toreadonly(), np.uint8)
        return places[chunk.offset : chunk.offset + len(chunk) + 1], octets

    # A wide file comes in short chunks, and a call for each would keep the threads waiting.
    small = cells.get_total_buffer_size() < MOST_JOINED_BYTES
    short = small and cells.num_chunks > 1 + len(cells) // SHORT_CHUNK
    chunks = [cells.combine_chunks()] if short else filter(len, cells.chunks)
    if not (coded := code_texts(map(buffers, chunks), len(cells))):
        return None
    column, offsets, data = coded
    return Symbols(
        column, pa.StringArray.from_buffers(column.size, *map(pa.py_buffer, (offsets, data)))
    )


def _code_by_hashing(cells: pa.ChunkedArray) -> Symbols:
    if pa.types.is_floating(cells.type):
        # Arrow hashes bits, but 0.0 equals -0.0 and every NaN is missing.
        cells = pc.if_else(pc.is_nan(cells), None, pc.add(cells, pa.scalar(0, cells.type)))
    chunks = cells.dictionary_encode(null_encoding="encode").chunks
    values, indices = chunks[-1].dictionary, [chunk.indices.to_numpy() for chunk in chunks]
    codes = np.concatenate(indices, dtype=code_type(len(values)), casting="unsafe")
    return Symbols(Column(codes, len(values)), values)


def _code_dictionary(cells: pa.ChunkedArray) -> Symbols:
    """A dictionary may repeat a value, hold unused ones, and differ from chunk to chunk."""
    if cells.num_chunks == 1 and not cells.null_count and _are_few_texts(cells.chunk(0).dictionary):
        chunk = cells.chunk(0)
        column, used = _code_integers(chunk.indices.to_numpy())
        is_whole = column.size == len(chunk.dictionary)
        return Symbols(column, chunk.dictionary if is_whole else chunk.dictionary.take(used))
    dictionaries, indices, offset = [], [], 0
    for chunk in cells.chunks:
        dictionary, numbers = chunk.dictionary, chunk.indices
        if numbers.null_count:
            numbers = numbers.cast(pa.int64()).fill_null(len(dictionary))
            dictionary = pa.concat_arrays([dictionary, pa.nulls(1, dictionary.type)])
        dictionaries.append(dictionary)
        indices.append(numbers.to_numpy())
    (new_codes, size), values = code_cells(pa.chunked_array(dictionaries))
    codes, done = np.empty(len(cells), new_codes.dtype), 0
    for dictionary, numbers in zip(dictionaries, indices, strict=True):
        lookup = new_codes[offset : offset + len(dictionary)]
        codes[done : done + len(numbers)] = renumbered(numbers, lookup)
        offset, done = offset + len(dictionary), done + len(numbers)
    return drop_unused(Symbols(Column(codes, size), values))


def _are_few_texts(values: pa.Array) -> bool:
    """Whether these are different texts, and so few that Python tells that sooner than Arrow."""
    is_few = len(values) <= FEW_TEXTS and values.type in OFFSET_TYPES
    return is_few and len(set(values.to_pylist())) == len(values)


def drop_unused(symbols: Symbols) -> Symbols:
    """Renumber a column so that it lists only the values that occur in it."""
    if len(used := used_codes(symbols.column)) == symbols.column.size:
        return symbols
    new_codes = np.zeros(symbols.column.size, code_type(len(used)))
    new_codes[used] = np.arange(len(used))
    column = Column(renumbered(symbols.column.codes, new_codes), len(used))
    return Symbols(column, symbols.values.take(used))


def _code_objects(cells: NDArray[np.object_]) -> Symbols:
    code_of: dict[Any, int] = {}
    codes = [code_of.setdefault(None if _is_missing(c) else c, len(code_of)) for c in cells]
    values = np.fromiter(code_of, object, len(code_of))
    return Symbols(Column(np.array(codes, code_type(len(values))), len(values)), values)


def _is_missing(cell: Any) -> bool:
    # NaN and NaT differ from themselves, and pandas' NA does not say.
    equal = cell == cell
    return cell is None or not isinstance(equal, bool | np.bool_ | np.ndarray) or not np.all(equal)
