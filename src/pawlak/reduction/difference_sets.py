"""The minimal difference sets of a table's conflicting pairs, without comparing all the pairs.

A set of attributes is sufficient exactly when it meets every one of them.
"""

import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from pawlak import progress
from pawlak.kernels.runtime.bits import Words
from pawlak.kernels.sets.differences import (
    SIFTS_PER_COMPACTION,
    members,
    minimal_sets,
    n_words,
    set_of,
    sizes,
    to_flags,
    without_supersets,
)
from pawlak.kernels.sets.lattice import Lattice
from pawlak.reduction.deadline import Deadline
from pawlak.relations.base import OpenConflicts, Relation

# Work is counted in pairs compared. These are what a refinement costs in that unit.
WORK_PER_ROW = 1
WORK_PER_STEP = 20_000
MOST_CONSULTED = 1024
MOST_GUIDING = 2048
# Branching seldom pays on a family that needs a lattice, so it gets this share of the pairs' work.
LATTICE_TRIAL_SHARE = 1 / 8
DEEPEST = 200
FIRST_BATCH = 1 << 9


class _TooManySetsError(Exception):
    """The family outgrew its limit."""


class DifferenceSets:
    """A growing family of minimal difference sets among some rows, the smallest first.

    Attribute i of a set is `attributes[i]`. `among` has all the conflicts that it will be given.
    """

    def __init__(
        self,
        relation: Relation[Any],
        attributes: Sequence[int],
        among: Sequence[OpenConflicts],
        deadline: Deadline,
    ) -> None:
        self.sets = np.empty((0, n_words(len(attributes))), np.uint64)
        self._comparison_of = relation.comparer(attributes, among)
        self._relation, self._attributes, self._deadline = relation, attributes, deadline
        self._n_values = [column.size for column in relation.data.columns.take(attributes)]
        self._most, self._work = math.inf, 0
        self._lattice: Lattice | None = None

    def add_all(
        self, conflicts: OpenConflicts, most_sets: int, most_steps: float = math.inf
    ) -> bool:
        """Make the family complete for the conflicts, if that fits these limits.

        A step is the work of refining the conflicts once. Either way, what was found is kept.
        """
        nothing, self._most = set_of([], len(self._attributes)), most_sets
        allowed = self._work + most_steps * self._step_work(conflicts)
        try:
            return self._explore(conflicts, nothing, nothing, allowed, DEEPEST)
        except _TooManySetsError:
            return False
        finally:
            self._most = math.inf

    def in_lattice(self, conflicts: OpenConflicts) -> Lattice:
        """Complete a family of few attributes that is too large for absorption.

        `sets` then keeps only the smallest, which guide the branching.
        """
        self._lattice = Lattice(len(self._attributes))
        self._lattice.add(self.sets)
        nothing = set_of([], len(self._attributes))
        allowed = self._work + conflicts.count_pairs() * LATTICE_TRIAL_SHARE
        if not self._branch(conflicts, nothing, nothing, allowed, DEEPEST):
            self._compare(conflicts, nothing, sys.maxsize)
        return self._lattice

    def add_some(self, conflicts: OpenConflicts, agreed: Sequence[int], n_pairs: int) -> None:
        """Add the sets of a few of the conflicts, whose rows are equal on `agreed`."""
        # Rows that agree on more attributes have smaller sets, which rule out more.
        for attribute in self._attributes:
            if conflicts.size <= n_pairs // 4:
                break
            conflicts = self._relation.refine(conflicts, [attribute]) or conflicts
        self._compare(conflicts, set_of(agreed, len(self._attributes)), n_pairs)

    def _explore(
        self, conflicts: OpenConflicts, agreed: Words, differing: Words, allowed: float, depth: int
    ) -> bool:
        """Add the sets of the pairs that differ on all of `differing`, within the `allowed` work.

        Branching can cost far less than comparing the pairs, or far more. So it gets half of
        what comparing would cost, and if that does not suffice the pairs are compared.
        """
        if not conflicts:
            return True
        pairs = conflicts.count_pairs()
        trial = min(allowed, self._work + pairs // 2)
        promising = depth and pairs > 8 * self._step_work(conflicts)
        if promising and self._branch(conflicts, agreed, differing, trial, depth):
            return True
        if self._work + pairs > allowed:
            return False
        self._compare(conflicts, agreed, sys.maxsize)
        return True

    def _branch(
        self, conflicts: OpenConflicts, agreed: Words, differing: Words, allowed: float, depth: int
    ) -> bool:
        """A pair with a new set agrees on some attribute of every known set: try each in turn."""
        while (work := self._work + self._step_work(conflicts)) <= allowed:
            self._deadline.check()
            self._work = work
            if not len(self._unhit(agreed)):
                self._compare(conflicts, agreed, 1)
            if not len(undecided := self._unhit(agreed) & ~differing):
                return False  # The new set was too large to be kept beside the lattice.
            narrowest = undecided[(widths := sizes(undecided)) == widths.min()]
            if not widths.min():
                return True
            # Sets with one attribute left force it. Otherwise, try the one that most sets share.
            shares = to_flags(narrowest[:MOST_CONSULTED]).sum(axis=0)
            if forced := widths.min() == 1:
                attributes = members(np.bitwise_or.reduce(narrowest, axis=0))
            else:
                commonest = np.flatnonzero(shares == shares.max()).tolist()
                attributes = [max(commonest, key=self._n_values.__getitem__)]
            bits = set_of(attributes, len(self._attributes))
            part = self._relation.refine(conflicts, [self._attributes[bit] for bit in attributes])
            if not self._explore(part, agreed | bits, differing, allowed, depth - 1):
                return False
            if forced:
                return True
            differing = differing | bits
        return False

    def _step_work(self, conflicts: OpenConflicts) -> int:
        return WORK_PER_STEP + WORK_PER_ROW * (conflicts.size + len(self.sets))

    def _unhit(self, agreed: Words) -> Words:
        unhit: Words = self.sets[~(self.sets & agreed).any(axis=1)]
        return unhit

    def _compare(self, conflicts: OpenConflicts, agreed: Words, n_pairs: int) -> None:
        """Compare the first pairs, in batches that grow while they bring little new."""
        pairs, known = self._comparison_of(conflicts), self._unhit(agreed)
        batch = 64 * FIRST_BATCH if len(known) > 8 else FIRST_BATCH
        while pairs.compared < n_pairs and pairs.share_done < 1:
            self._deadline.check()
            progress.report(f"Comparing rows: {self._work + pairs.compared:,} pairs so far")
            if self._lattice:
                new = pairs.sift(min(batch, n_pairs), known[:SIFTS_PER_COMPACTION])
                self._lattice.add(new)
                # With nothing agreed this is the last resort, and no branching follows.
                new = self._guiding(new, known) if agreed.any() else new[:0]
            else:
                new = pairs.sift(min(batch, n_pairs), known)
            if len(new):
                self._absorb(minimal_sets(new))
                known = self._unhit(agreed)
            batch *= 4 if len(new) < FIRST_BATCH else 2 if len(new) < len(known) // 4 else 1
        self._work += pairs.compared + WORK_PER_STEP

    def _guiding(self, sets: Words, known: Words) -> Words:
        """Those of the sets that are new, and smaller than some that guide the branching."""
        largest = sizes(self.sets[:MOST_GUIDING][-1])
        return without_supersets(sets[sizes(sets) < largest], known)

    def _absorb(self, new: Words) -> None:
        merged = np.concatenate([without_supersets(self.sets, new), new])
        self.sets = merged[sizes(merged).argsort(kind="stable")]
        if len(self.sets) > self._most:
            raise _TooManySetsError
