"""The part of a table that a model is made from."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from pawlak.analysis.reduct import reduct
from pawlak.choices import Preserve
from pawlak.data.source import Name, listed_names
from pawlak.errors import PawlakError, require_count, require_number
from pawlak.kernels.partition.columns import Column, code_type
from pawlak.models.schema import Schema
from pawlak.relations.base import Relation
from pawlak.relations.dominance import Dominance
from pawlak.relations.equality import Equality
from pawlak.relations.precision import LOWER, Distribution
from pawlak.table.decision_table import DecisionTable

Attributes: TypeAlias = Literal["all"] | Name | Iterable[Name] | None

WORKING_BYTES_PER_ROW = 36


@dataclass(frozen=True)
class Limits:
    """What every rule must meet."""

    max_length: int | None = None
    min_support: int = 1
    min_confidence: float = 0.0

    def __post_init__(self) -> None:
        require_count("max_length", 0 if self.max_length is None else self.max_length, 0)
        require_count("min_support", self.min_support, 1)
        require_number("min_confidence", self.min_confidence)

    @property
    def least_support(self) -> int:
        """`min_support`, whose default is no limit even where rows weigh under 1."""
        return self.min_support if self.min_support > 1 else 0


@dataclass(frozen=True, eq=False)
class Training:
    """The schema of the model to be, and the relation over its attributes."""

    schema: Schema
    relation: Relation[Any]

    @classmethod
    def of(
        cls,
        table: DecisionTable,
        attributes: Attributes,
        preserve: Preserve = "positive-region",
        precision: float | None = None,
    ) -> "Training":
        """Take a reduct's attributes, or all of them, or the named ones."""
        require_decision(table)
        if is_all(attributes):
            attributes = table.conditions
        if attributes is None and table.is_local and isinstance(table.relation, Dominance):
            # Variable consistency has no reduct, and an empty one would leave nothing to compare.
            is_exact = not table.relation.inconsistency
            attributes = (is_exact and reduct(table).attributes) or table.conditions
        if attributes is None and not (
            attributes := reduct(table, preserve=preserve, precision=precision).attributes
        ):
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

    @classmethod
    def of_part(cls, part: DecisionTable, attributes: Attributes) -> "Training":
        """Take the named attributes that a part of a table has, or a reduct if that is all."""
        if attributes is None or is_all(attributes):
            return cls.of(part, None)
        named = [name for name in listed_names(attributes) if not part.is_set_aside(name)]
        return cls.of(part, named if len(part.attributes(named)) < len(part.conditions) else None)

    def at_precision(self, precision: float) -> "Training":
        """The same rows, each with the decision that has this share of its class, or a new one."""
        relation = Equality.required(self.relation, "Variable precision")
        labels = relation.class_labels(Distribution(LOWER, precision))
        size = int(labels.max()) + 1
        decision = Column(labels.astype(code_type(size)), size)
        return Training(self.schema, Equality(replace(relation.data, decision=decision)))

    def memory_check(self) -> Callable[[], None]:
        """A function to call at each step. It raises if training exceeds the memory budget."""
        data = self.relation.data
        cell = max([1, *(column.codes.itemsize for column in data.columns.take(data.attributes))])
        return data.storage.model_check(
            (WORKING_BYTES_PER_ROW + 2 * cell * len(data.columns)) * data.n_rows
        )


def is_all(attributes: Attributes) -> bool:
    """Whether the option asks for every column."""
    return isinstance(attributes, str) and attributes == "all"


def repeatable(attributes: Attributes) -> Attributes:
    """The same attributes, in a form that can be read more than once."""
    return list(attributes) if isinstance(attributes, Iterator) else attributes


def require_decision(table: DecisionTable) -> None:
    """Refuse a table that has nothing to predict."""
    if not table.decision:
        raise PawlakError("A model needs a decision to predict. Name the decision column.")
