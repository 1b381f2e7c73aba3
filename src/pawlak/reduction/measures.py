"""How well a set of attributes decides, in four ways. Each can only rise as the set grows."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real

from pawlak.choices import Measure
from pawlak.errors import PawlakError
from pawlak.kernels.partition.cascade import Cascade
from pawlak.relations.equality import Equality

# Sums of fractional weights differ by rounding, up to this share.
ROUNDING = 1e-12

# What the open tasks cost under each measure.
LOSSES: dict[str, Callable[[Cascade], float]] = {
    "positive-region": Cascade.open_weight,
    "conflicts": lambda cascade: cascade.losses().pairs,
    "entropy": lambda cascade: cascade.losses().entropy,
    "accuracy": lambda cascade: cascade.losses().outside_majority,
}


@dataclass(frozen=True)
class Quality:
    """A measure on one table: `perfect` with no task open, and `whole` with all the attributes."""

    measure: Measure
    perfect: float
    whole: float

    @classmethod
    def of(cls, measure: Measure, relation: Equality) -> "Quality":
        """Quality is rows decided, pairs told apart, information gained, or rows right."""
        loss, is_per_row = LOSSES[measure], measure in ("positive-region", "accuracy")
        perfect = relation.data.total_weight if is_per_row else loss(relation.undivided)
        return cls(measure, perfect, perfect - loss(relation.inconsistent))

    def kept(self, cascade: Cascade) -> float:
        """The share of the whole table's quality that remains where this cascade is left."""
        quality, slack = self.perfect - LOSSES[self.measure](cascade), ROUNDING * self.perfect
        if self.measure == "entropy":
            # It carries a unit of rounding for each class, which must not pass for a loss.
            slack += max(cascade.size, cascade.open_weight())
        return 1.0 if quality + slack >= self.whole else float(max(quality, 0) / self.whole)

    def keeps_all_but(self, epsilon: float) -> Callable[[Cascade], bool]:
        """The test of whether a cascade is good enough."""
        least = least_kept(require_epsilon(epsilon))
        return lambda cascade: self.kept(cascade) >= least


def require_epsilon(epsilon: object) -> float:
    """The share of the quality that may be lost."""
    if not (isinstance(epsilon, Real) and 0 <= float(epsilon) <= 1):
        raise PawlakError(f"epsilon cannot be {epsilon!r}. Give a share from 0 to 1, or auto.")
    return float(epsilon)


def least_kept(epsilon: float) -> float:
    """The share that must be kept. The margin is for 1 - 0.7, which is a little over 0.3."""
    return 1 - epsilon * (1 + ROUNDING)
