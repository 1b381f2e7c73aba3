"""Forward selection, and the default reduct that is built on it."""

from collections.abc import Callable
from operator import not_
from typing import Any

from pawlak import progress
from pawlak.reduction.problem import Problem
from pawlak.reduction.prune import prune
from pawlak.relations.base import Open, Pair, Relation


def grow(
    relation: Relation[Open],
    conflicts: Open,
    choose: Callable[[Open, list[int]], int | None],
    is_enough: Callable[[Open], bool] = not_,
) -> tuple[list[int], Open]:
    """Add attributes until they are enough: by default, until they leave no conflict.

    `choose` is given the conflicts and the attributes added so far. It gives the next one, or None
    to stop early. The result is the added attributes, and the conflicts that they leave.
    """
    added: list[int] = []
    while not is_enough(conflicts) and (best := choose(conflicts, added)) is not None:
        added.append(best)
        conflicts = relation.refine(conflicts, [best])
        progress.report(f"Growing the reduct: {conflicts.size:,} rows are still undecided")
    return added, conflicts


def greedy(problem: Problem, core: dict[int, Pair]) -> dict[int, Pair]:
    """From the core, keep adding what leaves the fewest conflicts, and then prune.

    A tie goes to the leftmost attribute. Each attribute comes with a conflict that only it settles.
    """
    after_core = problem.refine(problem.start, list(core))
    if not after_core:
        return core
    candidates = [attribute for attribute in problem.attributes if attribute not in core]
    conflicts_left = problem.relation.scorer(candidates)

    def best(conflicts: Any, _: list[int]) -> int:
        return candidates[conflicts_left(conflicts).argmin()]

    added, _ = grow(problem.relation, after_core, best)
    progress.report("Dropping needless attributes")
    return core | prune(problem.relation, after_core, added)
