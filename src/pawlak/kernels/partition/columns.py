"""Columns of integer codes, which are all that kernels know of a table."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.runtime.threads import thread_count

Codes: TypeAlias = NDArray[np.unsignedinteger[Any]]
# Row numbers; a label for each row; and any other 32-bit counts or positions.
Rows: TypeAlias = NDArray[np.uint32]
Labels: TypeAlias = NDArray[np.uint32]
UInts: TypeAlias = NDArray[np.uint32]
Ints: TypeAlias = NDArray[np.int64]
# Integers if they are all whole, and otherwise floats. The same goes for sums of them.
Weights: TypeAlias = NDArray[Any]

# What a kernel is given where every row counts once.
NO_WEIGHTS = np.empty(0, np.int64)


class Column(NamedTuple):
    """One code a row. The codes are 0 to `size - 1`, in the narrowest type that holds them."""

    codes: Codes
    size: int


def code_type(size: int) -> type[np.unsignedinteger[Any]]:
    """The narrowest type for `size` different codes."""
    return np.uint8 if size <= 1 << 8 else np.uint16 if size <= 1 << 16 else np.uint32


def _listed(columns: Sequence[Column], wanted: list[int]) -> list[Column]:
    return [columns[index] for index in wanted]


class Columns:
    """Numbered columns of equal length, each loaded when it is first used."""

    def __init__(self, count: int, n_rows: int, load: Callable[[list[int]], list[Column]]) -> None:
        self.n_rows = n_rows
        self._count = count
        self._load = load
        self._loaded: dict[int, Column] = {}

    @classmethod
    def of(cls, columns: Sequence[Column], n_rows: int) -> "Columns":
        """Wrap columns that are already coded."""
        return cls(len(columns), n_rows, partial(_listed, columns))

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, attribute: int) -> Column:
        return self.take([attribute])[0]

    def take(self, attributes: Sequence[int]) -> list[Column]:
        """These columns, loading all the missing ones in one go."""
        loaded = self._loaded
        if missing := [attribute for attribute in attributes if attribute not in loaded]:
            loaded.update(zip(missing, self._load(missing), strict=True))
        return [loaded[attribute] for attribute in attributes]

    def stream(self, attributes: Sequence[int]) -> Iterator[Column]:
        """Yield these columns, loading only a few ahead, since the caller may stop early."""
        done = 0
        while done < len(attributes):
            ahead = max(thread_count(), done // 4, 50_000 // self.n_rows)
            yield from self.take(attributes[done : done + ahead])
            done += ahead
