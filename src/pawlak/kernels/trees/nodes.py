"""A tree as flat arrays: pruning it, reading its paths and sending rows down it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Codes, Ints
from pawlak.kernels.runtime.compile import kernel
from pawlak.kernels.runtime.threads import parallel_map
from pawlak.kernels.trees.grid import Boxes, DecisionCounts, Grid, owners_of, starts_of

# The attribute of a leaf, the pivot of a split into every value, and the ends of a branch that
# takes whatever its sibling does not.
NONE = -1
ROWS_PER_PIECE = 1 << 16


@dataclass(frozen=True, eq=False)
class Nodes:
    """A tree, breadth first. Node i splits by `attribute[i]` into `children[i]:children[i + 1]`.

    A row enters a child if its code is from the child's `low` to its `high`. Siblings ascend.
    """

    attribute: Ints
    children: Ints
    low: Ints
    high: Ints
    tally: DecisionCounts

    @cached_property
    def parent(self) -> Ints:
        """Each node's parent, and NONE for the root."""
        return np.concatenate([[NONE], owners_of(self.children)])

    def children_of(self, node: int) -> range:
        """A node's children."""
        return range(*self.children[node : node + 2])

    def boxes(self, nodes: Ints) -> Boxes:
        """The tests on the way to each of these nodes, from the root on, one an attribute."""
        return Boxes(*_paths(self.attribute, self.parent, self.low, self.high, nodes))

    def pruned(self, errors: NDArray[np.float64]) -> "Nodes":
        """Return the subtree with the fewest errors, given each node's errors as a leaf."""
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
        """Send each row down the tree, and return the last node that it reaches."""

        def piece(first: int) -> Ints:
            codes = grid.codes[first : first + ROWS_PER_PIECE]
            return _descend(codes, self.attribute, self.children, self.low, self.high)

        firsts = range(0, len(grid.codes), ROWS_PER_PIECE)
        return np.concatenate(parallel_map(piece, firsts, cells=len(grid.codes)))


@kernel
def _paths(
    attribute: Ints, parent: Ints, low: Ints, high: Ints, nodes: Ints
) -> tuple[Ints, NDArray[np.int32]]:
    """Return the starts and tests of `Nodes.boxes`. Tests of one attribute are intersected."""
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
        for level in range(depth - 1, -1, -1):
            node, test = path[level], starts[box]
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
    """Return each row's last node. A row stops where no branch takes its code."""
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
