"""One problem for every meaning of "reduct": relabel the rows, then determine the label.

Only this module knows about inconsistency. A consistent class keeps its decision as its label.
An inconsistent class gets a fresh label, and one row stands for it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pawlak.choices import Preserve
from pawlak.data.source import Name, abridge, listed_names
from pawlak.errors import NoReductError, PawlakError, require_choice
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.runtime.threads import thread_pool
from pawlak.spark.table import ClusterTable, not_on_a_cluster
from pawlak.table.decision_table import DecisionTable

Witness: TypeAlias = tuple[int, int]


def _one_shared_label(classes: Cascade) -> NDArray[Any]:
    return np.zeros(len(classes), np.uint32)


def _a_label_each(classes: Cascade) -> NDArray[Any]:
    return np.arange(len(classes), dtype=np.uint32)


def _a_label_per_decision_set(classes: Cascade) -> NDArray[Any]:
    segments = classes.segment_starts()
    decisions = classes.labels[classes.rows[segments[:-1]]]
    return _number_sequences(decisions, segments.searchsorted(classes.starts))


def _a_label_per_distribution(classes: Cascade) -> NDArray[Any]:
    segments = classes.segment_starts()
    bounds = segments.searchsorted(classes.starts)
    counts = np.diff(segments)
    counts //= np.gcd.reduceat(counts, bounds[:-1]).repeat(np.diff(bounds))
    decisions = classes.labels[classes.rows[segments[:-1]]]
    return _number_sequences(decisions.astype(np.uint64) << 32 | counts, bounds)


def _number_sequences(items: NDArray[Any], bounds: NDArray[np.intp]) -> NDArray[Any]:
    """Give equal runs `items[bounds[i]:bounds[i + 1]]` equal numbers."""
    buffers = [None, pa.py_buffer(bounds.astype(np.int64) * items.itemsize), pa.py_buffer(items)]
    runs = pa.Array.from_buffers(pa.large_binary(), len(bounds) - 1, buffers)
    return np.asarray(runs.dictionary_encode().indices)


RELABELLINGS: dict[str, Callable[[Cascade], NDArray[Any]]] = {
    "positive-region": _one_shared_label,
    "generalized-decision": _a_label_per_decision_set,
    "distribution": _a_label_per_distribution,
    "discernibility": _a_label_each,
}


@dataclass(frozen=True)
class Constraints:
    """Attributes that a reduct must hold, needed or not, and those that it must not."""

    required: tuple[int, ...] = ()
    excluded: tuple[int, ...] = ()

    @classmethod
    def of(
        cls, table: DecisionTable, require: Name | Iterable[Name], exclude: Name | Iterable[Name]
    ) -> "Constraints":
        """Constraints from names. A column that was set aside is excluded already."""
        required = table.attributes(require)
        excluded = table.attributes(n for n in listed_names(exclude) if not table.is_set_aside(n))
        if both := table.names(set(required) & set(excluded)):
            raise PawlakError(f"{both[0]!r} is both required and excluded. Choose one.")
        return cls(tuple(required), tuple(excluded))

    def __bool__(self) -> bool:
        return bool(self.required or self.excluded)

    def free(self, attributes: Sequence[int]) -> Sequence[int]:
        """Those of the attributes that are left to choose from."""
        settled = {*self.required, *self.excluded}
        return [a for a in attributes if a not in settled] if settled else attributes


def no_reduct(table: DecisionTable, constraints: Constraints, rows: Witness) -> NoReductError:
    """The error for two rows, by position, that only excluded attributes tell apart."""
    excluded = table.names(constraints.excluded)
    differing = [name for name in excluded if len({table.value(name, row) for row in rows}) > 1]
    one, other = map(table.source.row_number, rows)
    return NoReductError(
        f"No reduct is left: rows {one} and {other} must be told apart, and differ only in "
        f"{abridge(differing)}. Stop excluding {'one of these' if differing[1:] else 'it'}.",
        rows,
    )


@dataclass(frozen=True, eq=False)
class Problem:
    """A table whose labels the attributes determine. `relabelled` is all its rows as one task."""

    table: DecisionTable
    preserve: Preserve
    relabelled: Cascade
    inconsistent: Cascade
    constraints: Constraints = Constraints()

    @classmethod
    def of(
        cls, table: DecisionTable, preserve: Preserve, inconsistent: Cascade | None = None
    ) -> "Problem":
        """Relabel a table, given its inconsistent classes if they are already known."""
        require_choice("preserve", preserve, RELABELLINGS)
        if inconsistent is None:
            inconsistent = inconsistent_classes(table)
        if not inconsistent:
            return cls(table, preserve, undivided(table), inconsistent)
        fresh = RELABELLINGS[preserve](inconsistent)
        representatives = inconsistent.rows[inconsistent.starts[:-1]]
        labels = inconsistent.labels.copy()
        labels[representatives] = table.decision_column.size + fresh
        taking_part = np.ones(table.n_rows, np.bool_)
        taking_part[inconsistent.rows] = False
        taking_part[representatives] = True
        rows = np.flatnonzero(taking_part).astype(np.uint32)
        return cls(table, preserve, Cascade.start(labels, rows), inconsistent)

    def under(self, constraints: Constraints) -> "Problem":
        """The same problem with other constraints, provided that they leave a reduct."""
        problem = replace(self, constraints=constraints)
        if constraints.excluded and (left := problem.refine(problem.start, problem.attributes)):
            raise no_reduct(self.table, constraints, self.witness(left.conflict()))
        return problem

    def cut_down(self, attributes: Sequence[int]) -> "Problem":
        """The problem of keeping only what these attributes, and the required ones, achieve."""
        classes = self.refine(undivided(self.table), [*self.constraints.required, *attributes])
        return replace(Problem.of(self.table, self.preserve, classes), constraints=self.constraints)

    @cached_property
    def start(self) -> Cascade:
        """The cascade before any attribute is chosen."""
        return self.refine(self.relabelled, self.constraints.required)

    @property
    def attributes(self) -> Sequence[int]:
        """The attributes to choose from."""
        return self.constraints.free(range(len(self.table.columns)))

    def refine(self, cascade: Cascade, attributes: Sequence[int]) -> Cascade:
        """Split a cascade's tasks by these attributes."""
        return cascade.refine(self.table.columns.stream(attributes))

    def positive_region(self, cascade: Cascade | None = None) -> int:
        """How many rows are decided where this cascade is left, or by all the attributes."""
        consistent = self.table.n_rows - len(self.inconsistent.rows)
        if not cascade:
            return consistent
        if not self.inconsistent:
            return consistent - len(cascade.rows)
        return consistent - cascade.count_rows(self.table.decision_column.size)

    def witness(self, rows: Witness) -> Witness:
        """Two conflicting rows as a user should see them: with different decisions."""
        one, other = rows
        decisions, classes = self.inconsistent.labels, self.inconsistent
        if decisions[one] == decisions[other]:
            # One of them stands for an inconsistent class, whose last row has another decision.
            task = np.flatnonzero(np.isin(classes.rows[classes.starts[:-1]], rows))[0]
            one = other if classes.rows[classes.starts[task]] == one else one
            other = int(classes.rows[classes.starts[task + 1] - 1])
        first, second = self.table.positions(sorted((one, other))).tolist()
        return first, second

    def witnesses(self, conflicts: dict[int, Witness]) -> dict[Name, Witness]:
        """Each attribute's witness, by name and in column order."""
        names = self.table.conditions
        return {names[a]: self.witness(rows) for a, rows in sorted(conflicts.items())}


