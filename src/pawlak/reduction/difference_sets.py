"""The minimal difference sets of a table's conflicting pairs, without comparing all the pairs.

A set of attributes is sufficient exactly when it meets every one of them.
"""

import math
from collections.abc import Sequence

import numpy as np

from pawlak import progress
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Column, Rows
from pawlak.kernels.runtime.bits import Words
from pawlak.kernels.sets.differences import (
    ConflictingPairs,
    Planes,
    members,
    minimal_sets,
    n_words,
    set_of,
    sizes,
    to_flags,
    without_supersets,
)
from pawlak.reduction.deadline import Deadline

# Work is counted in pairs compared. These are what a refinement costs in that unit.
WORK_PER_ROW = 1
WORK_PER_STEP = 20_000
MOST_CONSULTED = 1024
DEEPEST = 200
FIRST_BATCH = 1 << 9


class _TooManySetsError(Exception):
    """The family outgrew its limit."""


class DifferenceSets:
    """A growing family of minimal difference sets among some rows, the smallest first.

    Attribute i of a set is `columns[i]`.
    """

    def __init__(self, columns: Sequence[Column], rows: Rows, deadline: Deadline) -> None:
        self.sets = np.empty((0, n_words(len(columns))), np.uint64)
        self._columns, self._deadline, self._most = columns, deadline, math.inf
        self._planes = Planes.of(columns, rows)
        self._place = np.empty(len(columns[0].codes), np.uint32)
        self._place[rows] = np.arange(len(rows))
        self._work = 0

    def add_all(self, cascade: Cascade, most_sets: int, most_steps: float = math.inf) -> bool:
        """Make the family complete for the cascade's pairs, if that fits these limits.

        A step is the work of refining the cascade once. Either way, what was found is kept.
        """
        nothing, self._most = set_of([], len(self._columns)), most_sets
        allowed = self._work + most_steps * self._step_work(cascade)
        try:
            return self._explore(cascade, nothing, nothing, allowed, DEEPEST)
        except _TooManySetsError:
            return False
        finally:
            self._most = math.inf

    def add_some(self, cascade: Cascade, agreed: Sequence[int], n_pairs: int) -> None:
        """Add the sets of a few of the cascade's pairs, whose rows are equal on `agreed`."""
        # Rows that agree on more attributes have smaller sets, which rule out more.
        for column in self._columns:
            if len(cascade.rows) <= n_pairs // 4:
                break
            cascade = cascade.refine([column]) or cascade
        self._compare(cascade, set_of(agreed, len(self._columns)), n_pairs)

    def _explore(
        self, cascade: Cascade, agreed: Words, differing: Words, allowed: float, depth: int
    ) -> bool:
        """Cover the cascade's pairs that differ on all of `differing`, unless that is too dear.

        Branching can be far cheaper than comparing the pairs, or far dearer. So it gets half of
        what comparing would cost, and if that does not suffice the pairs are compared.
        """
        if not cascade:
            return True
        pairs = cascade.count_pairs()
        trial = min(allowed, self._work + pairs // 2)
        promising = depth and pairs > 8 * self._step_work(cascade)
        if promising and self._branch(cascade, agreed, differing, trial, depth):
            return True
        if self._work + pairs > allowed:
            return False
        self._compare(cascade, agreed, pairs)
        return True

    def _branch(
        self, cascade: Cascade, agreed: Words, differing: Words, allowed: float, depth: int
    ) -> bool:
        """A pair with a new set agrees on some attribute of every known set: try each in turn."""
        while (work := self._work + self._step_work(cascade)) <= allowed:
            self._deadline.check()
            self._work = work
            if not len(self._unhit(agreed)):
                self._compare(cascade, agreed, 1)
            undecided = self._unhit(agreed) & ~differing
            narrowest = undecided[(widths := sizes(undecided)) == widths.min()]
            if not widths.min():
                return True
            # Sets with one attribute left force it. Otherwise, try the one that most sets share.
            shares = to_flags(narrowest[:MOST_CONSULTED]).sum(axis=0)
            if forced := widths.min() == 1:
                attributes = members(np.bitwise_or.reduce(narrowest, axis=0))
            else:
                commonest = np.flatnonzero(shares == shares.max()).tolist()
                attributes = [max(commonest, key=lambda option: self._columns[option].size)]
            bits = set_of(attributes, len(self._columns))
            part = cascade.refine(self._columns[attribute] for attribute in attributes)
            if not self._explore(part, agreed | bits, differing, allowed, depth - 1):
                return False
            if forced:
                return True
            differing = differing | bits
        return False

    def _step_work(self, cascade: Cascade) -> int:
        return WORK_PER_STEP + WORK_PER_ROW * (len(cascade.rows) + len(self.sets))

    def _unhit(self, agreed: Words) -> Words:
        unhit: Words = self.sets[~(self.sets & agreed).any(axis=1)]
        return unhit

    def _compare(self, cascade: Cascade, agreed: Words, n_pairs: int) -> None:
        """Compare the cascade's first pairs, in batches that grow while they bring little new."""
        pairs, known = self.pairs_of(cascade), self._unhit(agreed)
        batch = 64 * FIRST_BATCH if len(known) > 8 else FIRST_BATCH
        while pairs.compared < min(n_pairs, pairs.total):
            self._deadline.check()
            progress.report(f"Comparing rows: {len(self.sets):,} minimal differences so far")
            new = pairs.sift(min(batch, n_pairs), known)
            if len(new):
                self._absorb(minimal_sets(new))
                known = self._unhit(agreed)
            batch *= 4 if len(new) < FIRST_BATCH else 2 if len(new) < len(known) // 4 else 1
        self._work += pairs.compared + WORK_PER_STEP

    def pairs_of(self, cascade: Cascade) -> ConflictingPairs:
        """The cascade's pairs, ready to be compared."""
        return ConflictingPairs(
            self._planes.take(self._place[cascade.rows]), *cascade.earlier_rivals()
        )

    def _absorb(self, new: Words) -> None:
        merged = np.concatenate([without_supersets(self.sets, new), new])
        self.sets = merged[sizes(merged).argsort(kind="stable")]
        if len(self.sets) > self._most:
            raise _TooManySetsError
