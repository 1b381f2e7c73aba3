"""Testing r attributes by halving, in r log r refinements where leaving each out takes r²."""

from collections.abc import Callable, Iterator, Sequence
from operator import not_
from typing import Any

from pawlak import progress
from pawlak.kernels.partition.cascade import Cascade
from pawlak.reduction.problem import Problem
from pawlak.relations.base import Open, Pair, Relation

# Only in a tall and narrow table do many pairs of rows differ on one attribute alone.
FEWEST_PROBED_ROWS = 1 << 17
MOST_PROBED_ATTRIBUTES = 16
PROBED_SHARE = 1 / 32


def leave_one_out(
    relation: Relation[Open], conflicts: Open, attributes: Sequence[int]
) -> Iterator[tuple[int, Open]]:
    """Each attribute without which conflicts are left, and those conflicts."""
    if not attributes or not conflicts:
        return
    if len(attributes) == 1:
        yield attributes[0], conflicts
        return
    middle = len(attributes) // 2
    left, right = attributes[:middle], attributes[middle:]
    yield from leave_one_out(relation, _refined(relation, conflicts, right[::-1], left), left)
    yield from leave_one_out(relation, _refined(relation, conflicts, left[::-1], right), right)


def prune(
    relation: Relation[Open],
    conflicts: Open,
    attributes: Sequence[int],
    is_enough: Callable[[Open], bool] = not_,
) -> dict[int, Pair]:
    """Drop each attribute that the set is enough without, the last ones first.

    The whole set must be enough: by default, it must leave no conflict. Each attribute that is
    kept comes with a conflict that only it settles.
    """
    if is_enough(conflicts):
        return {}
    if len(attributes) == 1:
        pair = conflicts.conflict()
        if not relation.tells_apart(pair, attributes[0]):
            # In an approximate reduct, some conflicts stay whatever is kept.
            pair = relation.conflict_on(conflicts, attributes[0]) or pair
        return {attributes[0]: pair}
    middle = (len(attributes) + 1) // 2
    earlier, later = attributes[:middle], attributes[middle:]
    kept = prune(relation, _refined(relation, conflicts, earlier, later), later, is_enough)
    return (
        prune(relation, _refined(relation, conflicts, [*kept], earlier), earlier, is_enough) | kept
    )


def _refined(
    relation: Relation[Open], conflicts: Open, attributes: Sequence[int], to_test: Sequence[int]
) -> Open:
    """Refine. The result is held while `to_test` is halved further, which may be for long."""
    refined = relation.refine(conflicts, attributes)
    return relation.stored(refined) if attributes and len(to_test) > 2 else refined


def indispensable(problem: Problem, attributes: Sequence[int]) -> dict[int, Pair]:
    """The attributes that a sufficient set cannot do without, each with a conflict to show it."""

    def needed(conflicts: Open, among: Sequence[int]) -> dict[int, Pair]:
        return {a: left.conflict() for a, left in leave_one_out(problem.relation, conflicts, among)}

    start = problem.start
    is_tall = isinstance(start, Cascade) and start.size > FEWEST_PROBED_ROWS
    if not is_tall or len(attributes) > MOST_PROBED_ATTRIBUTES:
        return needed(start, attributes)
    # An attribute with many witnesses has one in a sample, and then needs no full test.
    found = needed(start.thinned(PROBED_SHARE, 16), attributes)
    found |= needed(problem.refine(start, list(found)), [a for a in attributes if a not in found])
    return {attribute: found[attribute] for attribute in attributes if attribute in found}


def find_core(problem: Problem) -> dict[int, Pair]:
    """An attribute is in the core if it alone settles some conflict."""
    progress.report("Finding the core")
    return indispensable(problem, problem.attributes)


def beyond_core(problem: Problem, core: dict[int, Pair]) -> tuple[list[int], Any]:
    """What a search starts from: the other attributes, and the distinct conflicts left for them."""
    candidates = [attribute for attribute in problem.attributes if attribute not in core]
    return candidates, problem.relation.distinct(
        problem.refine(problem.start, list(core)), candidates
    )
