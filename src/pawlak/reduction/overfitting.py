"""A quick test of whether a reduct decides rows only by singling them out."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pawlak.data.dataset import Dataset
from pawlak.data.weights import counts_of, repeated_rows
from pawlak.kernels.runtime.threads import parallel_map

N_PROBES = 1000
ROWS_AT_ONCE = 1 << 16


class Disagreement(NamedTuple):
    """How often a row's decision differs from that of another row.

    The other is a row of its own class (itself included), its closest match, or any row.
    """

    fitted: float
    held_out: float
    at_random: float

    @property
    def optimism(self) -> float:
        """The share of the uncertainty that the fit seems to remove, and does not."""
        return (self.held_out - self.fitted) / self.at_random if self.at_random else 0.0


def disagreement(data: Dataset, attributes: Sequence[int]) -> Disagreement:
    """Measure it on some probe rows. A closest match agrees on the longest run of `attributes`."""
    cases = np.random.default_rng(0).choice(data.n_cases, min(N_PROBES, data.n_cases), False)
    probes = cases if data.weights is None else repeated_rows(data.weights, cases, data.n_cases)
    label_of, n_labels = _numbered(data.decision.codes[probes], data.decision.size)
    labels = label_of[data.decision.codes[probes]]

    # The probes' classes form a tree. In each level, the last number is for all other rows.
    levels, classes, n_classes = [], [np.zeros(len(probes), np.int32)], [2]
    for codes, size in data.columns.take(attributes):
        value_of, n_values = _numbered(codes[probes], size)
        keys = classes[-1] * n_values + value_of[codes[probes]]
        child_of, n_children = _numbered(keys, n_classes[-1] * n_values)
        levels.append((codes, value_of, n_values, child_of, n_children))
        classes.append(child_of[keys])
        n_classes.append(n_children)

    def count(first: int) -> NDArray[Any]:
        """For each level and probe, the weight of its class and of that class's rows like it."""
        rows = np.arange(first, min(first + ROWS_AT_ONCE, data.n_rows))
        inside, own = np.zeros(len(rows), np.int32), label_of.take(data.decision.codes[rows])
        found = np.zeros((2, len(classes), len(probes)))
        for depth, of_probes in enumerate(classes):
            cells = data.count_by(inside * n_labels + own, n_classes[depth] * n_labels, rows)
            cells = cells.reshape(-1, n_labels)
            found[:, depth] = cells.sum(axis=1)[of_probes], cells[of_probes, labels]
            if depth < len(levels):
                codes, value_of, n_values, child_of, n_children = levels[depth]
                inside = child_of.take(inside * n_values + value_of.take(codes.take(rows)))
                if not (is_kept := inside < n_children - 1).all():
                    rows, inside, own = rows[is_kept], inside[is_kept], own[is_kept]
        return found

    starts = range(0, data.n_rows, ROWS_AT_ONCE)
    every, agreeing = np.sum(parallel_map(count, starts, cells=data.n_rows), axis=0)
    is_fractional = data.weights is not None and counts_of(data.weights) is None
    itself = np.asarray(data.weights)[probes] if is_fractional else np.ones(len(probes))
    has_others = every > itself * (1 + 1e-9)
    closest = (has_others.sum(axis=0) - 1).clip(0), range(len(probes))
    differing = every - agreeing
    return Disagreement(
        float(np.mean(differing[-1] / every[-1])),
        float(np.mean(differing[closest] / (every[closest] - itself).clip(1e-300))),
        float(np.mean(differing[0] / every[0])),
    )


def _numbered(used: NDArray[Any], size: int) -> tuple[NDArray[Any], int]:
    """A table that numbers the used codes and gives all others one more, and how many that is."""
    distinct = np.unique(used)
    numbers = np.full(size, len(distinct), np.int32)
    numbers[distinct] = range(len(distinct))
    return numbers, len(distinct) + 1
