"""Whether exact models of a table can be trusted, or would describe its noise."""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from pawlak import progress
from pawlak.data.weights import counts_of
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Ints
from pawlak.models.examples import held_out_cases, row_hashes
from pawlak.models.model import Model
from pawlak.models.training import Training
from pawlak.relations.equality import Equality
from pawlak.table.decision_table import DecisionTable

# Fewer observations than this cannot be tested, and are taken for a complete specification.
FEWEST_TESTED_CASES = 50
# The share of held-out rows that an exact model may get wrong.
MOST_ERRORS = 0.01
# A large table is tested on growing samples, for as long as each has a third fewer errors.
FIRST_SAMPLE, SAMPLE_GROWTH = 5000, 8


class NoiseTest(NamedTuple):
    """Whether the table is noisy. If it was tested and is not, the exact models' accuracy."""

    is_noisy: bool
    accuracy: float | None = None


def can_be_tested(table: DecisionTable) -> bool:
    """Whether the rows are on this machine and are compared by equality."""
    return table.is_local and isinstance(table.relation, Equality)


def look_for_noise(
    table: DecisionTable, training: Training, exact_model: Callable[[DecisionTable], Model]
) -> NoiseTest:
    """A table is noisy if exact models of a part of it get over 1% of the other rows wrong."""
    data = training.relation.data
    if data.n_cases < FEWEST_TESTED_CASES:
        return NoiseTest(is_noisy=False)
    progress.report("Testing whether the table is noisy")
    # No model is right on all of some equal rows that have different decisions.
    conflicts = cast(Cascade, training.relation.boundary())
    if conflicts:
        parts, bounds = conflicts.segment_weights()
        unavoidable = parts.sum() - np.maximum.reduceat(parts, bounds[:-1]).sum()
        if unavoidable > MOST_ERRORS * data.total_weight:
            return NoiseTest(is_noisy=True)
    shuffled = np.random.default_rng(0).permutation(data.n_rows)
    size, earlier = FIRST_SAMPLE, 1.0
    while (errors := _held_out_errors(table, shuffled[:size], exact_model)) > MOST_ERRORS:
        if size >= data.n_rows or errors > earlier * 2 / 3:
            return NoiseTest(is_noisy=True)
        size, earlier = size * SAMPLE_GROWTH, errors
    return NoiseTest(is_noisy=False, accuracy=1 - errors)


def _held_out_errors(
    table: DecisionTable, sample: Ints, exact_model: Callable[[DecisionTable], Model]
) -> float:
    """The share of errors in a cross-validation of some rows, which stops once it is too high."""
    data, sample = table.data, np.sort(sample)
    labels, counts = data.decision.codes[sample].astype(np.int64), counts_of(data.weights)
    cases = np.ones(len(sample), np.int64) if counts is None else counts[sample]
    per_case = data.weights[sample] if data.weights is not None and counts is None else 1
    # Equal rows are dealt one after another, as the cases of one weighted row are.
    order = row_hashes(data.take(sample)).argsort()
    folds = [each[order.argsort()] for each in held_out_cases(labels[order], cases[order])]
    errors, tested, total = 0.0, 0.0, sum((fold * per_case).sum() for fold in folds)
    code_of = {label: code for code, label in enumerate(table.decision_values)}
    for fold in folds:
        kept, held_out = (cases - fold) * per_case, fold * per_case
        old, new = np.flatnonzero(kept), np.flatnonzero(held_out)
        model = exact_model(
            table.refitted(sample[old], None if data.weights is None else kept[old])
        )
        decided = model.decide(table.source.take(data.positions(sample[new])))[0]
        predicted = np.array([code_of[label] for label in model.classes])[decided]
        errors += held_out[new][predicted != labels[new]].sum()
        tested += held_out.sum()
        if errors > MOST_ERRORS * total:
            break
    return float(errors / tested)
