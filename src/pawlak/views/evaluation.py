"""What the command `evaluate` prints."""

import math
from itertools import islice
from typing import Any

import numpy as np

from pawlak.models.scores import Score
from pawlak.models.scoring import Evaluation
from pawlak.views.layout import BLANK, Blocks, bar, footnote, grid, labelled, left_out
from pawlak.views.model_text import premise_text
from pawlak.views.records import Record, table_record
from pawlak.views.text import heading
from pawlak.views.wording import amount, counted, percent, shown

MOST_CONFUSED_CLASSES = 12
MOST_LISTED_CONFUSIONS = 10
MOST_LISTED = 30
LABELS = {
    "reduct": "the same, from a reduct",
    "all attributes": "the same, from all attributes",
    "majority": "guessing the majority",
}


def evaluation_text(found: Evaluation) -> Blocks:
    """Accuracies side by side, then the model's figures by class, its mistakes and its rules."""
    yield from heading(found.table, with_consistency=False)
    own, guess = found.chosen, found.majority
    where = f"held-out rows in {found.folds} folds"
    if not found.folds:
        where = counted(own.confusion.sum().item(), "test row")
    yield labelled(("Accuracy", f"{found.model} by {found.method}, on {where}"))
    rows = (
        (
            LABELS.get(name, name),
            f"{round(score.attributes, 1):,g}",
            percent(score.accuracy),
            bar(score.accuracy),
        )
        for name, score in ({"this model": own} | found.scores).items()
    )
    yield grid(["", "attributes used", "accuracy", ""], rows, "lrrl")
    if not hasattr(found, "reduct"):
        yield footnote("If the model was made from these very rows, it will do worse on others.")
    yield BLANK
    lines = [
        ("Balanced", f"{_share(own.balanced_accuracy)}, against {_share(guess.balanced_accuracy)}"),
        ("AUC", f"{_area(own.auc)}, against {_area(guess.auc)}"),
    ]
    lines = [(label, f"{text} for guessing the majority") for label, text in lines]
    if found.folds:
        lines.append(("Folds", ", ".join(map(percent, own.fold_accuracies[:MOST_LISTED]))))
    yield labelled(*lines)
    yield from _classes(found)
    yield from _confusion(found)
    if not found.folds:
        yield from _rules(found)


def _share(share: float) -> str:
    return "-" if math.isnan(share) else percent(share)


def _area(area: float) -> str:
    return "-" if math.isnan(area) else f"{area:.3f}"


def _classes(found: Evaluation) -> Blocks:
    own = found.chosen
    figures = (own.confusion.sum(axis=1), own.class_auc, own.precision, own.recall, own.f1)
    rows = (
        (shown(label), amount(size), *map(_share, shares), _area(area))
        for label, size, area, *shares in zip(found.classes, *figures, strict=True)
    )
    yield BLANK
    header = ["class", "rows", "precision", "recall", "F1", "AUC"]
    yield grid(header, islice(rows, MOST_LISTED), "lrrrrr")
    yield from left_out(len(found.classes), MOST_LISTED, "decision")


def _confusion(found: Evaluation) -> Blocks:
    names, confusion = list(map(shown, found.classes)), found.chosen.confusion
    yield BLANK
    if len(names) <= MOST_CONFUSED_CLASSES:
        cells = ([n, *map(amount, row.tolist())] for n, row in zip(names, confusion, strict=True))
        yield grid(["actual \\ predicted", *names], cells, "l" + "r" * len(names))
        return
    wrong = confusion - np.diag(confusion.diagonal())
    worst = (-wrong).argsort(axis=None, kind="stable")[:MOST_LISTED_CONFUSIONS]
    pairs = zip(*np.unravel_index(worst, wrong.shape), strict=True)
    cells = ([names[i], names[j], amount(wrong[i, j].item())] for i, j in pairs if wrong[i, j])
    yield grid(["actual", "predicted", "rows"], cells, "llr")
    yield footnote("The most frequent mistakes. --json has the whole matrix.")


def _rules(found: Evaluation) -> Blocks:
    first = list(islice(found.rules(), MOST_LISTED + 1))
    rows = (
        (
            str(number),
            premise_text(rule) or "(any other row)",
            shown(rule.decision),
            percent(rule.confidence),
            percent(correct / decided) if decided else "-",
            amount(decided),
        )
        for _, number, rule, decided, correct in first[:MOST_LISTED]
    )
    yield BLANK
    yield grid(["", "if", "then", "confidence", "right in the test", "rows"], rows, "rllrrr")
    if len(first) > MOST_LISTED:
        yield footnote("... and more; --json lists them all.")


def evaluation_record(found: Evaluation) -> Record:
    """Every score, whose lists and confusion matrix follow `classes`. A test adds each rule's."""
    record = {name: getattr(found, name) for name in ("model", "method", "folds", "classes")}
    for name in ("chosen", "reduct", "all_attributes", "majority"):
        if (score := getattr(found, name, None)) is not None:
            record[name] = _score_record(score)
    if not found.folds:
        record["rules"] = found.to_frame("pyarrow", by="rule").drop_columns("fold").to_pylist()
    return table_record(found.table) | _without_nan(record)  # type: ignore[no-any-return]


def _score_record(score: Score) -> Record:
    single = ("accuracy", "attributes", "balanced_accuracy", "auc", "fold_accuracies")
    by_class = ("precision", "recall", "f1", "class_auc", "confusion")
    record = {name: getattr(score, name) for name in single}
    return record | {name: getattr(score, name).tolist() for name in by_class}


def _without_nan(value: Any) -> Any:
    """A figure that is not defined is null."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_nan, value))
    return None if isinstance(value, float) and math.isnan(value) else value
