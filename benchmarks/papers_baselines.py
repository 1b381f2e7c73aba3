"""The methods that the SEGMENT-SIG paper compares itself with.

NERS and NERSA take an array of codes with the decision last. They sort whole rows as byte strings,
so every comparison runs in compiled code and stops at the first attribute that differs.
"""

import numpy as np

from pawlak.analysis.arguments import analysing
from pawlak.reduction.problem import Problem
from pawlak.reduction.prune import find_core, prune
from pawlak.reduction.segment_sig import sig


def ners(codes):
    """Nguyen and Nguyen's method: drop attributes in turn, sorting the table for each."""
    return _drop_in_turn(codes, _moving_rows)


def nersa(codes):
    """The same, sorting an array of row numbers in place of the rows."""
    return _drop_in_turn(codes, _through_an_index)


def significance_alone(table, threads=None):
    """SIG on every attribute, with no SEGMENT before it, on the package's own engine."""
    with analysing(table, threads):
        problem = Problem.of(table.relation, "positive-region")
        core = list(find_core(problem))
        after_core = problem.refine(problem.start, core)
        added, _ = sig(problem, after_core, core, list(problem.attributes)[::-1], 0)
        return sorted([*core, *prune(table.relation, after_core, added)])


def _drop_in_turn(codes, sort):
    kept = list(range(codes.shape[1] - 1))
    whole = _positive_region(codes, kept, sort)
    for attribute in list(kept):
        others = [other for other in kept if other != attribute]
        if _positive_region(codes, others, sort) == whole:
            kept = others
    return kept


def _positive_region(codes, attributes, sort):
    rows = sort(codes.take([*attributes, -1], axis=1))
    decisions = rows[:, -1].copy()
    rows[:, -1] = 0
    conditions = _as_strings(rows)
    ends = np.flatnonzero(np.append(conditions[1:] != conditions[:-1], True))
    begins = np.append(0, ends[:-1] + 1)
    # A class is sorted by decision, so it is consistent if its two ends agree.
    return int((ends - begins + 1)[decisions[begins] == decisions[ends]].sum())


def _moving_rows(rows):
    _as_strings(rows).sort()
    return rows


def _through_an_index(rows):
    return rows.take(_as_strings(rows).argsort(), axis=0)


def _as_strings(rows):
    return rows.view(f"S{rows.shape[1] * rows.itemsize}").ravel()