# Tables do not change, so a second question about one need not find these again.
_undivided: WeakKeyDictionary[DecisionTable, Cascade] = WeakKeyDictionary()
_inconsistent: WeakKeyDictionary[DecisionTable, Cascade] = WeakKeyDictionary()


def undivided(table: DecisionTable) -> Cascade:
    """All the rows as one task, grouped by decision."""
    if table not in _undivided:
        _undivided[table] = Cascade.start(table.decision_column.codes)
    return _undivided[table]


def inconsistent_classes(table: DecisionTable) -> Cascade:
    """The classes of rows that are equal on every condition yet differ in decision."""
    if table not in _inconsistent:
        rightmost_first = range(len(table.columns))[::-1]
        _inconsistent[table] = undivided(table).refine(table.columns.stream(rightmost_first))
    return _inconsistent[table]


@contextmanager
def analysing(
    table: DecisionTable, threads: int | None, *, cluster: bool = False
) -> Iterator[None]:
    """What every public call does first: check that it got a table, and start the threads.

    A table on a cluster is refused, unless the caller can work with one.
    """
    if not isinstance(table, DecisionTable):
        raise PawlakError(
            f"Expected a DecisionTable, not a {type(table).__name__}. Wrap a frame with "
            "pawlak.DecisionTable(frame), or open a file with pawlak.read(path)."
        )
    if isinstance(table, ClusterTable) and not cluster:
        not_on_a_cluster()
    with thread_pool(threads):
        yield
