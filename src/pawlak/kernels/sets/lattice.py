"""A bit for every subset of a few attributes, which finds hitting sets with no absorption."""

from collections.abc import Iterator

import numpy as np

from pawlak.kernels.runtime.bits import ONE, WORD, Words, unsigned
from pawlak.kernels.runtime.compile import kernel

MOST_ATTRIBUTES = 30
WORDS_PER_PART = 1 << 12
# The first six attributes number a word's bits. These are the bits whose subsets lack each one.
LACKING = [unsigned(sum(1 << bit for bit in range(WORD) if not bit >> a & 1)) for a in range(6)]


class Lattice:
    """A flag for each subset of the attributes: whether it misses some set of a family."""

    def __init__(self, n_attributes: int) -> None:
        self._n_attributes = max(n_attributes, len(LACKING))
        self._failing = np.zeros((1 << self._n_attributes) // WORD, np.uint64)

    def add(self, sets: Words) -> None:
        """Add sets to the family."""
        _mark_complements(self._failing, sets.ravel(), unsigned((1 << self._n_attributes) - 1))

    def minimal_hitting_sets(self) -> Iterator[Words]:
        """Yield the minimal hitting sets in parts. Empty parts let the caller stop a long run."""
        failing, nothing = self._failing, np.empty((0, 1), np.uint64)
        strides = [1 << a for a in range(self._n_attributes - len(LACKING))]
        for a, lacking in enumerate(LACKING):
            failing |= failing >> unsigned(1 << a) & lacking
            yield nothing
        for stride in strides:
            halves = failing.reshape(-1, 2, stride)
            halves[:, 0] |= halves[:, 1]
            yield nothing
        # A hitting set is minimal if it fails without any one of its attributes.
        minimal = ~failing
        for a, lacking in enumerate(LACKING):
            minimal &= failing << unsigned(1 << a) | lacking
            yield nothing
        for stride in strides:
            minimal.reshape(-1, 2, stride)[:, 1] &= failing.reshape(-1, 2, stride)[:, 0]
            yield nothing
        occupied = np.flatnonzero(minimal)
        for first in range(0, len(occupied), WORDS_PER_PART):
            places = occupied[first : first + WORDS_PER_PART]
            bits = np.flatnonzero(np.unpackbits(minimal[places].view(np.uint8), bitorder="little"))
            yield (places[bits // WORD] * WORD + bits % WORD).astype(np.uint64)[:, None]


@kernel
def _mark_complements(bits: Words, sets: Words, everything: int) -> None:
    """Set the bit of each set's complement, which is the largest subset that misses it."""
    for each in sets:
        subset = everything & ~each
        bits[subset >> unsigned(6)] |= ONE << (subset & unsigned(63))
