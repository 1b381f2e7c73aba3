"""An index of rows for finding those that meet a rule's tests, 64 rows at a time.

Rows are stored as bit planes, with summaries of which words can hold each range of codes. Where
similar rows are neighbours, the summaries leave a search few words to look at.
"""

from typing import NamedTuple

import numpy as np

from pawlak.kernels.partition.columns import Codes, Ints, Labels, code_type
from pawlak.kernels.runtime.bits import ONE, WORD, Words, signed, unsigned
from pawlak.kernels.runtime.compile import kernel
from pawlak.kernels.sets.differences import from_flags
from pawlak.kernels.trees.grid import Grid, starts_of

BASE = 16
# The summary tells codes apart by this many leading bits.
ZONE_BITS = 6
# It says too little of an attribute with more values than this, so its rows are listed by value.
MOST_UNLISTED_VALUES = 256


class Index(NamedTuple):
    """Attribute a has the planes `firsts[a]:firsts[a + 1]`; a label may follow the attributes.

    Each digit of a code, from the lowest, has `BASE + 1` planes, or the highest as few as it needs.
    Plane k has the rows whose digit is below k, in words of 64.

    A code's zone is `code >> shifts[a]`. Bit w of `zones[zone_starts[a] + z]` says that word w has
    a code in zone z or above in its first half, and one in zone z or below in its second half.
    `regions` says the same of 64 words at a time.

    If `listings[a]` is not -1, a code's rows begin at `listed[listed[listings[a] + code]]`.

    `wildcards[word, a]` has the rows that meet every test on a. It is empty if there are none.
    """

    codes: Codes
    planes: Words
    firsts: Ints
    zones: Words
    regions: Words
    zone_starts: Ints
    shifts: Ints
    listings: Ints
    listed: Ints
    wildcards: Words

    @classmethod
    def of(cls, grid: Grid, labels: Labels | None = None) -> "Index":
        """Index rows in the order that they have."""
        highest = [*(grid.sizes - 1).tolist(), 0 if labels is None else int(labels.max())]
        shifts = np.array([max(code.bit_length() - ZONE_BITS, 0) for code in highest], np.int64)
        firsts = starts_of(np.array(list(map(_count_planes, highest))))
        zone_starts = starts_of((np.array(highest) >> shifts) + 1)
        n_words = -(-len(grid.codes) // WORD)
        planes = np.zeros((firsts[-1], n_words), np.uint64)
        zones = np.zeros((zone_starts[-1], 2, -(-n_words // WORD)), np.uint64)
        _fill(grid.codes, planes, firsts, zones, zone_starts, shifts)
        if labels is not None:
            narrow = labels.astype(code_type(highest[-1] + 1)).reshape(-1, 1)
            _fill(narrow, planes, firsts[-2:], zones, zone_starts[-2:], shifts[-1:])
        wildcards = np.zeros((0, 0), np.uint64)
        if grid.has_wildcards and len(grid.sizes):
            wildcards = np.ascontiguousarray(from_flags((grid.codes == grid.sizes - 1).T).T)
            for a, has_any in enumerate(from_flags(wildcards.T != 0)):
                zones[zone_starts[a] : zone_starts[a + 1], 1] |= has_any
        summary = (zones, from_flags(zones != 0), zone_starts, shifts)
        return cls(grid.codes, planes, firsts, *summary, *_listed_by_value(grid), wildcards)


def _count_planes(highest: int) -> int:
    """How many planes an attribute needs for the codes up to `highest`."""
    return highest + 2 if highest < BASE else BASE + 1 + _count_planes(highest // BASE)


def _listed_by_value(grid: Grid) -> tuple[Ints, Ints]:
    """Return `listings` and `listed`: the rows by code, for attributes with many values."""
    listings, parts, used = np.full(len(grid.sizes), -1, np.int64), [np.empty(0, np.int64)], 0
    is_listed = (grid.sizes > MOST_UNLISTED_VALUES) & (not grid.has_wildcards)
    for a in np.flatnonzero(is_listed).tolist():
        codes = grid.codes[:, a]
        starts = starts_of(np.bincount(codes, minlength=grid.sizes[a]))
        parts += [starts + used + len(starts), codes.argsort()]
        listings[a], used = used, used + len(starts) + len(codes)
    return listings, np.concatenate(parts)


@kernel
def _fill(
    codes: Codes, planes: Words, firsts: Ints, zones: Words, zone_starts: Ints, shifts: Ints
) -> None:
    """Set the bits of `planes` and `zones` for these columns."""
    for word in range(planes.shape[1]):
        cells, mark = codes[word * WORD : (word + 1) * WORD], ONE << unsigned(word % WORD)
        for a in range(codes.shape[1]):
            least, most = 1 << 32, 0
            for row in range(len(cells)):
                code = signed(cells[row, a])
                least, most = min(least, code), max(most, code)
                for first in range(firsts[a], firsts[a + 1], BASE + 1):
                    planes[first + code % BASE + 1, word] |= ONE << unsigned(row)
                    code //= BASE
            for first in range(firsts[a], firsts[a + 1], BASE + 1):
                for plane in range(first + 1, min(first + BASE + 1, firsts[a + 1])):
                    planes[plane, word] |= planes[plane - 1, word]
            for zone in range(zone_starts[a], zone_starts[a] + (most >> shifts[a]) + 1):
                zones[zone, 0, word // WORD] |= mark
            for zone in range(zone_starts[a] + (least >> shifts[a]), zone_starts[a + 1]):
                zones[zone, 1, word // WORD] |= mark
