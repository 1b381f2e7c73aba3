"""Tables larger than a memory budget: peak memory, time, and the columns that each method read."""

import argparse
import json
import os
import resource
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import pawlak
from benchmarks.measuring import print_header, print_row, run
from benchmarks.tables import planted_columns
from pawlak.formats.reading import read_source
from pawlak.kernels.runtime.memory import parse_size

# Rows, columns, budget, and the methods to run under it.
CASES = [
    (4_000_000, 75, "600MB", ["greedy"]),
    (4_000_000, 300, "600MB", ["core", "segment-sig", "ordered", "greedy"]),
    (50_000_000, 100, "3GB", ["segment-sig", "greedy"]),
]
ROW_GROUP = 1_000_000


def write_table(path, n_rows, n_columns):
    """Four values a column. The decision follows the sum of 8 columns, with 5% noise."""
    rng = np.random.default_rng(0)
    schema = pa.schema((name, pa.int8()) for name in [*map("a{}".format, range(n_columns)), "d"])
    with pq.ParquetWriter(path, schema, compression="none", write_statistics=False) as writer:
        for first in range(0, n_rows, ROW_GROUP):
            size = min(ROW_GROUP, n_rows - first)
            cells = np.frombuffer(rng.bytes(size * n_columns), np.int8).reshape(n_columns, size) & 3
            decision = (cells[planted_columns(n_columns)].sum(axis=0) > 12) ^ (
                rng.random(size) < 0.05
            )
            writer.write_table(pa.table([*cells, decision.astype(np.int8)], schema=schema))


def analyse(path, method, memory):
    """What the measured process does."""
    start, read = time.perf_counter(), set()
    source = read_source(path, memory=memory)
    counted = replace(source, fetch=lambda place: read.add(place) or source.fetch(place))
    table = pawlak.DecisionTable(counted, as_is=True)
    found = pawlak.core(table) if method == "core" else pawlak.reduct(table, method)
    print(json.dumps([time.perf_counter() - start, len(read) - 1, found.witnesses]))


def measure(path, method, memory):
    """Run in a process whose data the kernel caps at the budget."""
    command = [sys.executable, "-m", "benchmarks.memory", "--one", path, method, memory]
    cap = (parse_size(memory),) * 2
    # Arrow's allocator would reserve a gigabyte that it never touches, and the cap counts that.
    os.environ["MIMALLOC_ARENA_RESERVE"] = "32MiB"
    printed, peak = run(command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, cap))
    return (*json.loads(printed), peak)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="a share of the rows to use")
    parser.add_argument("--budget", choices=["600MB", "3GB"], help="only the cases with this one")
    parser.add_argument("--one", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one:
        return analyse(*options.one)
    print_header(
        "table", "budget", "method", "peak, MB", "seconds", "columns read",
        "unbounded peak, MB", "times unbounded",
    )  # fmt: skip
    for rows, columns, budget, methods in [
        case for case in CASES if options.budget in (None, case[2])
    ]:
        with tempfile.TemporaryDirectory() as folder:
            path, rows = str(Path(folder) / "table.parquet"), int(rows * options.scale)
            write_table(path, rows, columns)
            for method in methods:
                seconds, read, answer, peak = measure(path, method, budget)
                free_seconds, _, free_answer, free_peak = measure(path, method, "1TB")
                if answer != free_answer:
                    sys.exit(f"{method} gave another answer under the budget")
                shape = f"{rows:,} × {columns}"
                print_row(
                    shape, budget, method, peak, seconds, read, free_peak, seconds / free_seconds
                )
    return None


if __name__ == "__main__":
    main()
