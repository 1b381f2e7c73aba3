"""A weight for each attribute, as applied studies use for an index."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pawlak.analysis.arguments import analysing
from pawlak.analysis.result import Result
from pawlak.choices import Measure
from pawlak.data.source import Name, abridge
from pawlak.errors import require_seed
from pawlak.reduction.gauges import OwnMeasure, gauge_for, require_falling
from pawlak.reduction.prune import leave_one_out
from pawlak.reduction.shapley import MOST_EXACT_ATTRIBUTES, shapley_values
from pawlak.table.decision_table import DecisionTable

# Finer differences are rounding, which must not order equal attributes.
DECIMALS = 12


class AttributeWeight(NamedTuple):
    """What is `lost` without an attribute, what it gives `alone`, and its `weight`."""

    attribute: Name
    lost: float
    alone: float
    weight: float


@dataclass(frozen=True, repr=False)
class Significance(Result):
    """A sequence of `AttributeWeight` items, the heaviest first, and then in column order.

    Attributes
    ----------
    measure : str
        The measure's name.
    total : float
        What all the attributes give together. The weights are shares of it, and add up to 1
        unless it is 0.
    is_exact : bool
        Whether the weights are exact, or estimated from random orders.
    """

    measure: str
    scores: tuple[AttributeWeight, ...]
    total: float
    is_exact: bool

    @property
    def weights(self) -> dict[Name, float]:
        """Each attribute's weight."""
        return {each.attribute: each.weight for each in self}

    def __iter__(self) -> Iterator[AttributeWeight]:
        return iter(self.scores)

    def __len__(self) -> int:
        return len(self.scores)

    def _tabulated(self) -> pa.Table:
        return pa.Table.from_pylist(
            [each._asdict() | {"attribute": str(each.attribute)} for each in self]
        )

    def __repr__(self) -> str:
        return f"<Significance: {abridge([f'{a!r} {w:.2f}' for a, w in self.weights.items()], 6)}>"


def significance(
    table: DecisionTable,
    measure: Measure | OwnMeasure = "entropy",
    *,
    seed: int = 0,
    threads: int | None = None,
) -> Significance:
    """Give each attribute what is lost without it, what it gives alone, and a weight.

    The weight is its Shapley value over the total: what it adds to the attributes before it, on
    average over all their orders. So attributes that stand in for each other share a weight, where
    nothing is lost without either. It describes these rows; to predict others, use `select`.

    Parameters
    ----------
    table : DecisionTable
        The table to analyse.
    measure : {"entropy", "positive-region", "conflicts", "accuracy"} or callable
        Conditional entropy in bits, the share of the rows decided, the share of the pairs with
        different decisions that are told apart, or the share of the rows in their class's majority.
        A function is as in `reduct`. A relation that makes no classes needs "positive-region".
    seed : int, default 0
        Fixes the orders that are sampled where there are over 10 attributes.
    threads : int, optional
        How many threads to use. Every core by default. No answer depends on it.

    Returns
    -------
    Significance
        The attributes, the heaviest first.

    Examples
    --------
    >>> table = DecisionTable({"a": [0, 1], "copy": [0, 1], "c": [0, 0], "d": ["no", "yes"]})
    >>> significance(table).weights
    {'a': 0.5, 'copy': 0.5, 'c': 0.0}
    """
    with analysing(table, threads):
        gauge, every = gauge_for(measure, table.relation), table.data.attributes
        worst, best = gauge.of([]), gauge.of(every)
        require_falling(worst, best)
        lost = np.zeros(len(every))
        for attribute, left in leave_one_out(gauge.relation, gauge.start, every):
            lost[attribute] = gauge.disorder(left) - best
        alone = [worst - gauge.of([attribute]) for attribute in every]
        total = round(worst - best, DECIMALS)
        weights = shapley_values(gauge, require_seed(seed)) / (total or np.inf)
    figures = np.column_stack([lost, alone, weights]).round(DECIMALS).clip(0).tolist()
    scores = (
        AttributeWeight(name, *each) for name, each in zip(table.conditions, figures, strict=True)
    )
    return Significance(
        table,
        getattr(measure, "__name__", str(measure)),
        tuple(sorted(scores, key=lambda each: -each.weight)),
        total,
        len(every) <= MOST_EXACT_ATTRIBUTES,
    )
