"""Compiling the greedy reduct's scoring on a second core, while the first codes the table."""

import numpy as np

from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Column, Columns
from pawlak.kernels.runtime.compile import LONGEST_UNCOMPILED_AXIS, compile_meanwhile, read_only
from pawlak.kernels.runtime.threads import thread_count
from pawlak.kernels.scoring.disorder import KERNELS, conflicts_left
from pawlak.kernels.scoring.tiles import EXACT_ROWS, Tiles


def prepare_scoring(n_rows: int) -> None:
    """Start on what a greedy reduct of this many rows would otherwise have to wait for."""
    if n_rows > LONGEST_UNCOMPILED_AXIS and thread_count() > 1:
        compile_meanwhile(KERNELS, __name__)


if __name__ == "__main__":
    codes = read_only((np.arange(2 * EXACT_ROWS) % 2).astype(np.uint8))
    conflicts_left(Tiles(Columns.of([Column(codes, 2)], len(codes)), [0]), Cascade.start(codes))
