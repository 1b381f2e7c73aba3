"""The positive region, the boundary, and each decision's approximations."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias, cast

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pawlak.analysis.arguments import analysing
from pawlak.analysis.result import Result
from pawlak.choices import Preserve
from pawlak.data.source import Name
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Ints, Rows, Weights
from pawlak.kernels.trees.grid import owners_of
from pawlak.relations.base import Boundary
from pawlak.relations.dominance import Dominance, DominanceBoundary, Union
from pawlak.relations.precision import LOWER, UPPER, Distribution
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
    """What a set of attributes decides. Rows are given as ascending positions from 0.

    Attributes
    ----------
    attributes : tuple
        The attributes that rows were compared by.
    n_decided : int or float
        The size of the positive region, in which rows count by their weights.
    """

    attributes: tuple[Name, ...]
    n_decided: float
    _attribute_numbers: list[int] | None

    @cached_property
    def _boundary(self) -> Boundary:
        return self.table.relation.boundary(self._attribute_numbers)

    @cached_property
    def _examples(self) -> tuple[Ints, Rows]:
        return self._boundary.examples()

    @cached_property
    def _is_decided(self) -> NDArray[np.bool_]:
        undecided = self._boundary.rows
        is_decided = np.ones(self.table.n_rows, np.bool_)
        is_decided[undecided] = False
        return is_decided

    @cached_property
    def positive_region(self) -> Positions:
        """The rows whose decision follows from the attributes."""
        return self.table.data.positions(np.flatnonzero(self._is_decided))

    @cached_property
    def boundary(self) -> Positions:
        """The inconsistent rows, each of which is not told from a row with another decision."""
        return self.table.data.positions(np.flatnonzero(~self._is_decided))

    @cached_property
    def degrees(self) -> NDArray[np.float64]:
        """How far each row of the input is decided: 0 or 1, or under the fuzzy relation, between.

        A row that was left out has NaN.
        """
        degrees, table = np.full(self.table.source.n_rows, np.nan), self.table
        degrees[table.data.positions(np.arange(table.n_rows))] = table.relation.degrees(
            self._boundary
        )
        return degrees

    @property
    def dependency(self) -> float:
        """The positive region's share of the rows, which is the mean of `degrees`."""
        return self.n_decided / self.table.total_weight

    @property
    def is_consistent(self) -> bool:
        """Whether the boundary is empty."""
        return self.n_decided == self.table.total_weight

    @cached_property
    def inconsistent_groups(self) -> list[Positions]:
        """The boundary, class by class, the largest first.

        With any relation but equality, a group is an undecided row, its copies, and rows of other
        decisions that it is not told from.
        """
        return self.largest_groups(self.n_inconsistent_groups)

    def largest_groups(self, count: int) -> list[Positions]:
        """The first few of `inconsistent_groups`, without making the rest."""
        rows, starts = self._boundary.rows, self._boundary.starts
        if not len(rows):
            return []
        groups, examples = self._examples
        firsts = groups.searchsorted(np.arange(len(starts)))
        order = np.lexsort((np.minimum.reduceat(rows, starts[:-1]), -self._group_weights))[:count]
        members = (
            np.union1d(rows[starts[g] : starts[g + 1]], examples[firsts[g] : firsts[g + 1]])
            for g in order
        )
        return list(map(self.table.data.positions, members))

    @property
    def n_inconsistent_groups(self) -> int:
        """How many groups the boundary has."""
        return len(self._boundary.starts) - 1

    @property
    def _group_weights(self) -> Weights:
        groups = owners_of(self._boundary.starts.astype(np.int64))
        return self.table.data.count_by(groups, self.n_inconsistent_groups, self._boundary.rows)

    @property
    def lower(self) -> Approximations:
        """For each decision, the rows that certainly have it."""
        return Approximations(self.table.local.decision_values, self._lower)

    @property
    def upper(self) -> Approximations:
        """For each decision, the rows that possibly have it."""
        return Approximations(self.table.local.decision_values, self._upper)

    def sizes(self) -> dict[Any, tuple[float, float, float]]:
        """For each decision, its number of rows and the sizes of its lower and upper sets."""
        if not self.table.decision:
            return {}
        data, (groups, examples) = self.table.data, self._examples
        codes, size = data.decision
        lower = data.count_by(codes[self._is_decided], size, self._is_decided)
        possible = np.bincount(codes[examples], self._group_weights[groups], size).astype(
            lower.dtype
        )
        counts = np.column_stack([data.count_by(codes, size), lower, lower + possible]).tolist()
        return dict(zip(self.table.decision_values, map(tuple, counts), strict=True))

    def _tabulated(self) -> pa.Table:
        rows = [
            {"decision": str(decision), "rows": n_rows, "lower": lower, "upper": upper}
            for decision, (n_rows, lower, upper) in self.sizes().items()
        ]
        return pa.Table.from_pylist(rows)

    def _lower(self, code: int) -> Positions:
        data = self.table.data
        return data.positions(np.flatnonzero(self._is_decided & (data.decision.codes == code)))

    def _upper(self, code: int) -> Positions:
        data, (groups, examples) = self.table.data, self._examples
        has_decision = data.decision.codes == code
        is_possible = self._with_groups(has_decision, groups[has_decision[examples]])
        return data.positions(np.flatnonzero(is_possible))

    def _with_groups(self, flags: NDArray[np.bool_], groups: Ints) -> NDArray[np.bool_]:
        """Set the flags of the rows of these groups, and clear those of the other groups."""
        is_chosen = np.zeros(self.n_inconsistent_groups, np.bool_)
        is_chosen[groups] = True
        flags[self._boundary.rows] = is_chosen.repeat(np.diff(self._boundary.starts))
        return flags

    def __repr__(self) -> str:
        return (
            f"<Regions: {self.n_decided:,.15g} rows in the positive region, "
            f"{self.table.total_weight - self.n_decided:,.15g} in the boundary>"
        )


