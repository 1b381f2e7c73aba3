"""Testing each attribute of a set in r log r refinements, where leaving each out takes r²."""

from collections.abc import Callable, Iterator, Sequence

from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Columns
from pawlak.kernels.runtime.spill import is_spilled
from pawlak.reduction.problem import Problem, Witness

FEWEST_PARKED_ROWS = 1 << 16
# Only in a tall and narrow table do many pairs of rows differ on one attribute alone.
FEWEST_PROBED_ROWS = 1 << 17
MOST_PROBED_ATTRIBUTES = 16
PROBED_SHARE = 1 / 32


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
    yield from leave_one_out(columns, _refined(columns, cascade, right[::-1], left), left)
    yield from leave_one_out(columns, _refined(columns, cascade, left[::-1], right), right)


def drop_needless(
    columns: Columns, cascade: Cascade, attributes: Sequence[int], enough: Callable[[Cascade], bool]
) -> dict[int, Witness]:
    """Drop each attribute that the set is good enough without, the last ones first.

    The whole set must be good enough. Each one kept comes with a conflict that only it settles.
    """
    if enough(cascade):
        return {}
    if len(attributes) == 1:
        column, (one, other) = columns[attributes[0]], cascade.conflict()
        if column.codes[one] == column.codes[other]:
            # In an approximate reduct, some conflicts stay whatever is kept.
            one, other = cascade.conflict_on(column) or (one, other)
        return {attributes[0]: (one, other)}
    middle = (len(attributes) + 1) // 2
    earlier, later = attributes[:middle], attributes[middle:]
    kept = drop_needless(columns, _refined(columns, cascade, earlier, later), later, enough)
    return (
        drop_needless(columns, _refined(columns, cascade, [*kept], earlier), earlier, enough) | kept
    )


def _refined(
    columns: Columns, cascade: Cascade, attributes: Sequence[int], to_test: Sequence[int]
) -> Cascade:
    """Each level of halving holds a cascade, so where memory is short the large ones go to disk."""
    refined = cascade.refine(columns.stream(attributes))
    large = len(to_test) > 2 and len(refined.rows) > max(FEWEST_PARKED_ROWS, columns.n_rows // 8)
    on_disk = large and attributes and is_spilled(columns[attributes[0]].codes)
    return refined.parked() if on_disk else refined


def indispensable(problem: Problem, attributes: Sequence[int]) -> dict[int, Witness]:
    """The attributes that a sufficient set cannot do without, each with its witness."""
    if len(problem.start.rows) <= FEWEST_PROBED_ROWS or len(attributes) > MOST_PROBED_ATTRIBUTES:
        return _witnesses(problem, problem.start, attributes)
    # An attribute with many witnesses has one in a sample, and then needs no full test.
    found = _witnesses(problem, problem.start.thinned(PROBED_SHARE, 16), attributes)
    cascade = problem.refine(problem.start, list(found))
    found |= _witnesses(problem, cascade, [a for a in attributes if a not in found])
    return {attribute: found[attribute] for attribute in attributes if attribute in found}


def _witnesses(problem: Problem, cascade: Cascade, attributes: Sequence[int]) -> dict[int, Witness]:
    needed = leave_one_out(problem.table.columns, cascade, attributes)
    return {attribute: tasks.conflict() for attribute, tasks in needed}


def prune(problem: Problem, cascade: Cascade, attributes: Sequence[int]) -> dict[int, Witness]:
    """Make attributes that close all the cascade's tasks minimal, each with its witness."""
    return drop_needless(problem.table.columns, cascade, attributes, lambda left: not left)
