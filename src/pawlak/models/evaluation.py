"""Cross-validation, in which each fold settles its own roles, bins and reduct."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np

from pawlak import progress
from pawlak.analysis.arguments import analysing
from pawlak.analysis.result import Result
from pawlak.choices import ModelKind, Preserve
from pawlak.data.dataset import Dataset
from pawlak.data.weights import counts_of
from pawlak.errors import PawlakError, require_choice, require_count, require_seed
from pawlak.kernels.partition.columns import Weights
from pawlak.models.induction import rules
from pawlak.models.model import Model
from pawlak.models.training import require_decision
from pawlak.models.tree import tree
from pawlak.table.decision_table import DecisionTable

MOST_CLASSES = 5000
MOST_DEALT_CASES = 1 << 20


@dataclass(frozen=True, eq=False)
class Score:
    """`confusion[i, j]` held-out rows of class i were taken for class j.

    `attributes` is how many a model was made over, as a mean over the folds.
    """

    confusion: Weights
    attributes: float

    @property
    def accuracy(self) -> float:
        """The share of the held-out rows that got their own decision."""
        return float(self.confusion.trace() / self.confusion.sum())


@dataclass(frozen=True, repr=False)
class Evaluation(Result):
    """How well a model predicts from a reduct and from all attributes, beside a constant guess."""

    model: ModelKind
    method: str
    folds: int
    classes: tuple[Any, ...]
    reduct: Score
    all_attributes: Score
    majority: Score

    def __repr__(self) -> str:
        return (
            f"<Evaluation: reduct {self.reduct.accuracy:.1%}, all attributes "
            f"{self.all_attributes.accuracy:.1%}, majority {self.majority.accuracy:.1%}>"
        )


def evaluate(
    table: DecisionTable,
    model: ModelKind = "rules",
    *,
    method: str | None = None,
    preserve: Preserve = "positive-region",
    folds: int = 5,
    seed: int = 0,
    threads: int | None = None,
) -> Evaluation:
    """Cross-validate "rules" or a "tree", made by `method`, in stratified folds."""
    require_choice("model", model, get_args(ModelKind))
    require_count("folds", folds, 2)
    make: Callable[..., Model] = rules if model == "rules" else tree
    options = {"preserve": preserve} | ({} if method is None else {"method": method})
    with analysing(table, threads, preserve):
        require_decision(table)
        data, classes = table.data, tuple(table.decision_values)
        if folds > data.n_cases:
            raise PawlakError(f"{folds:,} folds need as many rows. Use fewer folds or more rows.")
        if len(classes) > MOST_CLASSES:
            raise PawlakError(f"The decision has over {MOST_CLASSES:,} values. Name another.")
        weights = np.ones(data.n_rows, np.int64) if data.weights is None else data.weights
        confusions, widths = np.zeros((3, len(classes), len(classes)), weights.dtype), np.zeros(3)
        code_of = {label: code for code, label in enumerate(classes)}
        for fold, held_out in enumerate(_held_out_weights(data, folds, require_seed(seed)), 1):
            progress.report(f"Fold {fold} of {folds}")
            kept, rows = np.flatnonzero(weights - held_out), np.flatnonzero(held_out)
            training = table.refitted(
                kept, None if data.weights is None else (weights - held_out)[kept]
            )
            new = table.source.take(data.positions(rows))
            for place, attributes in enumerate((None, "all", ())):
                fitted = make(training, attributes=attributes, **options)
                predicted = np.array([code_of[label] for label in fitted.classes])[
                    fitted.decide(new)[0]
                ]
                np.add.at(confusions[place], (data.decision.codes[rows], predicted), held_out[rows])
                widths[place] += len(fitted.attributes)
        scores = map(Score, confusions, (widths / folds).tolist())
        return Evaluation(table, model, fitted.method, folds, classes, *scores)


def _held_out_weights(data: Dataset, folds: int, seed: int) -> Iterator[Weights]:
    """For each stratified fold, how much of each row's weight it holds out.

    The observations that a whole weight stands for are dealt one by one, as repeated rows are.
    """
    counts = counts_of(data.weights)
    counts = np.ones(data.n_rows, np.int64) if counts is None else counts
    # Of very many observations, most are shared out evenly and only the rest at random.
    even = (counts * max(0, 1 - MOST_DEALT_CASES / data.n_cases) // folds).astype(np.int64)
    cases = np.arange(data.n_rows).repeat(counts - folds * even)
    shuffled = cases[np.random.default_rng(seed).permutation(len(cases))]
    dealt = shuffled[data.decision.codes[shuffled].argsort(kind="stable")]
    for fold in range(folds):
        held_out = even + np.bincount(dealt[fold::folds], minlength=data.n_rows)
        yield (
            held_out if data.weights is None or data.weights is counts else held_out * data.weights
        )
