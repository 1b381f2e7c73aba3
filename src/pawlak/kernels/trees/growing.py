"""Growing a tree level by level."""

from collections.abc import Callable
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pawlak import progress
from pawlak.kernels.partition.columns import NO_WEIGHTS, Codes, Ints, Labels, Rows, Weights
from pawlak.kernels.partition.splitting import sorted_by_label
from pawlak.kernels.runtime.bits import signed
from pawlak.kernels.runtime.compile import kernel
from pawlak.kernels.runtime.threads import parallel_map
from pawlak.kernels.trees.best_split import first_varying, most_informative
from pawlak.kernels.trees.grid import DecisionCounts, Grid, starts_of
from pawlak.kernels.trees.nodes import NONE, Nodes

ROWS_PER_PIECE = 1 << 13
FEWEST_GATHERED_ROWS = 1 << 17
SMALL_NODE = 1 << 13


class Growth(NamedTuple):
    """A tree, the rows in its order, and the span of that order which each node holds."""

    nodes: Nodes
    order: Rows
    spans: Ints


def grow_nodes(
    grid: Grid,
    labels: Codes,
    choice: Literal["first", "gain", "gain-ratio"],
    *,
    weights: Weights | None,
    on_step: Callable[[], None],
    binary: NDArray[np.bool_] | None = None,
    max_depth: int | None = None,
    min_split: float = 0,
    seed: int = 0,
) -> Growth:
    """Split until every leaf has one label, or rows that no attribute tells apart.

    `choice` picks a node's attribute: the first from the right that varies, or the most
    informative. A `binary` attribute splits at a cut, or into one value and the others. With a
    `seed` other than 0, each node draws a part of the attributes to choose from. `on_step` is
    called once a level, and may raise to stop the work.
    """
    order = sorted_by_label(labels, int(labels.max()) + 1, np.arange(len(labels), dtype=np.uint32))
    labels = labels.astype(np.uint32)
    offsets = starts_of(grid.sizes)
    in_two = np.zeros(len(grid.sizes), np.bool_) if binary is None else binary
    # Not the fixed-point table of `partition.information`, whose rounding would break true ties.
    has_table = choice != "first" and weights is None
    x_log_x = np.arange(len(order) + 1 if has_table else 0, dtype=np.float64)
    counts = NO_WEIGHTS if weights is None else weights
    x_log_x[1:] *= np.log(x_log_x[1:])

    def split(tasks: Ints) -> tuple[Ints, Ints, Ints, tuple[Ints, Ints, Weights]]:
        if choice == "first":
            attribute, pivot = first_varying(grid.codes, order, tasks, len(levels) - 1)
        else:
            scoring = (x_log_x, choice == "gain-ratio", seed * 1009 + len(levels) if seed else 0)
            attribute, pivot = most_informative(
                grid.codes, offsets, grid.n_bins, in_two, labels, counts, order, tasks, *scoring
            )
        n_children, children = _make_children(
            grid.codes, grid.sizes, grid.n_bins, order, tasks, attribute, pivot
        )
        return attribute, n_children, children, _count_labels(labels, counts, order, children)

    # A level has a row for each node: the span of its rows, then the ends of its branch.
    levels = [np.array([[0, len(order), 0, 0]], np.int64)]
    tallies = [_count_labels(labels, counts, order, levels[0])]
    attributes, fan_outs, level = [], [], DecisionCounts.join(tallies)
    gathered = None
    while True:
        sizes = levels[-1][:, 1] - levels[-1][:, 0]
        attributes.append(np.full(len(sizes), NONE, np.int64))
        fan_outs.append(np.zeros(len(sizes), np.int64))
        tasks = np.flatnonzero((np.diff(level.starts) > 1) & (level.totals >= min_split))
        if not len(tasks) or len(levels) - 1 == max_depth:
            break
        progress.report(f"Growing a tree: {len(tasks):,} open nodes at depth {len(levels) - 1}")
        on_step()
        ends = sizes[tasks].cumsum()
        small_nodes = ends[-1] < SMALL_NODE * len(tasks)
        if gathered is None and small_nodes and len(order) > FEWEST_GATHERED_ROWS:
            # Once nodes are small, putting each one's rows side by side spares many cache misses.
            gathered, order = order, np.arange(len(order), dtype=np.uint32)
            grid, labels = grid.take(gathered), labels[gathered]
            counts = counts[gathered] if len(counts) else counts
        cuts = [0, *np.flatnonzero(np.diff(ends // ROWS_PER_PIECE)) + 1, len(tasks)]
        # A node's draws are seeded by the weight before it, as if each row were repeated.
        spans = levels[-1][tasks]
        spans[:, 2] = (
            np.append(0, counts[order].cumsum())[spans[:, 0]] if len(counts) else spans[:, 0]
        )
        pieces = [spans[first:last] for first, last in pairwise(cuts)]
        cells = int(ends[-1]) * (2 if choice == "first" else len(grid.sizes))
        chosen, n_children, children, counted = zip(
            *parallel_map(split, pieces, cells=cells), strict=True
        )
        attributes[-1][tasks], fan_outs[-1][tasks] = map(np.concatenate, (chosen, n_children))
        levels.append(np.concatenate(children))
        tallies += counted
        level = DecisionCounts.join(counted)
    every = np.concatenate(levels)
    firsts = starts_of(np.concatenate(fan_outs)) + 1
    low, high = every[:, 2].copy(), every[:, 3].copy()
    nodes = Nodes(np.concatenate(attributes), firsts, low, high, DecisionCounts.join(tallies))
    return Growth(nodes, order if gathered is None else gathered[order], every[:, :2].copy())


@kernel
def _make_children(
    codes: Codes, sizes: Ints, n_bins: Ints, order: Rows, tasks: Ints, chosen: Ints, pivots: Ints
) -> tuple[Ints, Ints]:
    """Sort each task's rows in `order` by branch, stably.

    Return each task's number of children, and a row for each child: the span of its rows, then the
    lowest and highest code of its branch.
    """
    n_rows, n_keys = 0, 1
    for task in range(len(tasks)):
        if chosen[task] != NONE:
            n_rows += tasks[task, 1] - tasks[task, 0]
            n_keys = max(n_keys, sizes[chosen[task]] + 1)
    n_children = np.zeros(len(tasks), np.int64)
    children, made = np.empty((min(n_rows, n_keys * len(tasks)), 4), np.int64), 0
    cursor, seen = np.zeros(n_keys, np.int64), np.empty(n_keys, np.int64)
    keys, moved = np.empty(n_rows, np.int64), np.empty(n_rows, np.uint32)
    for task in range(len(tasks)):
        a, pivot, begin, end = chosen[task], pivots[task], tasks[task, 0], tasks[task, 1]
        if a == NONE:
            continue
        found = 0
        for place in range(end - begin):
            moved[place] = order[begin + place]
            code = signed(codes[moved[place], a])
            # A branch's key is one more than its low end.
            if pivot == NONE or 0 < n_bins[a] <= code:
                key = code + 1
            elif n_bins[a]:
                key = 1 if code <= pivot else pivot + 2
            else:
                key = code + 1 if code == pivot else 0
            if not cursor[key]:
                seen[found] = key
                found += 1
            keys[place] = key
            cursor[key] += 1
        if found > 16:
            found = 0
            for key in range(n_keys):
                if cursor[key]:
                    seen[found] = key
                    found += 1
        for slot in range(1, found):
            while slot and seen[slot - 1] > seen[slot]:
                seen[slot - 1], seen[slot] = seen[slot], seen[slot - 1]
                slot -= 1
        place = begin
        for slot in range(found):
            key = seen[slot]
            low = high = key - 1
            if pivot != NONE and 0 <= low < n_bins[a]:
                high = pivot if low == 0 else n_bins[a] - 1
            children[made, 0], children[made, 1] = place, place + cursor[key]
            children[made, 2], children[made, 3] = low, high
            place, cursor[key], made = place + cursor[key], place, made + 1
        for place in range(end - begin):
            order[cursor[keys[place]]] = moved[place]
            cursor[keys[place]] += 1
        for slot in range(found):
            cursor[seen[slot]] = 0
        n_children[task] = found
    return n_children, children[:made]


@kernel
def _count_labels(
    labels: Labels, weights: Weights, order: Rows, nodes: Ints
) -> tuple[Ints, Ints, Weights]:
    """Count the labels of nodes whose rows are sorted by label, for `DecisionCounts.join`."""
    n_rows, made = 0, 0
    for node in range(len(nodes)):
        n_rows += nodes[node, 1] - nodes[node, 0]
    lengths = np.zeros(len(nodes), np.int64)
    decisions, counts = np.empty(n_rows, np.int64), np.empty(n_rows, weights.dtype)
    for node in range(len(nodes)):
        for place in range(nodes[node, 0], nodes[node, 1]):
            label = labels[order[place]]
            if not lengths[node] or label != decisions[made - 1]:
                decisions[made], counts[made] = label, 0
                lengths[node] += 1
                made += 1
            counts[made - 1] += weights[order[place]] if len(weights) else 1
    return lengths, decisions[:made].copy(), counts[:made].copy()
