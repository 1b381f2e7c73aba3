"""The cascade: the classes of rows that the attributes so far leave undecided."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Codes, Column, Ints, Labels, Rows, UInts, Weights
from pawlak.kernels.partition.information import n_log_n, n_log_n_table
from pawlak.kernels.partition.splitting import Starts, bits_of, sorted_by_label, split
from pawlak.kernels.runtime.bits import signed
from pawlak.kernels.runtime.compile import kernel
from pawlak.kernels.runtime.spill import Spill, gather, release

# A larger task is first cut by a short key, into parts that fit the cache and share the threads.
MAX_HASHED_TASK = 1 << 16
NO_TABLE = np.empty(0, np.int64)


class Losses(NamedTuple):
    """Three measures of what is undecided, by weight.

    `pairs` counts pairs in one task with different labels, `outside_majority` the rows outside
    their task's majority, and `entropy` the conditional entropy times the rows, in 1 / SCALE bits.
    """

    pairs: float
    outside_majority: float
    entropy: float


@dataclass(frozen=True, slots=True, eq=False)
class Cascade:
    """The open tasks: classes of indiscernible rows that hold more than one label.

    Task t is `rows[starts[t]:starts[t + 1]]`. Its rows are sorted by label, and those of one
    label are a segment. `labels` and any `weights` have an entry for every row of the table.
    """

    labels: Labels
    rows: Rows
    starts: Starts
    weights: Weights | None = None

    @classmethod
    def start(
        cls, labels: Codes, rows: Rows | None = None, weights: Weights | None = None
    ) -> "Cascade":
        """The cascade of no attributes: one task of all these rows, unless they share a label."""
        rows = np.arange(len(labels), dtype=np.uint32) if rows is None else rows
        wide = labels.astype(np.uint32, copy=False)
        if len(rows):
            rows = sorted_by_label(labels, int(labels.max()) + 1, rows)
        if len(rows) and labels[rows[0]] != labels[rows[-1]]:
            return cls(wide, rows, np.array([0, len(rows)], np.uint32), weights)
        return cls(wide, np.empty(0, np.uint32), np.zeros(1, np.uint32), weights)

    @classmethod
    def of_classes(cls, n_rows: int) -> "Cascade":
        """Label each row by itself, so that the tasks are the classes of two rows or more."""
        labels = np.arange(n_rows, dtype=np.uint32)
        return (
            cls(labels, labels, np.array([0, n_rows], np.uint32))
            if n_rows > 1
            else cls.start(labels)
        )

    def __len__(self) -> int:
        """The number of open tasks. With none, the attributes so far decide every label."""
        return len(self.starts) - 1

    def __iter__(self) -> Iterator[Rows]:
        return (self.rows[begin:end] for begin, end in pairwise(self.starts.tolist()))

    @property
    def sizes(self) -> UInts:
        """The number of rows in each task."""
        return self.starts[1:] - self.starts[:-1]

    @property
    def size(self) -> int:
        """The number of open rows."""
        return len(self.rows)

    def open_weight(self, labels_below: float = np.inf) -> float:
        """The weight of the open rows, or of those with a label below this one."""
        if labels_below == np.inf:
            return self.size if self.weights is None else self.weights[self.rows].sum().item()
        is_counted = self.labels.take(self.rows) < labels_below
        if self.weights is None:
            return int(np.count_nonzero(is_counted))
        return self.weights[self.rows[is_counted]].sum().item()  # type: ignore[no-any-return]

    def _with_tasks(self, rows: Rows, starts: Starts) -> "Cascade":
        return Cascade(self.labels, rows, starts, self.weights)

    def segment_starts(self) -> Starts:
        """Where each segment begins in `rows`, and then where the last one ends."""
        labels = self.labels[self.rows]
        begins = np.zeros(len(labels) + 1, np.bool_)
        begins[1:-1] = labels[1:] != labels[:-1]
        begins[self.starts] = True
        return np.flatnonzero(begins).astype(np.uint32)

    def examples(self) -> tuple[Ints, Rows]:
        """For each segment, the number of its task and its first row."""
        segments = self.segment_starts()[:-1]
        return self.starts.searchsorted(segments, "right") - 1, self.rows[segments]

    def segment_weights(self) -> tuple[Weights, Ints]:
        """The weight of each segment, and where each task begins among them and the last ends."""
        segments = self.segment_starts().astype(np.int64)
        bounds = segments.searchsorted(self.starts)
        if self.weights is None or not self:
            return np.diff(segments), bounds
        return np.add.reduceat(self.weights[self.rows], segments[:-1]), bounds

    def earlier_opponents(self) -> tuple[Starts, Starts]:
        """For each position in `rows`, the start and end of its task's earlier segments."""
        segments = self.segment_starts()
        return self.starts[:-1].repeat(self.sizes), segments[:-1].repeat(np.diff(segments))

    def count_pairs(self) -> int:
        """How many pairs of rows share a task and differ in label, whatever their weights."""
        return _totals(self.rows, self.starts, self.labels, NO_TABLE)[0]

    def losses(self) -> Losses:
        """Measure the conflicts that are left in the open tasks."""
        if self.weights is None:
            table = n_log_n_table(len(self.labels))
            return Losses(*_totals(self.rows, self.starts, self.labels, table))
        if not self:
            return Losses(0, 0, 0)
        weights, bounds = self.segment_weights()
        segments = weights.astype(np.float64)
        tasks = np.add.reduceat(segments, bounds[:-1])
        return Losses(
            (np.square(tasks).sum() - np.square(segments).sum()) / 2,
            tasks.sum() - np.maximum.reduceat(segments, bounds[:-1]).sum(),
            n_log_n(tasks).sum() - n_log_n(segments).sum(),
        )

    def conflict_on(self, column: Column) -> tuple[int, int] | None:
        """Two rows of one task that differ in label and in this column, if there are any."""
        if (task := _first_varying(self.rows, self.starts, column.codes)) < 0:
            return None
        rows = self.rows[self.starts[task] : self.starts[task + 1]]
        codes, labels = gather(column.codes, rows), self.labels[rows]
        # Some row differs from the first on both counts, or else two rows each differ on one.
        other_code, other_label = codes != codes[0], labels != labels[0]
        both = other_code & other_label
        places = [0, both.argmax()] if both.any() else [other_code.argmax(), other_label.argmax()]
        one, other = sorted(rows[places].tolist())
        return one, other

    def conflict(self) -> tuple[int, int]:
        """Two rows of one task that differ in label, in ascending order."""
        task = int(self.rows[self.starts[:-1]].argmin())
        one, other = int(self.rows[self.starts[task]]), int(self.rows[self.starts[task + 1] - 1])
        return min(one, other), max(one, other)

    def is_split_by(self, column: Column) -> bool:
        """Whether some task holds two of the column's values."""
        varies = _first_varying(self.rows, self.starts, column.codes) >= 0
        release(column.codes)
        return varies

    def with_own_labels(self) -> "Cascade":
        """The same tasks with a distinct label on each row, so refining drops only single rows."""
        return Cascade(np.arange(len(self.labels), dtype=np.uint32), self.rows, self.starts)

    def distinct(self, columns: Iterable[Column]) -> "Cascade":
        """The tasks with one unweighted row for each set of rows that are equal on the columns."""
        repeats = self.with_own_labels().refine(columns)
        wanted = np.ones(len(self.labels), np.bool_)
        wanted[repeats.rows] = False
        wanted[repeats.rows[repeats.starts[:-1]]] = True
        places = np.flatnonzero(wanted[self.rows])
        return Cascade(
            self.labels, self.rows[places], places.searchsorted(self.starts).astype(np.uint32)
        )

    def spilled(self) -> "Cascade":
        """A copy on disk, in a temporary file that is removed with it."""
        spill = Spill()
        return self._with_tasks(spill.put(self.rows), spill.put(self.starts))

    def thinned(self, share: float, smallest_task: int) -> "Cascade":
        """A fixed sample of about this share of the rows. No task is cut below the given size."""
        return self._with_tasks(*_thin(self.rows, self.starts, share, smallest_task))

    def largest_task(self) -> "Cascade":
        """A cascade of the largest task alone."""
        begin, end = self.starts[(task := self.sizes.argmax()) : task + 2]
        return self._with_tasks(self.rows[begin:end], np.array([0, end - begin], np.uint32))

    def refine(self, columns: Iterable[Column]) -> "Cascade":
        """Split the tasks by these columns. No more of them are read once every task is gone."""
        if not self:
            return self
        cascade, room = self, 0
        batch: list[Column] = []
        for column in columns:
            bits = bits_of(column)
            if batch and bits > room:
                cascade, batch = cascade._split(batch), []
                if not cascade:
                    break
            if bits:
                room = (room if batch else cascade._key_bits()) - bits
                batch.append(column)
        return cascade._split(batch) if batch else cascade

    def _key_bits(self) -> int:
        """How many bits of columns to split by at once: few while the tasks are huge."""
        has_huge_tasks = len(self.rows) > MAX_HASHED_TASK * len(self)
        return 10 if has_huge_tasks else 63

    def _split(self, columns: Sequence[Column]) -> "Cascade":
        refined = self._with_tasks(*split(self.rows, self.starts, self.labels, columns))
        release(self.rows)
        return refined


