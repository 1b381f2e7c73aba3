"""Where a table's rows are kept: the common interface, and the backend for this machine."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Protocol

from pawlak.data.attribute import Attribute
from pawlak.data.conditions import Conditions
from pawlak.data.encoder import Encoder
from pawlak.data.preferences import given_directions, with_file_preferences
from pawlak.data.prepared_table import Decision, PreparedTable
from pawlak.data.source import Source, abridge
from pawlak.data.unbinned import UnbinnedPreparer
from pawlak.errors import PawlakError
from pawlak.options import TableOptions
from pawlak.reduction.solver import LocalSolver, Solver
from pawlak.relations.base import Relation
from pawlak.relations.distance import DistanceRelation
from pawlak.relations.dominance import Dominance
from pawlak.relations.equality import Equality
from pawlak.relations.missing import Tolerance, Unknowns
from pawlak.table.unbinned_relations import (
    distance_relation,
    dominance_relation,
    relation_notes,
    require_criteria,
)

# The relations without bins hold every cell in memory: as a code, a number and in their index.
BYTES_PER_UNBINNED_CELL = 48
# Unknown cells need some pairs for each row, and an index of the codes.
BYTES_PER_TOLERANCE_ROW, BYTES_PER_TOLERANCE_CELL = 72, 3


class Backend(Protocol):
    """What a table needs from a local or a Spark backend. A position is an index into `header`."""

    header: Source
    n_rows: int
    decision_positions: list[int]

    @property
    def total_weight(self) -> float: ...
    @property
    def condition_positions(self) -> list[int]: ...
    @property
    def decision_values(self) -> list[Any]: ...
    @property
    def notes(self) -> tuple[str, ...]: ...
    @property
    def solver(self) -> Solver: ...
    def describe(self, positions: Sequence[int]) -> list[Attribute]: ...

    def training_rows(self, attributes: Sequence[int]) -> tuple[list[Encoder], Relation[Any]]:
        """These attributes' encoders, and their rows on this machine, to make a model from."""


class LocalBackend(PreparedTable):
    """A table on this machine."""

    def __init__(self, source: Source, decision: Decision, options: TableOptions) -> None:
        if options.relation == "dominance":
            options = with_file_preferences(source, options)
        super().__init__(source, decision, options)

    def _find_conditions(self) -> Conditions:
        if (relation := self.options.relation) == "equality":
            return super()._find_conditions()
        if not self.decision_positions:
            raise PawlakError(f"relation={relation} needs a decision. Name the decision column.")
        if relation == "dominance" and len(self.decision_positions) > 1:
            raise PawlakError("Several decision columns have no one order. Name one of them.")
        source = self._preparer.source
        self._require_memory(f"relation={relation}", 0, BYTES_PER_UNBINNED_CELL)
        preparer = UnbinnedPreparer(self._preparer, given_directions(source, self.options))
        others = [p for p in range(len(source.names)) if p not in self.decision_positions]
        return Conditions(preparer, others, self._decision.column, self.options)

    def _require_memory(self, option: str, per_row: int, per_cell: int) -> None:
        """Raise if a relation that cannot work from disk needs more bytes than the budget has."""
        source = self._preparer.source
        if source.budget:
            n_columns = len(source.names)
            per_column = source.n_rows * (per_row + per_cell * n_columns) // n_columns
            title = f"With {option} every cell is held in memory. The table"
            source.budget.require_columns(n_columns, per_column, title)

    @cached_property
    def relation(self) -> Relation[Any]:
        """How the rows are compared."""
        relation = self.relation_over(self.data.attributes)
        if isinstance(relation, Dominance):
            require_criteria(relation, self.source)
        return relation

    def relation_over(self, attributes: Sequence[int]) -> Relation[Any]:
        """How the rows are compared by some attributes alone, which are numbered anew."""
        data = self.data if attributes == self.data.attributes else self.data.select(attributes)
        options = self.options
        if options.relation == "equality" and not self.has_unknowns:
            return Equality(data)
        positions = [self.condition_positions[attribute] for attribute in attributes]
        if options.relation == "equality":
            unknowns, option = self._unknowns(positions), f"missing={options.missing}"
            self._require_memory(option, BYTES_PER_TOLERANCE_ROW, BYTES_PER_TOLERANCE_CELL)
            return Tolerance(data, unknowns, option, has_decision=bool(self.decision_positions))
        prepared = {position: self._conditions.prepared[position] for position in positions}
        if options.relation == "dominance":
            decision = self.decision_positions[0], self._decisions[0]
            return dominance_relation(data, self._preparer, prepared, decision, options)
        meanings = self._unknowns(positions) if self.has_unknowns else [None] * len(positions)
        return distance_relation(data, list(prepared.values()), meanings, options)

    def _unknowns(self, positions: Sequence[int]) -> list[Unknowns]:
        return [
            Unknowns(each.encoder.missing_code, self.rows_meaning_any(position))
            if None in each.values
            else Unknowns(None, is_any=False)
            for position, each in zip(positions, self.describe(positions), strict=True)
        ]

    @property
    def solver(self) -> Solver:
        """The exact algorithms, on `relation`."""
        return LocalSolver(self.relation)

    def training_rows(self, attributes: Sequence[int]) -> tuple[list[Encoder], Relation[Any]]:
        """These attributes' encoders, and the relation over them alone."""
        if self.options.relation in ("neighborhood", "fuzzy"):
            Equality.required(self.relation, "A model")
        described = self.describe([self.condition_positions[attribute] for attribute in attributes])
        encoders = [each.encoder for each in described]
        if self.has_unknowns:
            is_any = self.options.missing == "any" and not self.uses_lers_marks
            encoders = [replace(each, unknown="any" if is_any else "lost") for each in encoders]
        return encoders, self.relation_over(attributes)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was done to the table, and how its rows are compared if not by equality."""
        notes = [*super().notes, *self._notes_on_unknowns()]
        if self.options.relation != "equality" and isinstance(self.relation, DistanceRelation):
            encoders = [each.encoder for each in self.describe(self.condition_positions)]
            notes += relation_notes(self.relation, encoders, self.source)
        return tuple(notes)

    def _notes_on_unknowns(self) -> Iterator[str]:
        described = self.describe(self.condition_positions) if self.has_unknowns else []
        if not (lacking := [each.name for each in described if None in each.values]):
            return
        if self.uses_lers_marks:
            meaning = "As in LERS, * may be any value and ? is a lost one"
        elif self.options.missing == "any":
            meaning = "A missing cell may be any value"
        else:
            meaning = "A missing cell is a lost value"
        yield f"{meaning} in: {abridge(lacking)}."
        if not isinstance(relation := self.relation, Tolerance):
            return
        if len(spoilers := self.data.positions(relation.mostly_empty_rows())):
            numbers = abridge([self.source.row_number(position) for position in spoilers.tolist()])
            yield (
                f"Mostly empty rows match many rows of other decisions, which leaves those "
                f"undecided: {'rows' if len(spoilers) > 1 else 'row'} {numbers}. Leave them out, "
                "or take their cells as lost."
            )
