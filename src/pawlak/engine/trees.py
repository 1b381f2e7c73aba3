"""Growing a tree level by level, and sending rows down it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pawlak import progress
from pawlak.engine.bits import GOLDEN_RATIO, ONE, signed, unsigned
from pawlak.engine.columns import Codes, Rows
from pawlak.engine.compile import kernel
from pawlak.engine.grid import Boxes, Grid, Ints, Tally, owners_of, starts_of
from pawlak.engine.splitting import sorted_by_label
from pawlak.engine.threads import parallel_map

# The attribute of a leaf, the pivot of a split into every value, and the ends of a branch that
# takes whatever its sibling does not.
NONE = -1
ROWS_PER_PIECE = 1 << 13
CACHED_ROWS = 1 << 17


@dataclass(frozen=True, eq=False)
class Nodes:
    """A tree, breadth first. Node i splits by `attribute[i]` into `children[i]:children[i + 1]`.

    A row enters a child if its code is from the child's `low` to its `high`. Siblings ascend.
    """

    attribute: Ints
    children: Ints
    low: Ints
    high: Ints
    tally: Tally

    @cached_property
    def parent(self) -> Ints:
        """Each node's parent, and NONE for the root."""
        return np.concatenate([[NONE], owners_of(self.children)])

    def boxes(self, nodes: Ints) -> Boxes:
        """The tests on the way to each of these nodes, from the root on, one an attribute."""
        return Boxes(*_paths(self.attribute, self.parent, self.low, self.high, nodes))

    def pruned(self, errors: NDArray[np.float64]) -> "Nodes":
        """The tree with the fewest errors in its leaves, given what each node would have as one."""
        firsts = [0]
        while firsts[-1] < len(errors):
            firsts.append(int(self.children[firsts[-1]]))
        levels = [slice(*ends) for ends in pairwise(firsts)]
        splits, below = self.attribute != NONE, np.zeros(len(errors))
        for level in reversed(levels):
            splits[level] &= below[level] < errors[level]
            if level.start:
                np.add.at(
                    below, self.parent[level], np.where(splits[level], below[level], errors[level])
                )
        for level in levels[1:]:
            splits[level] &= splits[self.parent[level]]
        kept = np.flatnonzero(np.append(True, splits[self.parent[1:]]))
        children = starts_of((np.diff(self.children) * splits)[kept]) + 1
        attribute = np.where(splits, self.attribute, NONE)[kept]
        return Nodes(attribute, children, self.low[kept], self.high[kept], self.tally.take(kept))

    def descend(self, grid: Grid) -> Ints:
        """The last node that each row reaches."""

        def piece(first: int) -> Ints:
            codes = grid.codes[first : first + 8 * ROWS_PER_PIECE]
            return _descend(codes, self.attribute, self.children, self.low, self.high)

        firsts = range(0, len(grid.codes), 8 * ROWS_PER_PIECE)
        return np.concatenate(parallel_map(piece, firsts, cells=len(grid.codes)))


class Growth(NamedTuple):
    """A tree, the rows in its order, and the span of that order which each node holds."""

    nodes: Nodes
    order: Rows
    spans: Ints


