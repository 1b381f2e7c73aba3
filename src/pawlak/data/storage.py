"""How much memory a table may use, and keeping its columns on disk when that is too little."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pyarrow as pa

from pawlak import progress
from pawlak.errors import PawlakError
from pawlak.kernels.runtime.memory import available_memory, parse_size, resident_memory, size_text
from pawlak.kernels.runtime.spill import Array, Spill
from pawlak.kernels.runtime.threads import thread_count, thread_pool

# What a process takes with the libraries loaded and the kernels compiled, and what loading or
# compiling more kernels and buffering a file add to one that holds that much already.
BASELINE = 370 * 1000**2
MARGIN = 120 * 1000**2
# For the cascade tasks, or for one column while it is read, cleaned and binned.
BYTES_PER_ROW = 48
# For codes, their row-major copy, and a column of text that turns into numbers.
BYTES_PER_CELL = 4
# For a column's arrays and what is known of it, however short it is.
BYTES_PER_COLUMN = 4000


def _allow(n_bytes: int) -> str:
    return f"Allow more with --memory {size_text(n_bytes).replace(' ', '')}"


@dataclass(frozen=True, eq=False)
class Budget:
    """A limit on the whole process, and what is `spare` for the table under it."""

    limit: int
    spare: int
    given: bool
    _spill: Spill = field(default_factory=Spill)

    @classmethod
    def of(cls, memory: int | str | None) -> Self:
        """A budget of this size. By default, it is most of what the machine has free."""
        held = resident_memory()
        limit = held + available_memory() * 4 // 5 if memory is None else parse_size(memory)
        return cls(limit, limit - max(BASELINE, held + MARGIN), memory is not None)

    def require(self, n_rows: int, title: str, at_least: bool = False) -> None:
        """Refuse a table whose rows alone do not fit."""
        if self.given or n_rows > 100_000:
            rows = f"{'at least ' if at_least else ''}{n_rows:,} rows"
            self._require(BYTES_PER_ROW * n_rows, f"{title} has {rows}", "rows")

    def require_columns(self, n_columns: int, bytes_each: int, title: str) -> None:
        """Refuse a table whose columns alone do not fit. `MARGIN` covers the first thousands."""
        if (needed := n_columns * bytes_each - MARGIN // 4) > 0:
            self._require(needed, f"{title} has {n_columns:,} columns", "columns")

    def _require(self, n_bytes: int, subject: str, parts: str) -> None:
        if (short := n_bytes - self.spare) > 0:
            needed = int((self.limit + short) * 1.01)
            has = "the budget is" if self.given else "what is free comes to"
            raise PawlakError(
                f"{subject} and needs {size_text(needed)} of memory, but {has} "
                f"{size_text(self.limit)}. {_allow(needed)} or use fewer {parts}."
            )

    def is_tight(self, n_rows: int, n_columns: int) -> bool:
        """Whether a table's columns must stay on disk."""
        return n_rows * (2 * BYTES_PER_ROW + BYTES_PER_CELL * n_columns) > self.spare // 2

    @contextmanager
    def few_threads(self, n_rows: int) -> Iterator[None]:
        """Work on no more columns at once than fit."""
        affordable = max(1, self.spare // (BYTES_PER_ROW * n_rows))
        with thread_pool(affordable if affordable < thread_count() else None):
            yield

    @contextmanager
    def holding_model(self, working_bytes: int) -> Iterator[None]:
        """Stop a model, which cannot go to disk, before it outgrows the budget."""
        self.release()
        before = resident_memory()

        def check(expected: int = 0) -> None:
            # Finishing a model copies what has been made of it.
            now = resident_memory()
            if (needed := now + max(expected, now - before - working_bytes)) > self.limit:
                raise PawlakError(
                    f"The model needs over {size_text(needed)} of memory, and the budget is "
                    f"{size_text(self.limit)}. {_allow(2 * needed)} or use fewer attributes."
                )

        check(working_bytes)
        with progress.watched(check):
            yield

    def park(self, array: Array) -> Array:
        """The same array, on disk."""
        return self._spill.put(array)

    def park_table(self, table: pa.Table) -> Any:
        """The same Arrow table, on disk."""
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table)
        stored = self.park(np.frombuffer(sink.getvalue(), np.uint8))
        return pa.ipc.open_stream(pa.py_buffer(stored)).read_all()

    def park_column(self, cells: Any) -> Any:
        """The same Arrow column, on disk."""
        parked = self.park_table(pa.table({"cells": cells}))[0]
        self.release()
        return parked

    def release(self) -> None:
        """Give back the pages that were read from disk, and the memory that Arrow has freed."""
        self._spill.release()
        pa.default_memory_pool().release_unused()
