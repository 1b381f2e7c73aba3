"""Decision trees: SEGMENT's, ID3's, and one with two branches a node."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import attrgetter
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from pawlak.analysis.arguments import analysing
from pawlak.choices import Preserve, TreeMethod
from pawlak.data.frames import frame_in
from pawlak.data.weights import evidence_scale
from pawlak.errors import require_choice, require_count, require_number
from pawlak.kernels.partition.columns import Ints, Weights
from pawlak.kernels.trees.grid import DecisionCounts, Grid
from pawlak.kernels.trees.growing import grow_nodes
from pawlak.kernels.trees.nodes import NONE, Nodes
from pawlak.models.examples import Examples
from pawlak.models.model import Model
from pawlak.models.new_rows import ranges_on_grid
from pawlak.models.noise import can_be_tested, look_for_noise
from pawlak.models.schema import Condition, Rule
from pawlak.models.thresholds import with_fine_bins
from pawlak.models.training import Attributes, Training, repeatable
from pawlak.models.tuning import ClassTotals, Trial, best_trial, nested_totals
from pawlak.relations.equality import Equality
from pawlak.table.decision_table import DecisionTable

MOST_PRUNING = 10
# In a noisy table, a node with under this share of the rows is not split.
LEAST_SPLIT_SHARE = 1 / 5000
# Splits that peel off one of very many values at a time would take time in the square of the rows.
# Each level may read all the cells, so a large table's tree has a limit on its depth.
LEAST_DEPTH_LIMIT, MOST_CELLS_READ = 100, 100_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Tree(Model):
    """A decision tree, as `pawlak.tree` makes it.

    Nodes are numbered from the root, 0. A row that has no branch takes its last node's majority.

    Attributes
    ----------
    method : str
        How the splits were chosen.
    notes : tuple of str
        What a reader should know about the tree.
    held_out_accuracy : float or None
        The share of held-out rows that such trees got right, if they were tested as it was made.

    Examples
    --------
    >>> model = tree(DecisionTable({"wind": ["low", "high"], "sail": ["no", "yes"]}))
    >>> model.n_leaves, model.predict({"wind": ["high"]}).tolist()
    (2, ['yes'])
    """

    nodes: Nodes
    held_out_accuracy: float | None = None

    @property
    def n_nodes(self) -> int:
        """How many nodes there are, with the root and the leaves."""
        return len(self.nodes.attribute)

    @property
    def n_leaves(self) -> int:
        """How many nodes have no children."""
        return int(np.count_nonzero(self.nodes.attribute == NONE))

    @property
    def depth(self) -> int:
        """How many branches lead to the deepest leaf."""
        return len(self._path(self.n_nodes - 1))

    @cached_property
    def tested(self) -> NDArray[Any]:
        """The numbers of the attributes that some node splits by."""
        return np.unique(self.nodes.attribute[self.nodes.attribute != NONE])

    def children(self, node: int) -> range:
        """A node's children."""
        return self.nodes.children_of(node)

    def branch(self, node: int) -> Condition:
        """The condition that leads into a node from its parent."""
        nodes = self.nodes
        if nodes.low[node] == NONE:
            return replace(self.branch(node + 1), negated=True)
        attribute = int(nodes.attribute[nodes.parent[node]])
        return self.schema.condition(attribute, int(nodes.low[node]), int(nodes.high[node]))

    def rule(self, number: int) -> Rule:
        """The path to a node, with the node's counts."""
        conditions = tuple(map(self.branch, self._path(number)))
        return self.schema.rule(conditions, self.nodes.tally, number)

    def _path(self, node: int) -> list[int]:
        path = []
        while node:
            path.append(node)
            node = int(self.nodes.parent[node])
        return path[::-1]

    @property
    def structure(self) -> Nodes:
        """The nodes as arrays."""
        return self.nodes

    @cached_property
    def _nodes_on_grid(self) -> Nodes:
        nodes = self.nodes
        low, high = ranges_on_grid(
            self.schema, nodes.attribute[nodes.parent], nodes.low, nodes.high
        )
        return replace(nodes, low=low, high=high)

    def _decide(self, grid: Grid) -> tuple[Ints, Ints]:
        reached = self._nodes_on_grid.descend(grid)
        return self.nodes.tally.majority[reached], reached

    def _weigh(self, grid: Grid) -> Weights:
        return self.nodes.tally.take(self._nodes_on_grid.descend(grid)).dense(len(self.classes))

    def to_text(self, most: int | None = None) -> str:
        """The tree as indented text. With `most`, only that many nodes from the top are shown."""
        from pawlak.views.model_text import tree_text

        return tree_text(self, most)

    def to_frame(self, library: str = "pandas") -> Any:
        """A "pandas", "polars" or "pyarrow" frame with a row for the path to each leaf."""
        from pawlak.views.model_text import rules_frame

        leaves = np.flatnonzero(self.nodes.attribute == NONE).tolist()
        return frame_in(library, rules_frame(map(self.rule, leaves), self.classes))

    def to_dot(self, most: int | None = None) -> str:
        """The tree in Graphviz's DOT language."""
        from pawlak.views.model_text import tree_dot

        return tree_dot(self, most)


