"""The table that every analysis takes."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from types import SimpleNamespace
from typing import Any, TypeVar, cast

from pawlak.data.attribute import Attribute
from pawlak.data.dataset import Dataset
from pawlak.data.frames import are_labels, is_spark_frame, source_of, with_labels
from pawlak.data.prepared_table import Decision, Default
from pawlak.data.source import Name, Source, abridge, listed_names
from pawlak.errors import PawlakError
from pawlak.kernels.partition.columns import Ints, Weights
from pawlak.options import TableOptions, documents_options
from pawlak.reduction.solver import Solver
from pawlak.relations.base import Relation
from pawlak.spark.backend import ClusterBackend, not_on_a_cluster
from pawlak.table.backend import Backend, LocalBackend

Value = TypeVar("Value")


class NoRows(SimpleNamespace):
    """The backend of a table in a pickled result. Whatever needs the rows raises an error."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        raise PawlakError(
            "A pickled result does not keep its table's rows. Run the analysis again for this."
        )


@documents_options(TableOptions)
class DecisionTable:
    """Rows described by condition attributes, and the decision made for each.

    Every analysis takes one. By default, identifiers are set aside and continuous columns are
    binned. To make one from a file, use `read`.

    Parameters
    ----------
    frame : pandas, Polars, Arrow or Spark table, dict of columns, or NumPy matrix
        The rows. NumPy arrays, and frames of pandas before 3.0, are used in place, so do not change
        them while the table is in use. A matrix's
        columns are called 0, 1 and so on.
    decision : column, list of columns or None, default the last column
        What to explain, by name or by position from 1. With None, reducts are minimal keys.
    y : array, optional
        The decisions, if they are not in the frame. They may also be the second argument.
    {options}

    Examples
    --------
    >>> table = DecisionTable({"wind": ["low", "high"], "sail": ["no", "yes"]})
    >>> table.conditions, table.decision
    (('wind',), ('sail',))
    """

    def __init__(
        self, frame: Any, decision: Decision = Default.LAST_COLUMN, *, y: Any = None, **options: Any
    ) -> None:
        self.options = options
        checked = TableOptions.of(options)
        if is_spark_frame(frame) and y is None:
            self.backend = ClusterBackend(frame, decision, checked)
            return
        source = source_of(frame)
        if y is None and source is not frame and are_labels(decision, source):
            y, decision = decision, Default.LAST_COLUMN
        if y is not None:
            if not isinstance(decision, Default):
                raise PawlakError("Both decision and y say what to explain. Give one.")
            source = with_labels(source, y)
        self._source, self._backend_arguments = source, (decision, checked)
        # A file read with no decision or options may hold only rows to predict, so it is not
        # checked for a usable decision until it is analysed.
        may_be_new_rows = source is frame and source.budget and isinstance(decision, Default)
        if options or not may_be_new_rows:
            self.backend = LocalBackend(source, decision, checked)

    @cached_property
    def backend(self) -> Backend:
        """The prepared table. For a file read with no options, it is made on first use."""
        return LocalBackend(self._source, *self._backend_arguments)

    def without_rows(self, *, keep_decisions: bool) -> "DecisionTable":
        """The table's names, size and notes without its cells, for a pickled result."""
        bare = object.__new__(DecisionTable)
        kept = ("conditions", "decision", "total_weight", "notes")
        vars(bare).update({name: getattr(self, name) for name in kept})
        rest = NoRows(n_rows=self.n_rows)
        if keep_decisions:
            data, rest.decision_values = self.data, self.decision_values
            rest.data = Dataset(cast(Any, NoRows()), data.decision, data.weights, data.row_ids)
        vars(bare).update(options={}, backend=rest)
        return bare

    def refitted(self, rows: Ints, weights: Weights | None) -> "DecisionTable":
        """A table of some of the analysed rows, whose roles and bins are settled by them alone."""
        part = object.__new__(DecisionTable)
        part.options, part.backend = self.options, self.local.refitted(rows, weights)
        return part

    def __repr__(self) -> str:
        if not self._can_be_analysed():
            return f"<DecisionTable: {self.source.n_rows:,} rows, fit only for predicting>"
        return (
            f"<DecisionTable: {self.n_rows:,} rows, {len(self.conditions):,} conditions, "
            f"decision {abridge(self.decision) or 'none'}>"
        )

    def _repr_html_(self) -> str | None:
        from pawlak.views.notebook import display

        return display(self) if self._can_be_analysed() else None

    def _can_be_analysed(self) -> bool:
        with suppress(PawlakError):
            return self.conditions is not None
        return False

    @property
    def n_rows(self) -> int:
        """How many rows are analysed, whatever their weights."""
        return self.backend.n_rows

    @cached_property
    def total_weight(self) -> float:
        """The sum of the rows' weights. Shares of the rows are shares of this."""
        return self.backend.total_weight

    @cached_property
    def conditions(self) -> tuple[Name, ...]:
        """The names of the condition attributes, in column order."""
        return tuple(self.backend.header.names[p] for p in self.backend.condition_positions)

    @cached_property
    def decision(self) -> tuple[Name, ...]:
        """The names of the decision's columns."""
        return tuple(self.backend.header.names[p] for p in self.backend.decision_positions)

    @property
    def decision_values(self) -> list[Any]:
        """The different decisions, by first appearance: tuples, if there are several columns."""
        return self.backend.decision_values

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was done to the table before any analysis."""
        return self.backend.notes

    def describe(self) -> list[Attribute]:
        """Give every column's role, the reason for it, and its values or bins.

        Returns
        -------
        list of Attribute
            One for each column of the input, including the decision and any that were set aside.

        Examples
        --------
        >>> table = DecisionTable({"id": [*"abc"], "wind": [*"lhh"], "sail": [*"nyy"]})
        >>> [(column.name, column.role) for column in table.describe()]
        [('id', 'identifier'), ('wind', 'category'), ('sail', 'decision')]
        """
        return self.backend.describe(range(len(self.backend.header.names)))

    def attribute(self, name: Name) -> Attribute:
        """Give one condition's role, the reason for it, and its values or bins.

        Parameters
        ----------
        name : column
            The condition's name, or its position from 1.

        Returns
        -------
        Attribute

        Examples
        --------
        >>> table = DecisionTable({"wind": [2.5, 9.5], "sail": ["no", "yes"]}, cuts={"wind": [5]})
        >>> table.attribute("wind").cuts
        (5.0,)
        """
        (number,) = self.attributes(name)
        return self.backend.describe([self.backend.condition_positions[number]])[0]

    def is_set_aside(self, name: Name) -> bool:
        """Whether a column is neither a condition nor the decision."""
        position = self.backend.header.locate(name)
        return (
            position not in self._number_by_position
            and position not in self.backend.decision_positions
        )

    @cached_property
    def _number_by_position(self) -> dict[int, int]:
        return {
            position: number for number, position in enumerate(self.backend.condition_positions)
        }

    def attributes(self, names: Name | Iterable[Name]) -> list[int]:
        """The numbers of these conditions, each once, in the order given."""
        header, chosen = self.backend.header, []
        for name in listed_names(names):
            if (position := header.locate(name)) in self.backend.decision_positions:
                raise PawlakError(f"{name!r} is the decision. Name condition columns only.")
            if position not in self._number_by_position:
                (attribute,) = self.backend.describe([position])
                if attribute.role == "weight":
                    raise PawlakError(f"{name!r} holds the weights. Name condition columns only.")
                raise PawlakError(
                    f"{attribute.name!r} was set aside ({attribute.reason}). "
                    f"Use {header.option('--roles', position, 'category')} to keep it."
                )
            chosen.append(self._number_by_position[position])
        return list(dict.fromkeys(chosen))

    def names(self, attributes: Iterable[int]) -> tuple[Name, ...]:
        """The names of the conditions with these numbers, in column order."""
        return tuple(self.conditions[attribute] for attribute in sorted(attributes))

    def by_name(self, by_number: Mapping[int, Value]) -> dict[Name, Value]:
        """A mapping from conditions' numbers as one from their names, in column order."""
        return {self.conditions[attribute]: by_number[attribute] for attribute in sorted(by_number)}

    @property
    def solver(self) -> Solver:
        """The exact algorithms, wherever the rows are."""
        return self.backend.solver

    @property
    def is_local(self) -> bool:
        """Whether the rows are on this machine, and not on a Spark cluster."""
        return "_source" in vars(self) or isinstance(self.backend, LocalBackend)

    @property
    def local(self) -> LocalBackend:
        """The rows on this machine. A table on a cluster is refused."""
        if isinstance(self.backend, NoRows):
            return cast(LocalBackend, self.backend)
        return self.backend if isinstance(self.backend, LocalBackend) else not_on_a_cluster()

    @property
    def source(self) -> Source:
        """The input's columns as they came."""
        return vars(self).get("_source") or self.local.source

    @property
    def data(self) -> Dataset:
        """The analysed rows as codes."""
        return self.local.data

    @property
    def relation(self) -> Relation[Any]:
        """How the rows are compared."""
        return self.local.relation

    @property
    def has_bins(self) -> bool:
        """Whether some condition is binned."""
        return any(each.binned for each in self.local.notable)

    def value(self, name: Name, position: int) -> Any:
        """Give the value or the bin that the analysis sees in one cell.

        Parameters
        ----------
        name : column
            A condition's name, or its position from 1.
        position : int
            The row's position in the input, from 0, as in a witness.

        Returns
        -------
        object
            The cleaned value, a bin, or None for a missing cell.

        Examples
        --------
        >>> DecisionTable({"wind": ["low", "high"], "sail": ["no", "yes"]}).value("wind", 1)
        'high'
        """
        codes = self.data.columns[self.attributes(name)[0]].codes
        return self.attribute(name).values[codes[self._row_at(position)]]

    def tells_apart(self, name: Name, positions: tuple[int, int]) -> bool:
        """Whether a condition tells one row of the input from another."""
        one, other = map(self._row_at, positions)
        return self.relation.tells_apart((one, other), self.attributes(name)[0])

    def _row_at(self, position: int) -> int:
        position, row_ids = range(self.source.n_rows)[position], self.data.row_ids
        row = position if row_ids is None else int(row_ids.searchsorted(position))
        if row == self.n_rows or self.data.positions([row])[0] != position:
            raise PawlakError(f"The row at position {position} was left out. The notes say why.")
        return row

    def row_names(self, positions: Sequence[int]) -> list[str]:
        """These rows' names if a column has them, and otherwise their numbers."""
        for each in self.local.notable:
            if each.role == "identifier":
                return list(map(str, self.source.cells(each.name, positions)))
        return [str(self.source.row_number(position)) for position in positions]
