"""SEGMENT-SIG (Lu Guang, Li Xiang and Wang Biao), repaired so that it always gives a reduct."""

from collections.abc import Collection, Iterable, Sequence
from typing import Protocol

from pawlak import progress
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.scoring.positive_region import Previewer
from pawlak.reduction.grow import grow
from pawlak.reduction.problem import Constraints, Problem
from pawlak.reduction.prune import indispensable, prune
from pawlak.relations.base import Pair
from pawlak.relations.equality import Equality
from pawlak.relations.precision import Preserved


class Recorder(Protocol):
    """What is told of each step, to make a trace."""

    def scanned(self, attribute: int, cascade: Cascade, *, kept: bool) -> None: ...
    def started(self, inconsistent: Cascade, start: Iterable[int]) -> None: ...
    def weighed(self, significance: dict[int, float], added: int | None) -> None: ...
    def pruned(self, tested: list[int], kept: Collection[int]) -> None: ...


def segment_sig(
    relation: Equality,
    preserve: Preserved,
    constraints: Constraints,
    order: Sequence[int],
    min_rows: float,
    trace: Recorder | None = None,
) -> tuple[Problem, dict[int, Pair]]:
    """The problem solved, and its reduct. `order` has the most preferred attribute first."""
    s_reduct, inconsistent = segment(relation, order, trace, constraints.required)
    problem = Problem.of(relation, preserve, None if constraints.excluded else inconsistent)
    problem = problem.under(constraints)
    start = indispensable(problem, s_reduct)
    after_start = problem.refine(problem.start, list(start))
    added, left_open = sig(problem, after_start, list(start), s_reduct, min_rows, trace)
    if left_open:
        # Stopped short: what must be kept now is only what the chosen attributes achieve.
        tested = [*start, *added]
        problem = problem.cut_down(tested)
        found = prune(relation, problem.start, tested)
    else:
        tested = added
        found = start | prune(relation, after_start, tested)
    if trace:
        trace.started(inconsistent, start)
        trace.pruned(tested, found)
    return problem, found


def segment(
    relation: Equality,
    order: Sequence[int],
    trace: Recorder | None = None,
    required: Sequence[int] = (),
) -> tuple[list[int], Cascade]:
    """SEGMENT: the attributes that change the cascade task, and the rows still in it at the end."""
    cascade, s_reduct = relation.refine(relation.undivided, required), list[int]()
    # What changes one task changes the cascade. So one task is followed while attributes keep
    # splitting it, and the cascade then catches up with all of them in a single pass.
    followed, applied = cascade, 0
    for attribute, column in zip(order, relation.data.columns.stream(order), strict=True):
        if not followed.is_split_by(column):
            progress.report(f"SEGMENT: {cascade.size:,} rows are still undecided")
            followed = cascade = relation.refine(cascade, s_reduct[applied:])
            applied = len(s_reduct)
            if not cascade:
                break
            if not cascade.is_split_by(column):
                if trace:
                    trace.scanned(attribute, cascade, kept=False)
                continue
        s_reduct.append(attribute)
        if trace:  # A trace shows every cascade task, so the cascade never falls behind.
            followed = cascade = cascade.refine([column])
            applied += 1
            trace.scanned(attribute, cascade, kept=True)
        else:
            followed = followed.largest_task().refine([column])
    return s_reduct, relation.refine(cascade, s_reduct[applied:])


def sig(
    problem: Problem,
    cascade: Cascade,
    start: list[int],
    s_reduct: list[int],
    min_rows: float,
    trace: Recorder | None = None,
) -> tuple[list[int], Cascade]:
    """SIG: add the attribute that most enlarges the positive region, until no task is open."""
    data, candidates = problem.relation.data, [a for a in s_reduct if a not in start]
    previewer = Previewer(data.columns, candidates if cascade else [])
    classes = problem.conflicts.with_own_labels()
    unapplied = [*problem.constraints.required, *start]

    def most_significant(cascade: Cascade, _: list[int]) -> int | None:
        nonlocal classes, unapplied
        # The consistent rows that c would settle are sig(c, B) = |POS(B ∪ c)| − |POS(B)|.
        previews = previewer.preview(cascade, candidates, data.decision.size)
        significance = {attribute: each.settled for attribute, each in previews.items()}
        best = None
        if (greatest := max(significance.values())) >= min_rows:
            tied = {a: each.parts for a, each in previews.items() if each.settled == greatest}
            if len(tied) > 1 and cascade.size < problem.conflicts.size:
                # Closed classes count too. Those of one row favour no attribute, and are left out.
                classes, unapplied = problem.refine(classes, unapplied), []
                tied = {a: p.parts for a, p in previewer.preview(classes, list(tied), 0).items()}
            best = min(tied, key=tied.__getitem__)  # the fewest value combinations
            unapplied.append(best)
            candidates.remove(best)
        if trace:
            trace.weighed(significance, best)
        return best

    return grow(problem.relation, cascade, most_significant)
