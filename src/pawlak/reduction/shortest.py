"""The cheapest reduct, by hitting sets of a family of difference sets that grows as needed.

No sufficient set is cheaper than the cheapest hitting set of any part of the family. So a search
that finds none raises the lower bound, and a set that it does find is checked on the table: it
is either a better reduct or it shows the family what it lacks.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pawlak import progress
from pawlak.kernels.sets.differences import members
from pawlak.kernels.sets.hitting import hitting_sets
from pawlak.reduction.deadline import Deadline, OutOfTimeError
from pawlak.reduction.difference_sets import DifferenceSets
from pawlak.reduction.problem import Problem
from pawlak.reduction.prune import beyond_core, prune
from pawlak.relations.base import Pair

PAIRS_PER_FAILED_SET = 1024
MOST_FIRST_SETS = 2048
MOST_FIRST_STEPS = 1000
# Sums of fractional costs that differ by less than this share count as equal.
TOLERANCE = 1e-9


class Cheapest(NamedTuple):
    """The best reduct found, and how much cheaper one could still be: 0 once it is proven."""

    found: dict[int, Pair]
    gap: float


def shortest(
    problem: Problem,
    core: dict[int, Pair],
    known: dict[int, Pair],
    costs: NDArray[np.float64],
    deadline: Deadline,
) -> Cheapest:
    """Improve on a known reduct until it is proven cheapest or the time is up."""
    if len(known) == len(core):
        return Cheapest(known, 0)
    search = _Search(problem, core, known, costs, deadline)
    with suppress(OutOfTimeError):
        search.run()
    return Cheapest(core | search.best, max(0, search.upper - search.lower))


class _Search:
    """Costs here leave out the core, which every reduct pays for."""

    def __init__(
        self,
        problem: Problem,
        core: dict[int, Pair],
        known: dict[int, Pair],
        costs: NDArray[np.float64],
        deadline: Deadline,
    ) -> None:
        self.problem, self.costs, self.deadline = problem, costs, deadline
        self.candidates, self.after_core = beyond_core(problem, core)
        self.best = {a: witness for a, witness in known.items() if a not in core}
        self.lower, self.upper = float(costs[self.candidates].min()), self._cost(list(self.best))
        self.has_whole_costs = bool((costs == costs.round()).all())

    def run(self) -> None:
        """Alternately raise the lower bound and improve the best reduct, until they meet."""
        self.deadline.check()
        family = DifferenceSets(
            self.problem.relation, self.candidates, [self.after_core], self.deadline
        )
        # Many tables have a small family, and then no set that the search finds can fail.
        if not family.add_all(self.after_core, MOST_FIRST_SETS, MOST_FIRST_STEPS):
            family.add_some(self.after_core, [], PAIRS_PER_FAILED_SET)
        turns_allowed = 16
        while self.lower < self.upper:
            progress.report(
                f"Searching: a reduct at most {self.upper - self.lower:g} better may exist"
            )
            rise = (self.upper - self.lower) / 8
            low = self.lower + (rise // 1 if self.has_whole_costs else rise)
            # The low end is the easier to settle, and the only one that raises the bound at once.
            settled = self._search_within(family, min(low, self._improving_cost()), turns_allowed)
            if low < self._improving_cost():
                settled |= self._search_within(family, self._improving_cost(), turns_allowed // 4)
            turns_allowed *= 1 if settled else 2

    def _improving_cost(self) -> float:
        """The greatest cost that would improve on the best reduct so far."""
        return self.upper - (1 if self.has_whole_costs else TOLERANCE * self.upper)

    def _search_within(self, family: DifferenceSets, limit: float, turns_allowed: int) -> bool:
        """Look for a sufficient set within the limit. Say whether a bound moved."""
        while turns_allowed > 0:
            turns = hitting_sets(family.sets, self.costs[self.candidates], limit=limit)
            hitting = None
            for turn in islice(turns, turns_allowed):
                self.deadline.check()
                turns_allowed -= 1
                if turn.found:
                    hitting = members(turn.sets[0])
                    break
            if hitting is None:
                if not turns_allowed:
                    return False
                proven = limit >= self._improving_cost()
                self.lower = self.upper if proven else max(self.lower, limit + self.has_whole_costs)
                return True
            chosen = [self.candidates[place] for place in hitting]
            if not (left_open := self.problem.refine(self.after_core, chosen)):
                self._improve(chosen)
                return True
            family.add_some(left_open, hitting, PAIRS_PER_FAILED_SET)
        return False

    def _improve(self, sufficient: list[int]) -> None:
        self.best = prune(self.problem.relation, self.after_core, sufficient)
        self.upper = self._cost(list(self.best))

    def _cost(self, attributes: Sequence[int]) -> float:
        return float(self.costs[attributes].sum())
