"""Judging a set of attributes by how well similar rows predict a row that is held out.

Two rows' similarity is a product over the attributes, which is a soft form of indiscernibility:
a difference weakens a vote and does not end it, so the classes never run out of rows.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Ints
from pawlak.kernels.runtime.threads import parallel_map
from pawlak.kernels.scoring import neighbours
from pawlak.kernels.scoring.neighbours import Floats
from pawlak.reduction.selection.sample import STEPS_PER_DEVIATION, Sample

MOST_HELD_OUT = 1536
# Held-out rows are taken in blocks: of this many, or of more while that makes few votes.
HELD_AT_ONCE, VOTES_AT_ONCE = 128, 3 << 16
# How much of a vote the greatest distance may take away in one step.
STRENGTHS = (0.45, 0.8, 0.98)
# The share of each prediction that is just the class's frequency, so that no class is ruled out.
DOUBT = 0.15
# How many voters stand for a held-out row's own class, and for the others, in an estimate.
N_SAMPLED_VOTERS = 16
COLUMNS_AT_ONCE = 256
# The distance of one step of a code. Far apart is two deviations, or in detail about a half.
BROAD, DETAILED = 1 / (2 * STEPS_PER_DEVIATION), 1 / 5
MOST_SEPARATE_LEVELS = 16


class Factor(NamedTuple):
    """One attribute's part in the similarity. `scale` is the distance of one step of its code."""

    attribute: int
    scale: float
    strength: float


def scales_of(sample: Sample, attribute: int) -> tuple[float, ...]:
    """The ways to measure distance on an attribute. At 1, values are just equal or not."""
    n_values = sample.n_values[attribute]
    if not sample.ordered[attribute] or n_values <= 2:
        return (1.0,)
    return BROAD, 1.0 if n_values <= MOST_SEPARATE_LEVELS else DETAILED


