"""Choosing a model's size by its answers on held-out rows, and saying how good those were."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from pawlak.kernels.partition.columns import Ints
from pawlak.kernels.rules.space import Floats
from pawlak.models.examples import Examples

# A condition must prevent this many held-out errors in each fold. Past a few conditions, twice as
# many must also prevent this share of the errors.
ERRORS_PER_CONDITION, FEW_CONDITIONS, SHARE_PER_DOUBLING = 0.01, 10, 0.01
# Standard errors by which answers must beat chance.
SIGNIFICANCE = 2.75


class ClassTotals(NamedTuple):
    """For each class, the weight of its rows, of the rows given it, and of those in both."""

    actual: Floats
    predicted: Floats
    correct: Floats

    @classmethod
    def of(cls, examples: Examples, predicted: Ints) -> "ClassTotals":
        """Count the decisions that a model gave to some examples."""
        weights, n_classes = examples.weights, examples.n_classes
        given, right = (
            np.bincount(predicted, each, n_classes).astype(np.float64)
            for each in (weights, weights * (predicted == examples.labels))
        )
        return cls(examples.class_weights, given, right)

    @classmethod
    def total(cls, parts: Sequence["ClassTotals"]) -> "ClassTotals":
        """The answers of several folds together."""
        return cls(*np.sum(parts, axis=0))

    @property
    def errors(self) -> float:
        """The weight of the wrong answers."""
        return float(self.actual.sum() - self.correct.sum())

    @property
    def accuracy(self) -> float:
        """The share of the answers that are right."""
        return float(self.correct.sum() / self.actual.sum())

    def f1(self, target: int) -> float:
        """The harmonic mean of one class's precision and recall."""
        return float(2 * self.correct[target] / (self.actual + self.predicted)[target].clip(1e-300))

    def beats_chance(self) -> bool:
        """Whether the answers and the classes agree significantly, by Cohen's kappa."""
        total = self.actual.sum()
        actual, predicted = self.actual / total, self.predicted / total
        by_chance = actual @ predicted
        variance = by_chance + by_chance**2 - (actual * predicted) @ (actual + predicted)
        margin = SIGNIFICANCE * np.sqrt(max(variance, 1e-12) / total)
        return bool(self.accuracy - by_chance > margin)

    def beats_guess(self) -> bool:
        """Whether more answers are right than if all were the commonest class."""
        return bool(self.correct.sum() > self.actual.max())

    def note(self) -> str:
        """The accuracy beside that of a constant guess."""
        return (
            f"Right on {self.accuracy:.1%} of held-out rows, against "
            f"{self.actual.max() / self.actual.sum():.1%} for always giving the commonest decision."
        )


class Trial(NamedTuple):
    """One setting's answers in each fold, and the mean number of conditions in its models."""

    folds: Sequence[ClassTotals]
    size: float


Loss = Callable[[ClassTotals], float]


def penalised_losses(trials: Sequence[Trial], loss: Loss, without: int | None = None) -> Floats:
    """Each trial's loss plus a charge for its size, optionally without one of the folds."""
    losses = np.array(
        [
            loss(ClassTotals.total([each for fold, each in enumerate(folds) if fold != without]))
            for folds, _ in trials
        ]
    )
    sizes = np.array([trial.size for trial in trials])
    charges = ERRORS_PER_CONDITION * len(trials[0].folds) * sizes
    charges += SHARE_PER_DOUBLING * np.log2(1 + sizes / FEW_CONDITIONS) * losses.min()
    return np.asarray(losses + charges)


def best_trial(trials: Sequence[Trial], loss: Loss, without: int | None = None) -> int:
    """The first trial with the lowest penalised loss."""
    return int(penalised_losses(trials, loss, without).round(6).argmin())


def nested_totals(trials: Sequence[Trial], loss: Loss) -> ClassTotals:
    """Each fold's answers under the setting that the other folds would choose."""
    n_folds = len(trials[0].folds)
    chosen = (best_trial(trials, loss, fold if n_folds > 1 else None) for fold in range(n_folds))
    return ClassTotals.total([trials[trial].folds[fold] for fold, trial in enumerate(chosen)])
