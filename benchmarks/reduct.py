"""One reduct and the core, beside scikit-rough; then the command's start-up and memory."""

import argparse
import tracemalloc
from pathlib import Path

import pawlak
from benchmarks import tables
from benchmarks.measuring import (
    BARE_IMPORT,
    COMMAND,
    best_time,
    print_header,
    print_ratios,
    print_row,
    process_time,
    run,
)
from benchmarks.peers import time_peer

GENERATED = [
    (100_000, 100, "mixed"),
    (200_000, 200, "skewed"),
    (500_000, 60, "correlated"),
    (1_000_000, 50, "uniform"),
    (1_000_000, 30, "mixed"),
    (2_000, 5_000, "uniform"),
    (100_000, 1_000, "correlated"),
    (100_000, 5_000, "uniform"),
]


def large_tables(folder):
    for name in ("letter", "connect-4", "fars"):
        yield name, tables.public(folder, name)
    for rows, columns, kind in GENERATED:
        yield f"{kind}, {rows:,} × {columns:,}", tables.generated(rows, columns, kind)


def working_memory(frame):
    """The most that a reduct allocates, codes included, in bytes a row."""
    tracemalloc.start()
    pawlak.reduct(pawlak.DecisionTable(frame, as_is=True))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / len(frame)


def compare(name, frame, peer):
    def table():
        return pawlak.DecisionTable(frame, as_is=True)

    greedy, found = best_time(lambda: pawlak.reduct(table()))
    segment, _ = best_time(lambda: pawlak.reduct(table(), "segment-sig"))
    core, _ = best_time(lambda: pawlak.core(table()))
    theirs, length = (peer and time_peer(peer, "reduct", frame)) or (None, "-")
    ratio = theirs and theirs / greedy
    lengths = f"{len(found)} / {length}"
    print_row(
        name, greedy, segment, core, theirs or "-", ratio or "-", lengths, working_memory(frame)
    )
    return ratio


def time_command(folder):
    reduce = [*COMMAND, "reduce", str(folder / "mushroom.csv.gz")]
    bare = process_time(BARE_IMPORT)
    warm = process_time(reduce)
    print(f"\nThe command on mushroom: {warm:.2f} s, {warm / bare:.2f} times the bare imports")
    _, peak = run([*COMMAND, "reduce", "--as-is", str(folder / "kddcup99-10pct.csv.gz")])
    print(f"Peak resident memory on kddcup99-10pct, file to answer: {peak:,.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="public tables, as NAME.csv.gz")
    parser.add_argument("--peer", help="a Python that has scikit-rough")
    options = parser.parse_args()
    print_header(
        "table", "greedy, s", "segment-sig, s", "core, s", "scikit-rough, s", "ratio",
        "length, ours / theirs", "bytes a row",
    )  # fmt: skip
    ratios = [compare(name, frame, options.peer) for name, frame in large_tables(options.folder)]
    if measured := [ratio for ratio in ratios if ratio]:
        print_ratios("Times faster than scikit-rough", measured)
    time_command(options.folder)


if __name__ == "__main__":
    main()
