"""Local reducts: the minimal sets that tell one row from all rows with a decision it cannot have.

With the row's values, each is a minimal rule.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pawlak import progress
from pawlak.data.decision import number_classes
from pawlak.kernels.partition.columns import Ints
from pawlak.kernels.runtime.bits import Words
from pawlak.kernels.sets.differences import Planes, n_words
from pawlak.kernels.sets.hitting import hitting_sets_of_each
from pawlak.kernels.sets.local import hit_all, minimal_differences
from pawlak.reduction.deadline import Deadline
from pawlak.relations.equality import Equality

PAIRS_AT_ONCE = 1 << 20


class LocalReducts(NamedTuple):
    """Sets of attributes, and the row that each belongs to."""

    rows: Ints
    sets: Words


def local_reducts(
    relation: Equality, row: int | None, max_size: float, deadline: Deadline
) -> Iterator[LocalReducts]:
    """One row's local reducts, or those of all the rows, with each rule at its first row only."""
    data, width = relation.data, len(relation.data.attributes)
    classes, firsts = number_classes(data.columns)
    bits = Planes.of(data.columns.take(data.attributes), firsts).bits
    goals = relation.class_labels("generalized-decision")[firsts]
    wanted = np.arange(len(firsts)) if row is None else classes.codes[[row]].astype(np.int64)
    step, n_done = max(1, PAIRS_AT_ONCE // (len(firsts) * n_words(width))), 0
    for goal in np.unique(goals[wanted]):
        own = wanted[goals[wanted] == goal]
        is_possible = np.zeros(data.decision.size, np.bool_)
        is_possible[data.decision.codes[classes.codes == own[0]]] = True
        opposes = np.bincount(classes.codes[~is_possible[data.decision.codes]], None, len(firsts))
        opponents = np.flatnonzero(opposes)
        if not len(opponents):
            yield LocalReducts(firsts[own[:1]], np.zeros((1, n_words(width)), np.uint64))
            continue
        against, alike = bits.take(opponents, axis=2), bits.take(own, axis=2)
        for first in range(0, len(own), step):
            progress.report(f"Finding minimal rules: {n_done / len(wanted):.0%} of the rows")
            part = own[first : first + step]
            every, before = np.full(len(part), len(opponents)), first + np.arange(len(part))
            families = minimal_differences(bits, part, against, every, deadline.check)
            # An earlier row with the same opponents has already given the rules that match it.
            earlier = minimal_differences(bits, part, alike, before, deadline.check)
            for owners, sets in hitting_sets_of_each(*families, width, max_size):
                deadline.check()
                new = hit_all(sets, owners, *earlier)
                yield LocalReducts(firsts[part[owners[new]]], sets[new])
            n_done += len(part)
