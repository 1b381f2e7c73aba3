"""How much disorder a set of attributes leaves, under a named measure or the caller's own."""

import math
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any, NamedTuple, TypeAlias, get_args

import numpy as np

from pawlak.choices import Measure
from pawlak.data.dataset import Dataset
from pawlak.errors import PawlakError, require_choice
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Weights
from pawlak.kernels.partition.information import SCALE
from pawlak.reduction.measures import LOSSES
from pawlak.reduction.problem import Problem
from pawlak.relations.base import Relation
from pawlak.relations.equality import Equality

# From the weight of each decision (columns) in each class (rows) to a disorder: lower is better.
OwnMeasure: TypeAlias = Callable[[Weights], float]

MOST_COUNTS = 1 << 27


class Gauge(NamedTuple):
    """What to refine by a set of attributes, and the disorder of what is then left."""

    relation: Relation[Any]
    start: Any
    disorder: Callable[[Any], float]

    def of(self, attributes: Sequence[int]) -> float:
        """The disorder that these attributes leave."""
        return self.disorder(self.relation.refine(self.start, attributes))


def gauge_for(measure: Measure | OwnMeasure, relation: Relation[Any]) -> Gauge:
    """Named measures are in bits a row, or in shares of the rows or of the conflicting pairs."""
    data = relation.data
    if callable(measure):
        Equality.required(relation, "A measure of your own")
        return Gauge(
            relation, Cascade.of_classes(data.n_rows), lambda left: _measure(measure, data, left)
        )
    require_choice("measure", measure, get_args(Measure))
    if measure == "positive-region":
        problem = Problem.of(relation, "positive-region")
        return Gauge(
            relation,
            problem.start,
            lambda left: 1 - problem.positive_region(left) / data.total_weight,
        )
    start, loss = Equality.required(relation, f"The measure {measure}").undivided, LOSSES[measure]
    units = {"conflicts": loss(start) or 1, "entropy": SCALE * data.total_weight}
    unit = units.get(measure, data.total_weight)
    return Gauge(relation, start, lambda left: loss(left) / unit)


def _measure(measure: OwnMeasure, data: Dataset, classes: Cascade) -> float:
    """Apply a measure. The cascade has the classes of several rows, and any other row is alone."""
    class_of = np.full(data.n_rows, -1)
    class_of[classes.rows] = np.arange(len(classes)).repeat(classes.sizes)
    n_classes = len(classes) + data.n_rows - classes.size
    class_of[class_of < 0] = np.arange(len(classes), n_classes)
    codes, n_decisions = data.decision
    if n_classes * n_decisions > MOST_COUNTS:
        raise PawlakError(
            f"Your measure would be given {n_classes:,} classes by {n_decisions:,} decisions, and "
            f"the limit is {MOST_COUNTS:,} counts. Use fewer rows, or a named measure."
        )
    counts = data.count_by(class_of * n_decisions + codes, n_classes * n_decisions)
    disorder = measure(counts.reshape(n_classes, n_decisions))
    if not isinstance(disorder, Real) or not math.isfinite(disorder):
        raise PawlakError(f"Your measure gave {disorder!r}. It must give one finite number.")
    return float(disorder)


def require_falling(before: float, after: float) -> None:
    """Refuse a measure that rose when attributes were added, by more than rounding explains."""
    if after > before and not math.isclose(before, after, abs_tol=1e-9):
        raise PawlakError(
            f"Your measure rose from {before:g} to {after:g} when attributes were added. It must "
            "be a disorder, which can only fall. If higher is better, negate it."
        )
