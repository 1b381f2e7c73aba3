"""Rules and trees as text, as a frame and as Graphviz DOT."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from pawlak.data.encoder import Bin, Levels, OneOf
from pawlak.views.wording import amount, counted, listing, percent, printable, shown

if TYPE_CHECKING:
    from pawlak.models.rules import Rules
    from pawlak.models.schema import Condition, Rule
    from pawlak.models.tree import Tree

MEASURES = ("matched", "correct", "confidence", "coverage", "lift")
MOST_SHOWN_DECISIONS = 6
# A summary on a screen names this many members of a set. Files have them all.
MOST_SHOWN_MEMBERS = 30
# Text that could be read as a part of the rule around it, and of a set around it.
MISLEADING = re.compile(r'[<>=]|!$|^"|\s(AND|OR|THEN)\s')
MISLEADING_IN_SET = re.compile(rf"{MISLEADING.pattern}|[,{{}}]")


def label_text(value: Any) -> str:
    """A value or a decision, not cut short."""
    return shown(value, 10_000)


def _quoted(text: str, misleading: re.Pattern[str] = MISLEADING) -> str:
    return '"{}"'.format(text.replace('"', '""')) if misleading.search(text) else text


def _numbers_then_texts(value: Any) -> tuple[bool, Any]:
    return (False, value) if isinstance(value, int | float) else (True, label_text(value))


def _test_text(name: str, value: Any, negated: bool = False, *, brief: bool = False) -> str:
    name = _quoted(name)
    if isinstance(value, OneOf):
        ordered = sorted(value.values, key=_numbers_then_texts)
        members = [_quoted(label_text(each), MISLEADING_IN_SET) for each in ordered]
        if brief and len(members) > MOST_SHOWN_MEMBERS:
            members[MOST_SHOWN_MEMBERS:] = [f"... {len(members) - MOST_SHOWN_MEMBERS:,} more"]
        return f"{name} {'not in' if negated else 'in'} {{{', '.join(members)}}}"
    if not isinstance(value, Bin | Levels):
        return f"{name}{'!=' if negated else '='}{_quoted(label_text(value))}"
    low, high = (_quoted(label_text(end)) for end in (value.low, value.high))
    above, below = (">", "<") if isinstance(value, Bin) else (">=", "<=")
    if value.high is None:
        return f"{name} is not missing" if value.low is None else f"{name}{above}{low}"
    return f"{name}<={high}" if value.low is None else f"{low}{below}{name}<={high}"


def condition_text(condition: "Condition", *, brief: bool = False) -> str:
    """As in `colour=red`, `2.5<width<=4`, `size in {S, M}`, `pay="<50K"` and `age is missing`."""
    name = printable(condition.attribute)
    if condition.value is None:
        return f"{_quoted(name)} {'is not' if condition.negated else 'is'} missing"
    return _test_text(name, condition.value, condition.negated, brief=brief)


def premise_text(rule: "Rule") -> str:
    """A rule's conditions."""
    return " AND ".join(map(condition_text, rule.conditions))


def _target(rule: "Rule") -> str:
    return printable(", ".join(map(str, rule.target)))


def outcome_text(rule: "Rule", decision: Any) -> str:
    """As in `approved=yes`."""
    return _test_text(_target(rule), decision)


def _counts(rule: "Rule", text_of: Callable[[Any], str], joint: str) -> str:
    counts = list(rule.counts.items())
    parts = [f"{text_of(value)} ({amount(n)})" for value, n in counts[:MOST_SHOWN_DECISIONS]]
    if rest := counts[MOST_SHOWN_DECISIONS:]:
        parts.append(f"{counted(len(rest), 'other')} ({amount(sum(n for _, n in rest))})")
    return joint.join(parts)


def rule_phrases(rule: "Rule", *, with_confidence: bool = True, brief: bool = False) -> list[str]:
    """A rule's text in pieces, between which a line may be broken."""
    if rule.estimate is None and rule.vote is None:
        outcome = _counts(rule, partial(outcome_text, rule), " OR ")
    else:
        facts = f"{amount(rule.correct)} of {amount(rule.matched)}"
        if rule.vote is not None:
            facts += f", vote {rule.vote:.2g}"
        elif with_confidence:
            facts += f", confidence {percent(rule.confidence)}"
        outcome = f"{outcome_text(rule, rule.decision)} ({facts})"
    if not rule.conditions:
        return [f"{'ALWAYS' if rule.estimate is None else 'ELSE'} {outcome}"]
    first, *others = (condition_text(each, brief=brief) for each in rule.conditions)
    return [f"IF {first}", *(f"AND {each}" for each in others), f"THEN {outcome}"]


