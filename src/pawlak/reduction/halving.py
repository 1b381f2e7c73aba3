"""Testing each attribute of a set in r log r refinements, where leaving each out takes r²."""

from collections.abc import Iterator, Sequence

from pawlak.engine.cascade import Cascade
from pawlak.reduction.problem import Problem, Witness


def leave_one_out(
    problem: Problem, cascade: Cascade, attributes: Sequence[int]
) -> Iterator[tuple[int, Cascade]]:
    """Each attribute without which tasks stay open, and those tasks."""
    if not cascade or not attributes:
        return
    if len(attributes) == 1:
        yield attributes[0], cascade
        return
    middle = len(attributes) // 2
    left, right = attributes[:middle], attributes[middle:]
    yield from leave_one_out(problem, problem.refine(cascade, right[::-1]), left)
    yield from leave_one_out(problem, problem.refine(cascade, left[::-1]), right)


def indispensable(problem: Problem, attributes: Sequence[int]) -> dict[int, Witness]:
    """The attributes that a sufficient set cannot do without, each with its witness."""
    needed = leave_one_out(problem, problem.start, attributes)
    return {attribute: tasks.conflict() for attribute, tasks in needed}


def prune(problem: Problem, cascade: Cascade, attributes: Sequence[int]) -> dict[int, Witness]:
    """Drop every needless attribute, the last ones first. Each one kept comes with its witness.

    The attributes must close all the cascade's tasks.
    """
    if not cascade:
        return {}
    if len(attributes) == 1:
        return {attributes[0]: cascade.conflict()}
    middle = (len(attributes) + 1) // 2
    earlier, later = attributes[:middle], attributes[middle:]
    kept = prune(problem, problem.refine(cascade, earlier), later)
    return prune(problem, problem.refine(cascade, list(kept)), earlier) | kept
