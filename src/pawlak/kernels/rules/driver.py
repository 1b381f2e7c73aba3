"""The kernels of `covering`, cut into short calls and shared among the threads."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from pawlak import progress
from pawlak.kernels.partition.columns import Ints, Rows
from pawlak.kernels.rules import covering
from pawlak.kernels.rules.covering import GeneralisationSteps
from pawlak.kernels.rules.index import Index
from pawlak.kernels.runtime.threads import parallel_map
from pawlak.kernels.trees.grid import Boxes, Grid, Tally, Tests
from pawlak.kernels.trees.growing import Growth
from pawlak.kernels.trees.nodes import NONE

BOXES_PER_CALL = 512
ROWS_PER_BLOCK = 1 << 15
# Rules of different labels cover different rows, so labels are dealt to lanes that share nothing.
LANES = 8
# With more rules than this, sorting new rows first pays.
MOST_UNSORTED_BOXES = 2048


@dataclass(frozen=True, eq=False)
class IndexedTrainingRows:
    """Training rows in the order of a tree, which puts similar rows side by side."""

    growth: Growth
    grid: Grid
    labels: Rows
    index: Index

    @classmethod
    def of(cls, growth: Growth, grid: Grid, labels: Rows) -> "IndexedTrainingRows":
        """Index the rows that a tree was grown on."""
        grid, labels = grid.take(growth.order), labels[growth.order]
        return cls(growth, grid, labels, Index.of(grid, labels))

    def reduce_leaves(self, steps: GeneralisationSteps) -> Boxes:
        """Cover the rows with the tree's leaves, each made as general as it can be."""
        nodes, _, spans = self.growth
        leaves = np.flatnonzero(nodes.attribute == NONE)
        leaves = leaves[(-nodes.tally.totals[leaves]).argsort(kind="stable")]
        lane_of = self.labels[spans[leaves, 0]] % LANES

        def lane(number: int, cover: Ints) -> Iterator[Boxes]:
            own = leaves[lane_of == number]
            for first in range(0, len(own), BOXES_PER_CALL):
                batch = own[first : first + BOXES_PER_CALL]
                seeds = (*nodes.boxes(batch), spans[batch])
                yield Boxes(*covering.reduce_boxes(self.index, steps, self.labels, *seeds, cover))

        return self._cover(lane)

    def lem2(self, steps: GeneralisationSteps) -> Boxes:
        """Cover the rows of each label by LEM2."""
        codes = self.grid.codes
        sizes = zip(codes.T, self.grid.sizes, strict=True)
        counted = [np.bincount(column, minlength=size) for column, size in sizes]
        blocks = np.concatenate([np.empty(0, np.int64), *counted])
        by_label = self.labels.argsort(kind="stable")
        concepts = np.split(by_label, np.bincount(self.labels).cumsum()[:-1])

        def lane(number: int, cover: Ints) -> Iterator[Boxes]:
            for label in range(number, len(concepts), LANES):
                goal = concepts[label]
                while len(goal := goal[cover[goal] == 0]):
                    task = (codes, blocks, label, goal.copy(), cover)
                    yield Boxes(*covering.lem2_boxes(self.index, steps, *task))

        return self._cover(lane)

    def _cover(self, lane: Callable[[int, Ints], Iterator[Boxes]]) -> Boxes:
        """Run the lanes a call at a time, and then drop the rules that others make needless."""
        cover = np.zeros(len(self.labels), np.int64)

        def batches_of(number: int) -> Iterator[Boxes | int]:
            made = []
            for boxes in lane(number, cover):
                made.append(boxes)
                yield 0
            for boxes in reversed(made):
                boxes = boxes.take(np.arange(len(boxes.lengths))[::-1])
                yield boxes.take(np.flatnonzero(covering.needed_boxes(self.index, *boxes, cover)))

        lanes, kept = [batches_of(number) for number in range(LANES)], []
        while lanes:
            covered = np.mean(cover[:: len(cover) // 1000 + 1] > 0)
            progress.report(f"Making rules: {covered:.0%} of the rows are covered")
            outcomes = parallel_map(lambda each: next(each, None), lanes, cells=32 * len(cover))
            kept += [boxes for boxes in outcomes if isinstance(boxes, Boxes)]
            lanes = [each for each, last in zip(lanes, outcomes, strict=True) if last is not None]
        return Boxes.join(kept)

    def count(self, boxes: Boxes, decisions: Rows) -> Tally:
        """The decisions of the rows in each box."""
        known = (boxes.tests, decisions[self.growth.order], int(decisions.max()) + 1)
        progress.report(f"Counting the rows of {len(boxes.lengths):,} rules")
        return Tally.join(
            parallel_map(
                lambda batch: covering.count_boxes(self.index, batch[1], *known),
                _batches(boxes),
                cells=64 * len(boxes.starts),
            )
        )


def _batches(boxes: Boxes) -> list[tuple[int, Ints]]:
    firsts = range(0, len(boxes.starts) - 1, BOXES_PER_CALL)
    return [(first, boxes.starts[first : first + BOXES_PER_CALL + 1]) for first in firsts]


def _writable(boxes: Boxes) -> Tests:
    """A search compiles only for tests that it could change. Those of a mapped pickle are not."""
    return np.require(boxes.tests, requirements="W")


def first_boxes(grid: Grid, boxes: Boxes) -> Ints:
    """The first box that holds each row, or -1."""

    tests = _writable(boxes)

    def mark(index: Index) -> Ints:
        first = np.full(len(index.codes), -1, np.int64)
        for number, starts in _batches(boxes):
            covering.mark_first(index, starts, tests, number, first)
        return first

    return _by_blocks(grid, boxes, mark)


def poll(grid: Grid, boxes: Boxes, votes: Tally, n_decisions: int, *, totals: bool) -> Ints:
    """Each row's total votes; or else its winner, and the first box that voted for it or -1."""

    tests = _writable(boxes)

    def count(index: Index) -> Ints:
        sums = np.zeros((len(index.codes), n_decisions), np.int64)
        first = np.full(sums.shape, -1, np.int32)
        ballots = (votes.starts, votes.decisions, votes.counts)
        for number, starts in _batches(boxes):
            covering.add_votes(index, starts, tests, number, ballots, sums, first)
        if totals:
            return sums
        winners = sums.argmax(axis=1)
        return np.column_stack([winners, first[np.arange(len(sums)), winners]])

    return _by_blocks(grid, boxes, count)


def _by_blocks(grid: Grid, boxes: Boxes, answer: Callable[[Index], Ints]) -> Ints:
    order = np.arange(len(grid.codes))
    if len(boxes.starts) > MOST_UNSORTED_BOXES and len(boxes.tests):
        most_tested = np.bincount(boxes.tests[:, 0]).argsort(kind="stable")[-12:]
        order = np.lexsort(grid.codes[:, most_tested].T)
    blocks = np.split(order, range(ROWS_PER_BLOCK, len(order), ROWS_PER_BLOCK))
    found = np.concatenate(
        parallel_map(partial(_block, grid, answer), blocks, cells=8 * len(order))
    )
    answers = np.empty_like(found)
    answers[order] = found
    return answers


def _block(grid: Grid, answer: Callable[[Index], Ints], rows: Ints) -> Ints:
    return answer(Index.of(grid.take(rows)))
