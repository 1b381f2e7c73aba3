"""What rules and trees share: how they read new rows, and what they answer."""

import os
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pawlak.choices import Dialect
from pawlak.data.frames import source_of
from pawlak.data.source import Name
from pawlak.kernels.partition.columns import Ints, Weights
from pawlak.kernels.runtime.threads import thread_pool
from pawlak.kernels.trees.grid import Grid
from pawlak.models.export.saving import save
from pawlak.models.export.sql import to_sql
from pawlak.models.new_rows import grid_of
from pawlak.models.schema import Rule, Schema, Structure
from pawlak.table.decision_table import DecisionTable


@dataclass(frozen=True, eq=False, repr=False)
class Model(ABC):
    """Rules or a tree. New rows are matched by column name, and cleaned and binned as before.

    They may come as any frame, as a dict of columns or as a `DecisionTable`.
    """

    schema: Schema
    method: str
    notes: tuple[str, ...]

    @property
    def attributes(self) -> tuple[Name, ...]:
        """The attributes that the model was made over."""
        return tuple(encoder.name for encoder in self.schema.encoders)

    @property
    def classes(self) -> tuple[Any, ...]:
        """The decisions, in the order of `predict_proba`'s columns. The earlier wins a tie."""
        return self.schema.classes

    def predict(self, frame: Any) -> NDArray[Any]:
        """Each row's decision, in the decision's own type."""
        return self.labels.take(self.decide(frame)[0])

    def predict_proba(self, frame: Any) -> NDArray[np.float64]:
        """Each row's probability of each of `classes`."""
        with thread_pool():
            weights = self._weigh(self._grid(frame))
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def explain(self, frame: Any) -> list[Rule | None]:
        """The rule or the path that decided each row, and None where no rule matched."""
        numbers, inverse = np.unique(self.decide(frame)[1], return_inverse=True)
        rules = [None if number < 0 else self.rule(number) for number in numbers.tolist()]
        return [rules[place] for place in inverse.tolist()]

    def decide(self, frame: Any) -> tuple[Ints, Ints]:
        """For each row, its decision's place in `classes`, and the rule or node behind it or -1."""
        with thread_pool():
            return self._decide(self._grid(frame))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, for `pawlak.load`."""
        save(path, self.schema, self.method, self.notes, self.structure)

    def to_sql(self, dialect: Dialect = "standard") -> str:
        """One SQL expression over the raw columns, whose value is what `predict` gives."""
        return to_sql(self.schema, self.structure, self.tested.tolist(), dialect)

    @cached_property
    def labels(self) -> NDArray[Any]:
        """`classes` as an array: of numbers or booleans if they all are, and else of objects."""
        labels = np.fromiter(self.classes, object, len(self.classes))
        if {type(label) for label in self.classes} in ({int}, {float}, {bool}):
            typed = np.array(self.classes)
            return typed if typed.tolist() == list(self.classes) else labels
        return labels

    def _grid(self, frame: Any) -> Grid:
        source = frame.source if isinstance(frame, DecisionTable) else source_of(frame)
        return grid_of(self.schema, source, set(self.tested.tolist()))

    @property
    @abstractmethod
    def structure(self) -> Structure:
        """The rules or the nodes, as arrays."""

    @property
    @abstractmethod
    def tested(self) -> NDArray[Any]:
        """The numbers of the attributes that some condition tests."""

    @abstractmethod
    def rule(self, number: int) -> Rule:
        """One rule, or the path to one node."""

    @abstractmethod
    def _decide(self, grid: Grid) -> tuple[Ints, Ints]: ...

    @abstractmethod
    def _weigh(self, grid: Grid) -> Weights: ...

    def __repr__(self) -> str:
        return self.to_text(20)

    def _repr_html_(self) -> str | None:
        from pawlak.views.notebook import display

        return display(self)

    @abstractmethod
    def to_text(self, most: int | None = None) -> str:
        """The model for people to read, cut short after `most` rules or nodes."""
