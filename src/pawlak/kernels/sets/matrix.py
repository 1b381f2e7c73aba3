"""Discernibility matrices: difference sets stored for some of the pairs of rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from pawlak import progress
from pawlak.kernels.partition.columns import Labels, Rows
from pawlak.kernels.runtime.bits import WORD, Words, bit_count, lowest_bit, unsigned
from pawlak.kernels.runtime.compile import kernel
from pawlak.kernels.runtime.threads import parallel_map
from pawlak.kernels.sets.differences import Planes, minimal_sets, without_supersets

Places: TypeAlias = NDArray[np.int64]
Outcome = TypeVar("Outcome")

WORDS_PER_CALL = 1 << 21


@dataclass(frozen=True, eq=False)
class Pairs:
    """The pairs that a matrix stores. Line i pairs `rows[i]` with each of `rows[firsts[i]:]`.

    The last rows may have no line. A cell stays empty unless both `labels` and `decisions`,
    which follow `rows`, tell its two rows apart.
    """

    rows: Rows
    firsts: Places
    labels: Labels
    decisions: Labels

    @cached_property
    def starts(self) -> Places:
        """Where each line begins among the cells, and then where the last one ends."""
        return np.concatenate([[0], np.cumsum(len(self.rows) - self.firsts, dtype=np.int64)])

    @property
    def count(self) -> int:
        """How many cells are stored."""
        return int(self.starts[-1])

    def fill(self, planes: Planes) -> Words:
        """Compute every stored cell, line after line. `planes` are those of `rows`."""
        cells = np.empty((self.count, len(planes.bits)), np.uint64)
        layout = self.firsts, self.starts, self.labels, self.decisions
        self._in_pieces(
            "Filling the matrix",
            planes,
            lambda begin, end: _fill(begin, end, planes.bits, *layout, cells),
        )
        return cells

    def singletons(self, planes: Planes, cells: Words) -> dict[int, tuple[int, int]]:
        """Map each attribute that is some cell's only member to the first such pair of rows."""
        return self._earliest(
            self._in_pieces(
                "Searching the matrix",
                planes,
                lambda begin, end: _singletons(begin, end, self.firsts, self.starts, cells),
            )
        )

    def singletons_by_pivot(self, planes: Planes, pivot: int) -> dict[int, tuple[int, int]]:
        """As `singletons`, among the rows with a line, from their entries against a pivot row."""
        lines = np.arange(len(self.firsts))
        entries = np.ascontiguousarray(planes.differences(lines, np.full_like(lines, pivot)).T)
        return self._earliest(
            self._in_pieces(
                "Comparing entries against the pivot",
                planes,
                lambda begin, end: _singletons_by_pivot(
                    begin, end, self.firsts, entries, planes.bits
                ),
            )
        )

    def _in_pieces(
        self, step: str, planes: Planes, work: Callable[[int, int], Outcome]
    ) -> list[Outcome]:
        """Work on runs of lines, each short enough not to keep Ctrl-C waiting."""
        width = len(planes.bits)
        cuts = self.starts.searchsorted(np.arange(0, self.count, max(1, WORDS_PER_CALL // width)))

        def piece(lines: tuple[int, int]) -> Outcome:
            progress.report(f"{step}: {self.starts[lines[0]] / self.count:.0%}")
            return work(*lines)

        progress.report(step)
        bounds = sorted({*cuts.tolist(), len(self.firsts)})
        return parallel_map(piece, list(pairwise(bounds)), cells=self.count * width)

    def _earliest(self, pieces: list[Places]) -> dict[int, tuple[int, int]]:
        """Merge the pairs that the pieces found, keeping the first for each attribute."""
        return {
            attribute: (int(self.rows[found[attribute, 0]]), int(self.rows[found[attribute, 1]]))
            for found in reversed(pieces)
            for attribute in np.flatnonzero(found[:, 0] >= 0).tolist()
        }


def absorb(cells: Words) -> Words:
    """The distinct cells that are not empty and contain no other."""
    kept, done = cells[:0], 0
    while done < len(cells):
        progress.report(f"Absorbing: {done / len(cells):.0%}, {len(kept):,} sets kept")
        # Batches grow, since the first few sets absorb most of the others before they are sorted.
        batch = cells[done : done + min(max(done, 1 << 10), 1 << 18)]
        new = minimal_sets(without_supersets(batch[batch.any(axis=1)], kept))
        kept, done = np.concatenate([without_supersets(kept, new), new]), done + len(batch)
    return kept


@kernel
def _fill(
    begin: int, end: int, bits: Words, firsts: Places, starts: Places, labels: Labels,
    decisions: Labels, cells: Words,
) -> None:  # fmt: skip
    """Fill in the cells of the lines `begin:end`."""
    width, depth, n_rows = bits.shape
    differing = np.empty(n_rows, np.uint64)
    for line in range(begin, end):
        first, label, decision = firsts[line], labels[line], decisions[line]
        length, source, target = unsigned(n_rows - first), unsigned(first), unsigned(starts[line])
        for word in range(width):
            differing[:length] = 0
            for plane in range(depth):
                own = bits[word, plane, line]
                for step in range(length):
                    differing[step] |= own ^ bits[word, plane, source + step]
            for step in range(length):
                wanted = (labels[source + step] != label) & (decisions[source + step] != decision)
                cells[target + step, word] = differing[step] if wanted else unsigned(0)


@kernel
def _singletons(begin: int, end: int, firsts: Places, starts: Places, cells: Words) -> Places:
    """For each attribute, the first pair in lines `begin:end` that differs only on it, or -1."""
    width = cells.shape[1]
    found = np.full((width * WORD, 2), -1, np.int64)
    for line in range(begin, end):
        own = cells[starts[line] : starts[line + 1]]
        for step in range(len(own)):
            size = bit_count(own[step, 0])
            for word in range(1, width):
                size += bit_count(own[step, word])
            if size == 1:
                _record_pair(found, own[step], line, firsts[line] + step)
    return found


@kernel
def _singletons_by_pivot(
    begin: int, end: int, firsts: Places, entries: Words, bits: Words
) -> Places:
    """As `_singletons`, from each row's difference set against the pivot (`entries`).

    Two rows differ wherever just one differs from the pivot, and agree where neither does.
    """
    width, n_lines = entries.shape
    found = np.full((width * WORD, 2), -1, np.int64)
    distance, entry = np.empty(n_lines, np.int64), np.empty(width, np.uint64)
    for one in range(begin, end):
        first, length = firsts[one], n_lines - firsts[one]
        distance[:length] = 0
        for word in range(width):
            own, others = entries[word, one], entries[word, first:]
            for step in range(length):
                distance[step] += bit_count(own ^ others[step])
        for step in range(length):
            # One entry is the other plus an attribute, either way round; or the two are equal.
            if distance[step] <= 1:
                other, size = first + step, 0
                for word in range(width):
                    shared = entries[word, one] & entries[word, other]
                    entry[word] = entries[word, one] ^ entries[word, other]
                    for plane in range(bits.shape[1]):
                        entry[word] |= shared & (bits[word, plane, one] ^ bits[word, plane, other])
                    size += bit_count(entry[word])
                if size == 1:
                    _record_pair(found, entry, one, other)
    return found


@kernel
def _record_pair(found: Places, singleton: Words, one: int, other: int) -> None:
    """Keep the first pair that differs on this one attribute."""
    for word in range(len(singleton)):
        if singleton[word]:
            attribute = word * WORD + lowest_bit(singleton[word])
            if found[attribute, 0] < 0:
                found[attribute, 0], found[attribute, 1] = one, other
