"""Results that come from a search a batch at a time."""

import math
from collections.abc import Callable, Iterator
from typing import NoReturn, Self, TypeAlias, TypeVar

from pawlak import progress
from pawlak.analysis.arguments import analysing
from pawlak.errors import PawlakError
from pawlak.reduction.deadline import OutOfTimeError
from pawlak.table.decision_table import DecisionTable

Item = TypeVar("Item")
# A batch's number of items, and a function that builds the first n of them.
LazyBatch: TypeAlias = tuple[int, Callable[[int], Iterator[Item]]]


class Stream(Iterator[Item]):
    """A lazy iterator that knows whether a limit cut it short."""

    def __init__(
        self,
        table: DecisionTable,
        batches: Iterator[LazyBatch[Item]],
        threads: int | None,
        limit: float = math.inf,
    ) -> None:
        self.table, self.found, self.complete = table, 0, False
        self._batches: Iterator[LazyBatch[Item]] | None = batches
        self._threads, self._limit = threads, limit
        self._ready: Iterator[Item] = iter(())
        self._n_searched = 0

    @property
    def notes(self) -> tuple[str, ...]:
        """What was done to the table before it was analysed."""
        return self.table.notes

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Item:
        while (item := next(self._ready, None)) is None:
            with analysing(self.table, self._threads):
                batch = self._next_batch()
            if batch is None:
                raise StopIteration
            size, build = batch
            self._ready = build(size)
        self.found += 1
        return item

    def count(self) -> int:
        """Run to the end without building the items, and give their number."""
        self._ready = iter(())
        with analysing(self.table, self._threads):
            while self._next_batch():
                progress.report(f"Counting: {self._n_searched:,} so far")
        self.found = self._n_searched
        return self.found

    def _next_batch(self) -> LazyBatch[Item] | None:
        # Put back only on success, so that an interrupted search is never taken for a whole one.
        batches, self._batches = self._batches, None
        if batches is None:
            return None
        try:
            size, build = next(batches)
        except (StopIteration, OutOfTimeError) as ending:
            self.complete = isinstance(ending, StopIteration)
            return None
        if self._n_searched + size > self._limit:
            size = int(self._limit) - self._n_searched
        else:
            self._batches = batches
        self._n_searched += size
        return size, build

    def __reduce__(self) -> NoReturn:
        raise PawlakError("A running search cannot be pickled. Pickle its list() or to_frame().")

    def __repr__(self) -> str:
        state = "complete" if self.complete else "running" if self._batches else "incomplete"
        return f"<{type(self).__name__}: {self.found:,} found, {state}>"
