"""Difference sets, the attributes on which two rows differ, as bits of 64-bit words.

A family of sets is an array with a line for each set. Attribute a is bit a % 64 of word a // 64.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Codes, Column, Rows
from pawlak.kernels.partition.splitting import bits_of
from pawlak.kernels.runtime.bits import ONE, WORD, Words, independent, signed, unsigned
from pawlak.kernels.runtime.compile import kernel
from pawlak.kernels.runtime.spill import gather
from pawlak.kernels.runtime.threads import parallel_map
from pawlak.kernels.runtime.whole_arrays import append_if

# To sift is to drop the sets that contain a known set. This many are sifted at a time, and the
# batch is compacted after every few known sets.
BATCH = 512
SIFTS_PER_COMPACTION = 8
MOST_WORDS_AT_ONCE = 1 << 20


def n_words(n_attributes: int) -> int:
    """How many words a set of these attributes takes."""
    return max(1, -(-n_attributes // WORD))


def set_of(attributes: Iterable[int], n_attributes: int) -> Words:
    """One set, from its members."""
    flags = np.zeros(n_attributes, np.bool_)
    flags[list(attributes)] = True
    return from_flags(flags)


def from_flags(flags: NDArray[np.bool_]) -> Words:
    """Sets, from a flag for each attribute along the last axis."""
    packed = np.zeros((*flags.shape[:-1], 8 * n_words(flags.shape[-1])), np.uint8)
    packed[..., : -(-flags.shape[-1] // 8)] = np.packbits(flags, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def to_flags(sets: Words) -> NDArray[np.bool_]:
    """A flag for each bit of each set."""
    octets = np.ascontiguousarray(sets).view(np.uint8)
    return np.unpackbits(octets, axis=-1, bitorder="little").view(np.bool_)


def members(one_set: Words) -> list[int]:
    """A set's attributes, in ascending order."""
    found: list[int] = np.flatnonzero(to_flags(one_set)).tolist()
    return found


def sizes(sets: Words) -> NDArray[np.int64]:
    """How many attributes each set has."""
    counts: NDArray[np.int64] = np.bitwise_count(sets).sum(axis=-1, dtype=np.int64)
    return counts


