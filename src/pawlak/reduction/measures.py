"""How well a set of attributes decides, in four ways. Each can only rise as the set grows."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real

from pawlak.choices import Measure
from pawlak.errors import PawlakError
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.scoring.entropy import entropy


def _undecided_rows(cascade: Cascade) -> int:
    return len(cascade.rows)


def _outvoted_rows(cascade: Cascade) -> int:
    return cascade.totals()[1]


# What the open tasks cost under each measure.
LOSSES: dict[str, Callable[[Cascade], int]] = {
    "positive-region": _undecided_rows,
    "conflicts": Cascade.count_pairs,
    "entropy": entropy,
    "accuracy": _outvoted_rows,
}


@dataclass(frozen=True)
class Quality:
    """A measure on one table: `perfect` with no task open, and `whole` with all the attributes."""

    loss: Callable[[Cascade], int]
    perfect: int
    whole: int

    @classmethod
    def of(cls, measure: Measure, undivided: Cascade, inconsistent: Cascade) -> "Quality":
        """Quality is rows decided, pairs told apart, information gained, or rows right."""
        loss = LOSSES[measure]
        perfect = loss(undivided) if measure in ("conflicts", "entropy") else len(undivided.labels)
        return cls(loss, perfect, perfect - (loss(inconsistent) if inconsistent else 0))

    def kept(self, cascade: Cascade) -> float:
        """The share of the whole table's quality that remains where this cascade is left."""
        # Entropies carry a unit of rounding for each class, which must not pass for a loss.
        slack = len(cascade.rows) if self.loss is entropy else 0
        quality = self.perfect - (self.loss(cascade) if cascade else 0)
        return 1.0 if quality + slack >= self.whole else max(quality, 0) / self.whole

    def keeps_all_but(self, epsilon: float) -> Callable[[Cascade], bool]:
        """The test of whether a cascade is good enough."""
        if not (isinstance(epsilon, Real) and 0 <= epsilon <= 1):
            raise PawlakError(f"epsilon cannot be {epsilon!r}. Give a share from 0 to 1, or auto.")
        # The margin is for 1 - 0.7, which is a little over 0.3.
        return lambda cascade: self.kept(cascade) >= 1 - epsilon * (1 + 1e-12)