class UnionRegions(Regions):
    """The regions under dominance, where unions of decisions are approximated.

    A union's key is a text such as ">=good" or "<=2". The dependency is called the quality.
    """

    @property
    def _relation(self) -> Dominance:
        return cast(Dominance, self.table.relation)

    @cached_property
    def _unions(self) -> dict[str, Union]:
        relation, backend = self._relation, self.table.backend
        (column,) = backend.describe(backend.decision_positions)
        bins = {str(each): each for each in column.values} if column.binned else {}
        labels = (backend.decision_values[code] for code in relation.grade_of.argsort())
        values = [bins.get(label, label) for label in labels]
        return {relation.name_of(union, values[union.grade]): union for union in relation.unions}

    def _is_in_lower(self, union: Union) -> NDArray[np.bool_]:
        return cast(DominanceBoundary, self._boundary).lower(union)

    def _approximations(self, is_in: Callable[[Union], NDArray[np.bool_]]) -> Approximations:
        def rows_of(number: int) -> Positions:
            flags = is_in(self._relation.unions[number])[self._relation.distinct_of]
            return self.table.data.positions(np.flatnonzero(flags))

        return Approximations(list(self._unions), rows_of)

    @property
    def lower(self) -> Approximations:
        """For each union, the rows that certainly belong to it."""
        return self._approximations(self._is_in_lower)

    @property
    def upper(self) -> Approximations:
        """For each union, the rows that possibly belong to it."""
        return self._approximations(lambda union: ~self._is_in_lower(union.complement))

    def sizes(self) -> dict[Any, tuple[float, float, float]]:
        """For each union, its number of rows and the sizes of its lower and upper sets."""
        weights, grades = self._relation.weights, self._relation.grades
        return {
            name: (
                weights[union.holds(grades)].sum().item(),
                weights[self._is_in_lower(union)].sum().item(),
                weights[~self._is_in_lower(union.complement)].sum().item(),
            )
            for name, union in self._unions.items()
        }