@dataclass(frozen=True, eq=False)
class Planes:
    """Rows as bit planes: `bits[word, plane, row]` holds that bit of 64 attributes' codes.

    Two rows' difference set is then the OR, over the planes, of the XOR of their words.
    """

    bits: Words

    @classmethod
    def of(cls, columns: Sequence[Column], rows: Rows) -> "Planes":
        """The planes of these rows, which are numbered from 0 in the order given."""
        depth = max([1, *map(bits_of, columns)])
        bits = np.zeros((n_words(len(columns)), depth, len(rows)), np.uint64)
        wanted = rows.astype(np.intp)
        for attribute, column in enumerate(columns):
            planes = bits[attribute // WORD, : bits_of(column)]
            _spread(gather(column.codes, wanted), planes, attribute % WORD)
        return cls(bits)

    def take(self, rows: NDArray[np.integer]) -> "Planes":
        """The planes of some of the rows, in the order given."""
        return Planes(self.bits.take(rows, axis=2))

    def differences(self, ones: NDArray[np.integer], others: NDArray[np.integer]) -> Words:
        """The difference set of each pair `ones[i]`, `others[i]`."""
        differing = self.bits.take(ones, axis=2) ^ self.bits.take(others, axis=2)
        return np.ascontiguousarray(np.bitwise_or.reduce(differing, axis=1).T)


class ConflictingPairs:
    """Compares each row r with the rows `begins[r]:ends[r]`, a batch of pairs at a time."""

    def __init__(self, planes: Planes, begins: Rows, ends: Rows) -> None:
        self._bits, self._begins, self._ends, self._row = planes.bits, begins, ends, 0
        self._before = np.concatenate([[0], (ends - begins).cumsum(dtype=np.int64)])
        self.total, self.compared = int(self._before[-1]), 0

    @property
    def share_done(self) -> float:
        """The share of the pairs that have been compared."""
        return self.compared / self.total if self.compared < self.total else 1

    def sift(self, n_pairs: int, known: Words) -> Words:
        """Compare about `n_pairs` more pairs. Return the difference sets that hold no known set."""
        n_pairs = min(n_pairs, MOST_WORDS_AT_ONCE // len(self._bits))
        marks = self._before.searchsorted(self.compared + np.arange(1, 5) * n_pairs // 4)
        cuts = [self._row, *marks.clip(self._row + 1, len(self._begins)).tolist()]

        def sift_rows(span: slice) -> Words:
            return _sift_pairs(self._bits, span.start, self._begins[span], self._ends[span], known)

        spans = [slice(*each) for each in pairwise(dict.fromkeys(cuts))]
        self._row, self.compared = cuts[-1], int(self._before[cuts[-1]])
        return np.concatenate(parallel_map(sift_rows, spans, cells=n_pairs // 2))


def minimal_sets(sets: Words) -> Words:
    """Absorption: the distinct sets that contain no other, the smallest first."""
    order = np.lexsort((*sets.T, sizes(sets)))
    ordered = sets[order]
    distinct = np.ones(len(sets), np.bool_)
    distinct[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    ordered = ordered[distinct]
    # Only a smaller set can absorb, so each size is sifted against all that is kept so far.
    kept = ordered[:0]
    for same_size in np.split(ordered, np.flatnonzero(np.diff(sizes(ordered))) + 1):
        kept = np.concatenate([kept, without_supersets(same_size, kept)])
    return kept


def without_supersets(sets: Words, known: Words) -> Words:
    """The sets that contain no known set, in their own order."""
    if not len(sets) or not len(known):
        return sets
    step = max(BATCH, (1 << 26) // known.size)
    parts = [sets[first : first + step] for first in range(0, len(sets), step)]
    sifted = parallel_map(lambda part: _sift_sets(part, known), parts, cells=len(sets) * len(known))
    return np.concatenate(sifted)


@kernel
def _spread(codes: Codes, planes: Words, bit: int) -> None:
    """Store bit p of each row's code in `planes[p]`, at the attribute's `bit`."""
    for plane in range(len(planes)):
        for row in independent(len(codes)):
            planes[plane, row] |= (unsigned(codes[row]) >> unsigned(plane) & ONE) << unsigned(bit)


@kernel
def _sift(batch: Words, count: int, known: Words, kept: Words, n_kept: int) -> int:
    """Append to `kept` the sets in `batch[:, :count]` that contain no known set.

    `n_kept` sets are there already, and their new number is returned.
    """
    width = len(batch)
    # Bit k of `lacks[place]` says that the set lacks part of the k-th known set of this round.
    lacks, lacks_all = np.empty(count, np.uint64), unsigned((1 << SIFTS_PER_COMPACTION) - 1)
    wanted = np.empty(SIFTS_PER_COMPACTION, np.uint64)
    for first in range(0, len(known), SIFTS_PER_COMPACTION):
        for word in range(width):
            for k in range(SIFTS_PER_COMPACTION):
                wanted[k] = known[min(first + k, len(known) - 1), word]
            carried = unsigned(-1 if word else 0)
            for place in independent(count):
                absent, flags = ~batch[word, place], lacks[place] & carried
                for k in range(SIFTS_PER_COMPACTION):
                    flags |= unsigned(wanted[k] & absent != 0) << unsigned(k)
                lacks[place] = flags
        left = 0
        for word in range(width):
            line, left = batch[word], 0
            for place in independent(count):
                left = append_if(line, left, line[place], lacks[place] == lacks_all)
        count = left
        if not count:
            break
    for word in range(width):
        free = kept[n_kept:]
        for place in independent(count):
            free[place, word] = batch[word, place]
    return n_kept + count


@kernel
def _sift_sets(sets: Words, known: Words) -> Words:
    """Return the sets that contain no known set."""
    width = sets.shape[1]
    batch, kept, n_kept = np.empty((width, BATCH), np.uint64), np.empty_like(sets), signed(0)
    for first in range(0, len(sets), BATCH):
        count = min(BATCH, len(sets) - first)
        part = sets[first:]
        for word in range(width):
            for place in independent(count):
                batch[word, place] = part[place, word]
        n_kept = _sift(batch, count, known, kept, n_kept)
    return kept[:n_kept]


@kernel
def _sift_pairs(bits: Words, first_row: int, begins: Rows, ends: Rows, known: Words) -> Words:
    """Return the difference sets that contain no known set, for some rows' pairs.

    Row `first_row + i` is paired with each of the rows `begins[i]:ends[i]`.
    """
    width, depth, n_pairs = bits.shape[0], bits.shape[1], 0
    for row in range(len(begins)):
        n_pairs += signed(ends[row] - begins[row])
    batch, count = np.empty((width, BATCH), np.uint64), signed(0)
    kept, n_kept = np.empty((n_pairs, width), np.uint64), signed(0)
    for row in range(len(begins)):
        other = signed(begins[row])
        while other < ends[row]:
            run = min(BATCH - count, ends[row] - other)
            for word in range(width):
                targets = batch[word, count:]
                for plane in range(depth):
                    own, carried = bits[word, plane, first_row + row], unsigned(-1 if plane else 0)
                    others = bits[word, plane, other:]
                    for step in independent(run):
                        targets[step] = targets[step] & carried | own ^ others[step]
            other, count = other + run, count + run
            if count == BATCH:
                n_kept, count = _sift(batch, count, known, kept, n_kept), signed(0)
    return kept[: _sift(batch, count, known, kept, n_kept)]
