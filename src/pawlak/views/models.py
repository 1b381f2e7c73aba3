"""What the commands `rules` and `tree` print."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions
from rich.measure import Measurement
from rich.padding import Padding
from rich.text import Text

from pawlak.data.encoder import Bin, Levels, OneOf
from pawlak.models.model import Model
from pawlak.models.rules import Rules
from pawlak.models.schema import Condition, Rule
from pawlak.models.tree import Tree
from pawlak.table.decision_table import DecisionTable
from pawlak.views.layout import BLANK, Blocks, footnote, grid, labelled
from pawlak.views.model_text import MEASURES, rule_phrases, tree_text
from pawlak.views.records import Record, table_record
from pawlak.views.text import heading
from pawlak.views.wording import counted, listing, percent, printable

HANGING_INDENT = 3


@dataclass(frozen=True)
class _Phrases:
    """Text that is broken between its phrases where it can be, with the later lines indented."""

    phrases: list[str]

    def __rich_measure__(self, console: Console, options: ConsoleOptions) -> Measurement:
        return Measurement(1, cell_len(" ".join(self.phrases)))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Padding]:
        room, lines = max(1, options.max_width - HANGING_INDENT), [""]
        for phrase in self.phrases:
            for piece in [phrase] if cell_len(phrase) <= room else phrase.split(" "):
                joined = f"{lines[-1]} {piece}" if lines[-1] else piece
                if lines[-1] and cell_len(joined) > (room if lines[1:] else options.max_width):
                    lines.append(piece)
                else:
                    lines[-1] = joined
        for number, line in enumerate(lines):
            yield Padding(Text(line, overflow="fold"), (0, 0, 0, HANGING_INDENT if number else 0))


def _over(model: Model) -> str:
    return f"by {model.method}, over {listing(model.attributes) or 'no attribute'}"


def _remarks(table: DecisionTable, model: Rules | Tree, is_exact: bool) -> list[tuple[str, str]]:
    """The notes, after a line on how far an exact model can be trusted."""
    notes = [("Note", printable(note)) for note in model.notes]
    binned = (each for each in model.schema.encoders if each.binned)
    if any(not set(each.cuts or ()) <= set(table.attribute(each.name).cuts) for each in binned):
        notes.insert(0, ("", "Its thresholds come from the numbers, not from the bins above."))
    if not is_exact:
        return notes
    if (accuracy := model.held_out_accuracy) is None:
        return [("", "Fitted to these rows, and not tested on others."), *notes]
    return [("", f"Fitted exactly, and right on {percent(accuracy)} of held-out rows."), *notes]


def rules_listing(table: DecisionTable, rules: Rules, most: int) -> Blocks:
    """The best rules with their measures."""
    yield from heading(table, with_consistency=not rules.is_ordered)
    summary = [("Rules", f"{len(rules):,}, {_over(rules)}")]
    if rules.is_ordered:
        summary.append(
            ("", "A short list that allows for noise. The first rule that fits decides.")
        )
    yield labelled(*summary, *_remarks(table, rules, not rules.is_ordered and not rules.notes))
    yield BLANK
    rows = (
        (
            f"{number:,}",
            _Phrases(rule_phrases(rule, with_confidence=False, brief=True)),
            percent(rule.confidence),
            percent(rule.coverage),
            f"{rule.lift:.2f}",
        )
        for number, rule in enumerate(islice(rules, most), 1)
    )
    yield grid(["", "rule (rows)", "confidence", "coverage", "lift"], rows, "rlrrr")
    if len(rules) > most:
        yield footnote(
            f"... and {len(rules) - most:,} more. See them with --top {len(rules)} or -o rules.csv"
        )
    if rules.is_ordered:
        yield footnote("Confidence: how often a rule is expected to be right on new rows.")


def tree_listing(table: DecisionTable, tree: Tree, most: int) -> Blocks:
    """The top of a tree."""
    is_pruned_for_noise = bool(tree.notes)
    yield from heading(table, with_consistency=not is_pruned_for_noise)
    size = f"{counted(tree.n_nodes, 'node')} (leaves {tree.n_leaves:,}, depth {tree.depth})"
    is_exact = tree.held_out_accuracy is not None and not is_pruned_for_noise
    yield labelled(("Tree", f"{size}, {_over(tree)}"), *_remarks(table, tree, is_exact))
    yield BLANK
    yield Text(tree_text(tree, most, with_notes=False))


def _condition_record(condition: Condition) -> Record:
    value = condition.value
    if isinstance(value, Bin):
        return {"attribute": condition.attribute, "above": value.low, "up_to": value.high}
    if isinstance(value, OneOf):
        return {"attribute": condition.attribute, "in": list(value.values)}
    if isinstance(value, Levels):
        return {"attribute": condition.attribute, "at_least": value.low, "at_most": value.high}
    return {"attribute": condition.attribute, "is_not" if condition.negated else "is": value}


def _outcome_record(rule: Rule) -> Record:
    counts = [{"decision": value, "rows": rows} for value, rows in rule.counts.items()]
    return {"decision": rule.decision, "counts": counts}


def _model_record(table: DecisionTable, model: Rules | Tree) -> Record:
    notes = [*table.notes, *model.notes]
    return table_record(table) | {
        "notes": notes,
        "method": model.method,
        "attributes": model.attributes,
        "held_out_accuracy": model.held_out_accuracy,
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