@dataclass(frozen=True, repr=False, eq=False)
class VariablePrecisionRegions(Regions):
    """Regions in which a whole class is certain of a decision that enough of its rows have."""

    precision: float

    def _approximating(self, side: Preserve) -> tuple[Ints, Ints]:
        """The inconsistent classes in an approximation on this side, and the decision of each."""
        (groups, rows), classes = self._examples, cast(Cascade, self._boundary)
        is_in = Distribution(side, self.precision).includes(classes)
        return groups[is_in], classes.labels[rows[is_in]].astype(np.int64)

    def _members(self, side: Preserve, code: int | None) -> NDArray[np.bool_]:
        """Which rows are in one decision's approximation, or in that of any decision."""
        codes, (groups, decisions) = self.table.data.decision.codes, self._approximating(side)
        if code is None:
            return self._with_groups(np.ones(len(codes), np.bool_), groups)
        return self._with_groups(codes == code, groups[decisions == code])

    @cached_property
    def _is_decided(self) -> NDArray[np.bool_]:
        return self._members(LOWER, None)

    def _lower(self, code: int) -> Positions:
        return self.table.data.positions(np.flatnonzero(self._members(LOWER, code)))

    def _upper(self, code: int) -> Positions:
        return self.table.data.positions(np.flatnonzero(self._members(UPPER, code)))

    def sizes(self) -> dict[Any, tuple[float, float, float]]:
        """For each decision, its number of rows and the sizes of its lower and upper sets."""
        data, rows = self.table.data, self._boundary.rows
        codes, size = data.decision
        totals = data.count_by(codes, size)
        consistent = totals - data.count_by(codes[rows], size, rows)
        approximations = (
            consistent + np.bincount(decisions, self._group_weights[groups], size)
            for groups, decisions in map(self._approximating, (LOWER, UPPER))
        )
        counts = np.column_stack([totals, *approximations]).astype(totals.dtype).tolist()
        return dict(zip(self.table.decision_values, map(tuple, counts), strict=False))


def regions(
    table: DecisionTable,
    attributes: Name | Iterable[Name] | None = None,
    *,
    precision: float | None = None,
    threads: int | None = None,
) -> Regions:
    """Find which rows some attributes decide, and the approximations of each decision.

    Parameters
    ----------
    table : DecisionTable
        The table to analyse.
    attributes : column or list of columns, optional
        The attributes to compare rows by. All the conditions by default.
    precision : float, optional
        For variable precision: the share of a class, over 0.5, that makes its decision certain. A
        decision is possible in a class if its share is over 1 - `precision`.
    threads : int, optional
        How many threads to use. Every core by default. No answer depends on it.

    Returns
    -------
    Regions
        The positive region, the boundary and the approximations. Under dominance those are of
        unions of decisions, with keys such as ">=good".

    Examples
    --------
    >>> found = regions(DecisionTable({"a": [0, 0, 1], "d": ["no", "yes", "yes"]}))
    >>> found.lower["yes"].tolist(), found.upper["yes"].tolist(), found.boundary.tolist()
    ([2], [0, 1, 2], [0, 1])
    """
    with analysing(table, threads, precision=precision):
        chosen = None if attributes is None else table.attributes(attributes)
        names = table.conditions if chosen is None else table.names(chosen)
        if precision is not None and table.relation.boundary(chosen):
            found = VariablePrecisionRegions(table, names, 0, chosen, precision)
            undecided = np.flatnonzero(~found._is_decided)
            return replace(found, n_decided=table.data.weight_besides(undecided))
        kind = UnionRegions if table.is_local and isinstance(table.relation, Dominance) else Regions
        return kind(table, names, table.solver.count_decided(chosen), chosen)
