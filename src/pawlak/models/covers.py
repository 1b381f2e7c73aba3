"""Covering the training rows with boxes, under each relation.

A decided row's box holds no other decision. An undecided row's holds only decisions that the row
itself may have.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import NDArray

from pawlak.data.decision import number_classes
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Column, Columns, Ints, Rows, code_type
from pawlak.kernels.rules.driver import IndexedTrainingRows
from pawlak.kernels.trees.grid import Boxes, DecisionCounts, Grid, starts_of
from pawlak.kernels.trees.growing import Growth, grow_nodes
from pawlak.kernels.trees.nodes import NONE
from pawlak.models.hierarchy import Parents, with_concepts
from pawlak.models.training import Training
from pawlak.relations.equality import Equality, number_runs
from pawlak.relations.missing import Tolerance


class Covers(ABC):
    """The training rows as a grid, and the three ways to cover them."""

    def __init__(self, training: Training, columns: list[Column], parents: Parents) -> None:
        self.data, self._on_step = training.relation.data, training.memory_check()
        self._relation, self.boundary = training.relation, training.relation.boundary()
        self.schema, self._columns, self._steps = with_concepts(training.schema, columns, parents)
        n_bins, has_wildcards = self.schema.n_bins, self.schema.has_wildcards
        self.grid = Grid.of(self._columns, self.data.n_rows, n_bins, has_wildcards)
        self._latest: IndexedTrainingRows | None = None

    def _indexed(self, order: Rows, labels: Rows) -> IndexedTrainingRows:
        self._latest = None  # Its memory is needed for the next.
        self._latest = IndexedTrainingRows.of(
            order, self.grid, labels, self.data.weights, self._on_step
        )
        return self._latest

    def _lexical_order(self) -> Rows:
        return np.lexsort([self.data.decision.codes, *self.grid.codes.T[::-1]]).astype(np.uint32)

    def count(self, boxes: Boxes) -> DecisionCounts:
        """The weight of each decision in each box."""
        decisions = self.data.decision.codes
        rows = self._latest or self._indexed(self._lexical_order(), decisions.astype(np.uint32))
        return rows.count(boxes, decisions)

    def by_classes(self) -> Boxes:
        """A box for each combination of values that occurs."""
        _, firsts = number_classes(Columns.of(self._columns, self.data.n_rows))
        return self._boxes_of_rows(firsts, np.arange(len(self._columns)))

    def _boxes_of_rows(self, rows: NDArray[np.integer], attributes: Ints) -> Boxes:
        """A box for each row, with a test for each of its known cells, in this order."""
        codes = self.grid.codes[rows][:, attributes]
        is_known = np.ones(codes.shape, np.bool_)
        if self.grid.has_wildcards:
            lost = np.array(
                [-1 if e.missing_code is None else e.missing_code for e in self.schema.encoders]
            )
            is_known = (codes != lost[attributes]) & (codes != self.grid.sizes[attributes] - 1)
        tests = np.column_stack(
            [attributes[is_known.nonzero()[1]], codes[is_known], codes[is_known]]
        )
        return Boxes(starts_of(is_known.sum(axis=1)), tests.astype(np.int32))

    @abstractmethod
    def by_value_reduction(self, seed: int) -> list[Boxes]:
        """Boxes that are cut down to the tests that they need. A seed other than 0 varies them."""

    @abstractmethod
    def by_lem2(self) -> list[Boxes]:
        """Boxes that are grown by LEM2."""


class _ClassCovers(Covers):
    """Under equality, boxes start as the leaves of a tree."""

    @cached_property
    def _labels(self) -> Rows:
        """Each inconsistent class is labelled by its decisions and its majority."""
        labels = cast(Equality, self._relation).class_labels("generalized-decision")
        if classes := cast(Cascade, self.boundary):
            weights, bounds = classes.segment_weights()
            decisions = classes.labels[classes.examples()[1]].astype(np.int64)
            majorities = DecisionCounts(bounds, decisions, weights).majority.repeat(classes.sizes)
            pairs = labels[classes.rows].astype(np.int64) << 32 | majorities
            fresh = np.unique(pairs, return_inverse=True)[1]
            labels[classes.rows] = self.data.decision.size + fresh
        return labels

    def _tree(self, seed: int) -> Growth:
        return grow_nodes(
            self.grid,
            self._labels,
            "gain-ratio",
            weights=self.data.weights,
            on_step=self._on_step,
            binary=self.grid.n_bins > 0,
            seed=seed,
        )

    def by_value_reduction(self, seed: int) -> list[Boxes]:
        nodes, order, spans = self._tree(seed)
        leaves = np.flatnonzero(nodes.attribute == NONE)
        leaves = leaves[(-nodes.tally.totals[leaves]).argsort(kind="stable")]
        rows = self._indexed(order, self._labels)
        return [rows.generalise(lambda some: nodes.boxes(leaves[some]), spans[leaves], self._steps)]

    def by_lem2(self) -> list[Boxes]:
        return [self._indexed(self._tree(0).order, self._labels).lem2(self._steps)]


class _ToleranceCovers(Covers):
    """With unknown cells there are no classes, so boxes start as single rows."""

    def _goals(self) -> Iterator[IndexedTrainingRows]:
        """The decided rows by their decisions, and then the rows of each set of decisions."""
        order, decisions = self._lexical_order(), self.data.decision.codes.astype(np.uint32)
        groups, examples = self.boundary.examples()
        bounds = groups.searchsorted(np.arange(len(self.boundary.starts)))
        sets = number_runs(decisions[examples], bounds)
        set_of_row = np.full(self.data.n_rows, -1)
        set_of_row[self.boundary.rows] = sets.repeat(np.diff(self.boundary.starts))
        if (set_of_row < 0).any():
            yield replace(self._indexed(order, decisions), wanted=set_of_row[order] < 0)
        for number, group in zip(*np.unique(sets, return_index=True), strict=True):
            is_outside = ~np.isin(decisions, decisions[examples[bounds[group] : bounds[group + 1]]])
            yield replace(
                self._indexed(order, is_outside.astype(np.uint32)),
                wanted=set_of_row[order] == number,
            )

    def by_value_reduction(self, seed: int) -> list[Boxes]:
        width = len(self._columns)
        attributes = np.random.default_rng(seed).permutation(width) if seed else np.arange(width)

        def cover(rows: IndexedTrainingRows) -> Boxes:
            places = np.flatnonzero(cast(NDArray[np.bool_], rows.wanted))
            return rows.generalise(
                lambda some: self._boxes_of_rows(rows.order[places[some]], attributes),
                np.column_stack([places, places + 1]),
                self._steps,
            )

        return list(map(cover, self._goals()))

    def by_lem2(self) -> list[Boxes]:
        offsets = self._steps.offsets.tolist()
        lost = [
            offsets[a] + e.missing_code
            for a, e in enumerate(self.schema.encoders)
            if e.missing_code is not None
        ]
        return [
            rows.lem2(self._steps, [*lost, *(end - 1 for end in offsets[1:])])
            for rows in self._goals()
        ]


def covers_for(training: Training, parents: Parents) -> Covers:
    """The covers that suit the training rows' relation."""
    relation, data = training.relation, training.relation.data
    columns = data.columns.take(data.attributes)
    if not isinstance(relation, Tolerance):
        return _ClassCovers(training, columns, parents)
    for number, ((codes, size), unknowns) in enumerate(
        zip(columns, relation.unknowns, strict=True)
    ):
        columns[number] = Column(codes.astype(code_type(size + 1)), size + 1)
        columns[number].codes[(codes == unknowns.code) & unknowns.is_any] = size
    return _ToleranceCovers(training, columns, parents)
