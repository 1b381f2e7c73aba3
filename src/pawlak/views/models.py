"""What the commands `rules`, `tree`, `predict` and `evaluate` print."""

import numpy as np
from rich.text import Text

from pawlak.data.encoder import Bin, Levels
from pawlak.models.evaluation import Evaluation, Score
from pawlak.models.model import Model
from pawlak.models.rules import Rules
from pawlak.models.schema import Condition, Rule
from pawlak.models.tree import Tree
from pawlak.table.decision_table import DecisionTable
from pawlak.views.layout import BLANK, aside, bar, grid, labelled
from pawlak.views.model_text import MEASURES, rule_text
from pawlak.views.records import Record, table_record
from pawlak.views.text import Blocks, heading
from pawlak.views.wording import amount, counted, listing, percent, printable, shown

MOST_CONFUSED_CLASSES = 12
MOST_LISTED_CONFUSIONS = 10


def _over(model: Model) -> str:
    return f"by {model.method}, over {listing(model.attributes) or 'no attribute'}"


def rules_blocks(table: DecisionTable, rules: Rules, most: int) -> Blocks:
    """The best rules with their measures."""
    yield from heading(table)
    notes = (("Note", printable(note)) for note in rules.notes)
    yield labelled(("Rules", f"{len(rules):,}, {_over(rules)}"), *notes)
    yield BLANK
    rows = (
        (f"{number:,}", rule_text(r), percent(r.confidence), percent(r.coverage), f"{r.lift:.2f}")
        for number, r in enumerate(rules[:most], 1)
    )
    yield grid(["", "rule (rows)", "confidence", "coverage", "lift"], rows, "rlrrr")
    if len(rules) > most:
        yield aside(
            f"... and {len(rules) - most:,} more. See them with --top {len(rules)} or -o rules.csv"
        )


def tree_blocks(table: DecisionTable, tree: Tree, most: int) -> Blocks:
    """The top of a tree."""
    yield from heading(table)
    size = f"{counted(tree.n_nodes, 'node')} (leaves {tree.n_leaves:,}, depth {tree.depth})"
    yield labelled(("Tree", f"{size}, {_over(tree)}"))
    yield BLANK
    yield Text(tree.to_text(most))


def _condition_record(condition: Condition) -> Record:
    value = condition.value
    if isinstance(value, Bin):
        return {"attribute": condition.attribute, "above": value.low, "up_to": value.high}
    if isinstance(value, Levels):
        return {"attribute": condition.attribute, "at_least": value.low, "at_most": value.high}
    return {"attribute": condition.attribute, "is_not" if condition.negated else "is": value}


def _outcome_record(rule: Rule) -> Record:
    counts = [{"decision": value, "rows": rows} for value, rows in rule.counts.items()]
    return {"decision": rule.decision, "counts": counts}


def _model_record(table: DecisionTable, model: Model) -> Record:
    notes = [*table.notes, *model.notes]
    return table_record(table) | {
        "notes": notes,
        "method": model.method,
        "attributes": model.attributes,
    }


def rules_record(table: DecisionTable, rules: Rules) -> Record:
    """Every rule with its measures."""
    listed = [
        {"conditions": list(map(_condition_record, rule.conditions))}
        | _outcome_record(rule)
        | {name: getattr(rule, name) for name in MEASURES}
        for rule in rules
    ]
    return _model_record(table, rules) | {"rules": listed}


def tree_record(table: DecisionTable, tree: Tree) -> Record:
    """Every node, with the condition that leads to it and the numbers of its children."""
    listed = [
        {"condition": _condition_record(tree.branch(node)) if node else None}
        | _outcome_record(tree.schema.rule((), tree.nodes.tally, node))
        | {"children": list(tree.children(node))}
        for node in range(tree.n_nodes)
    ]
    return _model_record(table, tree) | {"leaves": tree.n_leaves, "nodes": listed}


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
