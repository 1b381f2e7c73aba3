"""The part of each long result that a page has room for, ready for the templates."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pawlak.analysis.matrix import Matrix
from pawlak.analysis.regions import Regions
from pawlak.analysis.textbook import textbook_names
from pawlak.data.attribute import Attribute
from pawlak.data.source import Name
from pawlak.models.rules import Rules
from pawlak.models.schema import Rule
from pawlak.models.tree import Tree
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


class Outcome(NamedTuple):
    """The rows of a contradictory group that have one decision."""

    decision: Any
    size: int
    row_numbers: str


class Group(NamedTuple):
    """Rows with equal conditions: how many, where one is, and the commonest decisions."""

    size: int
    position: int
    outcomes: list[Outcome]
    n_outcomes: int


def groups(regions: Regions, most: int) -> list[Group]:
    """The largest groups of contradictory rows."""
    table, found = regions.table, []
    analysed = table.data.positions(np.arange(table.n_rows))
    for positions in regions.largest_groups(most):
        codes = table.data.decision.codes[analysed.searchsorted(positions)]
        counts, outcomes = np.bincount(codes), []
        present = np.flatnonzero(counts)
        for code in sorted(present, key=lambda code: -counts[code])[:MOST_DECISIONS_IN_GROUP]:
            own = positions[codes == code].tolist()
            # Only the first few are printed, so the rest need not be numbered.
            own[:MOST_ROW_NUMBERS] = map(table.source.row_number, own[:MOST_ROW_NUMBERS])
            numbers = listing(own, MOST_ROW_NUMBERS)
            outcomes.append(Outcome(table.decision_values[code], len(own), numbers))
        found.append(Group(len(positions), int(positions[0]), outcomes, len(present)))
    return found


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
    """The root with the nodes that hold the most rows below it, and how many nodes that is."""
    # A parent has a lower number and no fewer rows than its children, so it is taken before them.
    chosen = set(np.argsort(-tree.nodes.tally.totals, kind="stable")[:most].tolist())
    made = []

    def node(number: int, depth: int) -> Node:
        made.append(number)
        children = tree.children(number)
        visible = chosen.intersection(children) if depth < DEEPEST_NODE else set()
        # The branch for "any other value" is stored first but reads best last.
        ordered = sorted(visible, key=lambda child: (tree.nodes.low[child] < 0, child))
        return Node(
            str(tree.branch(number)) if number else "All rows",
            tree.schema.rule((), tree.nodes.tally, number),
            [node(child, depth + 1) for child in ordered],
            len(children) - len(visible),
        )

    return node(0, 0), len(made)


def matrix_axes(matrix: Matrix) -> list[list[tuple[int, str]]]:
    """The positions and names of the rows that head the lines, and then the columns."""
    return [list(zip(a, textbook_names(matrix.table, a), strict=True)) for a in matrix.axes]
