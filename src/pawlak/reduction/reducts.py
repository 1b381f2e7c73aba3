"""Every reduct: the minimal hitting sets of the minimal difference sets."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.sets import lattice
from pawlak.kernels.sets.differences import (
    from_flags,
    set_of,
    sizes,
    to_flags,
)
from pawlak.kernels.sets.hitting import hitting_sets
from pawlak.reduction.deadline import Deadline
from pawlak.reduction.difference_sets import DifferenceSets
from pawlak.reduction.grow import greedy
from pawlak.reduction.problem import Problem
from pawlak.reduction.prune import beyond_core, find_core, leave_one_out
from pawlak.relations.base import OpenConflicts

# A larger family is not held. The search is divided until each part has few pairs.
MOST_SETS = 1 << 15
FEW_PAIRS = 1 << 16


class ReductBatch(NamedTuple):
    """Some reducts: how many, and for each a line of flags over the attributes listed."""

    found: int
    attributes: Sequence[int]
    flags: NDArray[np.bool_]


def _only(attributes: list[int]) -> ReductBatch:
    return ReductBatch(1, attributes, np.ones((1, len(attributes)), np.bool_))


class ReductSearch:
    """The search for the reducts of at most `max_size`. Without `keep` they are only counted."""

    def __init__(self, problem: Problem, max_size: float, deadline: Deadline) -> None:
        self.problem, self.deadline, self.keep = problem, deadline, True
        self.max_size = max_size

    def batches(self) -> Iterator[ReductBatch]:
        """The reducts, as what they add to the core and the required attributes."""
        problem = self.problem
        core = find_core(problem)
        self.fixed = [*problem.constraints.required, *core]
        candidates, self.after_core = beyond_core(problem, core)
        every = self._holding([], candidates)
        # A stream starts with the greedy reduct, which takes far less time than the search's first.
        first = [a for a in greedy(problem, core) if a not in core] if self.keep else None
        if first is None or len(self.fixed) + len(first) > self.max_size:
            yield from every
            return
        yield _only(first)
        yield from self._without(first, every)

    def _without(self, given: list[int], batches: Iterator[ReductBatch]) -> Iterator[ReductBatch]:
        """Leave out one reduct. If they are now only counted, any one will do."""
        for batch in batches:
            if self.keep:
                # No reduct lies within another, so the one within this set is that one.
                outside = np.isin(batch.attributes, given, invert=True)
                flags = batch.flags[batch.flags[:, outside].any(axis=1)]
                is_found = len(flags) < batch.found
            else:
                flags, is_found = batch.flags, batch.found > 0
            yield ReductBatch(batch.found - is_found, batch.attributes, flags)
            if is_found:
                break
        yield from batches

    def _holding(self, chosen: list[int], candidates: list[int]) -> Iterator[ReductBatch]:
        """The reducts that hold `chosen` and otherwise only candidates."""
        problem, room = self.problem, self.max_size - len(self.fixed)
        conflicts = problem.refine(self.after_core, chosen)
        # Only pairs that differ on at most one chosen attribute bear on these reducts.
        without = dict(leave_one_out(problem.relation, self.after_core, chosen))
        conflict_on = problem.relation.conflict_on
        needless = (a not in without or not conflict_on(without[a], a) for a in chosen)
        if len(chosen) + bool(conflicts) > room or any(needless):
            return
        if not conflicts:
            yield _only(chosen)
            return
        if not candidates:
            return
        self.deadline.check()
        among = list(without.values()) or [conflicts]
        few = not chosen or sum(each.count_pairs() for each in among) <= FEW_PAIRS
        if few and (batches := self._at_once(chosen, candidates, among, room)):
            yield from batches
            return
        for attribute in self._narrow_difference(conflicts, candidates):
            candidates = [other for other in candidates if other != attribute]
            yield from self._holding([*chosen, attribute], candidates)

    def _at_once(
        self, chosen: list[int], candidates: list[int], among: list[OpenConflicts], room: float
    ) -> Iterator[ReductBatch] | None:
        """The reducts from all these conflicts' difference sets, or None if those are too many."""
        attributes = [*chosen, *candidates]
        family = DifferenceSets(self.problem.relation, attributes, among, self.deadline)
        # Counting can wait for a large family, where a stream must start soon.
        most = MOST_SETS if self.keep else 8 * MOST_SETS
        if narrow := not chosen and len(attributes) <= lattice.MOST_ATTRIBUTES:
            most = min(MOST_SETS, max(MOST_SETS // 16, 1 << len(attributes) // 2))
        if all(family.add_all(conflicts, most) for conflicts in among):
            return self._by_hitting(len(chosen), np.array(attributes), family, room)
        return self._by_lattice(attributes, family, room) if narrow else None

    def _by_hitting(
        self, n_chosen: int, attributes: NDArray[np.intp], family: DifferenceSets, room: float
    ) -> Iterator[ReductBatch]:
        # An attribute in no minimal set is in no reduct, and fewer attributes take fewer words.
        flags = to_flags(family.sets)[:, : len(attributes)]
        used = np.logical_or.reduce(flags, axis=0)
        if not used.any() or not used[:n_chosen].all():
            return
        attributes, sets = attributes[used], from_flags(flags[:, used])
        start, costs = set_of(range(n_chosen), len(attributes)), np.ones(len(attributes))
        for turn in hitting_sets(sets, costs, chosen=start, limit=float(room), keep=self.keep):
            yield ReductBatch(
                turn.found, attributes.tolist(), to_flags(turn.sets)[:, : len(attributes)]
            )
            self.deadline.check()

    def _by_lattice(
        self, attributes: list[int], family: DifferenceSets, room: float
    ) -> Iterator[ReductBatch]:
        """With few attributes, marking sets in a lattice is quicker than absorbing many."""
        for sets in family.in_lattice(self.after_core).minimal_hitting_sets():
            short = sets[sizes(sets) <= room]
            yield ReductBatch(len(short), attributes, to_flags(short)[:, : len(attributes)])
            self.deadline.check()

    def _narrow_difference(self, conflicts: OpenConflicts, candidates: list[int]) -> list[int]:
        """The candidates that tell one pair apart, for a pair where they are few."""
        for attribute in candidates:
            conflicts = self.problem.refine(conflicts, [attribute]) or conflicts
        pair = conflicts.conflict()
        return [a for a in candidates if self.problem.relation.tells_apart(pair, a)]
