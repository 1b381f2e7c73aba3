"""The rows and the possible conditions, as the searches for noise-tolerant rules take them.

Attribute a has the slots `offsets[a]:offsets[a + 1]`, one for each of its codes.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Codes, Ints
from pawlak.kernels.runtime.compile import read_only
from pawlak.kernels.trees.grid import Grid, owners_of, starts_of

Flags: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]

# Each further value in a set costs this much more than its information, as it has to be read.
BITS_PER_LISTED_VALUE = 1.0
# Bits and scores are multiples of this. Bits then add up exactly, and rounding breaks no tie.
RESOLUTION = 2.0**-20
# Attributes share a column while they have this few combinations, with this many rows for each.
MOST_COMBINATIONS, ROWS_PER_COMBINATION = 64, 250


class Packing(NamedTuple):
    """The codes of several attributes in each column, so that a row is quicker to count.

    Column j has the combinations `offsets[j]:offsets[j + 1]`, and `combinations[i]` counts towards
    `slots[i]`. If nothing is packed, they are all empty.
    """

    codes: Codes
    offsets: Ints
    combinations: Ints
    slots: Ints

    @classmethod
    def of(cls, grid: Grid) -> "Packing":
        """Put neighbouring attributes together, if that leaves under two thirds of the columns."""
        most = min(MOST_COMBINATIONS, len(grid.codes) // ROWS_PER_COMBINATION)
        sizes, offsets = grid.sizes.tolist(), starts_of(grid.sizes)
        groups: list[list[int]] = []
        for a, size in enumerate(sizes):
            if not groups or size * math.prod(sizes[other] for other in groups[-1]) > most:
                groups.append([])
            groups[-1].append(a)
        if 3 * len(groups) >= 2 * len(sizes):
            return cls._make(
                map(read_only, (grid.codes[:0], offsets[:1], offsets[:0], offsets[:0]))
            )
        codes = np.zeros((len(groups), len(grid.codes)), grid.codes.dtype)
        firsts, combinations, slots = [0], [], []
        for column, group in zip(codes, groups, strict=True):
            every, place_value = np.arange(grid.sizes[group].prod()), 1
            for a in group:
                column += grid.codes[:, a] * column.dtype.type(place_value)
                combinations.append(firsts[-1] + every)
                slots.append(offsets[a] + every // place_value % sizes[a])
                place_value *= sizes[a]
            firsts.append(firsts[-1] + len(every))
        arrays = codes.T, np.array(firsts), np.concatenate(combinations), np.concatenate(slots)
        return cls._make(map(read_only, arrays))


class Space(NamedTuple):
    """The rows, and what a condition costs. `n_bins` is as in `Grid`.

    `owners` has each slot's attribute. A condition on attribute a that allows k + 1 codes takes
    `bits[offsets[a] + k]` to write down. `numbers` counts from 0, so that a loop over
    `independent` can have its index as a value.
    """

    codes: Codes
    offsets: Ints
    n_bins: Ints
    owners: Ints
    bits: Floats
    numbers: Ints

    @classmethod
    def of(cls, grid: Grid) -> "Space":
        """A condition names an attribute and a code, and a set then lists its other codes."""
        offsets = starts_of(grid.sizes)
        owners = owners_of(offsets)
        sizes, n_listed = grid.sizes[owners], np.arange(len(owners)) - offsets[owners] + 1
        further = np.log2((sizes - n_listed + 1) / n_listed) + BITS_PER_LISTED_VALUE
        listing = np.where((n_listed > 1) & (grid.n_bins[owners] == 0), further, 0).cumsum()
        naming = np.log2(max(len(grid.sizes), 1)) + np.log2(sizes.clip(2))
        bits = np.rint((naming + listing - listing[offsets[owners]]) / RESOLUTION) * RESOLUTION
        arrays = grid.codes, offsets, grid.n_bins, owners, bits, np.arange(2 * len(bits))
        return cls._make(map(read_only, arrays))