def tree(
    table: DecisionTable,
    method: TreeMethod | None = None,
    *,
    attributes: Attributes = None,
    preserve: Preserve = "positive-region",
    max_depth: int | None = None,
    min_split: int = 2,
    pruning: float | None = None,
    threads: int | None = None,
) -> Tree:
    """Grow a decision tree.

    Parameters
    ----------
    table : DecisionTable
    method : {"segment", "id3", "binary"}, optional
        "segment" splits each task by the next attribute from the right that tells its rows apart.
        "id3" takes the attribute with the greatest information gain, and "binary" the best single
        cut or value. The default is "segment" if the table has under 50 rows, or if such trees are
        right on 99% of held-out rows. Otherwise it is a "binary" tree that may use any column and
        threshold, and is pruned by cross-validation.
    attributes : column, list of columns or "all", optional
        What the tree may test. A reduct by default, except for a noisy table's default tree.
    preserve : str, default "positive-region"
        What that reduct keeps, as in `reduct`. Another value makes "segment" the default method.
    max_depth : int, optional
        The most branches on the way to a leaf.
    min_split : int, default 2
        A node with fewer rows is a leaf.
    pruning : float, optional
        Cut back the subtrees that do not pay once each error rate is taken this many standard
        errors higher. If it is given, "segment" is the default method.
    threads : int, optional
        Every core by default.

    Returns
    -------
    Tree
        A model that can be read, predict, be saved and give SQL.

    Examples
    --------
    >>> tree(DecisionTable({"wind": ["low", "high", "high"], "sail": ["no", "yes", "yes"]}))
    sail: yes (2), no (1)
    ├─ wind=low: no (1)
    └─ wind=high: yes (2)
    """
    attributes, accuracy = repeatable(attributes), None
    may_be_tuned = method is None and pruning is None and preserve == "positive-region"
    with analysing(table, threads, preserve):
        if may_be_tuned and can_be_tested(table):
            training = Training.of(table, "all" if attributes is None else attributes)
            is_noisy, accuracy = look_for_noise(table, training, partial(_exact_tree, attributes))
            if is_noisy:
                return _tuned_tree(with_fine_bins(table, training), max_depth, min_split)
        training = Training.of(table, attributes, preserve)
        method, pruning = "segment" if method is None else method, 0 if pruning is None else pruning
        grown = grow_tree(training, method, max_depth, min_split, pruning)
        was_tested = max_depth is None and min_split == 2 and attributes is None
        return replace(grown, held_out_accuracy=accuracy if was_tested else None)


def _exact_tree(attributes: Attributes, table: DecisionTable) -> Tree:
    return grow_tree(Training.of_part(table, attributes), "segment", None, 2, 0)


