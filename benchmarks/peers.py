"""Times scikit-rough and Desbordante, which need an interpreter of their own.

Imported, this file starts that interpreter. Run by it, this file does the timing.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np


def time_peer(python, job, frame, timeout=None, **options):
    """The seconds that a job takes and the size of its answer, or None if it fails or times out."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.npy"
        np.save(path, frame.to_numpy(np.int16 if frame.max().max() < 2**15 else np.int32))
        command = [python, "-P", __file__, job, str(path), json.dumps(options)]
        try:
            done = subprocess.run(
                command, capture_output=True, text=True, timeout=timeout, cwd=folder
            )
        except subprocess.TimeoutExpired:
            return None
    if done.returncode:
        print(f"The peer's {job} failed:", done.stderr.strip().splitlines()[-1:], file=sys.stderr)
        return None
    return json.loads(done.stdout.splitlines()[-1])


def greedy(table, measure="conflicts_count", epsilon=0.0, **options):
    from skrough import disorder_measures
    from skrough.algorithms.reducts import get_approx_reduct_greedy_heuristic as find

    disorder = getattr(disorder_measures, measure)
    return find(table[:, :-1], table[:, -1], disorder, epsilon, seed=0, **options)


def daar(table):
    from skrough.algorithms.reducts import get_approx_reduct_daar_heuristic as find
    from skrough.disorder_measures import entropy

    return len(find(table[:, :-1], table[:, -1], entropy, seed=0)[0].attrs)


def rank(table, trials):
    from skrough.dataprep import prepare_factorized_array, prepare_factorized_vector
    from skrough.disorder_measures import entropy
    from skrough.feature_importance import get_feature_importance

    width = table.shape[1] - 1
    found = greedy(table, "entropy", 0.1, n_reducts=trials, candidates_count=round(width**0.5))
    coded = (*prepare_factorized_array(table[:, :-1]), *prepare_factorized_vector(table[:, -1]))
    return len(get_feature_importance(*coded, list(map(str, range(width))), found, entropy))


def bireducts(table, n, epsilon):
    from skrough.algorithms.bireducts import get_bireduct_greedy_heuristic as find
    from skrough.disorder_measures import entropy

    found = find(table[:, :-1], table[:, -1], entropy, epsilon, n_bireducts=n, seed=0)
    return sum(len(each.attrs) for each in found) / n


def hyfd(table):
    """The minimal dependencies that end in the last column. HyFD finds all the others too."""
    import desbordante
    import pandas as pd

    algorithm = desbordante.fd.algorithms.HyFD()
    algorithm.load_data(table=pd.DataFrame(table).rename(columns=str))
    algorithm.execute(threads=1)  # With more threads it has returned false dependencies.
    return sum(fd.rhs_index == table.shape[1] - 1 for fd in algorithm.get_fds())


JOBS = {
    "reduct": lambda table, **options: len(greedy(table, **options)[0].attrs),
    "daar": daar,
    "rank": rank,
    "bireducts": bireducts,
    "hyfd": hyfd,
}


def main(job, path, options):
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (16 << 30, 16 << 30))
    table = np.load(path).astype(np.int64)
    JOBS[job](table[:: max(1, len(table) // 200), -8:], **options)  # This compiles its kernels.
    start = time.perf_counter()
    size = JOBS[job](table, **options)
    print(json.dumps([time.perf_counter() - start, size]))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], json.loads(sys.argv[3]))
