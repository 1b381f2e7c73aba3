"""What a model is made of: its columns and decisions, its conditions, and its rules."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from pawlak.data.encoder import Encoder
from pawlak.data.source import Name
from pawlak.kernels.partition.columns import Weights
from pawlak.kernels.trees.grid import Boxes, DecisionCounts
from pawlak.kernels.trees.nodes import Nodes


class RuleList(NamedTuple):
    """Rules as arrays. If there are `votes`, one for each count in `tally`, all the rules vote.

    `parameters` are named lists of floats that shape probabilities, and never change a decision.
    """

    boxes: Boxes
    tally: DecisionCounts
    votes: Weights | None
    parameters: Mapping[str, Any]

    def whole_votes(self, n_classes: int) -> Weights:
        """The votes as whole numbers, whose sums do not depend on the order of adding.

        Their total leaves room in 64 bits for a class's number. A power of 2 keeps their ties.
        """
        assert self.votes is not None
        total, most = self.votes.sum(dtype=np.float64), 2**62 // (n_classes + 1)
        if total < most and (self.votes % 1 == 0).all():
            return self.votes.astype(np.int64)
        scaled = np.ldexp(self.votes, math.floor(math.log2(most / total)))
        return np.maximum(scaled.round().astype(np.int64), 1)


Structure: TypeAlias = RuleList | Nodes


@dataclass(frozen=True)
class Condition:
    """An attribute has a value, is in a `Bin`, `Levels`, `OneOf` or concept, or is missing."""

    attribute: Name
    value: Any
    negated: bool = False

    def __str__(self) -> str:
        from pawlak.views.model_text import condition_text

        return condition_text(self)


@dataclass(frozen=True, repr=False)
class Rule:
    """IF every condition holds THEN `decision`.

    Attributes
    ----------
    conditions : tuple of Condition
        Empty for a default rule.
    decision
        What the rule predicts.
    counts : dict
        The training rows of each decision that meet the conditions. In a compact list, only those
        that no earlier rule has decided.
    coverage : float
        The share of the decision's rows that are among them.
    lift : float
        The confidence over the decision's share of all the rows.
    target : tuple
        The names of the decision's columns.
    estimate : float or None
        In a compact list, the share of new rows on which the rule should be right.
    vote : float or None
        In a boosted ensemble, what the rule adds to the log odds of its decision.

    Examples
    --------
    >>> import pawlak
    >>> rule = pawlak.rules(pawlak.DecisionTable({"a": [*"xxy"], "d": [*"ppq"]}))[0]
    >>> rule, rule.matched, rule.confidence
    (IF a=x THEN d=p (2), 2, 1.0)
    """

    conditions: tuple[Condition, ...]
    decision: Any
    counts: dict[Any, float] = field(hash=False)
    coverage: float
    lift: float
    target: tuple[Name, ...]
    estimate: float | None = None
    vote: float | None = None

    @property
    def matched(self) -> float:
        """How many training rows are in `counts`."""
        return sum(self.counts.values())

    @property
    def correct(self) -> float:
        """How many of those have the rule's decision: its support."""
        return self.counts[self.decision]

    @property
    def confidence(self) -> float:
        """The `estimate` if there is one, and otherwise `correct` over `matched`."""
        return self.correct / self.matched if self.estimate is None else self.estimate

    def __repr__(self) -> str:
        from pawlak.views.model_text import rule_text

        return rule_text(self)


@dataclass(frozen=True, eq=False)
class Schema:
    """All that a model keeps of its table. `concepts` names some (attribute, low, high) ranges."""

    encoders: tuple[Encoder, ...]
    decision: tuple[Name, ...]
    classes: tuple[Any, ...]
    class_counts: Weights
    concepts: Mapping[tuple[int, int, int], Any] = field(default_factory=dict)
    # The file that the table came from, which saving must not overwrite.
    origin: Path | None = None

    @cached_property
    def n_bins(self) -> list[int]:
        """How many ordered codes each attribute has."""
        return [encoder.n_ordered for encoder in self.encoders]

    @property
    def has_wildcards(self) -> bool:
        """Whether a cell can be "any value", and so meet every condition on its attribute."""
        return any(encoder.unknown for encoder in self.encoders)

    @property
    def default(self) -> int:
        """The code of the most frequent decision."""
        return int(self.class_counts.argmax())

    def condition(self, attribute: int, low: int, high: int) -> Condition:
        """A range of codes in the table's own terms."""
        encoder, concept = self.encoders[attribute], self.concepts.get((attribute, low, high))
        return Condition(encoder.name, encoder.covered(low, high) if concept is None else concept)

    def rule(self, conditions: tuple[Condition, ...], tally: DecisionCounts, item: int) -> Rule:
        """The rule with these conditions and one item's counts."""
        span = slice(*tally.starts[item : item + 2])
        pairs = zip(tally.decisions[span].tolist(), tally.counts[span].tolist(), strict=True)
        counts = sorted(pairs, key=lambda pair: -pair[1])
        decision, correct = counts[0]
        coverage = correct / self.class_counts[decision].item()
        lift = coverage * self.class_counts.sum().item() / tally.totals[item].item()
        named = {self.classes[code]: count for code, count in counts}
        return Rule(conditions, self.classes[decision], named, coverage, lift, self.decision)