def _tuned_tree(training: Training, max_depth: int | None, min_split: int) -> Tree:
    """A binary tree in which each leaf has a price, which is set by cross-validation."""
    total = training.relation.data.total_weight
    min_split = max(require_count("min_split", min_split, 2), int(total * LEAST_SPLIT_SHARE))
    examples = Examples.of(training)
    if max_depth is None:
        max_depth = max(LEAST_DEPTH_LIMIT, MOST_CELLS_READ // max(examples.grid.codes.size, 1))
    scale = examples.weights.sum() / total
    prices = np.append(np.geomspace(max(16, scale * total / 100), 0.25, 12), 0)

    def prunings(part: Training, prices: NDArray[np.float64]) -> list[Nodes]:
        nodes = grow_tree(part, "binary", max_depth, min_split, 0).nodes
        errors = _pessimistic_errors(nodes.tally, scale, 1)
        return [nodes.pruned(errors + price) for price in prices]

    answers, sizes = [], []
    for part, held_out in examples.folds():
        pruned = prunings(part.as_training(training.schema, scale), prices)
        predicted = (nodes.tally.majority[nodes.descend(held_out.grid)] for nodes in pruned)
        answers.append([ClassTotals.of(held_out, each) for each in predicted])
        sizes.append([np.count_nonzero(nodes.attribute != NONE) for nodes in pruned])
    trials = list(map(Trial, zip(*answers, strict=True), np.mean(sizes, axis=0)))
    best = best_trial(trials, attrgetter("errors"))
    held_out_answers = nested_totals(trials, attrgetter("errors"))
    is_useful = held_out_answers.beats_chance() and held_out_answers.beats_guess()
    (nodes,) = prunings(training, prices[[best]] if is_useful else np.array([scale * total]))

    tested, numbers = np.unique(np.append(NONE, nodes.attribute), return_inverse=True)
    encoders = tuple(training.schema.encoders[a] for a in tested[1:])
    schema = replace(training.schema, encoders=encoders)
    nodes = replace(nodes, attribute=numbers[1:] - 1)
    if not encoders:
        return Tree(
            schema, "binary", ("No split was found that beats a guess on held-out rows.",), nodes
        )
    notes = (f"Pruned to allow for noise. {held_out_answers.note()}",)
    return Tree(schema, "binary", notes, nodes, held_out_answers.accuracy)


def grow_tree(
    training: Training, method: str, max_depth: int | None, min_split: int, pruning: float
) -> Tree:
    """Grow a tree on columns that are already chosen."""
    require_choice("method", method, get_args(TreeMethod))
    require_count("max_depth", 0 if max_depth is None else max_depth, 0)
    require_count("min_split", min_split, 2)
    require_number("pruning", pruning, MOST_PRUNING)
    data, encoders = Equality.required(training.relation, "A tree").data, training.schema.encoders
    # A binary split tests an ordinal column by order or by value, so the column is offered twice.
    ordinal = [a for a, each in enumerate(encoders) if each.ordered and method == "binary"]
    offered = np.array([*data.attributes, *ordinal, NONE])
    n_bins = [*training.schema.n_bins, *[0] * len(ordinal)]
    nodes = grow_nodes(
        Grid.of(data.columns.take(offered[:-1].tolist()), data.n_rows, n_bins),
        data.decision.codes,
        "first" if method == "segment" else "gain",
        weights=data.weights,
        on_step=training.memory_check(),
        binary=np.full(len(n_bins), method == "binary"),
        max_depth=max_depth,
        # The default is no limit, even where rows weigh under 1.
        min_split=min_split if min_split > 2 else 0,
    ).nodes
    nodes = replace(nodes, attribute=offered[nodes.attribute])
    if pruning:
        nodes = nodes.pruned(
            _pessimistic_errors(nodes.tally, evidence_scale(data.weights), float(pruning))
        )
    return Tree(training.schema, method, (), nodes)


def _pessimistic_errors(tally: DecisionCounts, scale: float, z: float) -> NDArray[np.float64]:
    """The upper end of Wilson's interval for each node's errors, as in C4.5."""
    rows = scale * tally.totals
    wrong = np.minimum(rows - scale * tally.largest + 0.5, rows)
    margin = z * np.sqrt(wrong * (rows - wrong) / rows + z * z / 4)
    return np.asarray((wrong + z * z / 2 + margin) * rows / (rows + z * z))
