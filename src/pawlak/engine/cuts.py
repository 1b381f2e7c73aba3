"""Where to cut a column of numbers, and the bins that cuts make.

A search gives gaps: pairs of neighbouring values, between which any cut is as good as another.
"""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak import progress
from pawlak.engine import entropy
from pawlak.engine.bits import Words, signed, unsigned
from pawlak.engine.cascade import Cascade
from pawlak.engine.columns import Codes, Column, Rows, code_type
from pawlak.engine.compile import kernel
from pawlak.engine.spill import beside, is_spilled, release
from pawlak.engine.threads import parallel_map

Numbers: TypeAlias = NDArray[np.float64]
Gap: TypeAlias = tuple[float, float]

LARGEST = float(np.finfo(np.float64).max)
MOST_COMPARED_CUTS = 64


def bin_codes(numbers: Numbers, cuts: Sequence[float]) -> Codes:
    """How many cuts lie below each number. NaN gets the code after the last bin's."""
    edges = np.array(cuts, np.float64)
    if len(cuts) > MOST_COMPARED_CUTS:
        return np.append(edges, np.inf).searchsorted(numbers).astype(code_type(len(cuts) + 2))
    codes = np.zeros(len(numbers), np.uint8)
    _count_cuts_below(read_only(numbers), edges, codes)
    return codes


def read_only(numbers: Numbers) -> Numbers:
    """A contiguous view that is always read-only, so that kernels compile for it once."""
    view = np.ascontiguousarray(numbers).view()
    view.flags.writeable = False
    return view


class EntropySplitter:
    """Fayyad and Irani's method: split at the least entropy while that pays for its description."""

    def __init__(self, decision: Column) -> None:
        self._decision = decision
        self._label_mask = (1 << (decision.size - 1).bit_length()) - 1

    def gaps(self, numbers: Numbers) -> tuple[list[Gap], Numbers]:
        """The gaps to cut, and the numbers as they were sorted to find them."""
        # Each label rides in its number's last bits, since a plain sort is 4 times as fast as an
        # indirect one. Numbers that differ only there count as equal.
        mask = unsigned(self._label_mask)
        keys = np.empty(len(numbers), np.float64)
        present = _tag(read_only(numbers), self._decision.codes, mask, keys, keys.view(np.uint64))
        keys = keys[:present]
        keys.sort()
        tagged, places, spans = keys.view(np.uint64), [], [(0, present)]
        while spans:
            begin, end = spans.pop()
            if place := self._worthwhile_split(tagged[begin:end]):
                places.append(begin + place)
                spans += [(begin, begin + place), (begin + place, end)]
        tagged &= ~mask
        return [(float(keys[place - 1]), float(keys[place])) for place in sorted(places)], keys

    def _worthwhile_split(self, tagged: Words) -> int:
        mask, n_log_n = unsigned(self._label_mask), entropy.n_log_n(len(self._decision.codes))
        counts = np.zeros((2, self._decision.size), np.int64)
        place = _least_entropy(tagged, mask, n_log_n, counts)
        if not place:
            return 0
        parts = np.array([counts.sum(axis=0), *counts])
        rows, kinds = parts.sum(axis=1), np.count_nonzero(parts, axis=1)
        whole, left, right = bits = (n_log_n[rows] - n_log_n[parts].sum(axis=1)) / entropy.SCALE
        describing = math.log2(3 ** int(kinds[0]) - 2) - kinds * bits / rows @ [1, -1, -1]
        return place if whole - left - right > math.log2(rows[0] - 1) + describing else 0


