"""Choosing cuts. A number belongs to the bin below a cut that it equals."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pyarrow as pa

from pawlak.choices import Binning
from pawlak.data.parsing.cleaning import Cleaner
from pawlak.data.parsing.times import DAY, ROUND_STEPS
from pawlak.data.parsing.values import Kind, clean, on_number_line
from pawlak.data.symbols import code_cells
from pawlak.data.weights import evidence_scale
from pawlak.errors import PawlakError
from pawlak.kernels.binning.cuts import LARGEST, Gap, Numbers
from pawlak.kernels.binning.mdl import LabelledNumbers, weighted_gaps, without_label_bits
from pawlak.kernels.partition.columns import Column, Weights
from pawlak.kernels.runtime.compile import LONGEST_UNCOMPILED_AXIS


@dataclass(frozen=True)
class Cutter:
    """Cuts each column by itself. The MD heuristic, which needs all at once, is not done here."""

    method: Binning
    n_bins: int
    decision: Column | None
    weights: Weights | None

    def gaps(self, block: Numbers) -> list[list[Gap]]:
        """The gaps to cut, in ascending order, in each column. A column is a row of `block`."""
        if self.method == "equal-width":
            return [_equal_width(numbers, self.n_bins) for numbers in block]
        decision = None if self.method == "equal-frequency" else self.decision
        if self.weights is not None:
            weights = self.weights * evidence_scale(self.weights)
            return [self._weighted_gaps(numbers, decision, weights) for numbers in block]
        if not decision:
            present = (numbers[: numbers.searchsorted(np.nan)] for numbers in np.sort(block))
            return [_equal_frequency(each, _quantiles(len(each), self.n_bins)) for each in present]
        # In larger parts, a small table would have to wait for the kernels to be compiled.
        step = max(1, LONGEST_UNCOMPILED_AXIS // block.shape[1])
        parts = (block[first : first + step] for first in range(0, len(block), step))
        return [gaps for part in parts for gaps in self._labelled_gaps(part, decision)]

    def _labelled_gaps(self, block: Numbers, decision: Column) -> list[list[Gap]]:
        labelled = LabelledNumbers(block, decision)
        gaps = labelled.gaps()
        if self._is_mdl_final(decision) or all(gaps):
            return gaps
        sizes = enumerate(labelled.sizes())
        targets = {n: _quantiles(size, self.n_bins) for n, size in sizes if not gaps[n]}
        for column, ascending in zip(targets, labelled.sorted_near(targets), strict=True):
            gaps[column] = _equal_frequency(ascending, targets[column])
        return gaps

    def _is_mdl_final(self, decision: Column) -> bool:
        """In "auto", a column that says nothing by itself is still cut: it may matter jointly."""
        return self.method == "mdl" or decision.size == 1

    def _weighted_gaps(
        self, numbers: Numbers, decision: Column | None, weights: Weights
    ) -> list[Gap]:
        order = numbers.argsort()[: np.count_nonzero(numbers == numbers)]
        ascending, weights = numbers[order], weights[order]
        if decision:
            ascending = without_label_bits(ascending, decision)
            gaps = weighted_gaps(ascending, decision._replace(codes=decision.codes[order]), weights)
            if gaps or self._is_mdl_final(decision):
                return gaps
        before = np.append(0, weights.cumsum())
        return _equal_frequency(ascending, _quantiles(before[-1], self.n_bins), before)


def _quantiles(size: float, n_bins: int) -> list[float]:
    count = min(n_bins, math.ceil(size))
    return [number * size / count for number in range(1, count)]


def _equal_frequency(
    ascending: Numbers, targets: list[float], before: Weights | None = None
) -> list[Gap]:
    """Cut at each target, moved to the nearer end of the run of equal values there.

    A target is a number of rows or, given the weight `before` each place, a weight.
    """
    # A view gives plain floats, and for so few targets that is quicker than calling NumPy.
    numbers, places = cast(Sequence[float], ascending.data), set()
    for target in targets:
        place = int(target) if before is None else bisect_right(before, target) - 1
        value, begin, end = numbers[place], place, place + 1
        if begin and numbers[begin - 1] == value:
            begin = bisect_left(numbers, value, 0, begin)
        if end < len(numbers) and numbers[end] == value:
            end = bisect_right(numbers, value, end)
        low, high = (begin, end) if before is None else (before[begin], before[end])
        early = end == len(numbers) or (begin and target - low <= high - target)
        places.add(begin if early else end)
    return [(numbers[place - 1], numbers[place]) for place in sorted(places) if place]


def _equal_width(numbers: Numbers, n_bins: int) -> list[Gap]:
    finite = np.sort(numbers[np.isfinite(numbers)])
    if not len(finite) or finite[0] == finite[-1]:
        return []
    shares = np.arange(1, n_bins) / n_bins
    # A value on an edge goes below it, whichever way rounding moved the edge.
    width = finite[-1] / n_bins - finite[0] / n_bins
    edges = finite[0] * (1 - shares) + finite[-1] * shares + width * 1e-9
    above = finite.searchsorted(edges, "right").clip(1, len(finite) - 1)
    lows = np.maximum(finite[above - 1], edges - width / 100)
    highs = np.minimum(finite[above], edges + width / 100)
    return list(zip(lows.tolist(), highs.tolist(), strict=True))


def cuts_in(gaps: Iterable[Gap], kind: Kind) -> tuple[float, ...]:
    """A short number in each gap. It is the real cut, so what is printed selects the same rows."""
    if kind == "number":
        return tuple(sorted({_round_number(low, high) for low, high in gaps}))
    cuts = (_round_time(max(low, -LARGEST), min(high, LARGEST)) for low, high in gaps)
    return tuple(sorted({cut // DAY * DAY if kind == "date" else cut for cut in cuts}))


def _round_number(low: float, high: float) -> float:
    """The number with the fewest digits in the middle quarter of a gap, or else its lower end."""
    if low < -LARGEST / 2 or high > LARGEST / 2:
        low, high = max(low, -LARGEST), min(high, LARGEST)
        return low if high > -low else math.nextafter(high, low)
    middle, slack = low / 2 + high / 2, high / 8 - low / 8
    if abs(middle) <= slack:
        return 0.0 if low <= 0 < high else low
    # Coarser rounding either leaves the quarter or gives the same number.
    step = 2 * slack or math.ulp(middle)
    fewest = -min(math.ceil(math.log10(step)), math.floor(math.log10(abs(middle))))
    for decimals in range(fewest, fewest + 3):
        if abs((cut := round(middle, decimals)) - middle) <= slack and low <= cut < high:
            return cut
    return low


def _round_time(low: float, high: float) -> float:
    # The gap's ends may be a few bits inside the true values, which are whole microseconds.
    middle = round(low / 2 + high / 2)
    cuts = (float(middle // step * step) for step in ROUND_STEPS)
    return next((cut for cut in cuts if low <= cut < high), float(math.ceil(low)))


def given_cuts(given: Any, kind: Kind, cleaner: Cleaner) -> tuple[float, ...]:
    """A user's cuts, as numbers, times or text, on the number line."""
    try:
        cuts = pa.chunked_array(
            [list(given) if np.iterable(given) and not isinstance(given, str) else [given]]
        )
        if not len(cuts):
            return ()
        values = clean(code_cells(cuts), cleaner)
    except (pa.ArrowException, TypeError, OverflowError):
        values = None
    same_kind = values and values.kind.removesuffix("time") == kind.removesuffix("time")
    if not values or not same_kind or not np.isfinite(values.numbers).all():
        raise PawlakError(f"its cuts must be {kind}s, and {given!r} are not. Give a list of them.")
    return tuple(sorted(set(on_number_line(values.symbols.values).tolist())))
