"""The table that every analysis takes."""

from collections.abc import Iterable, Sequence
from enum import Enum
from functools import cached_property
from typing import Any, TypeAlias, Unpack

import numpy as np
from numpy.typing import NDArray

from pawlak.data.attribute import Attribute
from pawlak.data.conditions import Conditions
from pawlak.data.decision import CodedDecision, code_decision, number_classes
from pawlak.data.frames import are_labels, source_of, with_labels
from pawlak.data.notes import column_notes
from pawlak.data.options import Settings, TableOptions
from pawlak.data.preparation import Prepared, Preparer
from pawlak.data.source import Name, Source, abridge, listed_names
from pawlak.errors import PawlakError
from pawlak.kernels.partition.columns import Column, Columns
from pawlak.spark.frame import is_spark_frame

MOST_ADVICE = 5


class Default(Enum):
    """Stands for an option left out, where None has a meaning of its own."""

    LAST_COLUMN = "the last column"


Decision: TypeAlias = Name | Iterable[Name] | Default | None


def decision_positions(preparer: Preparer, decision: Decision) -> list[int]:
    """Where the decision's columns stand."""
    source = preparer.source
    if isinstance(decision, Default):
        places = reversed(list(enumerate(source.names)))
        used = (
            n for p, n in places if not preparer.ignored(p) and source.declared.get(n) != "ignored"
        )
        decision = source.decision or next(used, source.names[-1])
    named = [] if decision is None else listed_names(decision)
    return sorted(set(map(source.locate, named)))


def set_aside(attribute: Attribute, source: Source) -> PawlakError:
    """The error for naming a column that takes no part."""
    keeping = source.option("--roles", source.position(attribute.name), "category")
    return PawlakError(
        f"{attribute.name!r} was set aside ({attribute.reason}). Use {keeping} to keep it."
    )