def discerning_gaps(columns: Sequence[Numbers], cascade: Cascade) -> list[list[Gap]]:
    """Nguyen's MD heuristic: keep taking the cut that tells the most conflicting pairs apart."""
    gaps: list[list[Gap]] = [[] for _ in columns]

    def ascending(numbers: Numbers) -> Rows:
        present = cascade.rows[~np.isnan(numbers[cascade.rows])]
        return beside(numbers, present[numbers[present].argsort()])

    orders = parallel_map(ascending, columns, cells=_shared_cells(columns, cascade))
    for numbers in columns:
        cascade = cascade.refine([Column(bin_codes(numbers, []), 2)])
        release(numbers)
    while cascade and columns:
        progress.report(f"Choosing cuts: {len(cascade.rows):,} rows are still undecided")
        offers = _best_cuts(columns, orders, cascade)
        best = max(range(len(columns)), key=lambda column: offers[column][0])
        discerned, low, high = offers[best]
        if not discerned:
            break
        # Rows already decided may lie in between, and must not fall on a side by chance.
        between = np.unique(columns[best][(low <= columns[best]) & (columns[best] <= high)])
        low, high = between[len(between) // 2 - 1 :][:2].tolist()
        gaps[best].append((low, high))
        cascade = cascade.refine([Column(bin_codes(columns[best], [low]), 3)])
    return [sorted(each) for each in gaps]


def _best_cuts(
    columns: Sequence[Numbers], orders: list[Rows], cascade: Cascade
) -> list[tuple[int, float, float]]:
    segments = cascade.segment_starts()
    segment_of = np.full(len(cascade.labels), -1, np.int32)
    segment_of[cascade.rows] = np.arange(len(segments) - 1).repeat(np.diff(segments))
    task_of = cascade.starts.searchsorted(segments[:-1], "right") - 1
    rivals = cascade.sizes[task_of].astype(np.int64) - np.diff(segments)

    def best_cut(column: int) -> tuple[int, float, float]:
        rows = orders[column][segment_of[orders[column]] >= 0]
        numbers = columns[column][rows]
        release(columns[column])
        release(orders[column])
        if not is_spilled(orders[column]):
            orders[column] = rows
        return _most_discerning(numbers, segment_of[rows], task_of, rivals)

    return parallel_map(best_cut, range(len(columns)), cells=_shared_cells(columns, cascade))


def _shared_cells(columns: Sequence[Numbers], cascade: Cascade) -> int:
    """Columns that had to go to disk are taken one at a time."""
    return 0 if any(map(is_spilled, columns)) else len(cascade.rows) * len(columns)


@kernel
def _count_cuts_below(numbers: Numbers, cuts: Numbers, codes: Codes) -> None:
    for first in range(0, len(numbers), 2048):
        block, counts = numbers[first : first + 2048], codes[first : first + 2048]
        for row in range(len(block)):
            counts[row] = block[row] != block[row]
        for cut in cuts:
            for row in range(len(block)):
                counts[row] += not block[row] <= cut


@kernel
def _tag(numbers: Numbers, labels: Codes, mask: int, keys: Numbers, bits: Words) -> int:
    present = unsigned(0)
    for row in range(len(numbers)):
        if numbers[row] == numbers[row]:
            keys[present] = max(-LARGEST, min(numbers[row] + 0.0, LARGEST))
            bits[present] = bits[present] & ~mask | labels[row]
            present += unsigned(1)
    return int(signed(present))


@kernel
def _least_entropy(
    tagged: Words, mask: int, n_log_n: NDArray[np.int64], counts: NDArray[np.int64]
) -> int:
    """The place of the best split, or 0. `counts` is left with each side's labels."""
    left, right, size = counts[0], counts[1], len(tagged)
    for key in tagged:
        right[key & mask] += 1
    best, least, within = 0, 0, 0
    for place in range(1, size):
        label = tagged[unsigned(place - 1)] & mask
        on_left, on_right = unsigned(left[label]), unsigned(right[label] - 1)
        left[label], right[label] = on_left + unsigned(1), on_right
        within += n_log_n[on_left + unsigned(1)] - n_log_n[on_left]
        within -= n_log_n[on_right + unsigned(1)] - n_log_n[on_right]
        left_over = n_log_n[unsigned(place)] + n_log_n[unsigned(size - place)] - within
        differs = (tagged[unsigned(place)] ^ tagged[unsigned(place - 1)]) > mask
        if (left_over < least or not best) and differs:
            best, least = place, left_over
    for place in range(best, size - 1):
        left[tagged[place] & mask] -= 1
        right[tagged[place] & mask] += 1
    return best


@kernel
def _most_discerning(
    numbers: Numbers,
    segments: NDArray[np.int32],
    task_of: NDArray[np.intp],
    rivals: NDArray[np.int64],
) -> tuple[int, float, float]:
    """Sweep a cut up the sorted rows. `rivals` counts a segment's conflicting rows."""
    left_in_task, left_in_segment = (
        np.zeros(len(task_of), np.int64),
        np.zeros(len(task_of), np.int64),
    )
    discerned, best = 0, (0, 0.0, 0.0)
    for place in range(len(numbers) - 1):
        segment = segments[place]
        task = task_of[segment]
        discerned += rivals[segment] - 2 * (left_in_task[task] - left_in_segment[segment])
        left_in_task[task] += 1
        left_in_segment[segment] += 1
        if discerned > best[0] and numbers[place] < numbers[place + 1]:
            best = (discerned, numbers[place], numbers[place + 1])
    return best
