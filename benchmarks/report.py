"""The whole `pawlak report` process, with no time given to the search for other reducts."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import tables
from benchmarks.measuring import COMMAND, print_header, print_row, process_time

PUBLIC = ["fars", "kddcup99-10pct", "nci9"]


def measure(name, path, page):
    command = [*COMMAND, "report", path, "-o", page, "--time-limit", "0"]
    print_row(name, process_time(command, repeats=2), page.stat().st_size / 1e3)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="a folder of NAME.csv.gz tables")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--columns", type=int, default=30)
    options = parser.parse_args()
    print_header("table", "seconds", "page, kB")
    with tempfile.TemporaryDirectory() as folder:
        path, page = Path(folder) / "table.csv", Path(folder) / "report.html"
        tables.generated(options.rows, options.columns).to_csv(path, index=False)
        measure(f"generated, {options.rows:,} × {options.columns:,}", path, page)
        for name in PUBLIC if options.folder else []:
            measure(name, options.folder / f"{name}.csv.gz", page)


if __name__ == "__main__":
    main()
