"""The part of each long result that a page has room for, ready for the templates."""

import heapq
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from pawlak.analysis.conflicts import Conflicts
from pawlak.analysis.matrix import Matrix
from pawlak.analysis.textbook import textbook_names
from pawlak.data.attribute import Attribute
from pawlak.data.source import Name
from pawlak.models.rules import Rules
from pawlak.models.schema import Rule
from pawlak.models.tree import Tree
from pawlak.relations.equality import Equality
from pawlak.table.decision_table import DecisionTable
from pawlak.views.wording import listing

MOST_ROW_NUMBERS = 10
MOST_DECISIONS_IN_GROUP = 6
DEEPEST_NODE = 12


def notes(table: DecisionTable) -> list[str]:
    """What was done to the table, without the folder that it came from."""
    path = table.source.path
    if path is None or not path.parent.name:
        return list(table.notes)
    return [note.replace(str(path).removesuffix(path.name), "") for note in table.notes]


def columns(table: DecisionTable, favoured: Sequence[Name], most: int) -> list[Attribute]:
    """The decision, the favoured conditions in the order given, then the other columns.

    Columns that were set aside get up to a quarter of the places, however many others there are.
    """
    places = {name: i for i, name in enumerate(dict.fromkeys([*table.decision, *favoured]))}
    described = sorted(table.describe(), key=lambda each: places.get(each.name, len(places)))
    aside = [each for each in described if each.is_set_aside]
    used = [each for each in described if not each.is_set_aside]
    return [*used[: most - min(len(aside), most // 4)], *aside][:most]


class DecisionRows(NamedTuple):
    """The rows of a contradictory group that have one decision."""

    decision: Any
    size: int
    row_numbers: str


class GroupExcerpt(NamedTuple):
    """Rows that contradict each other: how many, where one is, and the commonest decisions."""

    size: int
    position: int
    outcomes: list[DecisionRows]
    n_outcomes: int
    agreement: str


def groups(conflicts: Conflicts, most: int) -> list[GroupExcerpt]:
    """The groups that most likely hold an error."""
    table, found = conflicts.table, []
    analysed = table.data.positions(np.arange(table.n_rows))
    code_of = {decision: code for code, decision in enumerate(table.decision_values)}
    for group in islice(conflicts, most):
        positions, outcomes = np.array(group.rows), []
        codes = table.data.decision.codes[analysed.searchsorted(positions)]
        for decision in islice(group.counts or [None], MOST_DECISIONS_IN_GROUP):
            own = (positions[codes == code_of[decision]] if group.counts else positions).tolist()
            # Only the first few are printed, so the rest need not be numbered.
            own[:MOST_ROW_NUMBERS] = map(table.source.row_number, own[:MOST_ROW_NUMBERS])
            outcomes.append(DecisionRows(decision, len(own), listing(own, MOST_ROW_NUMBERS)))
        found.append(
            GroupExcerpt(
                len(positions), group.rows[0], outcomes, len(group.counts), group.agreement
            )
        )
    return found


def unequal_cells(
    table: DecisionTable, names: Sequence[Name], positions: Sequence[int]
) -> list[Name]:
    """The columns in which two rows that are not told apart still differ in the source."""
    is_exact = isinstance(table.relation, Equality)
    unsure = (n for n in names if table.attribute(n).encoder.binned or not is_exact)
    return [name for name in unsure if len(set(table.source.cells(name, positions))) > 1]


def strongest_rules(rules: Rules, most: int) -> list[tuple[int, Rule]]:
    """The rules that are right on the most rows, numbered from 1, in the model's order."""
    chosen = np.sort(np.argsort(-rules.tally.largest, kind="stable")[:most])
    return [(number + 1, rules.rule(number)) for number in chosen.tolist()]


class Node(NamedTuple):
    """A tree's node: the branch into it, its counts, the children shown and how many are not."""

    branch: str
    counts: Rule
    children: list["Node"]
    hidden: int


def top_of_tree(tree: Tree, most: int) -> tuple[Node, int]:
    """The tree cut back to the splits that hold the most rows, and how many nodes that leaves.

    A split is shown with all its branches or not at all. Only the root's may be cut short.
    """
    totals, split, n_nodes = tree.nodes.tally.totals, set(), 1
    waiting = [(0, 0, 0)]
    while waiting:
        _, number, depth = heapq.heappop(waiting)
        children = tree.children(number)
        if number and (n_nodes + len(children) > most or depth == DEEPEST_NODE):
            continue
        split.add(number)
        n_nodes += len(children[:most])
        for child in children[:most]:
            heapq.heappush(waiting, (-totals[child], child, depth + 1))

    def node(number: int) -> Node:
        children = tree.children(number) if number in split else range(0)
        # The branch for "any other value" is stored first but reads best last.
        ordered = sorted(children[:most], key=lambda child: (tree.nodes.low[child] < 0, child))
        return Node(
            str(tree.branch(number)) if number else "All rows",
            tree.schema.rule((), tree.nodes.tally, number),
            list(map(node, ordered)),
            len(children[most:]),
        )

    return node(0), n_nodes


def matrix_axes(matrix: Matrix) -> list[list[tuple[int, str]]]:
    """The positions and names of the rows that head the lines, and then the columns."""
    return [list(zip(a, textbook_names(matrix.table, a), strict=True)) for a in matrix.axes]