class DecisionTable:
    """Rows described by condition attributes, and the decision made for each.

    `frame` is a pandas, Polars, Arrow or Spark table, a dict of columns, or a NumPy matrix, whose
    columns are called 0, 1 and so on. Do not change it later.

    `decision` gives one column or several, by name or by position from 1. It is the last by
    default, and `None` means none. If the decisions are not in the table, give them as `y`, or in
    the place of `decision`.

    Columns that only name the rows are set aside and continuous ones are binned. The options:

    - `as_is`: do none of that, and take every cell as a symbol.
    - `roles`: "category", "continuous" or "ignore" for some columns, by name.
    - `bins`, `n_bins`, `cuts`: the binning method, its number of bins, and your own cuts by name.
    - `missing`: "value" keeps a missing cell as a value of its own, and "drop" drops its row.
    - `date_format`: how dates are written, in `strptime` codes, where the text leaves doubt.
    - `sample_size`: for Spark, how many rows the driver fetches at a time.

    >>> table = DecisionTable({"wind": ["low", "high"], "sail": ["no", "yes"]})
    >>> table.conditions, table.decision
    (('wind',), ('sail',))
    """

    def __new__(cls, frame: Any = None, *_: Any, **__: Any) -> "DecisionTable":
        if is_spark_frame(frame):
            from pawlak.spark.table import ClusterTable

            return super().__new__(ClusterTable)
        return super().__new__(cls)

    def __init__(
        self,
        frame: Any,
        decision: Decision = Default.LAST_COLUMN,
        *,
        y: Any = None,
        **options: Unpack[TableOptions],
    ) -> None:
        source = source_of(frame)
        if y is None and source is not frame and are_labels(decision, source):
            y, decision = decision, Default.LAST_COLUMN
        if y is not None:
            if not isinstance(decision, Default):
                raise PawlakError("Both decision and y say what to explain. Give one.")
            source = with_labels(source, y)
        # A table on a cluster has only the `header`, which is for looking up names.
        self.source = self.header = source
        self._is_assumed = isinstance(decision, Default) and not source.decision
        self.options = options
        self._settings = Settings.of(options)
        self._preparer = Preparer(source, self._settings)
        self._decision_positions = decision_positions(self._preparer, decision)
        self.decision = tuple(source.names[position] for position in self._decision_positions)

        self._kept: NDArray[np.intp] | None = None
        self._row_notes: list[str] = []
        self._decisions = self._prepare_decisions()
        drops = self._settings.missing == "drop"
        lacking = any(None in each.attribute.values for each in self._decisions)
        if drops or (lacking and not self._settings.as_is):
            self._leave_out(self._decision_positions, "no decision")
        if drops:
            self._leave_out(self._find_conditions().positions, "a missing cell")
        self.n_rows = self._preparer.source.n_rows

    def _prepare_decisions(self) -> list[Prepared]:
        return self._preparer.decisions(self._decision_positions, assumed=self._is_assumed)

    def _leave_out(self, positions: Sequence[int], reason: str) -> None:
        lacking = self._preparer.missing_rows(positions)
        if lacking.all():
            raise PawlakError(f"Every row has {reason}, so none is left. Check the columns used.")
        if count := int(lacking.sum()):
            first = self.positions(np.flatnonzero(lacking)[:6]).tolist()
            rows = abridge([self.source.row_number(position) for position in first])
            plural, more = "s" * (count > 1), ", ..." * (count > 6)
            note = f"Left out {count:,} row{plural} with {reason} (row{plural} {rows}{more})."
            self._row_notes.append(note)
            self._kept = self.positions(np.flatnonzero(~lacking))
            self._preparer = Preparer(self.source.take(self._kept), self._settings)
            self._decisions = self._prepare_decisions()
            self.__dict__.pop("_decision", None)

    def __repr__(self) -> str:
        return (
            f"<DecisionTable: {self.n_rows:,} rows, {len(self.conditions):,} conditions, "
            f"decision {abridge(self.decision) or 'none'}>"
        )

    def _repr_html_(self) -> str | None:
        from pawlak.views.notebook import display

        return display(self)

    def _find_conditions(self) -> Conditions:
        others = [p for p in range(len(self.source.names)) if p not in self._decision_positions]
        decision = self.decision_column if self.decision else None
        return Conditions(self._preparer, others, decision, self._settings)

    @cached_property
    def _conditions(self) -> Conditions:
        return self._find_conditions()

    @cached_property
    def conditions(self) -> tuple[Name, ...]:
        """The names of the condition attributes, in column order."""
        return tuple(self.source.names[position] for position in self._conditions.positions)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was done to the table before any analysis."""
        prepared = self._conditions.prepared
        # Columns taken as they are have nothing to report, and may not have been read yet.
        done = sorted(prepared.keys() & self._preparer.given if self._settings.as_is else prepared)
        columns = [*(prepared[position] for position in done), *self._decisions]
        of_columns = column_notes(columns, self._settings)
        return (*self.source.notes, *self._row_notes, *of_columns, *self.advice)

    @property
    def advice(self) -> list[str]:
        """The last of the `notes`, which say how to overrule choices that may be wrong."""
        prepared = [*self._decisions, *self._conditions.prepared.values()]
        return [each.advice for each in prepared if each.advice][:MOST_ADVICE]

    @property
    def has_bins(self) -> bool:
        """Whether some condition is binned."""
        return any(each.attribute.binned for each in self._conditions.prepared.values())

    def describe(self) -> list[Attribute]:
        """Every column's role, the reason for it, and its values or bins."""
        self._conditions.attributes(range(len(self.conditions)))
        decisions = dict(zip(self._decision_positions, self._decisions, strict=True))
        return [
            each.attribute for _, each in sorted((self._conditions.prepared | decisions).items())
        ]

    def is_set_aside(self, name: Name) -> bool:
        """Whether a column takes no part, being ignored or only naming the rows."""
        position = self.source.locate(name)
        return position not in self._numbers and position not in self._decision_positions

    def attribute(self, name: Name) -> Attribute:
        """What is known of one condition."""
        return self._conditions.attributes(self.attributes(name))[0]

    @cached_property
    def columns(self) -> Columns:
        """The conditions' codes, for the rows that are analysed."""
        return self._conditions.columns()

    @cached_property
    def _decision(self) -> CodedDecision:
        if not self.decision:
            return CodedDecision(number_classes(self.columns)[0], [])
        return code_decision(self._decisions)

    @property
    def decision_column(self) -> Column:
        """The decision's codes. With no decision, each class of equal rows has its own."""
        return self._decision.column

    @property
    def decision_values(self) -> list[Any]:
        """The decision that each code stands for: a tuple where it has several columns."""
        return self._decision.values

    @cached_property
    def _numbers(self) -> dict[int, int]:
        return {position: number for number, position in enumerate(self._conditions.positions)}

    def attributes(self, names: Name | Iterable[Name]) -> list[int]:
        """The numbers of these conditions, each once, in the order given."""
        chosen = []
        for name in listed_names(names):
            if (position := self.source.locate(name)) in self._decision_positions:
                raise PawlakError(f"{name!r} is the decision. Name condition columns only.")
            if position not in self._numbers:
                raise set_aside(self._conditions.prepared[position].attribute, self.source)
            chosen.append(self._numbers[position])
        return list(dict.fromkeys(chosen))

    def names(self, attributes: Iterable[int]) -> tuple[Name, ...]:
        """The names of these conditions, in column order."""
        return tuple(self.conditions[attribute] for attribute in sorted(attributes))

    def positions(self, rows: Sequence[int] | NDArray[np.integer[Any]]) -> NDArray[np.int64]:
        """Where these analysed rows stand in the input, from 0."""
        rows = np.asarray(rows, np.int64)
        return rows if self._kept is None else self._kept[rows]

    def value(self, name: Name, position: int) -> Any:
        """The value or bin that the analysis sees in one cell of a condition."""
        position = range(self.source.n_rows)[position]
        row = position if self._kept is None else int(self._kept.searchsorted(position))
        if row == self.n_rows or self.positions([row])[0] != position:
            raise PawlakError(f"The row at position {position} was left out. The notes say why.")
        return self.attribute(name).values[self.columns[self.attributes(name)[0]].codes[row]]

    def row_names(self, positions: Sequence[int]) -> list[str]:
        """These rows' names if a column has them, and otherwise their numbers."""
        for each in self._conditions.prepared.values():
            if each.attribute.role == "identifier":
                return list(map(str, self.source.cells(each.attribute.name, positions)))
        return [str(self.source.row_number(position)) for position in positions]
