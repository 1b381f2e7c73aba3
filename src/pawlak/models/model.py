"""What rules and trees share: how they read new rows, and what they answer."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pawlak.choices import Dialect
from pawlak.data.attribute import Attribute, Bin
from pawlak.data.encoder import UNSEEN, recode
from pawlak.data.frames import source_of
from pawlak.data.source import Name, Source
from pawlak.kernels.partition.columns import Column, Ints, code_type
from pawlak.kernels.runtime.threads import parallel_map, thread_pool
from pawlak.kernels.trees.grid import Grid, Tally
from pawlak.table.decision_table import DecisionTable


@dataclass(frozen=True)
class Condition:
    """An attribute has a value, lies in a `Bin`, falls under a concept, or is missing (None)."""

    attribute: Name
    value: Any
    negated: bool = False

    def __str__(self) -> str:
        from pawlak.views.model_text import condition_text

        return condition_text(self)


@dataclass(frozen=True, repr=False)
class Rule:
    """IF every condition holds THEN `decision`, the majority of the training rows in `counts`.

    `coverage` is the share of that decision's rows that the rule matches, and `lift` is the
    confidence over that decision's share of all the rows.
    """

    conditions: tuple[Condition, ...]
    decision: Any
    counts: dict[Any, int] = field(hash=False)
    coverage: float
    lift: float
    target: tuple[Name, ...]

    @property
    def matched(self) -> int:
        """How many training rows meet the conditions."""
        return sum(self.counts.values())

    @property
    def correct(self) -> int:
        """How many of those have the rule's decision: its support."""
        return self.counts[self.decision]

    @property
    def confidence(self) -> float:
        """`correct` over `matched`."""
        return self.correct / self.matched

    def __repr__(self) -> str:
        from pawlak.views.model_text import rule_text

        return rule_text(self)


@dataclass(frozen=True, eq=False)
class Schema:
    """All that a model keeps of its table. `concepts` names some (attribute, low, high) ranges."""

    attributes: tuple[Attribute, ...]
    decision: tuple[Name, ...]
    classes: tuple[Any, ...]
    class_counts: Ints
    concepts: Mapping[tuple[int, int, int], Any] = field(default_factory=dict)
    # The file that the table came from, which saving must not overwrite.
    origin: Path | None = None

    @cached_property
    def n_bins(self) -> list[int]:
        """How many ordered codes each attribute has."""
        return [len(a.cuts) + 1 if a.role == "continuous" else 0 for a in self.attributes]

    @property
    def default(self) -> int:
        """The code of the most frequent decision."""
        return int(self.class_counts.argmax())

    def condition(self, attribute: int, low: int, high: int) -> Condition:
        """A range of codes in the table's own terms."""
        name, values = self.attributes[attribute].name, self.attributes[attribute].values
        if low < self.n_bins[attribute]:
            return Condition(name, Bin(values[low].low, values[high].high))
        return Condition(name, self.concepts.get((attribute, low, high), values[low]))

    def rule(self, conditions: tuple[Condition, ...], tally: Tally, item: int) -> Rule:
        """The rule with these conditions and one item's counts."""
        span = slice(*tally.starts[item : item + 2])
        pairs = zip(tally.decisions[span].tolist(), tally.counts[span].tolist(), strict=True)
        counts = sorted(pairs, key=lambda pair: -pair[1])
        decision, correct = counts[0]
        coverage = correct / int(self.class_counts[decision])
        lift = coverage * int(self.class_counts.sum()) / int(tally.totals[item])
        named = {self.classes[code]: count for code, count in counts}
        return Rule(conditions, self.classes[decision], named, coverage, lift, self.decision)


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
        return tuple(attribute.name for attribute in self.schema.attributes)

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
            weights = self._weigh(self._recode(frame))
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def explain(self, frame: Any) -> list[Rule | None]:
        """The rule or the path that decided each row, and None where no rule matched."""
        numbers, inverse = np.unique(self.decide(frame)[1], return_inverse=True)
        rules = [None if number < 0 else self.rule(number) for number in numbers.tolist()]
        return [rules[place] for place in inverse.tolist()]

    def decide(self, frame: Any) -> tuple[Ints, Ints]:
        """For each row, its decision's place in `classes`, and the rule or node behind it or -1."""
        with thread_pool():
            return self._decide(self._recode(frame))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, for `pawlak.load`."""
        from pawlak.models.export.saving import save

        save(self, path)

    def to_sql(self, dialect: Dialect = "standard") -> str:
        """One SQL expression over the raw columns, whose value is what `predict` gives."""
        from pawlak.models.export.sql import to_sql

        return to_sql(self, dialect)

    @cached_property
    def labels(self) -> NDArray[Any]:
        """`classes` as an array: of numbers or booleans if they all are, and else of objects."""
        labels = np.fromiter(self.classes, object, len(self.classes))
        if {type(label) for label in self.classes} in ({int}, {float}, {bool}):
            typed = np.array(self.classes)
            return typed if typed.tolist() == list(self.classes) else labels
        return labels

    def _recode(self, frame: Any) -> Grid:
        """A value that the model never met gets the code after its attribute's last."""
        source: Source = frame.source if isinstance(frame, DecisionTable) else source_of(frame)
        used = set(self.tested.tolist())

        def coded(number: int) -> Column:
            if number not in used:
                return Column(np.zeros(source.n_rows, np.uint8), 1)
            attribute = self.schema.attributes[number]
            codes, unseen = recode(attribute, source), len(attribute.values)
            codes[codes == UNSEEN] = unseen
            return Column(codes.astype(code_type(unseen + 1)), unseen + 1)

        numbers = range(len(self.schema.attributes))
        columns = parallel_map(coded, numbers, cells=source.n_rows * len(used) // 4)
        return Grid.of(columns, source.n_rows, self.schema.n_bins)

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
    def _weigh(self, grid: Grid) -> Ints: ...

    def __repr__(self) -> str:
        return self.to_text(20)

    def _repr_html_(self) -> str | None:
        from pawlak.views.notebook import display

        return display(self)

    @abstractmethod
    def to_text(self, most: int | None = None) -> str:
        """The model for people to read, cut short after `most` rules or nodes."""
