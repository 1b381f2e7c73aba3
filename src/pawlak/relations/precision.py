"""Variable precision: a class counts for a decision if enough of its rows have that decision."""

from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.choices import Preserve
from pawlak.errors import PawlakError
from pawlak.kernels.partition.cascade import Cascade

LOWER: Preserve = "lower-distribution"
UPPER: Preserve = "upper-distribution"
# The float 0.8 means 4/5, and 2 / 3 means two thirds.
LARGEST_DENOMINATOR = 10**6
# Shares of fractional weights count as equal if they are this close.
ROUNDING = 1e-9


@dataclass(frozen=True)
class Distribution:
    """Every decision's `LOWER` or `UPPER` approximation, at a precision."""

    side: Preserve
    precision: float

    def __post_init__(self) -> None:
        share: object = self.precision
        if not (isinstance(share, Real) and 0.5 < float(share) <= 1):
            raise PawlakError(f"precision cannot be {share!r}. Give a share over 0.5, up to 1.")

    def includes(self, classes: Cascade) -> NDArray[np.bool_]:
        """For each decision of each class, whether the class is in its approximation."""
        weights, bounds = classes.segment_weights()
        totals = np.add.reduceat(weights, bounds[:-1]).repeat(np.diff(bounds))
        # As a ratio of whole numbers, so that shares compare with it exactly.
        ratio = Fraction(float(self.precision)).limit_denominator(LARGEST_DENOMINATOR)
        numerator, denominator = ratio.as_integer_ratio()
        slack = ROUNDING * denominator * totals if weights.dtype.kind == "f" else 0
        if self.side == LOWER:
            return np.asarray(denominator * weights + slack >= numerator * totals)
        return np.asarray(denominator * weights - slack > (denominator - numerator) * totals)


# What a reduct must keep.
Preserved: TypeAlias = Preserve | Distribution


def with_precision(preserve: Preserve, precision: float | None) -> Preserved:
    """The options `preserve` and `precision` as one. A precision alone means the lower side."""
    if preserve in (LOWER, UPPER):
        return Distribution(preserve, 1 if precision is None else precision)
    if precision is None:
        return preserve
    if preserve != "positive-region":
        raise PawlakError(f"The {preserve} takes no precision. Preserve the {LOWER} or {UPPER}.")
    return Distribution(LOWER, precision)
