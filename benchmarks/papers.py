"""Both papers' experiments, as tables and as figures. Every method runs on one thread."""

import argparse
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import pawlak
from benchmarks import tables
from benchmarks.measuring import best_time, print_header, print_row
from benchmarks.papers_baselines import ners, nersa, significance_alone

EXAMPLE = Path(__file__).parents[1] / "examples" / "segment-paper.csv"
MATRICES = {"IDM": "idm", "IDM′": "merged-idm", "SIDM": "sidm"}
CORE_TABLES = ["post-operative", "car", "breast-cancer-wisconsin", "mushroom"]
TREE_TABLES = [
    "post-operative", "zoo", "lymphography", "vote", "soybean", "breast-cancer-wisconsin",
    "monks-1", "tic-tac-toe", "car", "kr-vs-kp", "splice", "mushroom",
]  # fmt: skip


def coded(frame):
    """A fresh table, so that nothing is remembered from an earlier run, with its codes made."""
    table = pawlak.DecisionTable(frame, as_is=True)
    table.data.columns.take(range(len(table.data.columns)))
    table.data.decision  # noqa: B018
    return table


def timed(method, make_input, repeats):
    """The least seconds that a method takes, not counting the making of its input."""
    inputs = [make_input() for _ in range(repeats + 1)]
    return best_time(lambda: method(inputs.pop()), repeats)


def peak_megabytes(method, table):
    tracemalloc.start()
    method(table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def cores(frame):
    """Paper A: the core by each matrix, and by partitions."""
    methods = {
        name: lambda table, kind=kind: pawlak.matrix(table, kind, threads=1).core
        for name, kind in MATRICES.items()
    } | {"partitions": lambda table: pawlak.core(table, threads=1)}
    measured, expected = {}, pawlak.core(coded(frame)).attributes
    for name, method in methods.items():
        if name in MATRICES:
            measured["entries", name] = pawlak.matrix(coded(frame), MATRICES[name]).entries
        measured["seconds", name], found = timed(method, lambda: coded(frame), repeats=3)
        measured["peak MB", name] = peak_megabytes(method, coded(frame))
        assert found.attributes == expected, name
    return measured


def reducts(frame):
    """Paper B: one reduct by each method."""
    codes = np.ascontiguousarray(frame.to_numpy(np.min_scalar_type(frame.max(axis=None))))
    table = coded(frame)

    def segment_sig(table):
        return table.attributes(pawlak.reduct(table, "segment-sig", threads=1))

    methods = {
        "NERS": (ners, codes.copy, 1),
        "NERSA": (nersa, codes.copy, 1),
        "significance alone": (lambda table: significance_alone(table, 1), lambda: coded(frame), 3),
        "SEGMENT-SIG": (segment_sig, lambda: coded(frame), 3),
    }
    measured = {}
    for name, run in methods.items():
        measured["seconds", name], found = timed(*run)
        measured["attributes in the reduct", name] = len(found)
        assert pawlak.check(table, table.names(found)).is_reduct, name
    return measured


def trees(frame):
    """Paper B: the tree that follows the tasks over its reduct, beside ID3's."""
    table = coded(frame)
    reduct = pawlak.reduct(table, "segment-sig").attributes
    grown = {
        "SEGMENT-SIG": pawlak.tree(table, "segment", attributes=reduct),
        "ID3": pawlak.tree(table, "id3", attributes="all"),
        "ID3 on the reduct": pawlak.tree(table, "id3", attributes=reduct),
    }
    return {("nodes", name): tree.n_nodes for name, tree in grown.items()} | {
        ("leaves", name): tree.n_leaves for name, tree in grown.items()
    }


def experiment(title, varying, measure, frames, figure_path):
    """Measure each frame, print a table for each quantity, and draw them side by side."""
    results = pd.DataFrame([measure(frame) for frame in frames.values()], index=list(frames))
    results.columns = pd.MultiIndex.from_tuples(results.columns)
    quantities = results.columns.unique(0)
    colours = {name: f"C{number}" for number, name in enumerate(results.columns.unique(1))}
    figure = Figure((4.8 * len(quantities), 4.6), layout="constrained")
    figure.suptitle(title)
    print(f"\n## {title}")
    panels = figure.subplots(1, len(quantities), sharey=varying == "table")
    for quantity, axes in zip(quantities, panels, strict=True):
        values = results[quantity]
        print_header(f"{quantity}, by {varying}", *values)
        for row in values.itertuples():
            print_row(*row)
        if varying == "table":
            values.plot.barh(ax=axes, logx=True, color=colours, width=0.8, legend=False)
            axes.set(xlabel=quantity)
            axes.yaxis.set_inverted(True)
        else:
            is_count = quantity.startswith("attributes")
            values.plot(
                ax=axes, logx=True, logy=not is_count, marker="o", color=colours, legend=False
            )
            axes.set(
                xlabel=varying,
                ylabel=quantity,
                ylim=(0, 1.1 * values.max(axis=None)) if is_count else None,
            )
            axes.set_xticks(values.index, [f"{size:,}" for size in values.index])
            axes.set_xticks([], minor=True)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(figure_path, dpi=130)
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="public tables, as NAME.csv.gz")
    parser.add_argument("figures", type=Path, help="a folder to draw the figures in")
    parser.add_argument("--scale", type=float, default=1, help="multiplies generated tables' rows")
    options = parser.parse_args()
    options.figures.mkdir(parents=True, exist_ok=True)

    def public(names):
        return {name: tables.public(options.folder, name) for name in names}

    def doubling(first, count):
        return [max(2, round(first * options.scale)) << step for step in range(count)]

    def run(name, *details):
        return experiment(*details, options.figures / f"{name}.png")

    title = "The core of public tables"
    mushroom = run("core-tables", title, "table", cores, public(CORE_TABLES)).loc["mushroom"]
    seconds, memory = mushroom["seconds"], mushroom["peak MB"]
    print(
        f"\nOn mushroom, SIDM is {seconds['IDM′'] / seconds['SIDM']:.3g} times faster than IDM′ in "
        f"{memory['SIDM'] / memory['IDM′']:.2%} of the memory; "
        f"partitions are {seconds['IDM'] / seconds['partitions']:.0f} times faster than IDM."
    )
    # With so few attributes, more rows bring both duplicates and inconsistent classes.
    frames = {rows: tables.generated(rows, 7) for rows in doubling(500, 5)}
    run("core-rows", "The core as the rows grow (7 attributes)", "rows", cores, frames)

    frames = {rows: tables.generated(rows, 30) for rows in doubling(4_000, 6)}
    run("reduct-rows", "One reduct as the rows grow (30 attributes)", "rows", reducts, frames)
    (rows,) = doubling(10_000, 1)
    frames = {count: tables.generated(rows, count) for count in (10, 20, 40, 80, 160, 320)}
    title = f"One reduct as the attributes grow ({rows:,} rows)"
    run("reduct-attributes", title, "attributes", reducts, frames)

    frames = {"the paper's example": pd.read_csv(EXAMPLE)} | public(TREE_TABLES)
    run("trees", "Unpruned trees", "table", trees, frames)


if __name__ == "__main__":
    main()