def grow(
    grid: Grid,
    labels: Codes,
    choice: Literal["first", "gain", "gain-ratio"],
    *,
    binary: NDArray[np.bool_] | None = None,
    max_depth: int | None = None,
    min_split: int = 2,
    seed: int = 0,
) -> Growth:
    """Split until every leaf has one label, or rows that no attribute tells apart.

    `choice` picks a node's attribute: the first from the right that varies, or the most
    informative. A `binary` attribute splits at a cut, or into one value and the others. With a
    `seed` other than 0, each node draws a part of the attributes to choose from.
    """
    order = sorted_by_label(labels, int(labels.max()) + 1, np.arange(len(labels), dtype=np.uint32))
    labels = labels.astype(np.uint32)
    offsets = starts_of(grid.sizes)
    in_two = np.zeros(len(grid.sizes), np.bool_) if binary is None else binary
    x_log_x = np.arange(1 if choice == "first" else len(order) + 1, dtype=np.float64)
    x_log_x[1:] *= np.log(x_log_x[1:])

    def split(tasks: Ints) -> tuple[Ints, Ints, Ints, tuple[Ints, Ints, Ints]]:
        if choice == "first":
            attribute, pivot = _first_varying(grid.codes, order, tasks, len(levels) - 1)
        else:
            scoring = (x_log_x, choice == "gain-ratio", seed * 1009 + len(levels) if seed else 0)
            attribute, pivot = _most_informative(
                grid.codes, offsets, grid.n_bins, in_two, labels, order, tasks, *scoring
            )
        n_children, children = _branch(*grid, order, tasks, attribute, pivot)
        return attribute, n_children, children, _count(labels, order, children)

    # A level has a row for each node: the span of its rows, then the ends of its branch.
    levels = [np.array([[0, len(order), 0, 0]], np.int64)]
    tallies = [_count(labels, order, levels[0])]
    attributes, fan_outs, n_labels = [], [], tallies[0][0]
    gathered = None
    while True:
        sizes = levels[-1][:, 1] - levels[-1][:, 0]
        attributes.append(np.full(len(sizes), NONE, np.int64))
        fan_outs.append(np.zeros(len(sizes), np.int64))
        tasks = np.flatnonzero((n_labels > 1) & (sizes >= min_split))
        if not len(tasks) or len(levels) - 1 == max_depth:
            break
        progress.report(f"Growing a tree: {len(tasks):,} open nodes at depth {len(levels) - 1}")
        ends = sizes[tasks].cumsum()
        if gathered is None and len(order) > CACHED_ROWS > ends[-1] // len(tasks) * 16:
            # Once nodes are small, putting each one's rows side by side spares many cache misses.
            gathered, order = order, np.arange(len(order), dtype=np.uint32)
            grid, labels = grid.take(gathered), labels[gathered]
        cuts = [0, *np.flatnonzero(np.diff(ends // ROWS_PER_PIECE)) + 1, len(tasks)]
        pieces = [levels[-1][tasks[first:last]] for first, last in pairwise(cuts)]
        cells = int(ends[-1]) * (2 if choice == "first" else len(grid.sizes))
        chosen, n_children, children, counted = zip(
            *parallel_map(split, pieces, cells=cells), strict=True
        )
        attributes[-1][tasks], fan_outs[-1][tasks] = map(np.concatenate, (chosen, n_children))
        levels.append(np.concatenate(children))
        tallies += counted
        n_labels = np.concatenate([lengths for lengths, _, _ in counted])
    every = np.concatenate(levels)
    firsts = starts_of(np.concatenate(fan_outs)) + 1
    low, high = every[:, 2].copy(), every[:, 3].copy()
    nodes = Nodes(np.concatenate(attributes), firsts, low, high, Tally.join(tallies))
    return Growth(nodes, order if gathered is None else gathered[order], every[:, :2].copy())


@kernel
def _first_varying(codes: Codes, order: Rows, tasks: Ints, depth: int) -> tuple[Ints, Ints]:
    chosen, pivots = np.empty(len(tasks), np.int64), np.empty(len(tasks), np.int64)
    for task in range(len(tasks)):
        begin, end = tasks[task, 0], tasks[task, 1]
        chosen[task] = pivots[task] = NONE
        # Each level above has used up at least one attribute.
        for attribute in range(codes.shape[1] - 1 - depth, -1, -1):
            place, code = begin + 1, codes[order[begin], attribute]
            while place < end and codes[order[place], attribute] == code:
                place += 1
            if place < end:
                chosen[task] = attribute
                break
    return chosen, pivots


@kernel
def _most_informative(
    codes: Codes,
    offsets: Ints,
    n_bins: Ints,
    binary: NDArray[np.bool_],
    labels: Rows,
    order: Rows,
    tasks: Ints,
    x_log_x: NDArray[np.float64],
    by_ratio: bool,
    seed: int,
) -> tuple[Ints, Ints]:
    """Each task's attribute and pivot. Only the values that occur in a task are visited."""
    chosen, pivots = np.empty(len(tasks), np.int64), np.empty(len(tasks), np.int64)
    width, n_values = codes.shape[1], offsets[-1]
    total, count = np.zeros(n_values, np.int64), np.zeros(n_values, np.int64)
    present, n_present = np.empty(n_values + 1, np.int64), np.zeros(width, np.int64)
    purity, offered = np.empty(n_values, np.float64), np.empty(width, np.uint64)
    task, retrying = 0, False
    while task < len(tasks):
        begin, end, n_offered = tasks[task, 0], tasks[task, 1], 0
        for candidate in range(width):
            offered[n_offered] = candidate
            n_offered += not seed or _is_drawn(seed, begin, candidate, width) != retrying
        attributes = offered[:n_offered]
        for place in range(begin, end):
            row = order[place]
            for a in attributes:
                total[unsigned(offsets[a] + codes[row, a])] += 1
        # An attribute with one value in the task is offered no longer.
        n_offered = 0
        for a in attributes:
            first, found = offsets[a], 0
            if binary[a] or offsets[a + ONE] - first <= 4 * (end - begin):
                for value in range(first, offsets[a + ONE]):
                    present[first + found], purity[value] = value, 0.0
                    found += total[value] > 0
            else:
                for place in range(begin, end):
                    value = first + codes[order[place], a]
                    if not count[value]:
                        present[first + found], count[value], purity[value] = value, 1, 0.0
                        found += 1
                for slot in range(first, first + found):
                    count[present[slot]] = 0
            n_present[a], offered[n_offered] = found, a
            n_offered += found > 1
            total[present[first]] *= found > 1
        attributes = offered[:n_offered]

        entropy, place = x_log_x[end - begin], begin
        while place < end and n_offered:
            label, size = labels[order[place]], 0
            while place < end and labels[order[place]] == label:
                row = order[place]
                for a in attributes:
                    count[unsigned(offsets[a] + codes[row, a])] += 1
                place, size = place + 1, size + 1
            entropy -= x_log_x[size]
            for a in attributes:
                inside = 0
                for slot in range(offsets[a], offsets[a] + n_present[a]):
                    value = present[slot]
                    inside = count[value] + (inside if binary[a] and n_bins[a] else 0)
                    purity[value] += x_log_x[inside] + (x_log_x[size - inside] if binary[a] else 0)
                    count[value] = 0

        best, chosen[task], pivots[task] = -np.inf, NONE, NONE
        for a in attributes:
            first, last = offsets[a], offsets[a] + n_present[a]
            gain, spread, pivot, inside = -1.0, 0.0, NONE, 0
            if binary[a]:
                for slot in range(first, last - (n_bins[a] > 0)):
                    value = present[slot]
                    inside = total[value] + (inside if n_bins[a] else 0)
                    sides = x_log_x[inside] + x_log_x[end - begin - inside]
                    if entropy - sides + purity[value] > gain + 1e-9:
                        gain, spread, pivot = entropy - sides + purity[value], sides, value - first
                        if n_bins[a]:  # Cut half way across the bins that the task lacks.
                            pivot = (value + present[slot + 1] - 1) // 2 - first
            else:
                gain = entropy
                for slot in range(first, last):
                    spread += x_log_x[total[present[slot]]]
                    gain += purity[present[slot]]
                gain -= spread
            for slot in range(first, last):
                total[present[slot]] = 0
            if by_ratio:
                # Damped, so that a split that only peels off a few rows does not win.
                gain /= x_log_x[end - begin] - spread + (end - begin) / 2
            if gain > best + 1e-9:
                best, chosen[task], pivots[task] = gain, a, pivot
        # If no drawn attribute varies, the others are offered.
        retrying = seed != 0 and not retrying and not n_offered
        task += not retrying
    return chosen, pivots


@kernel
def _is_drawn(seed: int, node: int, attribute: int, width: int) -> bool:
    """A node draws about the square root of the number of attributes."""
    draw = unsigned((seed * 1_000_003 + node) * 1_000_003 + attribute)
    for _ in range(2):
        draw = (draw ^ draw >> unsigned(29)) * GOLDEN_RATIO
    return bool((draw >> unsigned(40)) / (1 << 24) <= 1 / np.sqrt(width))


@kernel
def _branch(
    codes: Codes, sizes: Ints, n_bins: Ints, order: Rows, tasks: Ints, chosen: Ints, pivots: Ints
) -> tuple[Ints, Ints]:
    """Sort each task's rows by branch, stably. Give each one's number of children, and those."""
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
def _count(labels: Rows, order: Rows, nodes: Ints) -> tuple[Ints, Ints, Ints]:
    """Tally nodes whose rows are sorted by label."""
    n_rows, made = 0, 0
    for node in range(len(nodes)):
        n_rows += nodes[node, 1] - nodes[node, 0]
    lengths = np.zeros(len(nodes), np.int64)
    decisions, counts = np.empty(n_rows, np.int64), np.empty(n_rows, np.int64)
    for node in range(len(nodes)):
        for place in range(nodes[node, 0], nodes[node, 1]):
            label = labels[order[place]]
            if not lengths[node] or label != decisions[made - 1]:
                decisions[made], counts[made] = label, 0
                lengths[node] += 1
                made += 1
            counts[made - 1] += 1
    return lengths, decisions[:made].copy(), counts[:made].copy()


@kernel
def _paths(
    attribute: Ints, parent: Ints, low: Ints, high: Ints, nodes: Ints
) -> tuple[Ints, NDArray[np.int32]]:
    n_steps = 0
    for node in nodes:
        while node:
            node, n_steps = parent[node], n_steps + 1
    starts, tests = np.zeros(len(nodes) + 1, np.int64), np.empty((n_steps, 3), np.int32)
    path, made = np.empty(len(parent), np.int64), 0
    for box in range(len(nodes)):
        node, depth = nodes[box], 0
        while node:
            path[depth] = node
            node, depth = parent[node], depth + 1
        for step in range(depth - 1, -1, -1):
            node, test = path[step], starts[box]
            while test < made and tests[test, 0] != attribute[parent[node]]:
                test += 1
            if test == made:
                tests[test, 0], tests[test, 1] = attribute[parent[node]], low[node]
                tests[test, 2], made = high[node], made + 1
            tests[test, 1] = max(tests[test, 1], low[node])
            tests[test, 2] = min(tests[test, 2], high[node])
        starts[box + 1] = made
    return starts, tests[:made]


@kernel
def _descend(codes: Codes, attribute: Ints, children: Ints, low: Ints, high: Ints) -> Ints:
    reached = np.empty(len(codes), np.int64)
    for row in range(len(codes)):
        node = 0
        while attribute[node] != NONE:
            code, child, end = codes[row, attribute[node]], children[node], children[node + 1]
            while end - child > 1:
                middle = (child + end) // 2
                child, end = (middle, end) if low[middle] <= code else (child, middle)
            if not low[child] <= code <= high[child]:
                child = children[node]
                if low[child] != NONE:
                    break
            node = child
        reached[row] = node
    return reached
