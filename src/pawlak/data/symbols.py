"""Cells to codes: one code for each distinct value, and one for all that are missing."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pawlak import progress
from pawlak.data.cells import Cells
from pawlak.data.source import Source
from pawlak.errors import PawlakError
from pawlak.kernels.partition.coding import code_integers, renumbered, used_codes
from pawlak.kernels.partition.columns import Column, code_type
from pawlak.kernels.partition.texts import code_texts
from pawlak.kernels.runtime.threads import parallel_map

Outcome = TypeVar("Outcome")

# A thread takes columns of about this many cells at a time.
CELLS_PER_BATCH = 1 << 18
# Up to this many rows, a column costs more in calls than in cells.
SHORT_COLUMN = 1024
# From this many, it is worth handing to another thread.
SHARED_ROWS = 8192
MOST_JOINED_BYTES = 1 << 24
OFFSET_TYPES = {pa.string(): np.int32, pa.large_string(): np.int64}


class Symbols(NamedTuple):
    """A coded column, and the value that each code stands for. A missing value is null."""

    column: Column
    values: NDArray[Any] | pa.Array


def map_columns(
    function: Callable[[int, Any], Outcome],
    source: Source,
    positions: Sequence[int],
    leave_uncoded: Callable[[Cells], bool],
) -> list[Outcome]:
    """Call a function, on threads, with each column's position and its `Symbols` or its cells."""
    step = max(1, CELLS_PER_BATCH // source.n_rows)

    def coded(position: int, cells: Cells) -> Symbols | Cells:
        try:
            return cells if leave_uncoded(cells) else code_cells(cells)
        except (pa.ArrowNotImplementedError, TypeError) as error:
            raise PawlakError(
                f"Column {source.names[position]!r} holds lists or other compound values. "
                "Give it the role ignore, or turn each cell into text."
            ) from error

    def map_batch(first: int) -> list[Outcome]:
        if len(positions) > 8 * step:
            progress.report(f"Reading column {first + 1:,} of {len(positions):,}")
        outcomes = [function(p, coded(p, source.fetch(p))) for p in positions[first : first + step]]
        source.storage.release()
        return outcomes

    firsts = range(0, len(positions), step)
    # Short columns spend their time in Python, where threads only get in each other's way.
    cells = len(positions) * source.n_rows // 4 if source.n_rows >= SHARED_ROWS else 0
    with source.storage.limiting_threads(source.n_rows):
        return [each for batch in parallel_map(map_batch, firsts, cells=cells) for each in batch]


def _unwrapped(cells: Cells) -> Cells:
    """Integers with no null as NumPy's, which have the quickest coding."""
    if isinstance(cells, np.ndarray) or not pa.types.is_integer(cells.type) or cells.null_count:
        return cells
    return cells.to_numpy()


def code_cells(cells: Cells | pa.Array) -> Symbols:
    """Code one column."""
    cells = _unwrapped(pa.chunked_array([cells]) if isinstance(cells, pa.Array) else cells)
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "f":
        return _code_by_hashing(pa.chunked_array([cells]))
    if isinstance(cells, np.ndarray):
        return _code_objects(cells) if cells.dtype == object else _code_integers(cells)
    if pa.types.is_dictionary(cells.type):
        return _code_dictionary(cells)
    long_text = len(cells) > SHORT_COLUMN and cells.type in OFFSET_TYPES and not cells.null_count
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
    short = small and cells.num_chunks > 1 + len(cells) // SHARED_ROWS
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
