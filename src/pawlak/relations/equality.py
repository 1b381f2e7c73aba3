"""Pawlak's relation: rows are indiscernible if they are equal. Conflicts are a `Cascade`.

Every meaning of "reduct" becomes one problem by relabelling. A consistent class keeps its decision
as its label. An inconsistent class gets a fresh label, and one row stands for it.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, cast

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pawlak.errors import PawlakError
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Ints, Weights
from pawlak.kernels.scoring.disorder import conflicts_left
from pawlak.kernels.scoring.tiles import Tiles
from pawlak.kernels.sets.differences import ConflictingPairs, Planes
from pawlak.relations.base import Comparison, Pair, Relation
from pawlak.relations.precision import Distribution, Preserved

FEWEST_SPILLED_ROWS = 1 << 16
# Shares of fractional weights count as equal to this many decimals.
SHARE_DECIMALS = 9


def _one_shared_label(classes: Cascade) -> NDArray[Any]:
    return np.zeros(len(classes), np.uint32)


def _a_label_each(classes: Cascade) -> NDArray[Any]:
    return np.arange(len(classes), dtype=np.uint32)


def _a_label_per_decision_set(classes: Cascade) -> NDArray[Any]:
    return number_runs(classes.labels[classes.examples()[1]], classes.segment_weights()[1])


def _a_label_per_distribution(classes: Cascade) -> NDArray[Any]:
    weights, bounds = classes.segment_weights()
    if weights.dtype.kind == "f":
        shares = weights / np.add.reduceat(weights, bounds[:-1]).repeat(np.diff(bounds))
        weights = (shares * 10**SHARE_DECIMALS).round().astype(np.int64)
    else:
        weights //= np.gcd.reduceat(weights, bounds[:-1]).repeat(np.diff(bounds))
    decisions = classes.labels[classes.examples()[1]]
    return number_runs(np.column_stack([decisions, weights]).ravel(), 2 * bounds)


def number_runs(items: NDArray[Any], bounds: Ints) -> NDArray[Any]:
    """Give equal runs `items[bounds[i]:bounds[i + 1]]` equal numbers, from 0."""
    buffers = [None, pa.py_buffer(bounds.astype(np.int64) * items.itemsize), pa.py_buffer(items)]
    runs = pa.Array.from_buffers(pa.large_binary(), len(bounds) - 1, buffers)
    return np.asarray(runs.dictionary_encode().indices)


RELABELLINGS: dict[str, Callable[[Cascade], NDArray[Any]]] = {
    "positive-region": _one_shared_label,
    "generalized-decision": _a_label_per_decision_set,
    "distribution": _a_label_per_distribution,
    "discernibility": _a_label_each,
}


class Equality(Relation[Cascade]):
    """An attribute tells two rows apart if their codes differ."""

    option = "missing=value"

    @classmethod
    def required(cls, relation: Relation[Any], what: str) -> "Equality":
        """The relation, for work that needs classes of equal rows. Any other is refused."""
        if not isinstance(relation, Equality):
            raise PawlakError(
                f"{what} needs classes of equal rows, and {relation.option} gives none. "
                f"{relation.way_to_classes}"
            )
        return relation

    @cached_property
    def undivided(self) -> Cascade:
        """All the rows as one task, grouped by decision."""
        return Cascade.start(self.data.decision.codes, weights=self.data.weights)

    @property
    def inconsistent(self) -> Cascade:
        """The classes of rows that are equal on every attribute, yet differ in decision."""
        return cast(Cascade, self.boundary())

    def _find_boundary(self, attributes: Sequence[int]) -> Cascade:
        return self.refine(self.undivided, attributes)

    def conflicts(self, preserve: Preserved, boundary: Cascade) -> Cascade:
        if not boundary:
            return self.undivided
        representatives = boundary.rows[boundary.starts[:-1]]
        labels, weights = boundary.labels.copy(), self.data.weights
        labels[representatives] = self._labels_of(boundary, preserve)
        if weights is not None:
            weights = weights.copy()
            weights[representatives] = weights[representatives].clip(max=1)
        takes_part = np.ones(self.data.n_rows, np.bool_)
        takes_part[boundary.rows] = False
        takes_part[representatives] = True
        return Cascade.start(labels, np.flatnonzero(takes_part).astype(np.uint32), weights)

    def _labels_of(self, classes: Cascade, preserve: Preserved) -> NDArray[Any]:
        fresh = self.data.decision.size
        if not isinstance(preserve, Distribution):
            return np.asarray(fresh + RELABELLINGS[preserve](classes))
        # A class that counts for one decision alone is like a consistent one.
        is_in, (tasks, rows) = preserve.includes(classes), classes.examples()
        decisions = np.append(classes.labels[rows[is_in]], 0)
        bounds = tasks[is_in].searchsorted(np.arange(len(classes) + 1))
        sets = fresh + number_runs(decisions, bounds)
        return np.where(np.diff(bounds) == 1, decisions[bounds[:-1]], sets)

    def class_labels(self, preserve: Preserved) -> NDArray[np.uint32]:
        """Each row's label: its decision, or what must be kept of its inconsistent class."""
        labels, classes = self.data.decision.codes.astype(np.uint32), self.inconsistent
        if classes:
            labels[classes.rows] = self._labels_of(classes, preserve).repeat(classes.sizes)
        return labels

    def refine(self, conflicts: Cascade, attributes: Sequence[int]) -> Cascade:
        return conflicts.refine(self.data.columns.stream(attributes))

    def tells_apart(self, pair: Pair, attribute: int) -> bool:
        codes = self.data.columns[attribute].codes
        return bool(codes[pair[0]] != codes[pair[1]])

    def conflict_on(self, conflicts: Cascade, attribute: int) -> Pair | None:
        return conflicts.conflict_on(self.data.columns[attribute])

    def scorer(self, candidates: Sequence[int]) -> Callable[[Cascade], Weights]:
        return partial(conflicts_left, Tiles(self.data.columns, candidates))

    def comparer(
        self, attributes: Sequence[int], among: Sequence[Cascade]
    ) -> Callable[[Cascade], Comparison]:
        rows = np.concatenate([cascade.rows for cascade in among])
        planes = Planes.of(self.data.columns.take(attributes), rows)
        place = np.empty(self.data.n_rows, np.uint32)
        place[rows] = np.arange(len(rows))
        return lambda c: ConflictingPairs(planes.take(place[c.rows]), *c.earlier_opponents())

    def distinct(self, conflicts: Cascade, attributes: Sequence[int]) -> Cascade:
        return conflicts.distinct(self.data.columns.stream(attributes))

    def stored(self, conflicts: Cascade) -> Cascade:
        is_large = conflicts.size > max(FEWEST_SPILLED_ROWS, self.data.n_rows // 8)
        return conflicts.spilled() if is_large and self.data.storage.on_disk else conflicts

    def witness(self, pair: Pair, boundary: Cascade) -> Pair:
        (one, other), decisions = pair, boundary.labels
        if decisions[one] == decisions[other]:
            # One of them stands for an inconsistent class, whose last row has another decision.
            task = np.flatnonzero(np.isin(boundary.rows[boundary.starts[:-1]], pair))[0]
            one = other if boundary.rows[boundary.starts[task]] == one else one
            other = int(boundary.rows[boundary.starts[task + 1] - 1])
        return min(one, other), max(one, other)
