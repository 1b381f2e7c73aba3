"""Exact counts for a model that was grown on fewer rows than it stands for."""

from dataclasses import replace

import numpy as np

from pawlak.kernels.partition.columns import Codes, Ints
from pawlak.kernels.rules.driver import IndexedTrainingRows
from pawlak.kernels.trees.grid import Boxes, Grid, Tally, owners_of, starts_of
from pawlak.kernels.trees.nodes import NONE, Nodes


def weigh_boxes(
    rows: IndexedTrainingRows, boxes: Boxes, decisions: Codes, weights: Ints | None
) -> Tally:
    """The weight of each decision in each box. With no weights, each row counts once."""
    if weights is None:
        return rows.count(boxes, decisions.astype(np.uint32))
    # Rows of one decision and one weight are counted together.
    span = int(decisions.max()) + 1
    kinds, kind_of = np.unique(weights * span + decisions, return_inverse=True)
    tally = rows.count(boxes, kind_of.astype(np.uint32))
    weight, decision = np.divmod(kinds[tally.decisions], span)
    return _tally(*_summed(owners_of(tally.starts), decision, weight * tally.counts))


def weigh_nodes(nodes: Nodes, grid: Grid, decisions: Codes, weights: Ints) -> Nodes:
    """The same tree, with the weight of each decision in each node."""
    level, levels = _summed(nodes.descend(grid), decisions.astype(np.int64), weights), []
    while len(level[0]):
        levels.append(level)
        below_root = (parents := nodes.parent[level[0]]) != NONE
        level = _summed(parents[below_root], level[1][below_root], level[2][below_root])
    return replace(nodes, tally=_tally(*_summed(*map(np.concatenate, zip(*levels, strict=True)))))


def _summed(items: Ints, decisions: Ints, weights: Ints) -> tuple[Ints, Ints, Ints]:
    pairs, pair_of = np.unique(items << 32 | decisions, return_inverse=True)
    return pairs >> 32, pairs & 0xFFFFFFFF, np.bincount(pair_of, weights).astype(np.int64)


def _tally(items: Ints, decisions: Ints, counts: Ints) -> Tally:
    return Tally(starts_of(np.bincount(items)), decisions, counts)
