"""The rows that contradict each other, as a list of what to look at in the data."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast, get_args

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pawlak import progress
from pawlak.analysis.arguments import analysing
from pawlak.analysis.naming import unused_suffix
from pawlak.analysis.regions import regions
from pawlak.analysis.result import Result
from pawlak.data.frames import frame_in
from pawlak.data.parsing.cleaning import Cleaner
from pawlak.data.parsing.values import Values, clean
from pawlak.data.source import Name, listed_names
from pawlak.data.symbols import code_cells
from pawlak.errors import PawlakError
from pawlak.formats.writing import stored_cells, write_table
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Ints
from pawlak.kernels.trees.grid import DecisionCounts, owners_of, starts_of
from pawlak.relations.equality import Equality
from pawlak.table.decision_table import DecisionTable

# How a group's rows agree, from the most telling to the least.
Agreement = Literal["exactly", "after binning", "by being empty"]
EXACTLY, AFTER_BINNING, BY_BEING_EMPTY = range(3)
# The majority of a group in which two decisions are equally frequent, or there is no decision.
NO_MAJORITY = -1


class Group(NamedTuple):
    """Rows that agree on the chosen columns, and differ in their decision.

    Attributes
    ----------
    rows : list of int
        Their positions in the input, from 0.
    counts : dict
        The weight of each decision among them, the most frequent first.
    majority
        The most frequent decision, or None if there is a tie.
    dissenting : list of int
        The rows with another decision than the majority's: in a tie, all of them. Among
        duplicates, all but the first.
    agreement : {"exactly", "after binning", "by being empty"}
        Whether the rows are truly equal, equal only as bins, or equal in having empty cells.
    """

    rows: list[int]
    counts: dict[Any, float]
    majority: Any
    dissenting: list[int]
    agreement: Agreement


@dataclass(frozen=True, repr=False, eq=False)
class Conflicts(Result):
    """The result of `conflicts`: a sequence of `Group` items, the likeliest errors first.

    An error is likeliest where rows agree exactly, and a large majority faces a few dissenters.
    """

    attributes: tuple[Name, ...]
    # Group g is `_rows[_starts[g]:_starts[g + 1]]`, in the dataset's numbers.
    _rows: Ints
    _starts: Ints
    _tally: DecisionCounts
    _majority: Ints
    _agreement: Ints

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __iter__(self) -> Iterator[Group]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, number: int) -> Group:
        number, values = range(len(self))[number], self.table.decision_values
        rows = self._rows[slice(*self._starts[number : number + 2])]
        majority = self._majority[number]
        tally = self._tally.take(np.array([number]))
        counts = sorted(
            zip(tally.decisions.tolist(), tally.counts.tolist(), strict=True), key=lambda c: -c[1]
        )
        positions = self.table.data.positions(rows)
        return Group(
            positions.tolist(),
            {values[code]: count for code, count in counts if values},
            None if majority == NO_MAJORITY else values[majority],
            positions[self._dissents(rows, np.zeros(len(rows), np.int64) + number)].tolist(),
            get_args(Agreement)[self._agreement[number]],
        )

    def _dissents(self, rows: Ints, groups: Ints) -> NDArray[np.bool_]:
        if not self.table.decision:
            return np.asarray(rows != self._rows[self._starts[groups]])
        return np.asarray(self.table.data.decision.codes[rows] != self._majority[groups])

    @property
    def n_rows(self) -> int:
        """How many rows are in some group."""
        return int(np.count_nonzero(np.bincount(self._rows)))

    @property
    def n_dissenting(self) -> int:
        """How many rows dissent in some group."""
        dissents = self._dissents(self._rows, owners_of(self._starts))
        return int(np.count_nonzero(np.bincount(self._rows[dissents])))

    def to_frame(self, library: str = "pandas") -> Any:
        """List the rows of every group, with their original cells.

        Parameters
        ----------
        library : {"pandas", "polars", "pyarrow"}, default "pandas"

        Returns
        -------
        frame
            The columns `group` (from 1), `row` (as a spreadsheet numbers it), `dissents`,
            `majority` and `agreement`; then the chosen columns, the decision and all the others.
            One of the first five gets an underscore if the table has a column of that name.
        """
        return frame_in(library, self._as_arrow(None))

    def write(self, path: str | os.PathLike[str], *, verbatim: bool = False) -> None:
        """Save `to_frame()` in the format that the name asks for. See `Reduct.write`."""
        rows = self._as_arrow(path).to_reader()
        write_table(rows, path, self.table.source.origin, verbatim=verbatim)

    def _as_arrow(self, target: Any) -> pa.Table:
        table, groups = self.table, owners_of(self._starts)
        source, positions = table.source, table.data.positions(self._rows)
        numbers = source.row_numbers
        labels = [
            ", ".join(map(str, v)) if isinstance(v, tuple) else str(v)
            for v in table.decision_values
        ]
        own = {
            "group": groups + 1,
            "row": positions + numbers if isinstance(numbers, int) else numbers[positions],
            "dissents": self._dissents(self._rows, groups),
            "majority": pa.array([None, *labels], pa.string()).take(self._majority[groups] + 1),
            "agreement": pa.array(get_args(Agreement)).take(self._agreement[groups]),
        }
        names = dict.fromkeys([*self.attributes, *table.decision, *source.names])
        cleaner = Cleaner(source)
        cells = {
            str(name): stored_cells(cleaner, name, target and Path(target)).take(positions)
            for name in names
        }
        suffix = unused_suffix(own, cells)
        return pa.table({name + suffix: column for name, column in own.items()} | cells)

    def __repr__(self) -> str:
        rows = f"{self.n_rows:,} rows, {self.n_dissenting:,} dissenting"
        return f"<Conflicts: {len(self):,} groups of {rows}>"


def conflicts(
    table: DecisionTable,
    attributes: Name | Iterable[Name] | None = None,
    *,
    threads: int | None = None,
) -> Conflicts:
    """List the groups of rows that agree on some columns and disagree on the decision.

    With no decision, list the groups of rows that agree on the columns: the duplicates.

    Parameters
    ----------
    table : DecisionTable
        The table to look through.
    attributes : column or list of columns, optional
        The columns that should decide. All the conditions by default. One that was set aside, such
        as an identifier, may be named too.
    threads : int, optional
        How many threads to use. Every core by default.

    Returns
    -------
    Conflicts
        The groups, with the likeliest errors first.

    Examples
    --------
    >>> flights = {"plane": ["N1", "N1", "N1", "N2"], "carrier": ["UA", "UA", "AA", "AA"]}
    >>> group = conflicts(DecisionTable(flights), "plane")[0]
    >>> group.rows, group.majority, group.dissenting
    ([0, 1, 2], 'UA', [2])
    """
    with analysing(table, threads):
        progress.report("Looking for rows that contradict each other")
        source, data = table.source, table.data
        given = table.conditions if attributes is None else listed_names(attributes)
        names = tuple(source.names[p] for p in sorted(set(map(source.locate, given))))
        if set(names) & set(table.decision):
            raise PawlakError("The decision cannot decide itself. Name other columns only.")
        find = _classes if isinstance(table.relation, Equality) else _overlapping_groups
        rows, starts, agreement = find(table, names)

        groups, (codes, size) = owners_of(starts), data.decision
        pairs, pair_of = np.unique(groups * size + codes[rows], return_inverse=True)
        bounds = pairs.searchsorted(np.arange(len(starts)) * size)
        tally = DecisionCounts(bounds, pairs % size, data.count_by(pair_of, len(pairs), rows))
        n_largest = np.add.reduceat(
            tally.counts == tally.largest.repeat(np.diff(bounds)), bounds[:-1], dtype=np.int64
        )
        majority = np.where((n_largest == 1) & bool(table.decision), tally.majority, NO_MAJORITY)
        # Laplace's estimate of how often the majority is right.
        support = (tally.largest + 1) / (tally.totals + 2) if table.decision else tally.totals
        order = np.lexsort((np.minimum.reduceat(rows, starts[:-1]), -support, agreement))
        rows = rows[np.lexsort((rows, order.argsort()[groups]))]
        return Conflicts(
            table,
            names,
            rows,
            starts_of(np.diff(starts)[order]),
            tally.take(order),
            majority[order],
            agreement[order],
        )


def _classes(table: DecisionTable, names: Sequence[Name]) -> tuple[Ints, Ints, Ints]:
    """The rows of the groups, where each group starts, and how each agrees."""
    data, every_row = table.data, np.arange(table.n_rows)
    aside = [_original(table, name, every_row) for name in names if table.is_set_aside(name)]
    conditions = [name for name in names if not table.is_set_aside(name)]
    numbers = table.attributes(conditions)
    if table.decision:
        classes = cast(
            Cascade, table.relation.boundary(None if len(numbers) == len(data.columns) else numbers)
        )
    else:
        classes = Cascade.of_classes(data.n_rows).refine(data.columns.stream(numbers))
    classes = classes.refine(each.symbols.column for each in aside)
    rows, starts = classes.rows.astype(np.int64), classes.starts.astype(np.int64)
    agreement, firsts = np.full(len(classes), EXACTLY), rows[starts[:-1]]
    if not classes:
        return rows, starts, agreement

    encoders = [table.attribute(name).encoder for name in conditions]
    if binned := [each.name for each in encoders if each.binned]:
        within = Cascade(
            classes.labels[rows], np.arange(len(rows), dtype=np.uint32), classes.starts
        )
        exact = within.refine(_original(table, name, rows).symbols.column for name in binned)
        agreement[:] = AFTER_BINNING
        agreement[owners_of(starts)[exact.rows]] = EXACTLY
    missing = [
        (data.columns[a], e.missing_code)
        for a, e in zip(numbers, encoders, strict=True)
        if e.missing_code is not None
    ]
    for column, code in [*missing, *((each.symbols.column, each.missing_code) for each in aside)]:
        agreement[column.codes[firsts] == code] = BY_BEING_EMPTY
    return rows, starts, agreement


def _original(table: DecisionTable, name: Name, rows: Ints) -> Values:
    """Some rows' values in any column, before binning."""
    source = table.source
    cells = source.fetch(source.position(name)).take(table.data.positions(rows))
    return clean(code_cells(cells), Cleaner(source) if source.raw_text else None)


def _overlapping_groups(table: DecisionTable, names: Sequence[Name]) -> tuple[Ints, Ints, Ints]:
    """Where the relation makes no classes: each undecided row, with opponents that show why."""
    data, found = table.data, regions(table, names).inconsistent_groups
    groups = list(dict.fromkeys(tuple(group.tolist()) for group in found))
    starts = starts_of(np.array(list(map(len, groups)), np.int64))
    rows = data.positions(np.arange(data.n_rows)).searchsorted(
        [row for group in groups for row in group]
    )
    agreement = np.full(len(groups), EXACTLY)
    for name, column in zip(names, data.columns.take(table.attributes(names)), strict=True):
        is_empty = column.codes[rows] == table.attribute(name).encoder.missing_code
        agreement[owners_of(starts)[is_empty]] = BY_BEING_EMPTY
    return rows, starts, agreement
