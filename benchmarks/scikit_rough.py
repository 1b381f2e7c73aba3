"""Times scikit-rough, which needs an interpreter of its own.

Imported, this file starts that interpreter. Run by it, this file does the timing.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np


def time_peer(python, frame, **options):
    """Seconds and reduct length of the peer's greedy heuristic, or None if it fails."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.npy"
        np.save(path, frame.to_numpy(np.int16 if frame.max().max() < 2**15 else np.int32))
        command = [python, __file__, str(path), json.dumps(options)]
        finished = subprocess.run(command, capture_output=True, text=True)
    if finished.returncode:
        print("scikit-rough failed:", finished.stderr.strip().splitlines()[-1:], file=sys.stderr)
        return None
    return json.loads(finished.stdout)


def main(path, options):
    import resource

    from skrough.algorithms.reducts import get_approx_reduct_greedy_heuristic
    from skrough.disorder_measures import conflicts_count, entropy

    resource.setrlimit(resource.RLIMIT_AS, (16 << 30, 16 << 30))
    measure = {"conflicts": conflicts_count, "entropy": entropy}[
        options.pop("measure", "conflicts")
    ]
    options = {"epsilon": 0.0, "seed": 0} | options
    table = np.load(path).astype(np.int64)
    for rows in (table[:200, -20:], table):  # The first pass compiles the peer's kernels.
        start = time.perf_counter()
        found = get_approx_reduct_greedy_heuristic(rows[:, :-1], rows[:, -1], measure, **options)
    print(json.dumps([time.perf_counter() - start, len(found[0].attrs)]))


if __name__ == "__main__":
    main(sys.argv[1], json.loads(sys.argv[2]))
