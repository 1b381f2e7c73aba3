"""Searching an index for many rows, in kernel calls that are short enough for Ctrl-C."""

from collections.abc import Callable

import numpy as np

from pawlak import progress
from pawlak.kernels.partition.columns import Rows
from pawlak.kernels.runtime.threads import parallel_map

# One call has room for this many pairs.
PAIRS_PER_CALL = 1 << 22
# A search for one row may visit every other row, so a large table gets fewer rows in a call.
VISITS_PER_CALL, FEWEST_ROWS_PER_CALL = 1 << 27, 128
# But each call first clears an entry for every label, which enough rows must repay.
LABELS_PER_ROW = 128


def search_in_pieces(
    search: Callable[[Rows], tuple[Rows, Rows]],
    place_of: Rows,
    rows: Rows,
    *,
    most: int,
    n_labels: int,
    longest: int,
) -> tuple[Rows, Rows]:
    """Apply `search` to runs of these rows' places in an index, and join the pairs that it finds.

    A run has at most `longest` rows. `search` must find at most `most` pairs for a row, and the
    same ones however the runs are cut.
    """
    places = np.sort(place_of[rows])
    by_visits = max(
        VISITS_PER_CALL // len(place_of), FEWEST_ROWS_PER_CALL, n_labels // LABELS_PER_ROW
    )
    size = min(longest, PAIRS_PER_CALL // most + 1, by_visits)

    def piece(first: int) -> tuple[Rows, Rows]:
        if first:
            progress.report(f"Comparing rows: {first:,} of {len(rows):,}")
        return search(places[first : first + size])

    found = parallel_map(piece, range(0, len(rows) or 1, size), cells=32 * len(rows))
    ones, others = map(np.concatenate, zip(*found, strict=True))
    return ones, others
