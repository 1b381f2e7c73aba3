"""Cross-validation, in which each fold settles its own roles, bins and reduct."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np

from pawlak import progress
from pawlak.analysis.result import Result
from pawlak.choices import ModelKind, Preserve
from pawlak.errors import PawlakError, require_choice, require_count, require_seed
from pawlak.kernels.partition.columns import Ints
from pawlak.models.induction import rules
from pawlak.models.model import Model
from pawlak.models.training import require_decision
from pawlak.models.tree import tree
from pawlak.reduction.problem import analysing
from pawlak.table.decision_table import DecisionTable

MOST_CLASSES = 5000


@dataclass(frozen=True, eq=False)
class Score:
    """`confusion[i, j]` held-out rows of class i were taken for class j.

    `attributes` is how many a model was made over, as a mean over the folds.
    """

    confusion: Ints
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
    with analysing(table, threads):
        require_decision(table)
        decisions, n_classes = table.decision_column
        if folds > table.n_rows:
            raise PawlakError(f"{folds:,} folds need as many rows. Use fewer folds or more rows.")
        if n_classes > MOST_CLASSES:
            raise PawlakError(f"The decision has over {MOST_CLASSES:,} values. Name another.")
        shuffled = np.random.default_rng(require_seed(seed)).permutation(table.n_rows)
        dealt = shuffled[decisions[shuffled].argsort(kind="stable")]
        confusions, widths = np.zeros((3, n_classes, n_classes), np.int64), np.zeros(3)
        for fold in range(folds):
            progress.report(f"Fold {fold + 1} of {folds}")
            held_out = np.sort(dealt[fold::folds])
            training = _part(table, np.setdiff1d(np.arange(table.n_rows), held_out, True))
            new = table.source.take(table.positions(held_out))
            for place, attributes in enumerate((None, "all", ())):
                fitted = make(training, attributes=attributes, **options)
                np.add.at(confusions[place], (decisions[held_out], fitted.predict(new)), 1)
                widths[place] += len(fitted.attributes)
        scores = map(Score, confusions, (widths / folds).tolist())
        return Evaluation(table, model, fitted.method, folds, (*table.decision_values,), *scores)


def _part(table: DecisionTable, rows: Ints) -> DecisionTable:
    """A new table of some rows. Its decision is the whole table's codes, so that folds agree."""
    source, codes = table.source.take(table.positions(rows)), table.decision_column.codes[rows]
    deciding = set(map(source.position, table.decision))
    options: dict[str, Any] = dict(table.options)
    for option in ("roles", "cuts"):
        given = (options.get(option) or {}).items()
        options[option] = {name: v for name, v in given if source.locate(name) not in deciding}
    options["roles"] |= dict.fromkeys(table.decision, "ignore") | {table.decision[0]: "category"}
    coded = replace(source, fetch=lambda p: codes if p in deciding else source.fetch(p))
    return DecisionTable(coded, table.decision[0], **options)