@kernel
def _first_varying(rows: Rows, starts: Starts, codes: Codes) -> int:
    """The first task in which `codes` has two values, or -1."""
    for task in range(len(starts) - 1):
        for place in range(starts[task] + 1, starts[task + 1]):
            if codes[rows[place]] != codes[rows[place - 1]]:
                return task
    return -1


@kernel
def _totals(
    rows: Rows, starts: Starts, labels: Labels, n_log_n: NDArray[np.int64]
) -> tuple[int, int, int]:
    """The fields of `Losses` for unweighted rows. The entropy is 0 if the table is empty."""
    pairs = outside_majority = entropy = 0
    for task in range(len(starts) - 1):
        begin, end = signed(starts[task]), signed(starts[task + 1])
        first, majority = begin, 0
        while first < end:
            # Segments are sorted by label, so a long one's end is found by doubling and halving.
            label, size, stride = labels[rows[first]], 1, 1
            while stride:
                inside = (
                    first + size + stride <= end
                    and labels[rows[first + size + stride - 1]] == label
                )
                size, stride = (size + stride, 2 * stride) if inside else (size, stride // 2)
            pairs += size * (first - begin)
            entropy -= n_log_n[size] if len(n_log_n) else 0
            first, majority = first + size, max(majority, size)
        outside_majority += end - begin - majority
        entropy += n_log_n[end - begin] if len(n_log_n) else 0
    return pairs, outside_majority, entropy


@kernel
def _thin(rows: Rows, starts: Starts, share: float, smallest: int) -> tuple[Rows, Starts]:
    """About this share of the rows: part of each large task, and some of the small ones.

    A sampled task keeps its first and last rows, so it still holds a conflict.
    """
    kept = np.empty(len(rows), np.uint32)
    kept_starts = np.zeros(len(starts), np.uint32)
    n_kept, n_tasks, credit = 0, 0, float(smallest)
    for task in range(len(starts) - 1):
        begin, size = signed(starts[task]), signed(starts[task + 1] - starts[task])
        wanted = max(int(size * share), min(size, smallest))
        credit += size * share
        if credit >= wanted:
            credit -= wanted
            for stride in range(wanted):
                kept[n_kept + stride] = rows[begin + stride * (size - 1) // (wanted - 1)]
            n_kept += wanted
            n_tasks += 1
            kept_starts[n_tasks] = n_kept
    return kept[:n_kept], kept_starts[: n_tasks + 1]
