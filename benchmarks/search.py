"""Counting reducts, proving the shortest, approximate reducts and ranking, beside the peers."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import pawlak
from benchmarks import tables
from benchmarks.measuring import best_time, print_header, print_ratios, print_row
from benchmarks.peers import time_peer

COUNTED = ["lung-cancer", "promoters", "dermatology", "audiology", "letter", "connect-4", "adult"]
COUNTED += ["fars", "kddcup99-10pct"]
TALL_AND_RICH = [(10_000, 21, "uniform"), (30_000, 22, "mixed"), (20_000, 24, "uniform")]
OPEN = ["splice", "optdigits", "semeion", "colon", "leukemia", "nci9"]
HYFD_SECONDS = 8
BASELINE_SECONDS = 60


def as_is(frame):
    return pawlak.DecisionTable(frame, as_is=True)


def relabelled(frame):
    """With one label for all inconsistent rows, reducts are dependencies, which HyFD can find."""
    labelled = frame.copy()
    labelled.iloc[pawlak.regions(as_is(frame)).boundary, -1] = frame.iloc[:, -1].max() + 1
    return labelled


def time_counting(name, frame, options):
    ours, count = best_time(lambda: pawlak.count_reducts(as_is(frame)), repeats=2)
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        frame.to_csv(file.name, index=False)
        try:
            printed = subprocess.check_output(
                [options.baseline, file.name], timeout=BASELINE_SECONDS
            )
        except subprocess.TimeoutExpired:
            print_row(name, count, ours, f"over {BASELINE_SECONDS}", "", "not run")
            return BASELINE_SECONDS / ours
    theirs = json.loads(printed)
    hyfd = options.peer and time_peer(options.peer, "hyfd", relabelled(frame), HYFD_SECONDS)
    if theirs["reducts"] != count or (hyfd and hyfd[1] != count):
        raise SystemExit(f"{name}: we count {count}, the baseline {theirs['reducts']}, HyFD {hyfd}")
    ratio = theirs["seconds"] / ours
    without = "no answer" if options.peer else "not run"
    print_row(name, count, ours, theirs["seconds"], ratio, hyfd[0] if hyfd else without)
    return ratio


def counting(options):
    print_header(
        "table", "reducts", "ours, s", "C++, s", "ratio", f"HyFD, s (limit {HYFD_SECONDS})"
    )
    ratios = [time_counting(name, tables.public(options.folder, name), options) for name in COUNTED]
    for rows, columns, kind in TALL_AND_RICH:
        time_counting(
            f"{kind}, {rows:,} × {columns}", tables.generated(rows, columns, kind), options
        )
    print_ratios("Times faster than the baseline on the public tables", ratios)


def shortest(options):
    print_header("table", "default length", "shortest found", "lower bound", "seconds")
    seconds = {}
    for path in sorted(options.folder.glob("*.csv.gz")):
        name = path.name.removesuffix(".csv.gz")
        frame = tables.public(options.folder, name)
        default = pawlak.reduct(as_is(frame))
        pawlak.reduct(as_is(frame[:20]), "shortest", time_limit=0.1)  # This loads the kernels.
        start = time.perf_counter()
        found = pawlak.reduct(as_is(frame), "shortest")
        seconds[name] = time.perf_counter() - start
        if name in OPEN or seconds[name] > 0.3:
            print_row(name, len(default), len(found), found.lower_bound, seconds.pop(name))
    print(f"\nThe other {len(seconds)} are each proven within {max(seconds.values()):.2f} s.")


def approximate(options):
    jobs = {
        "epsilon 0.1, entropy": (
            lambda table: pawlak.reduct(table, epsilon=0.1, measure="entropy"),
            ("reduct", {"measure": "entropy", "epsilon": 0.1}),
        ),
        "epsilon auto / DAAR": (lambda table: pawlak.reduct(table, epsilon="auto"), ("daar", {})),
        "ranking, 20 reducts": (
            lambda table: pawlak.rank(table, trials=20),
            ("rank", {"trials": 20}),
        ),
    }
    print_header("table", "job", "ours, s", "scikit-rough, s", "ratio", "size, ours / theirs")
    frames = {name: tables.public(options.folder, name) for name in ("letter", "connect-4")}
    frames |= {f"uniform, {n:,} × 50": tables.generated(n, 50) for n in (100_000, 1_000_000)}
    for name, frame in frames.items():
        # The peer's ranking takes minutes on a million rows.
        for job, (function, (peer_job, settings)) in list(jobs.items())[
            : 3 if len(frame) < 10**6 else 2
        ]:
            ours, found = best_time(lambda: function(as_is(frame)))  # noqa: B023
            theirs, size = time_peer(options.peer, peer_job, frame, **settings)
            print_row(name, job, ours, theirs, theirs / ours, f"{len(found)} / {size}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["counting", "shortest", "approximate"])
    parser.add_argument("folder", type=Path, help="public tables, as NAME.csv.gz")
    parser.add_argument("--baseline", help="a program that counts a CSV's reducts, for counting")
    parser.add_argument("--peer", help="a Python that has scikit-rough and Desbordante")
    options = parser.parse_args()
    {"counting": counting, "shortest": shortest, "approximate": approximate}[options.part](options)


if __name__ == "__main__":
    main()
