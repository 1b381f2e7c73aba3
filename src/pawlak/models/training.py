"""The part of a table that a model is made from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from pawlak.analysis.reduct import reduct
from pawlak.choices import Preserve
from pawlak.data.source import Name
from pawlak.errors import PawlakError
from pawlak.models.schema import Schema
from pawlak.relations.base import Relation
from pawlak.relations.equality import Equality
from pawlak.table.decision_table import DecisionTable

Attributes: TypeAlias = Literal["all"] | Name | Iterable[Name] | None

WORKING_BYTES_PER_ROW = 36


@dataclass(frozen=True, eq=False)
class Training:
    """The schema of the model to be, and the relation over its attributes."""

    schema: Schema
    relation: Relation[Any]

    @classmethod
    def of(
        cls, table: DecisionTable, attributes: Attributes, preserve: Preserve = "positive-region"
    ) -> "Training":
        """Take a reduct's attributes, or all of them, or the named ones."""
        require_decision(table)
        if isinstance(attributes, str) and attributes == "all":
            attributes = table.conditions
        if attributes is None and not (attributes := reduct(table, preserve=preserve).attributes):
            # Where no row is certain the reduct is empty, yet the odds may still differ.
            has_classes = not table.is_local or isinstance(table.relation, Equality)
            attributes = reduct(table, preserve="distribution" if has_classes else "discernibility")
        encoders, relation = table.backend.training_rows(sorted(table.attributes(attributes)))
        counts, origin = (
            relation.data.count_by(*relation.data.decision),
            table.backend.header.origin,
        )
        return cls(
            Schema(
                tuple(encoders), table.decision, tuple(table.decision_values), counts, origin=origin
            ),
            relation,
        )

    def memory_check(self) -> Callable[[], None]:
        """A function to call at each step. It raises if training exceeds the memory budget."""
        data = self.relation.data
        cell = max([1, *(column.codes.itemsize for column in data.columns.take(data.attributes))])
        return data.storage.model_check(
            (WORKING_BYTES_PER_ROW + 2 * cell * len(data.columns)) * data.n_rows
        )


def require_decision(table: DecisionTable) -> None:
    """Refuse a table that has nothing to predict."""
    if not table.decision:
        raise PawlakError("A model needs a decision to predict. Name the decision column.")
