"""From a CSV file to a reduct with default settings, beside the plain parse of the file."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

import pawlak
from benchmarks import tables
from benchmarks.measuring import print_header, print_row
from pawlak.formats.reading import read_source

SHAPES = ["1000000x50", "2000x5000", "200x50000", "100x10000", "100x1000"]
QUICK_SHAPES = ["200000x50", "100x10000", "100x1000"]
WORDS = np.array(["low", "medium", "high", "unknown"])
KINDS = {
    "small integers": lambda codes, rng: codes,
    "words": lambda codes, rng: WORDS[codes],
    "floats": lambda codes, rng: (codes + rng.random(len(codes))).round(5),
}


def write(path, frame, cells):
    rng = np.random.default_rng(0)
    columns = {name: pa.array(cells(frame[name].to_numpy(), rng)) for name in frame.columns[:-1]}
    options = csv.WriteOptions(quoting_style="none", quoting_header="none")
    csv.write_csv(pa.table(columns | {"d": frame["d"].to_numpy()}), path, options)


def least_seconds(jobs, clock, repeats):
    """Each job's best time. They take turns, so a busy spell does not fall on one alone."""
    seconds = [[] for _ in jobs]
    for _ in range(repeats):
        for job, own in zip(jobs, seconds, strict=True):
            start = clock()
            job()
            own.append(clock() - start)
    return map(min, seconds)


def compare(path, is_wide, clock, repeats):
    """The seconds of PyArrow, of pandas, of our reading and of it all, and the ratio."""
    jobs = [
        lambda: csv.read_csv(path),
        lambda: read_source(path),
        lambda: pawlak.reduct(pawlak.read(path)),
    ]
    # On a long file pandas is several times as slow as PyArrow, and only adds to the wait.
    if is_wide:
        jobs.append(lambda: pd.read_csv(path))
    arrow, reading, whole, *others = least_seconds(jobs, clock, repeats)
    return arrow, *(others or [""]), reading, whole, whole / min([arrow, *others])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", help="rows and columns, such as 100x10000")
    parser.add_argument("--quick", action="store_true", help="small shapes: under 2 minutes")
    parser.add_argument("--repeats", type=int, default=3, help="take the least of this many")
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    options = parser.parse_args()
    clock = time.process_time if options.cpu else time.perf_counter
    seconds = ("PyArrow, s", "pandas, s", "reading, s", "file to reduct, s")
    print_header("shape", "cells", "MB", *seconds, "times the quicker parse")
    with tempfile.TemporaryDirectory() as folder:
        for shape in options.shapes or (QUICK_SHAPES if options.quick else SHAPES):
            n_rows, n_columns = map(int, shape.split("x"))
            frame = tables.generated(n_rows, n_columns)
            for kind, cells in KINDS.items():
                write(path := Path(folder) / "table.csv", frame, cells)
                figures = compare(path, n_columns > n_rows, clock, options.repeats)
                print_row(f"{n_rows:,} x {n_columns:,}", kind, path.stat().st_size / 1e6, *figures)


if __name__ == "__main__":
    main()
