"""How long commands take with nothing cached, against the bare import of the dependencies."""

import argparse
import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.measuring import BARE_IMPORT, COMMAND, compile_bytecode, print_header, print_row
from benchmarks.tables import generated
from pawlak.kernels.runtime.compile import ALWAYS_COMPILE

# A command, the table's rows, and the most times the bare import that the command should take.
JOBS = [
    (["reduce"], 300, 3),
    (["rules", "--method", "value-reduction"], 300, 3),
    (["rules"], 300, 3),
    (["select"], 300, 3),
    (["report"], 1000, 25),
]
N_COLUMNS, LARGE_TABLE = 12, (200_000, 30)


def children_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def first_and_second(command, folder, clock):
    """The seconds of a run with an empty cache, and of the run after it."""
    seconds = []
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache, ALWAYS_COMPILE: ""}
        for _ in range(2):
            start = clock()
            subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
            seconds.append(clock() - start)
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=1, help="take the least of this many")
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    options = parser.parse_args()
    clock = children_time if options.cpu else time.perf_counter
    compile_bytecode()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")

        def least(command, repeats=options.repeats):
            runs = [first_and_second(command, folder, clock) for _ in range(repeats)]
            return [min(each) for each in zip(*runs, strict=True)]

        bare, _ = least(BARE_IMPORT, 3)
        print(f"The bare import: {bare:.2f} s")
        print_header("command", "rows", "first run, s", "times the import", "target", "second, s")
        for words, n_rows, target in JOBS:
            generated(n_rows, N_COLUMNS).to_csv(path, index=False)
            first, second = least([*COMMAND, *words, path])
            print_row(" ".join(words), n_rows, first, first / bare, target, second)
        generated(*LARGE_TABLE).to_csv(path, index=False)
        first, second = least([*COMMAND, "reduce", path])
        print(f"\nreduce on {LARGE_TABLE[0]:,} rows: {first:.1f} s, and then {second:.1f} s")
        print(f"So compiling took about {first - second:.1f} s, and the target is 5 s")


if __name__ == "__main__":
    main()
