"""The rows that a selection works on, with each column in one byte."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pawlak.data.dataset import Dataset
from pawlak.data.weights import counts_of
from pawlak.kernels.partition.columns import Ints, Weights
from pawlak.kernels.scoring.neighbours import Floats

MOST_ROWS = 3072
# In a sample, classes are kept whole until they would fill this share of it between them.
SHARE_FOR_RARE_CLASSES = 0.5
# An ordered column's code is its normal score, in steps of an eighth from -2.5 to 2.5.
STEPS_PER_DEVIATION = 8
QUANTILES = np.array([NormalDist().cdf((n + 0.5) / STEPS_PER_DEVIATION) for n in range(-20, 20)])
# The code of a missing number, and of a category's rarest values if it has too many.
OTHER = 255
# Equal rows are copies of one observation if this few would be equal by chance.
MOST_CHANCE_REPEATS = 0.01


class Cells(NamedTuple):
    """One column of the drawn rows: numbers with NaN for missing if `ordered`, or else codes."""

    values: NDArray[Any]
    ordered: bool


def draw_rows(labels: NDArray[np.integer[Any]], weights: Weights | None, seed: int) -> Ints:
    """A row for each drawn observation. Rare classes get more than their share of a sample."""
    counts = counts_of(weights)
    sizes = np.bincount(labels, counts).astype(np.int64)
    if sizes.sum() <= MOST_ROWS:
        return np.arange(len(labels)).repeat(1 if counts is None else counts)
    quotas = np.minimum(sizes, int(SHARE_FOR_RARE_CLASSES * MOST_ROWS / len(sizes)))
    rng = np.random.default_rng(seed)
    spare = sizes - quotas
    quotas += np.diff(
        np.floor(spare.cumsum() / spare.sum() * (MOST_ROWS - quotas.sum())), prepend=0
    ).astype(np.int64)
    cases = np.concatenate(
        [
            end - size + rng.choice(size, min(size, quota), replace=False)
            for end, size, quota in zip(sizes.cumsum(), sizes, quotas, strict=True)
            if quota
        ]
    )
    by_class = labels.argsort(kind="stable")
    if counts is not None:
        cases = counts[by_class].cumsum().searchsorted(cases, "right")
    return np.sort(by_class[cases])


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows in order of class. `codes` has a line for each attribute, and `rows` their numbers."""

    codes: NDArray[np.uint8]
    ordered: NDArray[np.bool_]
    labels: Ints
    weights: Floats
    rows: Ints

    @classmethod
    def of(cls, data: Dataset, rows: Ints, columns: Sequence[Cells]) -> "Sample":
        """Code the drawn rows, and put them in an order that does not depend on the table's."""
        codes = np.array([_normal_scores(v) if o else by_frequency(v) for v, o in columns])
        labels = np.unique(data.decision.codes[rows], return_inverse=True)[1]
        weights: Weights = np.ones(len(rows))
        if data.weights is not None and counts_of(data.weights) is None:
            weights = data.weights[rows] / data.weights[rows].mean()
        keys = np.hstack([labels.astype(">u4")[:, None].view(np.uint8), codes.T.copy()])
        whole_rows = np.ascontiguousarray(keys).view(f"V{keys.shape[1]}").ravel()
        _, kept, copy_of = np.unique(whole_rows, return_index=True, return_inverse=True)
        if len(kept) < len(rows) and _are_copies(codes[:, kept]):
            # A held-out row's copy would give its class away to any columns that identify it.
            weights = np.bincount(copy_of, weights)
        else:
            kept = copy_of.argsort(kind="stable")
            weights = weights[kept]
        ordered = np.array([each.ordered for each in columns])
        return cls(
            codes.take(kept, 1), ordered, labels[kept], weights.astype(np.float32), rows[kept]
        )

    @cached_property
    def starts(self) -> Ints:
        """Where each class begins, and where the last one ends."""
        return np.append(0, np.bincount(self.labels).cumsum())

    @cached_property
    def n_values(self) -> Ints:
        """How many different codes each attribute has."""
        return np.array([np.count_nonzero(np.bincount(line)) for line in self.codes])


def _normal_scores(numbers: NDArray[Any]) -> NDArray[np.uint8]:
    ascending = np.sort(numbers)
    ascending = ascending[: ascending.searchsorted(np.nan)]
    ranks = ascending.searchsorted(numbers) + ascending.searchsorted(numbers, "right")
    scores = QUANTILES.searchsorted(ranks / max(2 * len(ascending), 1))
    return np.where(np.isnan(numbers), OTHER, scores).astype(np.uint8)


def by_frequency(codes: NDArray[Any]) -> NDArray[np.uint8]:
    """The most frequent value is 0. Values that occur once can only tell that they are rare."""
    counts = np.bincount(codes)
    ranks = (-counts).argsort(kind="stable").argsort()
    return np.asarray(np.where(counts > 1, ranks.clip(max=OTHER), OTHER)[codes], np.uint8)


def _are_copies(distinct: NDArray[np.uint8]) -> bool:
    """Whether independent rows with these columns would hardly ever be equal."""
    n_rows = distinct.shape[1]
    log_chance = sum(np.log(np.square(np.bincount(line) / n_rows).sum()) for line in distinct)
    return bool(np.log(n_rows) + log_chance < np.log(MOST_CHANCE_REPEATS))
