"""Variable precision: a class counts for a decision if enough of its rows have that decision."""

from fractions import Fraction
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pawlak.errors import PawlakError
from pawlak.kernels.partition.cascade import Cascade

KINDS = ("lower-distribution", "upper-distribution")
# The float 0.8 means 4/5, and 2 / 3 means two thirds.
LARGEST_DENOMINATOR = 10**6
# Shares of fractional weights count as equal if they are this close.
ROUNDING = 1e-9


class AtPrecision(str):
    """One of the `KINDS` of `preserve`, which carries its precision wherever it is passed."""

    precision: Fraction

    def __new__(cls, kind: str, precision: Any = 1) -> Self:
        made = super().__new__(cls, kind)
        made.precision = as_fraction(precision)
        return made


def as_fraction(precision: Any) -> Fraction:
    """A precision as a ratio of whole numbers, so that shares compare with it exactly."""
    if not (isinstance(precision, Real) and 0.5 < float(precision) <= 1):
        raise PawlakError(f"precision cannot be {precision!r}. Give a share over 0.5, up to 1.")
    return Fraction(float(precision)).limit_denominator(LARGEST_DENOMINATOR)


def with_precision(preserve: Any, precision: float | None) -> Any:
    """The options `preserve` and `precision` as one. A precision alone means the lower kind."""
    if precision is None:
        is_bare = preserve in KINDS and not isinstance(preserve, AtPrecision)
        return AtPrecision(preserve) if is_bare else preserve
    if preserve not in (*KINDS, "positive-region"):
        raise PawlakError(f"The {preserve} takes no precision. Preserve the {' or '.join(KINDS)}.")
    return AtPrecision(preserve if preserve in KINDS else KINDS[0], precision)


def approximating(classes: Cascade, goal: AtPrecision) -> NDArray[np.bool_]:
    """For each segment, whether its class is in that decision's lower or upper approximation."""
    weights, bounds = classes.segment_weights()
    totals = np.add.reduceat(weights, bounds[:-1]).repeat(np.diff(bounds))
    numerator, denominator = goal.precision.as_integer_ratio()
    slack = ROUNDING * denominator * totals if weights.dtype.kind == "f" else 0
    if goal == KINDS[0]:
        return np.asarray(denominator * weights + slack >= numerator * totals)
    return np.asarray(denominator * weights - slack > (denominator - numerator) * totals)
