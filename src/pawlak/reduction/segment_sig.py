"""SEGMENT-SIG (Lu Guang, Li Xiang and Wang Biao), repaired so that it always gives a reduct."""

from collections.abc import Sequence

import numpy as np

from pawlak import progress
from pawlak.engine.cascade import Cascade
from pawlak.engine.threads import parallel_map
from pawlak.reduction.halving import indispensable, prune
from pawlak.reduction.problem import Problem, Witness, undivided
from pawlak.table.decision_table import DecisionTable


def segment_sig(
    table: DecisionTable, preserve: str, order: Sequence[int], min_rows: float
) -> tuple[Problem, dict[int, Witness]]:
    """The relabelled table and a reduct of it. `order` has the most preferred attribute first."""
    s_reduct, inconsistent = segment(table, order)
    problem = Problem.of(table, preserve, inconsistent)
    start = indispensable(problem, s_reduct)
    after_start = problem.refine(problem.start, list(start))
    added, left_open = sig(problem, after_start, list(start), s_reduct, min_rows)
    if not left_open:
        return problem, start | prune(problem, after_start, added)
    # Stopped short: what must be kept now is only what the chosen attributes achieve.
    chosen = [*start, *added]
    cut_down = Problem.of(table, preserve, problem.refine(undivided(table), chosen))
    return cut_down, prune(cut_down, cut_down.start, chosen)


def segment(table: DecisionTable, order: Sequence[int]) -> tuple[list[int], Cascade]:
    """SEGMENT: the attributes that change the cascade task, and the rows still in it at the end."""
    cascade, s_reduct = undivided(table), []
    for attribute, column in zip(order, table.columns.stream(order), strict=True):
        progress.report(f"SEGMENT: {len(cascade.rows):,} rows are still undecided")
        refined = cascade.refine([column])
        if (len(refined), len(refined.rows)) != (len(cascade), len(cascade.rows)):
            s_reduct.append(attribute)
        if not (cascade := refined):
            break
    return s_reduct, cascade


def sig(
    problem: Problem, cascade: Cascade, start: list[int], s_reduct: list[int], min_rows: float
) -> tuple[list[int], Cascade]:
    """SIG: add the attribute that most enlarges the positive region, until no task is open."""
    added: list[int] = []
    combinations = _Combinations(problem)
    candidates = [attribute for attribute in s_reduct if attribute not in start]
    while cascade:
        progress.report(f"SIG: {len(cascade.rows):,} rows are still undecided")
        significance = _significance(problem, cascade, candidates)
        if (greatest := max(significance)) < min_rows:
            break
        tied = [a for a, gain in zip(candidates, significance, strict=True) if gain == greatest]
        best = tied[0] if len(tied) == 1 else combinations.fewest([*start, *added], tied)
        added.append(best)
        candidates.remove(best)
        cascade = problem.refine(cascade, [best])
    return added, cascade


def _significance(problem: Problem, cascade: Cascade, candidates: list[int]) -> list[int]:
    """sig(c, B) = |POS(B ∪ c)| − |POS(B)|, where `cascade` is what B leaves open."""
    before = problem.positive_region(cascade)
    return parallel_map(
        lambda attribute: problem.positive_region(problem.refine(cascade, [attribute])) - before,
        candidates,
        cells=4 * len(cascade.rows) * len(candidates),
    )


class _Combinations:
    """Counts the value combinations of a growing set of attributes, as the tie-break asks."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._classes: Cascade | None = None
        self._applied = 0

    def fewest(self, chosen: list[int], tied: list[int]) -> int:
        """The first of the tied attributes to make the fewest combinations with those chosen."""
        problem = self._problem
        if self._classes is None:
            # With a label for each row, the open tasks are the classes of two rows or more.
            self._classes = Cascade.start(np.arange(problem.table.n_rows, dtype=np.uint32))
        classes = self._classes = problem.refine(self._classes, chosen[self._applied :])
        self._applied = len(chosen)

        def repeats(attribute: int) -> int:
            refined = problem.refine(classes, [attribute])
            return len(refined.rows) - len(refined)

        counts = parallel_map(repeats, tied, cells=4 * len(classes.rows) * len(tied))
        return tied[counts.index(max(counts))]
