"""Rows as bit planes, 64 to a word, with summaries of which words can hold each range of codes.

Where similar rows are neighbours, the summaries leave a search few words to look at.
"""

from typing import NamedTuple

import numpy as np

from pawlak.engine.bits import NOTHING, ONE, WORD, Words, signed, unsigned
from pawlak.engine.columns import Codes, Rows
from pawlak.engine.compile import kernel
from pawlak.engine.differences import from_flags
from pawlak.engine.grid import Grid, Ints, starts_of

# The summary tells codes apart by this many leading bits.
ZONE_BITS = 5
# The summary says too little of an attribute with more values, so its rows are listed by value.
MOST_UNLISTED_VALUES = 256


class Index(NamedTuple):
    """Attribute a has the planes `firsts[a]:firsts[a + 1]`; a label may follow the attributes.

    Bit w of `zones[zone_starts[a] + z]` says that word w has a code in zone z or above in its first
    half, and one in zone z or below in its second half. `regions` says the same of 64 words at a
    time. If `listings[a]` is not -1, a code's rows begin at `listed[listed[listings[a] + code]]`.
    """

    planes: Words
    firsts: Ints
    zones: Words
    regions: Words
    zone_starts: Ints
    listings: Ints
    listed: Ints
    n_rows: int

    @classmethod
    def of(cls, grid: Grid, labels: Rows | None = None) -> "Index":
        """Index rows in the order that they have."""
        sizes = [*grid.sizes.tolist(), 1 if labels is None else int(labels.max()) + 1]
        bits = np.array([(size - 1).bit_length() for size in sizes], np.int64)
        firsts, zone_starts = starts_of(bits), starts_of(1 << bits.clip(0, ZONE_BITS))
        n_words = -(-len(grid.codes) // WORD)
        planes = np.zeros((n_words, firsts[-1]), np.uint64)
        zones = np.zeros((zone_starts[-1], 2, -(-n_words // WORD)), np.uint64)
        _index(grid.codes, planes, firsts[:-1], zones, zone_starts[:-1])
        if labels is not None:
            _index(labels.reshape(-1, 1), planes, firsts[-2:], zones, zone_starts[-2:])
        summary = (zones, from_flags(zones != 0), zone_starts)
        return cls(planes, firsts, *summary, *_listed_by_value(grid), len(grid.codes))


def _listed_by_value(grid: Grid) -> tuple[Ints, Ints]:
    listings, parts, used = np.full(len(grid.sizes), -1, np.int64), [np.empty(0, np.int64)], 0
    for a in np.flatnonzero(grid.sizes > MOST_UNLISTED_VALUES).tolist():
        codes = grid.codes[:, a]
        starts = starts_of(np.bincount(codes, minlength=grid.sizes[a]))
        parts += [starts + used + len(starts), codes.argsort()]
        listings[a], used = used, used + len(starts) + len(codes)
    return listings, np.concatenate(parts)


@kernel
def _index(codes: Codes, planes: Words, firsts: Ints, zones: Words, zone_starts: Ints) -> None:
    cells = np.zeros(WORD, np.uint64)
    for word in range(len(planes)):
        count, mark = min(WORD, len(codes) - word * WORD), ONE << unsigned(word % WORD)
        for a in range(codes.shape[1]):
            least, most, bits = 1 << 32, 0, firsts[a + 1] - firsts[a]
            for row in range(count):
                code = signed(codes[word * WORD + row, a])
                cells[row], least, most = code, min(least, code), max(most, code)
            for bit in range(bits):
                plane = NOTHING
                for row in range(WORD):
                    plane |= (cells[row] >> unsigned(bit) & ONE) << unsigned(row)
                planes[word, firsts[a] + bit] = plane
            shift = max(bits - ZONE_BITS, 0)
            for zone in range(zone_starts[a], zone_starts[a] + (most >> shift) + 1):
                zones[zone, 0, word // WORD] |= mark
            for zone in range(zone_starts[a] + (least >> shift), zone_starts[a + 1]):
                zones[zone, 1, word // WORD] |= mark
