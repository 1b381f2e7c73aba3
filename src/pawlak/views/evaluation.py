"""What the command `evaluate` prints."""

import numpy as np

from pawlak.models.evaluation import Evaluation, Score
from pawlak.views.layout import BLANK, aside, bar, grid, labelled
from pawlak.views.records import Record, table_record
from pawlak.views.text import Blocks, heading
from pawlak.views.wording import amount, percent, shown

MOST_CONFUSED_CLASSES = 12
MOST_LISTED_CONFUSIONS = 10


def _scores(found: Evaluation) -> dict[str, Score]:
    names = ("reduct", "all_attributes", "majority")
    return {name: getattr(found, name) for name in names}


def evaluation_blocks(found: Evaluation) -> Blocks:
    """Accuracies side by side, and what was taken for what."""
    yield from heading(found.table)
    how = f"{found.model} by {found.method}, on held-out rows in {found.folds} folds"
    yield labelled(("Accuracy", how))
    scores = {name.replace("_", " "): score for name, score in _scores(found).items()}
    rows = (
        (name, f"{round(score.attributes, 1):,g}", percent(score.accuracy), bar(score.accuracy))
        for name, score in scores.items()
    )
    yield grid(["", "attributes", "accuracy", ""], rows, "lrrl")
    names = list(map(shown, found.classes))
    for name in ("reduct", "all attributes"):
        confusion = scores[name].confusion
        yield BLANK
        yield labelled(("Confusion", name))
        if len(names) <= MOST_CONFUSED_CLASSES:
            cells = (
                [n, *map(amount, row.tolist())] for n, row in zip(names, confusion, strict=True)
            )
            yield grid(["actual \\ predicted", *names], cells, "l" + "r" * len(names))
            continue
        wrong = confusion - np.diag(confusion.diagonal())
        worst = (-wrong).argsort(axis=None, kind="stable")[:MOST_LISTED_CONFUSIONS]
        pairs = zip(*np.unravel_index(worst, wrong.shape), strict=True)
        cells = ([names[i], names[j], amount(wrong[i, j].item())] for i, j in pairs if wrong[i, j])
        yield grid(["actual", "predicted", "rows"], cells, "llr")
        yield aside("The most frequent mistakes. --json has the whole matrix.")


def evaluation_record(found: Evaluation) -> Record:
    """Each accuracy and confusion matrix, whose rows and columns follow `classes`."""
    record = {name: getattr(found, name) for name in ("model", "method", "folds", "classes")}
    scores = {
        name: {
            "accuracy": s.accuracy,
            "attributes": s.attributes,
            "confusion": s.confusion.tolist(),
        }
        for name, s in _scores(found).items()
    }
    return table_record(found.table) | record | scores
