"""Whether exact models of a table can be trusted, or would describe its noise."""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from pawlak import progress
from pawlak.data.weights import counts_of
from pawlak.kernels.partition.cascade import Cascade
from pawlak.models.examples import held_out_cases
from pawlak.models.model import Model
from pawlak.models.training import Training
from pawlak.relations.equality import Equality
from pawlak.table.decision_table import DecisionTable

# Fewer observations than this cannot be tested, and are taken for a complete specification.
FEWEST_TESTED_CASES = 50
MOST_TESTED_ROWS = 20_000
# The share of held-out rows that an exact model may get wrong.
MOST_ERRORS = 0.01


class Finding(NamedTuple):
    """Whether the table is noisy. If it was tested and is not, the exact models' accuracy."""

    is_noisy: bool
    accuracy: float | None = None


def can_be_tested(table: DecisionTable) -> bool:
    """Whether the rows are on this machine and are compared by equality."""
    return table.is_local and isinstance(table.relation, Equality)


def look_for_noise(
    table: DecisionTable, training: Training, exact_model: Callable[[DecisionTable], Model]
) -> Finding:
    """A table is noisy if exact models of a part of it get over 1% of the other rows wrong."""
    data = training.relation.data
    if data.n_cases < FEWEST_TESTED_CASES:
        return Finding(is_noisy=False)
    progress.report("Testing whether the table is noisy")
    counts = counts_of(data.weights)
    cases = np.ones(data.n_rows, np.int64) if counts is None else counts
    each_weighs = np.ones(data.n_rows) if data.weights is None else data.weights / cases
    # No model is right on all of some equal rows that have different decisions.
    conflicts = cast(Cascade, training.relation.boundary())
    if conflicts:
        parts, bounds = conflicts.segment_weights()
        unavoidable = parts.sum() - np.maximum.reduceat(parts, bounds[:-1]).sum()
        if unavoidable > MOST_ERRORS * data.total_weight:
            return Finding(is_noisy=True)
    sample = np.random.default_rng(0).permutation(data.n_rows)[:MOST_TESTED_ROWS]
    labels = data.decision.codes.astype(np.int64)
    folds = list(held_out_cases(labels[sample], cases[sample]))
    errors, tested = 0.0, sum(float(fold @ each_weighs[sample]) for fold in folds)
    code_of = {label: code for code, label in enumerate(table.decision_values)}
    for fold in folds:
        held_out, kept = np.zeros_like(cases), np.zeros_like(cases)
        held_out[sample], kept[sample] = fold, cases[sample] - fold
        old, new = np.flatnonzero(kept), np.flatnonzero(held_out)
        weights = kept if counts is not None else data.weights
        model = exact_model(table.refitted(old, None if weights is None else weights[old]))
        decided = model.decide(table.source.take(data.positions(new)))[0]
        predicted = np.array([code_of[label] for label in model.classes])[decided]
        errors += (held_out * each_weighs)[new][predicted != labels[new]].sum()
        if errors > MOST_ERRORS * tested:
            return Finding(is_noisy=True)
    return Finding(is_noisy=False, accuracy=float(1 - errors / tested))
