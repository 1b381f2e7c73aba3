"""Running the kernels of `covering` in short calls, shared among the threads."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from pawlak import progress
from pawlak.kernels.partition.columns import NO_WEIGHTS, Codes, Ints, Labels, Rows, Weights
from pawlak.kernels.rules import covering
from pawlak.kernels.rules.covering import GeneralisationSteps, Lem2Goal
from pawlak.kernels.rules.index import Index
from pawlak.kernels.runtime.bits import WORD
from pawlak.kernels.runtime.threads import parallel_map
from pawlak.kernels.trees.grid import Boxes, DecisionCounts, Grid, Tests, starts_of

BOXES_PER_CALL = 512
# Each rule of LEM2 may have to read all the cells of its goal.
LEM2_BOXES_PER_CALL, LEM2_CELLS_PER_CALL = 256, 2_000_000_000
# It counts the rows with each value as bits, for attributes with up to this many values and as far
# as this many bits for each cell allow.
MOST_VALUES_AS_BITS, MOST_BITS_PER_CELL = 256, 64
ROWS_PER_BLOCK = 1 << 15
# Rules of different labels cover different rows, so groups of labels can run in parallel.
LABEL_GROUPS = 8
# Sorting new rows by one more attribute pays each time that the rules double beyond this number.
MOST_UNSORTED_BOXES = 32


@dataclass(frozen=True, eq=False)
class IndexedTrainingRows:
    """Training rows in an `order` that puts similar ones side by side, with their index.

    Rules are made to cover the rows that are `wanted`, or all of them. `on_step` is called between
    kernel calls, and may raise to stop the work.
    """

    order: Rows
    grid: Grid
    labels: Labels
    weights: Weights
    index: Index
    on_step: Callable[[], None]
    wanted: NDArray[np.bool_] | None = None

    @classmethod
    def of(
        cls,
        order: Rows,
        grid: Grid,
        labels: Labels,
        weights: Weights | None,
        on_step: Callable[[], None],
    ) -> "IndexedTrainingRows":
        """Put rows in this order, and index them."""
        grid, labels = grid.take(order), labels[order]
        weights = NO_WEIGHTS if weights is None else weights[order]
        return cls(order, grid, labels, weights, Index.of(grid, labels), on_step)

    def generalise(
        self, boxes_of: Callable[[Ints], Boxes], spans: Ints, steps: GeneralisationSteps
    ) -> Boxes:
        """Cover the rows with boxes of one label each, made in turn as general as they can be.

        Box i holds the rows in `spans[i]`, and `boxes_of` makes the boxes with some numbers.
        """
        group_of = self.labels[spans[:, 0]] % LABEL_GROUPS

        def rules_of_group(number: int, cover: Ints) -> Iterator[Boxes]:
            own = np.flatnonzero(group_of == number)
            for first in range(0, len(own), BOXES_PER_CALL):
                batch = own[first : first + BOXES_PER_CALL]
                seeds = (*boxes_of(batch), spans[batch])
                yield Boxes(*covering.reduce_boxes(self.index, steps, self.labels, *seeds, cover))

        return self._cover(rules_of_group)

    def lem2(self, steps: GeneralisationSteps, untestable: Sequence[int] = ()) -> Boxes:
        """Cover the rows of each label by LEM2. It skips some values, numbered as in `steps`."""
        codes, weights = self.grid.codes, self.weights if len(self.weights) else None
        sizes = zip(codes.T, self.grid.sizes, strict=True)
        counted = [np.bincount(column, weights, size) for column, size in sizes]
        blocks = np.concatenate([[], *counted]).astype(self.weights.dtype)
        blocks[list(untestable)] = -1
        by_label = self.labels.argsort(kind="stable")
        rows_by_label = np.split(by_label, np.bincount(self.labels).cumsum()[:-1])
        has_bits, smallest_first = self.grid.sizes <= MOST_VALUES_AS_BITS, self.grid.sizes.argsort()
        n_lines = self.grid.sizes[smallest_first].cumsum()
        has_bits[smallest_first[n_lines > MOST_BITS_PER_CELL * len(has_bits)]] = False
        firsts = starts_of(self.grid.sizes * has_bits)
        lines = np.where(has_bits, firsts[:-1], -1)

        def next_rules(label: int, rows: Ints, cover: Ints) -> Boxes:
            own_codes = codes.take(rows, axis=0)
            own_weights = self.weights if weights is None else weights[rows]
            bits = np.zeros((firsts[-1], -(-len(rows) // WORD)), np.uint64)
            goal = Lem2Goal(rows, own_codes, own_weights, steps.offsets, blocks, lines, bits)
            affordable = 1 + LEM2_CELLS_PER_CALL // (own_codes.size + len(blocks) + 1)
            most = min(len(rows), LEM2_BOXES_PER_CALL, affordable)
            return Boxes(*covering.lem2_boxes(self.index, steps, goal, label, most, cover))

        def rules_of_group(number: int, cover: Ints) -> Iterator[Boxes]:
            for label in range(number, len(rows_by_label), LABEL_GROUPS):
                rows = rows_by_label[label]
                while len(rows := rows[cover[rows] == 0]):
                    yield next_rules(label, rows, cover)

        return self._cover(rules_of_group)

    def _cover(self, rules_of_group: Callable[[int, Ints], Iterator[Boxes]]) -> Boxes:
        """Make each label group's rules, a kernel call at a time, and then drop redundant rules."""
        cover = np.zeros(len(self.labels), np.int64)
        if self.wanted is not None:
            cover[~self.wanted] = 1

        def batches_of(number: int) -> Iterator[Boxes | int]:
            made = []
            for boxes in rules_of_group(number, cover):
                made.append(boxes)
                yield 0
            for boxes in reversed(made):
                boxes = boxes.take(np.arange(len(boxes.lengths))[::-1])
                yield boxes.take(np.flatnonzero(covering.needed_boxes(self.index, *boxes, cover)))

        groups, kept = [batches_of(number) for number in range(LABEL_GROUPS)], []
        while groups:
            covered = np.mean(cover[:: len(cover) // 1000 + 1] > 0)
            progress.report(f"Making rules: {covered:.0%} of the rows are covered")
            self.on_step()
            outcomes = parallel_map(lambda each: next(each, None), groups, cells=32 * len(cover))
            kept += [boxes for boxes in outcomes if isinstance(boxes, Boxes)]
            groups = [each for each, last in zip(groups, outcomes, strict=True) if last is not None]
        return Boxes.join(kept)

    def count(self, boxes: Boxes, decisions: Codes) -> DecisionCounts:
        """The decisions of the rows in each box."""
        known = (
            boxes.tests,
            decisions[self.order].astype(np.uint32),
            self.weights,
            int(decisions.max()) + 1,
        )
        progress.report(f"Counting the rows of {len(boxes.lengths):,} rules")
        return DecisionCounts.join(
            parallel_map(
                lambda batch: covering.count_boxes(self.index, batch[1], *known),
                _batches(boxes),
                cells=64 * len(boxes.starts),
            )
        )


def _batches(boxes: Boxes) -> list[tuple[int, Ints]]:
    """Cut boxes into batches, each given as its first box's number and its `starts`."""
    firsts = range(0, max(len(boxes.starts) - 1, 1), BOXES_PER_CALL)
    return [(first, boxes.starts[first : first + BOXES_PER_CALL + 1]) for first in firsts]


def _writable(boxes: Boxes) -> Tests:
    """The boxes' tests as a writable array, which `_search` needs in order to compile."""
    return np.require(boxes.tests, requirements="W")


def first_boxes(grid: Grid, boxes: Boxes) -> Ints:
    """The first box that holds each row, or -1."""
    tests = _writable(boxes)

    def mark(index: Index) -> Ints:
        first = np.full(len(index.codes), -1, np.int64)
        for number, starts in _batches(boxes):
            covering.mark_first_boxes(index, starts, tests, number, first)
        return first

    return _by_blocks(grid, boxes, mark)


def count_votes(
    grid: Grid, boxes: Boxes, votes: DecisionCounts, n_decisions: int, *, totals: bool
) -> Weights:
    """Let the boxes that hold each row vote on its decision.

    With `totals`, return each row's votes for each decision. Otherwise return two columns: the
    winning decision, and the first box that voted for it or -1.
    """
    tests = _writable(boxes)

    def count(index: Index) -> Weights:
        sums = np.zeros((len(index.codes), n_decisions), votes.counts.dtype)
        first = np.full(sums.shape, -1, np.int32)
        votes_by_box = (votes.starts, votes.decisions, votes.counts)
        for number, starts in _batches(boxes):
            covering.add_votes(index, starts, tests, number, votes_by_box, sums, first)
        if totals:
            return sums
        winners = sums.argmax(axis=1)
        return np.column_stack([winners, first[np.arange(len(sums)), winners]])

    return _by_blocks(grid, boxes, count)


def _by_blocks(grid: Grid, boxes: Boxes, answer: Callable[[Index], Ints]) -> Ints:
    """Index the rows a block at a time, call `answer` on each index, and join the results."""
    order = np.arange(len(grid.codes))
    n_keys = (len(boxes.starts) // MOST_UNSORTED_BOXES).bit_length()
    if n_keys and len(boxes.tests) and len(order) > WORD:
        most_tested = np.bincount(boxes.tests[:, 0]).argsort(kind="stable")[-n_keys:]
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
