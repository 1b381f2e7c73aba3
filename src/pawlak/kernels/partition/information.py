"""n log2 n in fixed point. Entropies are sums of these terms.

It is rounded to units of 1 / SCALE bits. Whole numbers add up the same in any order, so ties do not
depend on the order of the rows.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Ints

SCALE = 1 << 24
BLOCK = 1 << 16


def n_log_n(counts: NDArray[Any]) -> NDArray[np.float64]:
    """Return n log2 n, in units of 1 / SCALE, for each count or weight n."""
    bits: NDArray[np.float64] = counts * np.log2(np.where(counts > 0, counts, 1))
    return np.floor(bits * SCALE + 0.5)


@lru_cache(maxsize=2)
def n_log_n_table(largest: int) -> Ints:
    """Return `n_log_n` of every n from 0 to `largest`, as integers."""
    table = np.empty(largest + 1, np.int64)
    for first in range(0, largest + 1, BLOCK):
        table[first : first + BLOCK] = n_log_n(np.arange(first, min(first + BLOCK, largest + 1)))
    return table
