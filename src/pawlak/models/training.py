"""The part of a table that a model is made from."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from pawlak.analysis.reduct import reduct
from pawlak.choices import Preserve
from pawlak.data.source import Name
from pawlak.data.storage import Budget
from pawlak.errors import PawlakError
from pawlak.kernels.partition.columns import Codes, Column, Ints
from pawlak.kernels.trees.grid import Grid
from pawlak.models.model import Schema
from pawlak.spark.class_counts import counted_rows
from pawlak.spark.table import ClusterTable
from pawlak.table.decision_table import DecisionTable

Attributes: TypeAlias = Literal["all"] | Name | Iterable[Name] | None

WORKING_BYTES_PER_ROW = 36


@dataclass(frozen=True, eq=False)
class Training:
    """The chosen attributes' columns and each row's decision."""

    schema: Schema
    columns: list[Column]
    decisions: Codes
    # How many of the table's rows each row stands for, where that is not one.
    weights: Ints | None = None
    budget: Budget | None = None

    @classmethod
    def of(
        cls, table: DecisionTable, attributes: Attributes, preserve: Preserve = "positive-region"
    ) -> "Training":
        """Load a reduct's columns, or all of them, or the named ones."""
        require_decision(table)
        if isinstance(attributes, str) and attributes == "all":
            attributes = table.conditions
        if attributes is None:
            # Where no row is certain the reduct is empty, yet the odds may still differ.
            attributes = reduct(table, preserve=preserve) or reduct(table, preserve="distribution")
        numbers = sorted(table.attributes(attributes))
        if isinstance(table, ClusterTable):
            known, columns, decisions, weights = counted_rows(table, numbers)
            counts = np.bincount(decisions, weights).astype(np.int64)
            schema = Schema(known, table.decision, tuple(table.decision_values), counts)
            return cls(schema, columns, decisions, weights)
        columns, decisions = table.columns.take(numbers), table.decision_column.codes
        known = tuple(table.attribute(name) for name in table.names(numbers))
        classes, counts = tuple(table.decision_values), np.bincount(decisions)
        schema = Schema(known, table.decision, classes, counts, origin=table.source.origin)
        return cls(schema, columns, decisions, budget=table.source.tight_budget)

    def within_budget(self) -> AbstractContextManager[None]:
        """What a model is made inside of."""
        if not self.budget:
            return nullcontext()
        cell = max([1, *(column.codes.itemsize for column in self.columns)])
        per_row = WORKING_BYTES_PER_ROW + 2 * cell * len(self.columns)
        return self.budget.holding_model(per_row * len(self.decisions))

    def grid(self) -> Grid:
        """The columns, row by row."""
        return Grid.of(self.columns, len(self.decisions), self.schema.n_bins)

    def with_sorted_classes(self) -> "Training":
        """The same rows, with the decisions numbered in ascending order."""
        classes = self.schema.classes
        order = np.array(sorted(range(len(classes)), key=classes.__getitem__))
        counts = self.schema.class_counts[order]
        schema = replace(self.schema, classes=tuple(sorted(classes)), class_counts=counts)
        decisions = order.argsort().astype(self.decisions.dtype).take(self.decisions)
        return replace(self, schema=schema, decisions=decisions)


def require_decision(table: DecisionTable) -> None:
    """Refuse a table that has nothing to predict."""
    if not table.decision:
        raise PawlakError("A model needs a decision to predict. Name the decision column.")
