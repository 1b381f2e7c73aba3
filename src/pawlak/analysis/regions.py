"""The positive region, the boundary, and each decision's approximations."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from pawlak.analysis.result import Result
from pawlak.data.source import Name
from pawlak.kernels.partition.cascade import Cascade
from pawlak.reduction.problem import analysing, inconsistent_classes, undivided
from pawlak.spark.table import ClusterTable
from pawlak.table.decision_table import DecisionTable

Positions: TypeAlias = NDArray[np.int64]


class Approximations(Mapping[Any, Positions]):
    """Rows for each decision, made on demand: upper approximations can be classes × rows."""

    def __init__(self, decisions: list[Any], rows_of: Callable[[int], Positions]) -> None:
        self._codes = {decision: code for code, decision in enumerate(decisions)}
        self._rows_of = rows_of

    def __getitem__(self, decision: Any) -> Positions:
        return self._rows_of(self._codes[decision])

    def __iter__(self) -> Iterator[Any]:
        return iter(self._codes)

    def __len__(self) -> int:
        return len(self._codes)

    def __repr__(self) -> str:
        return f"<Approximations of {len(self):,} decisions>"


@dataclass(frozen=True, repr=False, eq=False)
class Regions(Result):
    """What a set of attributes decides. Rows are given as ascending positions from 0."""

    attributes: tuple[Name, ...]
    _classes: Cascade

    @cached_property
    def _decided(self) -> NDArray[np.bool_]:
        decided = np.ones(self.table.n_rows, np.bool_)
        decided[self._classes.rows] = False
        return decided

    @cached_property
    def positive_region(self) -> Positions:
        """The rows whose decision follows from the attributes."""
        return self.table.positions(np.flatnonzero(self._decided))

    @cached_property
    def boundary(self) -> Positions:
        """The inconsistent rows: each equals, on the attributes, a row with another decision."""
        return self.table.positions(np.flatnonzero(~self._decided))

    @property
    def dependency(self) -> float:
        """The positive region's share of the rows."""
        return len(self.positive_region) / self.table.n_rows

    @property
    def is_consistent(self) -> bool:
        """Whether the boundary is empty."""
        return not len(self.boundary)

    @cached_property
    def inconsistent_groups(self) -> list[Positions]:
        """The boundary, class by class, the largest first."""
        return self.largest_groups(len(self._classes))

    def largest_groups(self, count: int) -> list[Positions]:
        """The first few of `inconsistent_groups`, without making the rest."""
        rows, starts = self._classes.rows, self._classes.starts
        if not self._classes:
            return []
        first_rows = np.minimum.reduceat(rows, starts[:-1])
        order = np.lexsort((first_rows, -self._classes.sizes.astype(np.int64)))[:count]
        return [self.table.positions(np.sort(rows[starts[t] : starts[t + 1]])) for t in order]

    @property
    def n_inconsistent_groups(self) -> int:
        """How many classes the boundary has."""
        return len(self._classes)

    @property
    def lower(self) -> Approximations:
        """For each decision, the rows that certainly have it."""
        return Approximations(self.table.decision_values, self._lower)

    @property
    def upper(self) -> Approximations:
        """For each decision, the rows that possibly have it."""
        return Approximations(self.table.decision_values, self._upper)

    def sizes(self) -> dict[Any, tuple[int, int, int]]:
        """For each decision, its number of rows and the sizes of its lower and upper sets."""
        if not self.table.decision:
            return {}
        (codes, size), classes = self.table.decision_column, self._classes
        segments = classes.segment_starts()[:-1]
        class_sizes = classes.sizes[classes.starts.searchsorted(segments, "right") - 1]
        possible = np.bincount(codes[classes.rows[segments]], class_sizes, size).astype(np.int64)
        lower = np.bincount(codes[self._decided], minlength=size)
        counts = np.column_stack([np.bincount(codes), lower, lower + possible]).tolist()
        return dict(zip(self.table.decision_values, map(tuple, counts), strict=True))

    def _lower(self, code: int) -> Positions:
        return self.table.positions(np.flatnonzero(self._decided & (self._classes.labels == code)))

    def _upper(self, code: int) -> Positions:
        classes = self._classes
        possible = classes.labels == code
        if classes:
            touched = np.logical_or.reduceat(possible[classes.rows], classes.starts[:-1])
            possible[classes.rows] = touched.repeat(classes.sizes)
        return self.table.positions(np.flatnonzero(possible))

    def __repr__(self) -> str:
        return (
            f"<Regions: {len(self.positive_region):,} rows in the positive region, "
            f"{len(self.boundary):,} in the boundary>"
        )


def regions(
    table: DecisionTable,
    attributes: Name | Iterable[Name] | None = None,
    *,
    threads: int | None = None,
) -> Regions:
    """Find which rows these attributes decide. By default, all the conditions are used.

    >>> found = regions(DecisionTable({"a": [0, 0, 1], "d": ["no", "yes", "yes"]}))
    >>> found.lower["yes"].tolist(), found.upper["yes"].tolist(), found.boundary.tolist()
    ([2], [0, 1, 2], [0, 1])
    """
    if isinstance(table, ClusterTable):
        from pawlak.spark import solver as cluster

        return cast(Regions, cluster.regions(table, attributes))
    with analysing(table, threads):
        if attributes is None:
            return Regions(table, table.conditions, inconsistent_classes(table))
        chosen = table.attributes(attributes)
        classes = undivided(table).refine(table.columns.stream(chosen))
        return Regions(table, table.names(chosen), classes)
