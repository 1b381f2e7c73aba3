"""Going through a source's columns, a block of them at a time.

A call to Arrow costs as much as a thousand cells do. So a block's short columns of one type are
joined end to end, coded or read as one long column, and cut apart again.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import compress
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pawlak import progress
from pawlak.data.cells import PLAIN_TYPES, Cells, CellsByRow, own_copy
from pawlak.data.parsing.cleaning import Cleaner, Meanings, is_text
from pawlak.data.parsing.values import LONG_COLUMN, on_number_line
from pawlak.data.roles.principles import MOST_REPEATED_FRACTIONS
from pawlak.data.source import Source
from pawlak.data.symbols import Outcome, Symbols, code_cells
from pawlak.errors import PawlakError
from pawlak.kernels.binning.cuts import Numbers
from pawlak.kernels.partition.coding import by_first_appearance
from pawlak.kernels.runtime.threads import parallel_map

# Some columns' positions, and all their cells end to end.
Joined: TypeAlias = tuple[list[int], pa.Array]

CELLS_PER_BLOCK = 1 << 18
# From this many rows, a column is worth handing to another thread.
SHARED_ROWS = 8192
# How many of a column's first cells are searched for a fraction, and for many different numbers.
FIRST_TEXTS, FIRST_NUMBERS = 8, 256
FRACTION = r"^ *[-+]?\d*[.,]\d+([eE][-+]?\d+)? *$"


class Block(dict[int, Cells]):
    """The cells of the columns at some `positions` of a source, each fetched on first use."""

    def __init__(self, source: Source, positions: Sequence[int]) -> None:
        self.source, self.positions = source, positions
        self._last_joined: tuple[list[int], list[Joined]] = [], []

    def __missing__(self, position: int) -> Cells:
        self[position] = cells = self.source.fetch(position)
        return cells

    def joined(self, positions: list[int]) -> list[Joined]:
        """Of these columns, the short ones of each type that several have."""
        if positions != self._last_joined[0]:
            self._last_joined = positions, list(self._join(positions))
        return self._last_joined[1]

    def _join(self, positions: list[int]) -> Iterator[Joined]:
        if self.source.n_rows >= LONG_COLUMN or len(positions) < 2:
            return
        if isinstance(self.source.fetch, CellsByRow):
            yield positions, self.source.fetch.joined(positions)
            return
        by_type = defaultdict(list)
        for position in positions:
            if not isinstance(cells := self[position], np.ndarray):
                by_type[cells.type.id].append(position)
        for kind, alike in by_type.items():
            if kind in PLAIN_TYPES and len(alike) > 1:
                columns: Iterable[pa.ChunkedArray] = map(self.get, alike)
                chunks = [each.chunk(n) for each in columns for n in range(each.num_chunks)]
                # Arrow refuses to join over 2 GB of text.
                with suppress(pa.ArrowInvalid):
                    yield alike, pa.concat_arrays(chunks)


def map_columns(
    function: Callable[[int, Any], Outcome],
    source: Source,
    positions: Sequence[int],
    read_uncoded: Callable[[Block], dict[int, Any]] = lambda _: {},
) -> list[Outcome]:
    """Call a function, on threads, with each column's position and its `Symbols`.

    If `read_uncoded` gives something for a column, the function gets that in their place.
    """
    step = max(1, CELLS_PER_BLOCK // source.n_rows)

    def code_alone(position: int, cells: Cells) -> Symbols:
        try:
            return code_cells(cells)
        except (pa.ArrowNotImplementedError, TypeError) as error:
            raise PawlakError(
                f"Column {source.names[position]!r} holds lists or other compound values. "
                "Give it the role ignore, or turn each cell into text."
            ) from error

    def map_block(first: int) -> list[Outcome]:
        if len(positions) > 8 * step:
            progress.report(f"Reading column {first + 1:,} of {len(positions):,}")
        block = Block(source, positions[first : first + step])
        done = read_uncoded(block)
        for alike, joined in block.joined([p for p in block.positions if p not in done]):
            done.update(zip(alike, _code_together(joined, len(alike)), strict=True))
        outcomes = [
            function(p, done[p] if p in done else code_alone(p, block[p])) for p in block.positions
        ]
        source.storage.release()
        return outcomes

    firsts = range(0, len(positions), step)
    # Short columns spend their time in Python, where threads only get in each other's way.
    cells = len(positions) * source.n_rows // 4 if source.n_rows >= SHARED_ROWS else 0
    with source.storage.limiting_threads(source.n_rows):
        return [each for block in parallel_map(map_block, firsts, cells=cells) for each in block]


def _code_together(joined: pa.Array, count: int) -> list[Symbols]:
    """Code joined columns as `code_cells` would code each: by its values' first appearance."""
    whole, values = code_cells(joined, is_block=True)
    columns, first_rows = by_first_appearance(whole, count)
    used = whole.codes[first_rows]
    listed: pa.Array = values.take(used)
    # Columns with the same values share one array of them, which is slow to make.
    shared: dict[bytes, pa.Array] = {}
    symbols, first, keys, width = [], 0, used.tobytes(), used.itemsize
    for column in columns:
        if (key := keys[first * width : (first + column.size) * width]) not in shared:
            shared[key] = own_copy(listed.slice(first, column.size))
        symbols.append(Symbols(column, shared[key]))
        first += column.size
    return symbols


def measured_columns(
    groups: list[Joined], cleaner: Cleaner | None
) -> Iterator[tuple[list[int], Numbers, str]]:
    """Read the short columns that plainly hold many different fractions, without coding them.

    Yield the positions of like columns, a row of numbers for each, and their decimal mark. Text is
    read only if there is a cleaner.
    """
    for positions, joined in groups:
        meanings = Meanings(joined) if pa.types.is_floating(joined.type) else None
        if cleaner and is_text(joined.type):
            positions, joined = _starting_with_fractions(positions, joined)
            meanings = cleaner.fractions(joined) if positions else None
        if not meanings:
            continue
        # Adding zero turns -0.0 into 0.0, as coding does.
        numbers = on_number_line(meanings.values).reshape(len(positions), -1) + 0.0
        first = np.sort(numbers[:, :FIRST_NUMBERS])
        has_many = (first[:, 1:] > first[:, :-1]).sum(axis=1) >= MOST_REPEATED_FRACTIONS
        if (is_kept := has_many & (np.floor(first) < first).any(axis=1)).any():
            kept = numbers if is_kept.all() else numbers[is_kept]
            yield list(compress(positions, is_kept)), kept, meanings.decimal


def _starting_with_fractions(positions: list[int], joined: pa.Array) -> Joined:
    """Those of some joined columns of text that have a fraction among their first cells."""
    n_rows = len(joined) // len(positions)
    rows = np.arange(0, len(joined), n_rows)[:, None] + np.arange(min(n_rows, FIRST_TEXTS))
    matches = pc.match_substring_regex(joined.take(rows.ravel()), FRACTION)
    is_kept = matches.to_numpy(zero_copy_only=False).astype(bool).reshape(rows.shape).any(axis=1)
    kept = list(compress(positions, is_kept))
    return kept, joined.filter(is_kept.repeat(n_rows)) if 0 < len(kept) < len(rows) else joined
