"""A table on this machine, from its source's cells to its dataset."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import Enum
from functools import cached_property
from itertools import count
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.data.attribute import Attribute
from pawlak.data.conditions import Conditions
from pawlak.data.dataset import Dataset
from pawlak.data.decision import CodedDecision, code_decision, number_classes
from pawlak.data.missing_marks import ANY_MARK, LOST_MARK, rows_marked, without_marks
from pawlak.data.notes import column_notes
from pawlak.data.preparation import Preparer
from pawlak.data.prepared_column import Prepared
from pawlak.data.source import Name, Source, abridge, listed_names
from pawlak.data.weights import read_weights
from pawlak.errors import PawlakError
from pawlak.kernels.partition.columns import Column, Ints, Weights
from pawlak.options import TableOptions

MOST_ADVICE = 5


class Default(Enum):
    """Stands for an option left out, where None has a meaning of its own."""

    LAST_COLUMN = "the last column"

    def __repr__(self) -> str:
        return f"<{self.value}>"


Decision: TypeAlias = Name | Iterable[Name] | Default | None


def locate_decision(preparer: Preparer, decision: Decision) -> list[int]:
    """Where the decision's columns stand."""
    source = preparer.source
    if isinstance(decision, Default):
        used = (
            name
            for position, name in zip(count(len(source.names) - 1, -1), reversed(source.names))
            if position not in preparer.unused_columns and source.declared.get(name) != "ignored"
        )
        decision = source.decision or next(used, source.names[-1])
    named = [] if decision is None else listed_names(decision)
    return sorted(set(map(source.locate, named)))


