"""SEGMENT-SIG (Lu Guang, Li Xiang and Wang Biao), repaired so that it always gives a reduct."""

from collections.abc import Sequence

from pawlak import progress
from pawlak.analysis.trace import Trace
from pawlak.choices import Preserve
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.scoring.positive_region import Previewer
from pawlak.reduction.problem import Constraints, Problem, Witness, undivided
from pawlak.reduction.prune import indispensable, prune
from pawlak.table.decision_table import DecisionTable


def segment_sig(
    table: DecisionTable,
    preserve: Preserve,
    constraints: Constraints,
    order: Sequence[int],
    min_rows: float,
    trace: Trace | None = None,
) -> tuple[Problem, dict[int, Witness]]:
    """The relabelled table and a reduct of it. `order` has the most preferred attribute first."""
    s_reduct, inconsistent = segment(table, order, trace, constraints.required)
    problem = Problem.of(table, preserve, None if constraints.excluded else inconsistent)
    problem = problem.under(constraints)
    start = indispensable(problem, s_reduct)
    after_start = problem.refine(problem.start, list(start))
    added, left_open = sig(problem, after_start, list(start), s_reduct, min_rows, trace)
    if left_open:
        # Stopped short: what must be kept now is only what the chosen attributes achieve.
        tested = [*start, *added]
        problem = problem.cut_down(tested)
        found = prune(problem, problem.start, tested)
    else:
        tested = added
        found = start | prune(problem, after_start, tested)
    if trace:
        trace.started(inconsistent, start)
        trace.pruned(tested, found)
    return problem, found


def segment(
    table: DecisionTable,
    order: Sequence[int],
    trace: Trace | None = None,
    required: Sequence[int] = (),
) -> tuple[list[int], Cascade]:
    """SEGMENT: the attributes that change the cascade task, and the rows still in it at the end."""
    cascade, s_reduct = undivided(table).refine(table.columns.stream(required)), list[int]()
    # What changes one task changes the cascade. So one task is followed while attributes keep
    # splitting it, and the cascade then catches up with all of them in a single pass.
    followed, applied = cascade, 0
    for attribute, column in zip(order, table.columns.stream(order), strict=True):
        if not followed.is_split_by(column):
            progress.report(f"SEGMENT: {len(cascade.rows):,} rows are still undecided")
            followed = cascade = cascade.refine(table.columns.stream(s_reduct[applied:]))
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
    return s_reduct, cascade.refine(table.columns.stream(s_reduct[applied:]))


def sig(
    problem: Problem,
    cascade: Cascade,
    start: list[int],
    s_reduct: list[int],
    min_rows: float,
    trace: Trace | None = None,
) -> tuple[list[int], Cascade]:
    """SIG: add the attribute that most enlarges the positive region, until no task is open."""
    added: list[int] = []
    candidates = [attribute for attribute in s_reduct if attribute not in start]
    previewer = Previewer(problem.table.columns, candidates if cascade else [])
    classes = problem.relabelled.with_own_labels()
    unapplied = [*problem.constraints.required, *start]
    while cascade:
        progress.report(f"SIG: {len(cascade.rows):,} rows are still undecided")
        # The consistent rows that c would settle are sig(c, B) = |POS(B ∪ c)| − |POS(B)|.
        previews = previewer.preview(cascade, candidates, problem.table.decision_column.size)
        significance = {attribute: each.settled for attribute, each in previews.items()}
        if (greatest := max(significance.values())) < min_rows:
            if trace:
                trace.weighed(significance, None)
            break
        tied = {a: each.parts for a, each in previews.items() if each.settled == greatest}
        if len(tied) > 1 and len(cascade.rows) < len(problem.relabelled.rows):
            # Closed classes count too. Those of one row favour no attribute, and are left out.
            classes, unapplied = problem.refine(classes, unapplied), []
            tied = {a: each.parts for a, each in previewer.preview(classes, list(tied), 0).items()}
        best = min(tied, key=tied.__getitem__)  # the fewest value combinations
        if trace:
            trace.weighed(significance, best)
        added.append(best)
        unapplied.append(best)
        candidates.remove(best)
        cascade = problem.refine(cascade, [best])
    return added, cascade