class Vote:
    """Each held-out row's class, as all the other rows vote on it by their similarity.

    Scores are log-likelihoods of the true classes, in nats, summed over the held-out rows.
    """

    def __init__(self, sample: Sample) -> None:
        self.sample, n_rows = sample, len(sample.labels)
        held = self._held = np.linspace(0, n_rows - 1, min(n_rows, MOST_HELD_OUT)).astype(np.int64)
        width = HELD_AT_ONCE * max(1, VOTES_AT_ONCE // (HELD_AT_ONCE * n_rows))
        self._blocks = [slice(i, i + width) for i in range(0, len(held), width)]
        self._labels, weights = sample.labels[held], sample.weights[held]
        # Uneven weights are worth fewer observations than there are rows (Kish).
        self._evidence = weights * (weights.sum() / np.square(weights).sum())
        of_class = np.bincount(sample.labels, sample.weights)[self._labels]
        whole = sample.weights.sum(dtype=float)
        self._floor = np.asarray(DOUBT / (1 - DOUBT) * of_class / whole, np.float32)
        self._sums = np.array([of_class - weights, whole - weights], np.float32)
        self._similarity: list[Floats] = []
        self._start = self._score(*self._sums)
        self.attainable = float(self._score(*np.ones_like(self._sums)) - self._start)

    @property
    def score(self) -> float:
        """What the factors so far have gained over the classes' frequencies."""
        return float(self._score(*self._sums) - self._start)

    def _terms(self, own: Floats, every: Floats) -> Floats:
        shares = own.clip(0) / every.clip(neighbours.LEAST_SIMILARITY) + self._floor
        return np.asarray(np.log(shares) * self._evidence)

    def _score(self, own: Floats, every: Floats) -> NDArray[np.float64]:
        return np.asarray(self._terms(own, every).sum(axis=-1, dtype=float))

    def _gains(self, distance_sums: Floats) -> NDArray[np.float64]:
        """The gain of each column (axis 0) at each of `STRENGTHS`. A vote is linear in distance."""
        now = self._score(*self._sums)
        after = (self._sums[:, None] - np.float32(s) * distance_sums for s in STRENGTHS)
        return np.column_stack([self._score(*sums) - now for sums in after])

    def _map_blocks(self, function: Callable[[Floats, slice], Floats]) -> Floats:
        sample = self.sample
        if not self._similarity:
            for rows in (self._held[block] for block in self._blocks):
                self._similarity.append(sample.weights[:, None].repeat(len(rows), axis=1))
                self._similarity[-1][rows, range(len(rows))] = 0
        pairs = list(zip(self._similarity, self._blocks, strict=True))
        cells = len(self._held) * len(sample.labels) // 4
        return np.concatenate(parallel_map(lambda p: function(*p), pairs, cells=cells), axis=-1)

    def places(self, attributes: Sequence[int] | Ints, scales: Sequence[float] | Floats) -> Floats:
        """Where each row lies on each of these attributes, at its scale."""
        return np.asarray(self.sample.codes[attributes] * np.asarray(scales, np.float32)[:, None])

    def first_gains(self, attributes: Ints, scales: Floats) -> NDArray[np.float64]:
        """`gains` before any factor is added, which counts give far faster."""
        sample = self.sample

        def of(part: slice) -> NDArray[np.float64]:
            return self._gains(
                neighbours.first_distance_sums(
                    sample.codes[attributes[part]],
                    scales[part],
                    sample.labels,
                    sample.weights,
                    self._held,
                )
            )

        parts = [slice(i, i + COLUMNS_AT_ONCE) for i in range(0, len(scales), COLUMNS_AT_ONCE)]
        return np.vstack(parallel_map(of, parts, cells=len(scales) * len(sample.labels)))

    def gains(self, places: Floats) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """What each line of places would add at each of `STRENGTHS`, and the standard errors."""

        def sums(similarity: Floats, block: slice) -> Floats:
            held_places = places.take(self._held[block], axis=1)
            return neighbours.distance_sums(
                similarity, self.sample.starts, self._labels[block], places, held_places
            )

        distance_sums, now = self._map_blocks(sums), self._terms(*self._sums)
        after = (self._sums[:, None] - np.float32(s) * distance_sums for s in STRENGTHS)
        changes = np.stack([self._terms(*sums) - now for sums in after], axis=1).astype(float)
        return changes.sum(axis=-1), changes.std(axis=-1) * np.sqrt(len(now))

    def estimated_gains(
        self, places_by_row: Floats, rng: np.random.Generator
    ) -> NDArray[np.float64]:
        """`gains` of many columns, from a few voters for each held-out row."""
        own, every = self._sums
        strides = np.maximum([own, every - own], every * 1e-6 + 1e-20) / N_SAMPLED_VOTERS
        offsets = rng.random(len(own)).astype(np.float32)

        def sums(similarity: Floats, block: slice) -> Floats:
            return neighbours.sampled_distance_sums(
                similarity,
                self.sample.labels,
                self._held[block],
                places_by_row,
                strides[:, block].copy(),
                offsets[block],
            ).transpose(0, 2, 1)

        return self._gains(self._map_blocks(sums))

    def add(self, factors: Sequence[Factor]) -> Self:
        """Make the similarity depend on these factors too."""
        self._sums = self._weakened(factors, in_place=True)
        return self

    def gain_of(self, factors: Sequence[Factor]) -> float:
        """What several factors would add together."""
        after = self._weakened(factors, in_place=False)
        return float(self._score(*after) - self._score(*self._sums))

    def _weakened(self, factors: Sequence[Factor], *, in_place: bool) -> Floats:
        places = self.places([f.attribute for f in factors], [f.scale for f in factors])

        def sums(similarity: Floats, block: slice) -> Floats:
            similarity, found = similarity if in_place else similarity.copy(), self._sums[:, block]
            for line, factor in zip(places, factors, strict=True):
                # Only a vote's share matters, so the sums are kept near 1.
                scale = 1 / np.maximum(found[1], neighbours.LEAST_SIMILARITY)
                found = neighbours.weaken(
                    similarity,
                    self.sample.starts,
                    self._labels[block],
                    line,
                    line[self._held[block]],
                    factor.strength,
                    scale,
                )
            return found

        return self._map_blocks(sums)
