"""The attributes that a selection may choose from, and what is known of them before it starts."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Ints
from pawlak.reduction.selection.interactions import interacting_groups
from pawlak.reduction.selection.vote import Vote, scales_of

# Of a wider table, only the attributes that tell most alone or in a group are searched.
MOST_SEARCHED = 600
N_COMPARED_PAIRS = 2048
# The best of n useless attributes seldom gains more nats than log n plus this.
CHANCE_MARGIN = 1.5
# The last few candidates are tried at many steps and strengths, and so count as this many.
FEWEST_RIVALS = 5


class Candidates:
    """Attributes to search. A *view* is one of them with one way to measure distance on it.

    Attributes
    ----------
    alone, ranked, is_relevant
        Each attribute's gain by itself, the attributes by that gain, and whether it beats chance.
    groups
        Attributes that seem to matter together.
    attributes, scales, first_gains, places, places_by_row
        For each view: its attribute, its scale, its gain alone, and each row's place on it.
    """

    def __init__(
        self,
        vote: Vote,
        allowed: Sequence[int],
        required: Sequence[int],
        k: int | None,
        rng: np.random.Generator,
    ) -> None:
        sample, self.count = vote.sample, len(allowed)
        views = [(a, scale) for a in allowed for scale in scales_of(sample, a)]
        attributes = np.array([attribute for attribute, _ in views])
        scales = np.array([scale for _, scale in views], np.float32)
        gains = vote.first_gains(attributes, scales).max(axis=1)
        self.alone = np.full(len(sample.codes), -np.inf)
        np.maximum.at(self.alone, attributes, gains)
        self.ranked: Ints = (-self.alone).argsort(kind="stable")[: self.count]
        self.groups = interacting_groups(sample, self.ranked, rng)

        self.is_relevant = np.zeros(len(sample.codes), np.bool_)
        self.is_relevant[self.ranked[: self.n_passing(self.chance(0))]] = True

        grouped = [attribute for group in self.groups for attribute in group]
        kept = np.isin(attributes, [*self.ranked[: MOST_SEARCHED + (k or 0)], *required, *grouped])
        self.attributes, self.scales, self.first_gains = attributes[kept], scales[kept], gains[kept]
        self.places = vote.places(self.attributes, self.scales)
        self.places_by_row = np.ascontiguousarray(self.places.T)

        one, other = rng.integers(0, len(sample.labels), (2, N_COMPARED_PAIRS))
        distances = np.abs(self.places_by_row[one] - self.places_by_row[other]).clip(max=1)
        distances -= distances.mean(axis=0)
        self._distances = distances / np.sqrt(np.square(distances).sum(axis=0)).clip(1e-6)

    def n_passing(self, bar: float) -> int:
        """How many gain enough alone, if the nth best needs log n less (Benjamini-Hochberg)."""
        passes = self.alone[self.ranked] > bar - np.log1p(np.arange(self.count))
        return int(np.flatnonzero(np.append(True, passes))[-1])

    def chance(self, n_found: int) -> float:
        """The gain that a useless attribute seldom reaches, once some useful ones are known."""
        return math.log(max(self.count / (n_found + 1), FEWEST_RIVALS)) + CHANCE_MARGIN

    def likeness(self, attribute: int) -> NDArray[np.float32]:
        """How closely each view's distances follow an attribute's: 1 for a copy, 0 if unrelated."""
        own = self._distances[:, self.attributes == attribute]
        # Not a matrix product, whose rounding depends on the number of threads.
        return np.asarray(np.einsum("iv,ij->vj", own, self._distances).max(axis=0))
