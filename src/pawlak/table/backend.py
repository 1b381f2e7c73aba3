"""The seam between a table and where its rows are: on this machine, or on a Spark cluster."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Protocol

from pawlak.data.attribute import Attribute
from pawlak.data.encoder import Encoder
from pawlak.data.prepared_table import PreparedTable
from pawlak.data.source import Source, abridge
from pawlak.reduction.solver import LocalSolver, Solver
from pawlak.relations.base import Relation
from pawlak.relations.equality import Equality
from pawlak.relations.missing import Tolerance, Unknowns


class Backend(Protocol):
    """What every table knows. A position is a column's place in `header`, which has their names."""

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

    @cached_property
    def relation(self) -> Relation[Any]:
        """How the rows are compared."""
        return self._relation_over(self.data.attributes)

    def _relation_over(self, attributes: Sequence[int]) -> Relation[Any]:
        data = self.data if attributes == self.data.attributes else self.data.select(attributes)
        if not self.has_unknowns:
            return Equality(data)
        positions = [self.condition_positions[attribute] for attribute in attributes]
        unknowns = [
            Unknowns(code, code is not None and self.rows_meaning_any(position))
            for position, each in zip(positions, self.describe(positions), strict=True)
            for code in [each.encoder.missing_code]
        ]
        option = f"missing={self.options.missing}"
        return Tolerance(data, unknowns, option, has_decision=bool(self.decision_positions))

    @property
    def solver(self) -> Solver:
        """The exact algorithms, on `relation`."""
        return LocalSolver(self.relation)

    def training_rows(self, attributes: Sequence[int]) -> tuple[list[Encoder], Relation[Any]]:
        """These attributes' encoders, and the relation over them alone."""
        described = self.describe([self.condition_positions[attribute] for attribute in attributes])
        encoders = [each.encoder for each in described]
        if self.has_unknowns:
            is_any = self.options.missing == "any" and not self.uses_lers_marks
            encoders = [replace(each, unknown="any" if is_any else "lost") for each in encoders]
        return encoders, self._relation_over(attributes)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was done to the table, and what its unknown cells mean for the answers."""
        if not self.has_unknowns or not isinstance(relation := self.relation, Tolerance):
            return super().notes
        lacking = [
            each.name for each in self.describe(self.condition_positions) if None in each.values
        ]
        if not lacking:
            return super().notes
        meaning = (
            "A missing cell may be any value"
            if self.options.missing == "any"
            else "A missing cell is a lost value"
        )
        meaning = (
            "As in LERS, * may be any value and ? is a lost one"
            if self.uses_lers_marks
            else meaning
        )
        notes = [*super().notes, f"{meaning} in: {abridge(lacking)}."]
        if len(spoilers := self.data.positions(relation.spoilers())):
            numbers = abridge([self.source.row_number(position) for position in spoilers.tolist()])
            notes.append(
                f"Mostly empty rows match many rows of other decisions, which leaves those "
                f"undecided: {'rows' if len(spoilers) > 1 else 'row'} {numbers}. Leave them out, "
                "or take their cells as lost."
            )
        return tuple(notes)