def rule_text(rule: "Rule") -> str:
    """As in `IF C2=1 AND C5=0 THEN d=0 (2) OR d=1 (1)`."""
    return " ".join(rule_phrases(rule))


def rules_text(rules: "Rules", most: int | None) -> str:
    """The first rules, how many more there are, and the notes."""
    lines = [" ".join(rule_phrases(each, brief=most is not None)) for each in islice(rules, most)]
    if hidden := len(rules) - len(lines):
        lines.append(f"... and {counted(hidden, 'more rule')}")
    if rules.is_ordered and rules.boxes.lengths.all():
        default = rules.classes[rules.schema.default]
        lines.append(f"ELSE {_test_text(listing(rules.schema.decision), default)}")
    return "\n".join([*(lines or ["No rule meets the limits."]), *map(printable, rules.notes)])


def label_array(labels: list[Any]) -> pa.Array:
    """Decisions in their own type if they share one, and otherwise as text."""
    types = {type(label) for label in labels if label is not None}
    if len(types) == 1 and tuple not in types:
        try:
            return pa.array(labels)
        except (pa.ArrowException, OverflowError):
            pass
    return pa.array([None if label is None else label_text(label) for label in labels], pa.string())


def rules_frame(rules: Iterable["Rule"], classes: Iterable[Any]) -> pa.Table:
    """A row for each of these rules or paths: its number from 1, its text and its measures."""
    listed = list(rules)
    # Under dominance a rule concludes a union of decisions, which is no class.
    labels = dict.fromkeys([*classes, *(rule.decision for rule in listed)])
    place_of = {label: place for place, label in enumerate(labels)}
    places = pa.array([place_of[rule.decision] for rule in listed], pa.int64())
    return pa.table(
        {
            "rule": pa.array(range(1, len(listed) + 1), pa.int64()),
            "conditions": pa.array(map(premise_text, listed), pa.string()),
            "decision": label_array(list(labels)).take(places),
            "length": pa.array([len(rule.conditions) for rule in listed], pa.int64()),
            **{name: [getattr(rule, name) for rule in listed] for name in MEASURES},
        }
    )


def _node_counts(tree: "Tree", node: int) -> "Rule":
    return tree.schema.rule((), tree.nodes.tally, node)


def _walk(tree: "Tree", most: int | None) -> Iterator[tuple[int, str, int]]:
    """The top nodes, depth first: each with its indent and its number of hidden children."""
    end = tree.n_nodes if most is None else most
    pending = [(0, "", "")]
    while pending:
        node, own, below = pending.pop()
        children = tree.children(node)
        visible = range(children.start, min(children.stop, end))
        yield node, own, len(children) - len(visible)
        # The branch for "any other value" is stored first but reads best last.
        for place, child in enumerate(sorted(visible, key=lambda c: (tree.nodes.low[c] >= 0, -c))):
            marks = ("├─ ", "│  ") if place else ("└─ ", "   ")
            pending.append((child, below + marks[0], below + marks[1]))


def tree_text(tree: "Tree", most: int | None, *, with_notes: bool = True) -> str:
    """A node a line, with the decisions of its training rows."""
    lines = []
    for node, indent, hidden in _walk(tree, most):
        counts = _node_counts(tree, node)
        title = condition_text(tree.branch(node)) if node else _target(counts)
        lines.append(
            f"{indent}{title}: {_counts(counts, label_text, ', ')}{' ...' if hidden else ''}"
        )
    if hidden := tree.n_nodes - len(lines):
        lines.append(f"... and {counted(hidden, 'more node')}")
    return "\n".join([*lines, *map(printable, tree.notes if with_notes else ())])


def _dot_string(*lines: str) -> str:
    escaped = (t.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for t in lines)
    return '"' + "\\n".join(escaped) + '"'


def tree_dot(tree: "Tree", most: int | None) -> str:
    """A box a node and an arrow a branch. Leaves are rounded."""
    lines = ["digraph tree {", "  node [shape=box];"]
    for node, _, hidden in _walk(tree, most):
        rule = _node_counts(tree, node)
        label = [outcome_text(rule, rule.decision), _counts(rule, label_text, ", ")]
        style = ", style=dashed" if hidden else "" if tree.children(node) else ", style=rounded"
        lines.append(f"  {node} [label={_dot_string(*label)}{style}];")
        if node:
            branch = _dot_string(condition_text(tree.branch(node)))
            lines.append(f"  {tree.nodes.parent[node]} -> {node} [label={branch}];")
    return "\n".join([*lines, "}", ""])
