"""Training rows in a form that does not show how they were ordered, repeated or weighted."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pawlak.data.dataset import Dataset
from pawlak.data.weights import counts_of, evidence_scale
from pawlak.kernels.partition.columns import Column, Columns, Ints, Rows, Weights, code_type
from pawlak.kernels.rules.space import Flags, Floats, Packing, Space
from pawlak.kernels.runtime.bits import GOLDEN_RATIO, Words
from pawlak.kernels.trees.grid import Grid, starts_of
from pawlak.models.schema import Schema
from pawlak.models.training import Training
from pawlak.relations.equality import Equality

N_FOLDS = 5
# One fold that holds out this many observations is estimate enough.
ENOUGH_HELD_OUT = 2500


@dataclass(frozen=True, eq=False)
class Examples:
    """Distinct rows in a pseudo-random order. Each stands for some `cases`, or observations.

    `weights` are scaled so that they can be taken as amounts of evidence.
    """

    grid: Grid
    labels: Ints
    weights: Floats
    cases: Ints
    n_classes: int

    @classmethod
    def of(cls, training: Training) -> "Examples":
        """Merge the equal rows, and sort them by a hash."""
        data = training.relation.data
        training.memory_check()()
        columns = data.columns.take(data.attributes)
        hashes = row_hashes(data)
        order = hashes.argsort()
        grid = Grid.of(columns, data.n_rows, training.schema.n_bins).take(order)
        labels, hashes = data.decision.codes[order].astype(np.int64), hashes[order]
        twins = np.flatnonzero((hashes[1:] == hashes[:-1]) & (labels[1:] == labels[:-1]))
        is_new = np.ones(data.n_rows, np.bool_)
        is_new[twins + 1] = (grid.codes[twins] != grid.codes[twins + 1]).any(axis=1)
        firsts, ones = np.flatnonzero(is_new), np.ones(data.n_rows, np.int64)
        weights, counts = (
            np.add.reduceat(ones if each is None else each[order], firsts)
            for each in (data.weights, counts_of(data.weights))
        )
        evidence = weights * float(evidence_scale(data.weights))
        return cls(grid.take(firsts), labels[firsts], evidence, counts, data.decision.size)

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def rows(self) -> Rows:
        """The numbers of all the rows."""
        return np.arange(len(self), dtype=np.uint32)

    @cached_property
    def class_weights(self) -> Floats:
        """The weight of each class."""
        return np.bincount(self.labels, self.weights, self.n_classes).astype(np.float64)

    @cached_property
    def space(self) -> Space:
        """The rows as the searches take them."""
        return Space.of(self.grid)

    @cached_property
    def packing(self) -> Packing:
        """The rows in the form that is quickest to count."""
        return Packing.of(self.grid)

    def as_training(self, schema: Schema, scale: float) -> Training:
        """The rows for the exact algorithms, with their weights divided by `scale`."""
        columns = list(map(Column, self.grid.codes.T, self.grid.sizes.tolist()))
        decision = Column(self.labels.astype(code_type(self.n_classes)), self.n_classes)
        weights: Weights | None = self.weights / scale
        if np.array_equal(self.weights / scale, self.cases):
            weights = self.cases if self.cases.max() > 1 else None
        return Training(
            schema, Equality(Dataset(Columns.of(columns, len(self)), decision, weights))
        )

    def _with_cases(self, cases: Ints) -> "Examples":
        rows = np.flatnonzero(cases)
        weights = self.weights[rows] * cases[rows] / self.cases[rows]
        return Examples(
            self.grid.take(rows), self.labels[rows], weights, cases[rows], self.n_classes
        )

    def folds(self) -> Iterator[tuple["Examples", "Examples"]]:
        """The training and held-out parts of stratified folds, until enough have been held out."""
        for held_out in held_out_cases(self.labels, self.cases):
            yield self._with_cases(self.cases - held_out), self._with_cases(held_out)

    def thinned(self, most_rows: int) -> "Examples":
        """About this many rows. The largest classes give up rows, but keep their weight."""
        if len(self) <= most_rows:
            return self
        sizes = np.bincount(self.labels)
        ascending = np.sort(sizes)
        shares = (most_rows - starts_of(ascending)[:-1]) / np.arange(len(sizes), 0, -1)
        is_kept: Flags = np.zeros(len(self), np.bool_)
        by_class = self.labels.argsort(kind="stable")
        ranks = np.arange(len(self)) - starts_of(sizes)[:-1].repeat(sizes)
        is_kept[by_class] = ranks < shares.max()
        part = self._with_cases(self.cases * is_kept)
        scale = self.class_weights[part.labels] / part.class_weights[part.labels]
        return replace(part, weights=part.weights * scale)


def row_hashes(data: Dataset) -> Words:
    """A number for each row that depends only on its codes and its decision."""
    hashes = np.zeros(data.n_rows, np.uint64)
    for column in (*data.columns.take(data.attributes), data.decision):
        hashes += column.codes
        hashes *= GOLDEN_RATIO
        hashes ^= hashes >> np.uint64(29)
    return hashes


def held_out_cases(labels: Ints, cases: Ints) -> Iterator[Ints]:
    """For each fold, how many of each row's cases it holds out. They are dealt class by class."""
    by_class, n_cases = labels.argsort(kind="stable"), int(cases.sum())
    bounds = starts_of(cases[by_class])
    for fold in range(min(N_FOLDS, n_cases) if n_cases > 1 else 0):
        held_out = np.empty_like(cases)
        held_out[by_class] = np.diff((bounds + N_FOLDS - 1 - fold) // N_FOLDS)
        yield held_out
        if (fold + 1) * n_cases >= ENOUGH_HELD_OUT * N_FOLDS:
            return
