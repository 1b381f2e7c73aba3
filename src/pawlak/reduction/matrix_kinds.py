"""The discernibility matrices, each a choice of the pairs of rows to store.

U1 is the consistent rows and U2 the others. U1′ and U2′ keep one row of each class. Definitions
and algorithms are numbered as in the paper on the core, which docs/papers.md restates.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pawlak.data.decision import number_classes
from pawlak.kernels.partition.columns import Codes, Rows
from pawlak.kernels.partition.splitting import sorted_by_label
from pawlak.kernels.sets.differences import Planes
from pawlak.kernels.sets.matrix import Pairs, Places
from pawlak.relations.base import Pair
from pawlak.relations.equality import Equality


@dataclass(frozen=True, eq=False)
class Universe:
    """Each row's class, decision and label. The rows of U2 all have the label `undecided`."""

    classes: Codes
    decisions: Rows
    labels: Rows
    undecided: int
    # U′ of Definition 3: the first row of each class.
    simplified: Rows

    @classmethod
    def of(cls, relation: Equality) -> "Universe":
        """Sort a table's rows into classes, and into U1 and U2."""
        decisions, undecided = relation.data.decision
        labels = decisions.astype(np.uint32)
        labels[relation.inconsistent.rows] = undecided
        classes, simplified = number_classes(relation.data.columns)
        return cls(classes.codes, decisions.astype(np.uint32), labels, undecided, simplified)

    @property
    def rows(self) -> Rows:
        """U."""
        return np.arange(len(self.labels), dtype=np.uint32)


def skowron(universe: Universe) -> Pairs:
    """U × U, with an entry where the decisions differ in U1, and between all of U1 and U2."""
    rows = universe.rows
    return Pairs(rows, _whole_lines(len(rows)), universe.labels, universe.labels)


def hu(universe: Universe) -> Pairs:
    """U × U, with an entry wherever the decisions differ."""
    rows = universe.rows
    return Pairs(rows, _whole_lines(len(rows)), universe.decisions, universe.decisions)


def ye(universe: Universe) -> Pairs:
    """Hu's, without the entries of U2 × U2."""
    rows = universe.rows
    return Pairs(rows, _whole_lines(len(rows)), universe.labels, universe.decisions)


def idm(universe: Universe) -> Pairs:
    """Definition 2: U1 × U, with an entry where the decisions differ and in all of U1 × U2."""
    return _consistent_against_all(universe, universe.rows)


def merged_idm(universe: Universe) -> Pairs:
    """IDM′: the IDM of the simplified table."""
    return _consistent_against_all(universe, universe.simplified)


def sidm(universe: Universe) -> Pairs:
    """Definition 4: each row of U1′ against the later decisions of U1′, and against U2′."""
    # Algorithm 1. U2′ comes last.
    rows = sorted_by_label(universe.labels, universe.undecided + 1, universe.simplified)
    labels = universe.labels[rows]
    group_ends = labels.searchsorted(labels[labels != universe.undecided], side="right")
    return Pairs(rows, group_ends.astype(np.int64), labels, labels)


def algorithm_2(sidm: Pairs, planes: Planes) -> dict[int, Pair]:
    """The core from the SIDM. Of its cells, only the block U1′ × U2′ is ever filled."""
    n_consistent = len(sidm.firsts)
    block = replace(sidm, firsts=np.full(n_consistent, n_consistent, np.int64))
    from_block = block.singletons(planes, block.fill(planes))
    # The pivot is the first row of U2′. A consistent table has none, and then any row serves.
    pivot = n_consistent if n_consistent < len(sidm.rows) else 0
    return sidm.singletons_by_pivot(planes, pivot) | from_block


def _consistent_against_all(universe: Universe, rows: Rows) -> Pairs:
    in_u2 = universe.labels[rows] == universe.undecided
    rows = np.concatenate([rows[~in_u2], rows[in_u2]])
    labels = universe.labels[rows]
    return Pairs(rows, _whole_lines(int(np.count_nonzero(~in_u2))), labels, labels)


def _whole_lines(count: int) -> Places:
    return np.zeros(count, np.int64)


KINDS: dict[str, Callable[[Universe], Pairs]] = {
    "hu": hu,
    "ye": ye,
    "idm": idm,
    "merged-idm": merged_idm,
    "sidm": sidm,
    "skowron": skowron,
}
