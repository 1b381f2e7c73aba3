"""From a CSV file to a reduct with default settings, beside PyArrow's plain parse of the file."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

import pawlak
from benchmarks import tables
from benchmarks.measuring import best_time, print_header, print_row
from pawlak.formats.reading import read_source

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


def compare(kind, path):
    plain, _ = best_time(lambda: csv.read_csv(path).num_rows)
    reading, _ = best_time(lambda: read_source(path).n_rows)
    whole, length = best_time(lambda: len(pawlak.reduct(pawlak.read(path))))
    print_row(kind, path.stat().st_size / 1e6, plain, reading, whole, whole / plain, length)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=50)
    options = parser.parse_args()
    frame = tables.generated(options.rows, options.columns)
    print_header("cells", "MB", "PyArrow, s", "reading, s", "file to reduct, s", "ratio", "length")
    with tempfile.TemporaryDirectory() as folder:
        for kind, cells in KINDS.items():
            write(path := Path(folder) / "table.csv", frame, cells)
            compare(kind, path)


if __name__ == "__main__":
    main()
