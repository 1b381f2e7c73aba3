"""The memory budget, and the storage that keeps a table within it.

Code that holds a large array passes it through a `Storage`, and need not know where it ends up.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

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
# For work on a part of the rows, such as predicting or writing.
BYTES_PER_PART_CELL = 128
FEWEST_ROWS_IN_PART = 1 << 12


def _remedy(n_bytes: int) -> str:
    return f"Allow more with --memory {size_text(n_bytes).replace(' ', '')}"


@dataclass(frozen=True, eq=False)
class Budget:
    """A limit in bytes on the whole process, and how much of it is `spare` for the table."""

    limit: int
    spare: int
    is_given: bool

    @classmethod
    def of(cls, memory: int | str | None) -> Self:
        """A budget of this size. By default, it is most of what the machine has free."""
        held = resident_memory()
        limit = held + available_memory() * 4 // 5 if memory is None else parse_size(memory)
        return cls(limit, limit - max(BASELINE, held + MARGIN), memory is not None)

    def require(self, n_rows: int, title: str, at_least: bool = False) -> None:
        """Raise if a table's rows alone do not fit."""
        if self.is_given or n_rows > 100_000:
            rows = f"{'at least ' if at_least else ''}{n_rows:,} rows"
            self._require(BYTES_PER_ROW * n_rows, f"{title} has {rows}", "rows")

    def require_columns(self, n_columns: int, bytes_each: int, title: str) -> None:
        """Raise if a table's columns alone do not fit. `MARGIN` covers the first thousands."""
        if (needed := n_columns * bytes_each - MARGIN // 4) > 0:
            self._require(needed, f"{title} has {n_columns:,} columns", "columns")

    def _require(self, n_bytes: int, subject: str, parts: str) -> None:
        if (short := n_bytes - self.spare) > 0:
            needed = int((self.limit + short) * 1.01)
            has = "the budget is" if self.is_given else "what is free comes to"
            raise PawlakError(
                f"{subject} and needs {size_text(needed)} of memory, but {has} "
                f"{size_text(self.limit)}. {_remedy(needed)} or use fewer {parts}."
            )

    @cached_property
    def disk(self) -> "Storage":
        """The storage for whatever does not fit."""
        return _DiskStorage(self)

    def storage_for(self, n_rows: int, n_columns: int) -> "Storage":
        """Memory if a table of this shape fits there, and otherwise disk."""
        fits = n_rows * (2 * BYTES_PER_ROW + BYTES_PER_CELL * n_columns) <= self.spare // 2
        return IN_MEMORY if fits else self.disk


class Storage:
    """Where a table's arrays are kept. This base class keeps them in memory, with no limits."""

    on_disk = False

    def keep(self, array: Array) -> Array:
        """Store an array, and give the stored one."""
        return array

    def keep_table(self, table: pa.Table) -> Any:
        """Store an Arrow table, and give the stored one."""
        return table

    def keep_column(self, cells: Any) -> Any:
        """Store an Arrow column, and give the stored one."""
        return cells

    def release(self) -> None:
        """Give back memory that was taken by reading stored arrays."""

    def limiting_threads(self, n_rows: int) -> AbstractContextManager[None]:
        """Within this context, no more columns are worked on at once than fit."""
        return nullcontext()

    def rows_per_part(self, n_rows: int, n_columns: int) -> int:
        """How many whole rows may be worked on at once."""
        return n_rows

    def model_check(self, working_bytes: int) -> Callable[[], None]:
        """A function for training to call at each step. It raises if the budget is exceeded."""
        return lambda: None


IN_MEMORY = Storage()


class _DiskStorage(Storage):
    on_disk = True

    def __init__(self, budget: Budget) -> None:
        self._limit, self._spare, self._spill = budget.limit, budget.spare, Spill()

    def keep(self, array: Array) -> Array:
        return self._spill.put(array)

    def keep_table(self, table: pa.Table) -> Any:
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table)
        stored = self.keep(np.frombuffer(sink.getvalue(), np.uint8))
        return pa.ipc.open_stream(pa.py_buffer(stored)).read_all()

    def keep_column(self, cells: Any) -> Any:
        stored = self.keep_table(pa.table({"cells": cells}))[0]
        self.release()
        return stored

    def release(self) -> None:
        self._spill.release()
        pa.default_memory_pool().release_unused()

    def limiting_threads(self, n_rows: int) -> AbstractContextManager[None]:
        affordable = max(1, self._spare // (BYTES_PER_ROW * n_rows))
        return thread_pool(affordable if affordable < thread_count() else None)

    def rows_per_part(self, n_rows: int, n_columns: int) -> int:
        return max(FEWEST_ROWS_IN_PART, self._spare // (BYTES_PER_PART_CELL * n_columns))

    def model_check(self, working_bytes: int) -> Callable[[], None]:
        self.release()
        before = resident_memory()

        def check(expected: int = 0) -> None:
            # Finishing a model copies what has been made of it.
            now = resident_memory()
            if (needed := now + max(expected, now - before - working_bytes)) > self._limit:
                raise PawlakError(
                    f"The model needs over {size_text(needed)} of memory, and the budget is "
                    f"{size_text(self._limit)}. {_remedy(2 * needed)} or use fewer attributes."
                )

        check(working_bytes)
        return check