class PreparedTable:
    """A source's rows that take part, each column's role and encoder, and the dataset of codes.

    `source` keeps every row of the input, so that results can refer to them by position.
    """

    def __init__(self, source: Source, decision: Decision, options: TableOptions) -> None:
        if not source.n_rows:
            raise PawlakError(f"{source.title} has no rows. Add data below the column names.")
        self.source = self.header = source
        weights = read_weights(source, options.weight)
        if source.has_lers_marks and not options.missing:
            options = replace(options, missing="lost")
        self.options = options
        self._row_notes: list[str] = []
        self._is_assumed = isinstance(decision, Default) and not source.decision
        self._use_rows(None, weights)
        self.decision_positions = locate_decision(self._preparer, decision)
        if weights is not None and not weights.all():
            self._leave_out(weights == 0, "a weight of 0")
        self._prepare_decisions()
        drops = options.missing == "drop"
        is_lacking = any(None in each.attribute.values for each in self._decisions)
        if drops or (is_lacking and (not options.as_is or self.has_unknowns)):
            self._leave_out_missing(self.decision_positions, "no decision")
        if drops:
            self._leave_out_missing(self._find_conditions().positions, "a missing cell")

    def refitted(self, rows: Ints, weights: Weights | None) -> Self:
        """A table of some analysed rows, with its own roles and bins but this one's decisions."""
        part = object.__new__(type(self))
        part.source, part.header, part.options = self.source, self.header, self.options
        part.decision_positions, part._row_notes = self.decision_positions, []
        # The whole table was read, so the other rows hold nothing that this part may refuse.
        part._use_rows(self.data.positions(rows), weights, lenient=True)
        part._decisions = [each.take(rows) for each in self._decisions]
        return part

    def sort_decisions(self) -> None:
        """Number the decisions in ascending order, not by first appearance, before any analysis."""
        (codes, size), values = self._decision
        order = sorted(range(size), key=values.__getitem__)
        column = Column(np.argsort(order).astype(codes.dtype).take(codes), size)
        self._decision = CodedDecision(column, sorted(values))

    @property
    def has_unknowns(self) -> bool:
        """Whether a missing cell is an unknown value, and not a value of its own."""
        return self.options.missing in ("any", "lost")

    def _use_rows(
        self, positions: Ints | None, weights: Weights | None, *, lenient: bool = False
    ) -> None:
        source = self.source
        source = without_marks(source) if self.has_unknowns or source.has_lers_marks else source
        source = source if positions is None else source.take(positions)
        self._row_ids, self.n_rows = positions, source.n_rows
        self._preparer = Preparer(replace(source, weights=weights), self.options, lenient=lenient)

    def _prepare_decisions(self) -> None:
        self._decisions = self._preparer.decisions(
            self.decision_positions, assumed=self._is_assumed
        )
        vars(self).pop("_decision", None)

    def _leave_out_missing(self, positions: Sequence[int], reason: str) -> None:
        if (is_lacking := self._preparer.missing_rows(positions)).any():
            self._leave_out(is_lacking, reason)
            self._prepare_decisions()

    def _leave_out(self, is_left_out: NDArray[np.bool_], reason: str) -> None:
        if is_left_out.all():
            raise PawlakError(f"Every row has {reason}, so none is left. Check the columns used.")
        positions = np.arange(self.n_rows) if self._row_ids is None else self._row_ids
        left_out, weights = positions[is_left_out], self._preparer.source.weights
        numbers = abridge([self.source.row_number(position) for position in left_out[:6].tolist()])
        rows, more = "row" if len(left_out) == 1 else "rows", ", ..." if len(left_out) > 6 else ""
        self._row_notes.append(
            f"Left out {len(left_out):,} {rows} with {reason} ({rows} {numbers}{more})."
        )
        self._use_rows(positions[~is_left_out], None if weights is None else weights[~is_left_out])

    def _find_conditions(self) -> Conditions:
        others = [p for p in range(len(self.source.names)) if p not in self.decision_positions]
        decision = self._decision.column if self.decision_positions else None
        return Conditions(self._preparer, others, decision, self.options)

    @cached_property
    def _conditions(self) -> Conditions:
        return self._find_conditions()

    @cached_property
    def _decision(self) -> CodedDecision:
        if not self.decision_positions:
            return CodedDecision(number_classes(self._conditions.columns)[0], [])
        return code_decision(self._decisions)

    @cached_property
    def data(self) -> Dataset:
        """The codes. With no decision, each class of equal rows has a decision of its own."""
        source = self._preparer.source
        return Dataset(
            self._conditions.columns,
            self._decision.column,
            source.weights,
            self._row_ids,
            source.storage,
        )

    @property
    def total_weight(self) -> float:
        """The sum of the analysed rows' weights."""
        weights = self._preparer.source.weights
        return self.n_rows if weights is None else weights.sum().item()

    @property
    def condition_positions(self) -> list[int]:
        """Where the conditions stand among the source's columns."""
        return self._conditions.positions

    @property
    def decision_values(self) -> list[Any]:
        """The decision that each code stands for: a tuple where it has several columns."""
        return self._decision.values

    def describe(self, positions: Sequence[int]) -> list[Attribute]:
        """What is known of these columns."""
        decisions = dict(zip(self.decision_positions, self._decisions, strict=True))
        prepared = self._conditions.prepare([p for p in positions if p not in decisions])
        return [(decisions.get(p) or prepared[p]).attribute for p in positions]

    @property
    def notable(self) -> list[Attribute]:
        """The columns other than the decision, without those that are simply taken as they are."""
        prepared = sorted(self._conditions.prepared.items())
        return [each.attribute for _, each in prepared if not each.attribute.encoder.as_is]

    @cached_property
    def uses_lers_marks(self) -> bool:
        """Whether `*` and `?` keep their own meanings, as they do in any table that has both."""
        if self.source.has_lers_marks:
            return True
        columns = map(self.source.fetch, self.condition_positions)
        return any(rows_marked(cells, ANY_MARK).any() for cells in columns)

    def rows_meaning_any(self, position: int) -> NDArray[np.bool_] | bool:
        """Which of a column's missing cells mean "any value". The others are lost values."""
        by_default = self.options.missing == "any"
        if not self.uses_lers_marks:
            return by_default
        cells = self.source.fetch(position)
        is_any = ~rows_marked(cells, LOST_MARK) if by_default else rows_marked(cells, ANY_MARK)
        return is_any if self._row_ids is None else is_any[self._row_ids]

    @property
    def notes(self) -> tuple[str, ...]:
        """What was done to the table before any analysis."""
        prepared = [each for _, each in sorted(self._conditions.prepared.items())]
        # Columns taken as they are have nothing to report, and may not have been read yet.
        notable = [each for each in prepared if not each.attribute.encoder.as_is]
        of_columns = column_notes([*notable, *self._decisions], self.options)
        of_weights = []
        if self._preparer.source.weights is not None:
            of_weights = [
                f"Each row counts as often as its weight: {self.total_weight:,.10g} in all."
            ]
        return (*self.source.notes, *self._row_notes, *of_weights, *of_columns, *self.advice)

    @property
    def advice(self) -> list[str]:
        """The last of the `notes`, which say how to overrule choices that may be wrong."""
        prepared: list[Prepared] = [*self._decisions, *self._conditions.prepared.values()]
        return [each.advice for each in prepared if each.advice][:MOST_ADVICE]
