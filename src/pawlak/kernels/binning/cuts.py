"""Where to cut a column of numbers, and the bins that cuts make.

A search gives gaps: pairs of neighbouring values, between which any cut is as good as another.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak import progress
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import NO_WEIGHTS, Codes, Column, Rows, Weights, code_type
from pawlak.kernels.runtime.compile import kernel, read_only
from pawlak.kernels.runtime.spill import is_spilled, release, spill_like
from pawlak.kernels.runtime.threads import parallel_map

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


def discerning_gaps(columns: Sequence[Numbers], cascade: Cascade) -> list[list[Gap]]:
    """Nguyen's MD heuristic: keep taking the cut that tells the most conflicting pairs apart."""
    gaps: list[list[Gap]] = [[] for _ in columns]

    def ascending(numbers: Numbers) -> Rows:
        present = cascade.rows[~np.isnan(numbers[cascade.rows])]
        return spill_like(numbers, present[numbers[present].argsort()])

    orders = parallel_map(ascending, columns, cells=_shared_cells(columns, cascade))
    for numbers in columns:
        cascade = cascade.refine([Column(bin_codes(numbers, []), 2)])
        release(numbers)
    while cascade and columns:
        progress.report(f"Choosing cuts: {len(cascade.rows):,} rows are still undecided")
        candidates = _best_cuts(columns, orders, cascade)
        best = max(range(len(columns)), key=lambda column: candidates[column][0])
        discerned, low, high = candidates[best]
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
) -> list[tuple[float, float, float]]:
    """For each column: the pairs that its best cut tells apart, and the values on each side.

    `orders` has each column's rows in ascending order. Decided rows are removed from it.
    """
    segments = cascade.segment_starts()
    segment_of = np.full(len(cascade.labels), -1, np.int32)
    segment_of[cascade.rows] = np.arange(len(segments) - 1).repeat(np.diff(segments))
    task_of = cascade.starts.searchsorted(segments[:-1], "right") - 1
    sizes, bounds = cascade.segment_weights()
    rivals = np.add.reduceat(sizes, bounds[:-1])[task_of] - sizes

    def best_cut(column: int) -> tuple[float, float, float]:
        rows = orders[column][segment_of[orders[column]] >= 0]
        numbers = columns[column][rows]
        release(columns[column])
        release(orders[column])
        if not is_spilled(orders[column]):
            orders[column] = rows
        weights = NO_WEIGHTS if cascade.weights is None else cascade.weights[rows]
        return _most_discerning(numbers, segment_of[rows], weights, task_of, rivals)

    return parallel_map(best_cut, range(len(columns)), cells=_shared_cells(columns, cascade))


def _shared_cells(columns: Sequence[Numbers], cascade: Cascade) -> int:
    """The job's size for `parallel_map`: 0 for columns on disk, which go one at a time."""
    return 0 if any(map(is_spilled, columns)) else len(cascade.rows) * len(columns)


@kernel
def _count_cuts_below(numbers: Numbers, cuts: Numbers, codes: Codes) -> None:
    """Fill in `codes` as `bin_codes` defines them, by comparing with every cut."""
    for first in range(0, len(numbers), 2048):
        block, counts = numbers[first : first + 2048], codes[first : first + 2048]
        for row in range(len(block)):
            counts[row] = block[row] != block[row]
        for cut in cuts:
            for row in range(len(block)):
                counts[row] += not block[row] <= cut


@kernel
def _most_discerning(
    numbers: Numbers,
    segments: NDArray[np.int32],
    weights: Weights,
    task_of: NDArray[np.intp],
    rivals: Weights,
) -> tuple[float, float, float]:
    """Find the cut in sorted numbers that tells the most conflicting pairs apart.

    Return their weight, and the numbers on each side. `segments` has each row's segment, and
    `rivals` the weight of the rows in a segment's task that have other labels.
    """
    left_in_task, left_in_segment = np.zeros(len(task_of)), np.zeros(len(task_of))
    discerned, best = 0.0, (0.0, 0.0, 0.0)
    for place in range(len(numbers) - 1):
        segment, weight = segments[place], weights[place] if len(weights) else 1
        task = task_of[segment]
        discerned += weight * (
            rivals[segment] - 2 * (left_in_task[task] - left_in_segment[segment])
        )
        left_in_task[task] += weight
        left_in_segment[segment] += weight
        if discerned > best[0] and numbers[place] < numbers[place + 1]:
            best = (discerned, numbers[place], numbers[place + 1])
    return best
