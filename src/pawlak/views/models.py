"""What the commands `rules` and `tree` print."""

from rich.text import Text

from pawlak.data.encoder import Bin, Levels
from pawlak.models.model import Model
from pawlak.models.rules import Rules
from pawlak.models.schema import Condition, Rule
from pawlak.models.tree import Tree
from pawlak.table.decision_table import DecisionTable
from pawlak.views.layout import BLANK, aside, grid, labelled
from pawlak.views.model_text import MEASURES, rule_text
from pawlak.views.records import Record, table_record
from pawlak.views.text import Blocks, heading
from pawlak.views.wording import counted, listing, percent, printable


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
