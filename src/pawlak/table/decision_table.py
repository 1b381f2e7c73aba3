"""The table that every analysis takes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any, TypeAlias, TypedDict

import numpy as np

from pawlak.engine.columns import Column, Columns
from pawlak.errors import PawlakError
from pawlak.table.decision import CodedDecision, code_decision, number_classes
from pawlak.table.frames import source_of
from pawlak.table.source import Name, listed_names, python_values
from pawlak.table.symbols import Symbols, code_columns


class Default(Enum):
    """Stands for an option left out, where None has a meaning of its own."""

    LAST_COLUMN = "the last column"


Decision: TypeAlias = Name | Iterable[Name] | Default | None


class TableOptions(TypedDict, total=False):
    """The keyword options of `DecisionTable`."""

    as_is: bool


@dataclass(frozen=True)
class ColumnSummary:
    """One line of a table's description."""

    name: Name
    role: str
    n_values: int
    examples: list[Any]


class DecisionTable:
    """Rows described by condition attributes, and the decision made for each.

    `frame` is a pandas, Polars or Arrow table, or a dict of columns. `decision` names one
    column or several; it is the last column by default, and `None` means that there is none.

    >>> table = DecisionTable({"wind": ["low", "high"], "sail": ["no", "yes"]})
    >>> table.conditions, table.decision
    (('wind',), ('sail',))
    """

    def __init__(
        self, frame: Any, decision: Decision = Default.LAST_COLUMN, *, as_is: bool = False
    ) -> None:
        self.source = source = source_of(frame)
        self.as_is = as_is
        self.n_rows = source.n_rows
        if isinstance(decision, Default):
            decision = source.decision or source.names[-1]
        chosen = sorted(
            {source.position(n) for n in listed_names([] if decision is None else decision)}
        )
        self.decision = tuple(source.names[position] for position in chosen)
        self._positions = [p for p in range(len(source.names)) if p not in chosen]
        self.conditions = tuple(source.names[position] for position in self._positions)
        if not self.conditions:
            raise PawlakError(
                f"{source.title} has no column besides the decision. Add a condition column."
            )
        self.notes: tuple[str, ...] = ()
        self.columns = Columns(len(self.conditions), self.n_rows, self._load)
        self._symbols: dict[int, Symbols] = {}

    def __repr__(self) -> str:
        decision = ", ".join(map(str, self.decision)) or "none"
        return (
            f"<DecisionTable: {self.n_rows:,} rows, {len(self.conditions):,} conditions, "
            f"decision {decision}>"
        )

    def _load(self, attributes: list[int]) -> list[Column]:
        coded = code_columns(self.source, [self._positions[a] for a in attributes])
        self._symbols.update(zip(attributes, coded, strict=True))
        return [symbols.column for symbols in coded]

    @cached_property
    def _decision(self) -> CodedDecision:
        if not self.decision:
            return CodedDecision(number_classes(self.columns), [])
        positions = [self.source.position(name) for name in self.decision]
        return code_decision(code_columns(self.source, positions))

    @property
    def decision_column(self) -> Column:
        """The decision's codes. With no decision, each class of equal rows has its own."""
        return self._decision.column

    @property
    def decision_values(self) -> list[Any]:
        """The decision that each code stands for: a tuple where it has several columns."""
        return self._decision.values

    def value(self, name: Name, position: int) -> Any:
        """The value that the analysis sees in one cell of a condition."""
        (attribute,) = self.attributes(name)
        codes = self.columns[attribute].codes
        return python_values(self._symbols[attribute].values.take(codes[[position]]))[0]

    def differs(self, name: Name, one: int, other: int) -> bool:
        """Whether a condition tells apart the rows at two positions."""
        codes = self.columns[self.attributes(name)[0]].codes
        return bool(codes[one] != codes[other])

    def describe(self) -> list[ColumnSummary]:
        """Each column's role and values."""
        coded = code_columns(self.source, range(len(self.source.names)))
        return [
            ColumnSummary(
                name,
                "decision" if name in self.decision else "condition",
                column.size,
                python_values(values[:3]),
            )
            for name, (column, values) in zip(self.source.names, coded, strict=True)
        ]

    def attributes(self, names: Name | Iterable[Name]) -> list[int]:
        """The numbers of these conditions, each once, in the order given."""
        numbers = {position: number for number, position in enumerate(self._positions)}
        chosen = []
        for name in listed_names(names):
            if (number := numbers.get(self.source.position(name))) is None:
                raise PawlakError(f"{name!r} is the decision. Name condition columns only.")
            chosen.append(number)
        return list(dict.fromkeys(chosen))

    def names(self, attributes: Iterable[int]) -> tuple[Name, ...]:
        """The names of these conditions, in column order."""
        return tuple(self.conditions[attribute] for attribute in sorted(attributes))

    def positions(self, rows: Sequence[int] | np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
        """Where these rows stand in the input, from 0."""
        return np.asarray(rows, np.int64)
