"""Every function, estimator and command, from each kind of input, on shapes nothing was tuned to.

Times are given as multiples of PyArrow's plain parse of the same table as CSV.
"""

import argparse
import subprocess
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv
from sklearn.tree import DecisionTreeClassifier

import pawlak
from benchmarks.measuring import COMMAND, best_time, print_header, print_row, process_time
from benchmarks.peers import time_peer
from benchmarks.tables import frame_of, generated
from pawlak import sklearn as estimators

RNG = np.random.default_rng(7)
SEARCH_SECONDS = 1


def drawn(rows, columns, values):
    return RNG.integers(0, values, (columns, rows), np.int32)


def duplicates():
    return generated(2000, 30, "mixed").sample(500_000, replace=True, random_state=0)


def sparse():
    cells = (RNG.random((500, 20_000)) < 0.01).astype(np.int8)
    return frame_of(cells, cells[:100].any(axis=0).astype(np.int8))


def floats():
    cells = RNG.normal(size=(20, 200_000))
    return frame_of(cells, np.digitize(cells[:4].sum(axis=0), [-1, 1]))


SHAPES = {
    "100 rows": lambda: generated(100, 12, "mixed"),
    "10,000,000 rows": lambda: frame_of(c := drawn(10**7, 10, 5), (c[:4].sum(0) > 8).astype(int)),
    "50,000 columns": lambda: frame_of(c := drawn(200, 50_000, 3), c[:3].sum(axis=0) // 3),
    "100,000 values": lambda: frame_of(c := drawn(300_000, 10, 100_000), c[0] % 2 + c[1] % 2),
    "1,000 classes": lambda: frame_of(c := drawn(200_000, 20, 10), c[0] * 100 + c[5] * 10 + c[9]),
    "duplicates": duplicates,
    "inconsistent": lambda: generated(500_000, 8, noise=0.5),
    "parity": lambda: frame_of(c := drawn(200_000, 24, 2), c[::3].sum(axis=0) % 2),
    "sparse binary": sparse,
    "floats": floats,
}
FUNCTIONS = {
    "core": pawlak.core,
    "greedy": pawlak.reduct,
    "segment-sig": lambda table: pawlak.reduct(table, "segment-sig"),
    "ordered": lambda table: pawlak.reduct(table, "ordered"),
    "shortest": lambda table: pawlak.reduct(table, "shortest", time_limit=SEARCH_SECONDS),
    "epsilon": lambda table: pawlak.reduct(table, epsilon=0.05),
    "auto": lambda table: pawlak.reduct(table, epsilon="auto"),
    "check": lambda table: pawlak.check(table, table.conditions[:8]),
    "regions": lambda table: pawlak.regions(table).sizes(),
    "reducts": lambda table: list(pawlak.reducts(table, limit=100, time_limit=SEARCH_SECONDS)),
    "rank": pawlak.rank,
    "matrix count": lambda table: pawlak.matrix(table).entries,
    "rules": pawlak.rules,
    "tree": pawlak.tree,
    "tree, predict": lambda table: pawlak.tree(table).predict(table),
}
ESTIMATORS = ["Discretizer", "ReductSelector", "RuleClassifier", "TreeClassifier"]
COMMANDS = ["describe", "core", "check", "reduce", "reducts --limit 9", "rank", "matrix --count"]
COMMANDS += ["rules", "tree -o model.json", "predict model.json", "evaluate", "report -o page.html"]


def seconds(function):
    """One call, or the best of several if it is quick, since the first may load kernels."""
    start = time.perf_counter()
    function()
    first = time.perf_counter() - start
    return first if first > 2 else best_time(function, 1 if first > 0.1 else 5)[0]


def inputs(frame, folder):
    """Each kind of input as a function that makes a new table of it."""
    arrow = pa.Table.from_pandas(frame, preserve_index=False)
    csv.write_csv(arrow, folder / "table.csv")
    pq.write_table(arrow, folder / "table.parquet")
    frames = {"pandas": frame, "Polars": pl.from_arrow(arrow)}
    if frame.dtypes.iloc[0].kind != "f":
        texts = pa.table([column.cast(pa.string()) for column in arrow], arrow.column_names)
        frames |= {
            "text": texts.to_pandas(),
            "categorical": texts.to_pandas(strings_to_categorical=True),
        }
    return {
        "CSV": lambda: pawlak.read(folder / "table.csv"),
        "Parquet": lambda: pawlak.read(folder / "table.parquet"),
        **{kind: lambda each=each: pawlak.DecisionTable(each) for kind, each in frames.items()},
    }


def time_shape(frame, folder, options):
    """Seconds for each thing that was asked for."""
    makers = inputs(frame, folder)
    timed = {"parse": lambda: csv.read_csv(folder / "table.csv")}
    if "inputs" in options.parts:
        timed |= {
            f"reduct from {k}": lambda m=make: pawlak.reduct(m()) for k, make in makers.items()
        }
    if "functions" in options.parts:
        # Many-valued columns are the point of one shape, so whole numbers are not binned here.
        as_is = frame.dtypes.iloc[0].kind != "f"
        timed |= {
            name: lambda f=function: f(pawlak.DecisionTable(frame, as_is=as_is))
            for name, function in FUNCTIONS.items()
        }
    if "estimators" in options.parts:
        cells, labels = frame.iloc[:, :-1], frame.iloc[:, -1]
        classes = [DecisionTreeClassifier, *(getattr(estimators, name) for name in ESTIMATORS)]
        timed |= {each.__name__: lambda e=each: e().fit(cells, labels) for each in classes}
    found = {name: seconds(function) for name, function in timed.items()}
    for command in COMMANDS if "commands" in options.parts else ():
        words = [*COMMAND, *command.split(), "table.csv"]
        found[f"pawlak {command.split()[0]}"] = seconds(
            lambda w=words: subprocess.run(w, cwd=folder, capture_output=True, check=True)
        )
    if options.peer and frame.dtypes.iloc[0].kind != "f":
        found["scikit-rough greedy"] = (time_peer(options.peer, "reduct", frame, 60) or [None])[0]
    return found


def time_shapes(options):
    columns = {}
    for shape in options.shapes:
        with tempfile.TemporaryDirectory() as folder:
            columns[shape] = time_shape(SHAPES[shape](), Path(folder), options)
    print_header("times the parse", *columns)
    print_row("the parse, ms", *(1000 * found["parse"] for found in columns.values()))
    for name in list(dict.fromkeys(name for found in columns.values() for name in found))[1:]:
        print_row(name, *(f[name] / f["parse"] if f.get(name) else "-" for f in columns.values()))


def cost(function, frame):
    def run():
        return function(pawlak.DecisionTable(frame, as_is=True))

    taken = seconds(run)
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([taken, peak])


def time_scaling():
    frames = [generated(*shape) for shape in ((100_000, 40), (1_000_000, 40), (100_000, 400))]
    print_header("10 times the", "rows: time", "rows: memory", "columns: time", "columns: memory")
    for name in (
        "core",
        "greedy",
        "segment-sig",
        "ordered",
        "epsilon",
        "auto",
        "rank",
        "rules",
        "tree",
    ):
        small, tall, wide = (cost(FUNCTIONS[name], frame) for frame in frames)
        print_row(name, *(tall / small).tolist(), *(wide / small).tolist())

    print_header("job", "1 thread, s", "2 threads, s", "speed-up")
    jobs = {
        "greedy, 1,000,000 × 40": (pawlak.reduct, frames[1]),
        "greedy, 4,000,000 × 50": (pawlak.reduct, generated(4_000_000, 50)),
        "greedy, 100,000 × 400": (pawlak.reduct, frames[2]),
        "counting, 100 × 60": (pawlak.count_reducts, generated(100, 60)),
    }
    for name, (function, frame) in jobs.items():
        one, two = (
            best_time(lambda: function(pawlak.DecisionTable(frame, as_is=True), threads=n))[0]  # noqa: B023
            for n in (1, 2)
        )
        print_row(name, one, two, one / two)

    small = pd.DataFrame(SHAPES["100 rows"]())
    for what, options in (("as is", {"as_is": True}), ("with roles and bins", {})):
        taken = best_time(lambda o=options: pawlak.reduct(pawlak.DecisionTable(small, **o)), 50)[0]
        print(f"\n100 × 12, frame to reduct, {what}: {1000 * taken:.2f} ms")
    print(f"\npawlak --help: {process_time([*COMMAND, '--help']):.2f} s")


def main():
    parts = ["inputs", "functions", "estimators", "commands", "scaling"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--peer", help="a Python that has scikit-rough")
    options = parser.parse_args()
    if set(options.parts) - {"scaling"}:
        time_shapes(options)
    if "scaling" in options.parts:
        time_scaling()


if __name__ == "__main__":
    main()
