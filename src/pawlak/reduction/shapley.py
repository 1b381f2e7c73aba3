"""Shapley values: the disorder that an attribute removes, on average over all orders of adding."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pawlak import progress
from pawlak.kernels.runtime.threads import parallel_map
from pawlak.reduction.gauges import Gauge

MOST_EXACT_ATTRIBUTES = 10
FEWEST_ORDERS = 256
ORDERS_AT_ONCE = 16


def shapley_values(gauge: Gauge, seed: int) -> NDArray[np.float64]:
    """Exact for few attributes, and otherwise estimated from random orders."""
    width = len(gauge.relation.data.attributes)
    return _exact(gauge, width) if width <= MOST_EXACT_ATTRIBUTES else _sampled(gauge, width, seed)


def _exact(gauge: Gauge, width: int) -> NDArray[np.float64]:
    def subsets(left: Any, subset: int) -> Iterator[tuple[int, float]]:
        yield subset, gauge.disorder(left)
        for a in range(subset.bit_length(), width):
            progress.report(f"Weighing every set of {width} attributes")
            yield from subsets(gauge.relation.refine(left, [a]), subset | 1 << a)

    disorder = np.array([each for _, each in sorted(subsets(gauge.start, 0))])
    # The share of the orders in which exactly one given set of each size comes first.
    shares = np.array([1 / (width * math.comb(width - 1, size)) for size in range(width)])
    every = np.arange(1 << width)
    lacking = (every[every >> a & 1 == 0] for a in range(width))
    return np.array(
        [
            shares[np.bitwise_count(sets)] @ (disorder[sets] - disorder[sets | 1 << a])
            for a, sets in enumerate(lacking)
        ]
    )


def _sampled(gauge: Gauge, width: int, seed: int) -> NDArray[np.float64]:
    worst, best = gauge.of([]), gauge.of(range(width))
    # Whole rotations of an order put each attribute in each place once, which steadies the mean.
    n_orders, rng = width * math.ceil(FEWEST_ORDERS / width), np.random.default_rng(seed)
    shuffles = [rng.permutation(width).tolist() for _ in range(n_orders // width)]

    def gains(number: int) -> dict[int, float]:
        left, before, found = gauge.start, worst, {}
        for place in range(number, number + width):
            if before <= best:
                break
            attribute = shuffles[number // width][place % width]
            after = gauge.disorder(left := gauge.relation.refine(left, [attribute]))
            before, found[attribute] = after, before - after
        return found

    totals = np.zeros(width)
    for first in range(0, n_orders, ORDERS_AT_ONCE):
        progress.report(f"Weighing attributes: {first / n_orders:.0%}")
        numbers = range(first, min(first + ORDERS_AT_ONCE, n_orders))
        for found in parallel_map(gains, numbers, cells=ORDERS_AT_ONCE * gauge.start.size):
            totals[list(found)] += list(found.values())
    return totals / n_orders
