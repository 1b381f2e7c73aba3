"""The measures of predictions on held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Ints, Weights

Shares: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Score:
    """How well one model predicted. Arrays follow the evaluation's `classes`.

    A figure that the rows do not define is NaN, such as the recall of a class with no rows.

    Attributes
    ----------
    confusion : array
        `confusion[i, j]` held-out rows of class i were taken for class j.
    attributes : float
        How many attributes the model was made over, as a mean over the folds.
    class_auc : array
        For each class, the chance that one of its rows gets a higher probability of it than a row
        of another class does. It is a mean over the folds.
    fold_accuracies : tuple of float

    Examples
    --------
    >>> score = Score(np.array([[8, 0], [1, 1]]), 2, np.array([0.9, 0.9]), (0.9,))
    >>> score.accuracy, score.balanced_accuracy, score.recall.tolist()
    (0.9, 0.75, [1.0, 0.5])
    """

    confusion: Weights
    attributes: float
    class_auc: Shares
    fold_accuracies: tuple[float, ...]

    @property
    def accuracy(self) -> float:
        """The share of the held-out rows that got their own decision."""
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def balanced_accuracy(self) -> float:
        """The mean of the classes' recalls."""
        return float(_mean_of_defined(self.recall))

    @property
    def precision(self) -> Shares:
        """For each class, the share of its predictions that were right."""
        return _ratio(self.confusion.diagonal(), self.confusion.sum(axis=0))

    @property
    def recall(self) -> Shares:
        """For each class, the share of its rows that were found."""
        return _ratio(self.confusion.diagonal(), self.confusion.sum(axis=1))

    @property
    def f1(self) -> Shares:
        """For each class, the harmonic mean of its precision and its recall."""
        confusion = self.confusion
        return _ratio(2 * confusion.diagonal(), confusion.sum(axis=0) + confusion.sum(axis=1))

    @property
    def auc(self) -> float:
        """The area under the ROC curve: the mean of `class_auc`."""
        return float(_mean_of_defined(self.class_auc))


def score_of(
    actual: Ints,
    predicted: Ints,
    weights: Weights,
    probabilities: dict[int, Shares],
    n_classes: int,
    n_attributes: int,
) -> Score:
    """Score one set of predictions. A class that is not in `probabilities` has no AUC."""
    cells = np.bincount(actual * n_classes + predicted, weights, n_classes**2)
    confusion = cells.reshape(n_classes, n_classes).astype(weights.dtype)
    areas = np.full(n_classes, np.nan)
    for label, chances in probabilities.items():
        areas[label] = _area_under_curve(chances, actual == label, weights)
    return Score(confusion, n_attributes, areas, (float(confusion.trace() / confusion.sum()),))


def over_folds(scores: Sequence[Score]) -> Score:
    """The folds' scores as one."""
    return Score(
        sum((each.confusion for each in scores[1:]), scores[0].confusion),
        float(np.mean([each.attributes for each in scores])),
        _mean_of_defined(np.array([each.class_auc for each in scores])),
        tuple(each.accuracy for each in scores),
    )


def _area_under_curve(chances: Shares, is_positive: NDArray[np.bool_], weights: Weights) -> float:
    """The share of the pairs of a positive and a negative row that are in order. A tie is half."""
    ranks = np.unique(chances, return_inverse=True)[1]
    positive, negative = (np.bincount(ranks, weights * s) for s in (is_positive, ~is_positive))
    in_order = (positive * (negative.cumsum() - negative / 2)).sum()
    return float(_ratio(in_order, positive.sum() * negative.sum()))


def _ratio(part: Any, whole: Any) -> Shares:
    return np.asarray(part / np.where(whole > 0, whole, np.nan))


def _mean_of_defined(shares: Shares) -> Shares:
    return _ratio(np.nansum(shares, axis=0), np.isfinite(shares).sum(axis=0))
