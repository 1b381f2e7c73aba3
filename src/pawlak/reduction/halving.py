"""Testing each attribute of a set in r log r refinements, where leaving each out takes r²."""

from collections.abc import Callable, Iterator, Sequence

from pawlak.engine.cascade import Cascade
from pawlak.engine.columns import Columns
from pawlak.reduction.problem import Problem, Witness


def leave_one_out(
    columns: Columns, cascade: Cascade, attributes: Sequence[int]
) -> Iterator[tuple[int, Cascade]]:
    """Each attribute without which tasks stay open, and those tasks."""
    if not cascade or not attributes:
        return
    if len(attributes) == 1:
        yield attributes[0], cascade
        return
    middle = len(attributes) // 2
    left, right = attributes[:middle], attributes[middle:]
    yield from leave_one_out(columns, cascade.refine(columns.stream(right[::-1])), left)
    yield from leave_one_out(columns, cascade.refine(columns.stream(left[::-1])), right)


def drop_needless(
    columns: Columns, cascade: Cascade, attributes: Sequence[int], enough: Callable[[Cascade], bool]
) -> dict[int, Witness]:
    """Drop each attribute that the set is good enough without, the last ones first.

    The whole set must be good enough. Each one kept comes with a conflict that is left without it.
    """
    if enough(cascade):
        return {}
    if len(attributes) == 1:
        return {attributes[0]: cascade.conflict()}
    middle = (len(attributes) + 1) // 2
    earlier, later = attributes[:middle], attributes[middle:]
    kept = drop_needless(columns, cascade.refine(columns.stream(earlier)), later, enough)
    return drop_needless(columns, cascade.refine(columns.stream([*kept])), earlier, enough) | kept


def indispensable(problem: Problem, attributes: Sequence[int]) -> dict[int, Witness]:
    """The attributes that a sufficient set cannot do without, each with its witness."""
    needed = leave_one_out(problem.table.columns, problem.start, attributes)
    return {attribute: tasks.conflict() for attribute, tasks in needed}


def prune(problem: Problem, cascade: Cascade, attributes: Sequence[int]) -> dict[int, Witness]:
    """Make attributes that close all the cascade's tasks minimal, each with its witness."""
    return drop_needless(problem.table.columns, cascade, attributes, lambda left: not left)
