"""Bireducts: attributes that decide within some rows, where none can go and no row can join.

Each is given as its attributes, and the rows that it leaves out.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Ints, Rows
from pawlak.reduction.measures import ROUNDING
from pawlak.reduction.prune import prune
from pawlak.relations.equality import Equality


def share_left_out(relation: Equality, conflicts: Cascade) -> float:
    """The share of the rows that must be left out to settle these conflicts."""
    return conflicts.losses().outside_majority / relation.data.total_weight


def with_epsilon(
    relation: Equality, epsilon: float, rng: np.random.Generator
) -> tuple[list[int], Rows]:
    """Drop attributes in a random order while the classes' majorities hold enough rows.

    Those majorities are the rows. If a smaller set decided within them, its majorities would hold
    as many, so no attribute can go. A tie between majorities is settled at random.
    """
    order = rng.permutation(len(relation.data.attributes)).tolist()

    def is_enough(conflicts: Cascade) -> bool:
        return share_left_out(relation, conflicts) <= epsilon + ROUNDING

    kept = sorted(prune(relation, relation.undivided, order, is_enough))
    conflicts = relation.refine(relation.undivided, kept)
    weights, _ = conflicts.segment_weights()
    return kept, _losing_rows(conflicts, rng.random(len(weights)), -weights)


def by_ordering(relation: Equality, order: Ints) -> tuple[list[int], Rows]:
    """Ślęzak and Janusz's algorithm. `order` has each row, and each attribute a as -1 - a.

    It starts with no rows and all the attributes. In turn, a row joins or an attribute leaves if
    the attributes then still decide within the rows.
    """
    data, rows = relation.data, np.empty(0, np.uint32)
    kept, turns = list(data.attributes), np.empty(data.n_rows, np.int64)
    turns[order[order >= 0]] = np.flatnonzero(order >= 0)

    def conflicts_among(rows: Rows, attributes: Sequence[int]) -> Cascade:
        return relation.refine(Cascade.start(data.decision.codes, rows), attributes)

    # Between two attributes' turns, the earliest row of each class settles which others may join.
    for run in np.split(order, np.flatnonzero(order < 0)):
        if len(run) and run[0] < 0:
            others = [a for a in kept if a != -1 - run[0]]
            kept, run = kept if conflicts_among(rows, others) else others, run[1:]
        rows = np.concatenate([rows, run.astype(np.uint32)])
        if conflicts := conflicts_among(rows, kept):
            earliest = np.minimum.reduceat(turns[conflicts.rows], conflicts.segment_starts()[:-1])
            rows = np.setdiff1d(rows, _losing_rows(conflicts, earliest), assume_unique=True)
    return kept, np.setdiff1d(np.arange(data.n_rows, dtype=np.uint32), rows, assume_unique=True)


def _losing_rows(conflicts: Cascade, *keys: NDArray[np.number]) -> Rows:
    """The rows outside each task's first segment, with segments sorted by the last key first."""
    tasks, _ = conflicts.examples()
    ranked = np.lexsort((*keys, tasks))
    loses = np.ones(len(tasks), np.bool_)
    loses[ranked[tasks.searchsorted(np.arange(len(conflicts)))]] = False
    return conflicts.rows[loses.repeat(np.diff(conflicts.segment_starts()))]
