"""The command `compile`."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import pawlak
from pawlak import progress
from pawlak.choices import Binning, MatrixKind, Method, RuleMethod, TreeMethod
from pawlak.cli.running import show_lines
from pawlak.errors import PawlakError

if TYPE_CHECKING:
    from pawlak import DecisionTable

# Large tables go through kernels of their own.
SMALL_TABLE, LARGE_TABLE = 400, 140_000
NARROW = ["a", "b", "c", "word", "size"]
# A column of over 256 values has wider codes, and each kernel is compiled for each width.
WIDE = [*NARROW, "code"]


def compile_ahead() -> None:
    """Compile everything ahead, for an image. Takes a minute or two."""
    from pawlak.kernels.runtime.compile import always_compiling, can_keep_code

    if not can_keep_code():
        raise PawlakError("Compiled code cannot be kept. Set NUMBA_CACHE_DIR to a writable folder.")
    with always_compiling(), tempfile.TemporaryDirectory(prefix="pawlak-") as folder:
        for columns in (NARROW, WIDE):
            path = Path(folder, "table.csv")
            for weight in (None, "count", "share"):
                progress.report(f"Compiling for {len(columns)} columns, weighted by {weight}")
                _write_table(path, SMALL_TABLE, [*columns, weight] if weight else columns)
                _run_analyses(_read(path, columns, weight=weight))
                for bins in get_args(Binning):
                    pawlak.core(_read(path, columns, weight=weight, bins=bins))
            progress.report("Compiling for large tables")
            _write_table(path, LARGE_TABLE, columns)
            _run_reductions(_read(path, columns))
        progress.report("Compiling the other relations")
        _write_table(path, SMALL_TABLE, [*NARROW, "gaps"])
        _run_relations(path)
    show_lines(["Compiled."])


def _write_table(path: Path, n_rows: int, columns: list[str]) -> None:
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv

    random = np.random.default_rng(0)
    a, b, c = random.integers(0, 4, (3, n_rows))
    size = random.normal(size=n_rows)
    every = {
        "a": a,
        "b": b,
        "c": c * 1000,
        "word": random.choice(["red", "green", "blue"], n_rows),
        "size": size,
        "code": np.arange(n_rows) % 300,
        "gaps": pa.array(a + c, mask=random.random(n_rows) < 0.1),
        "count": c + 1,
        "share": (c + 1) / 8,
        "class": 1 * (a > b) + (size > 0) + (random.random(n_rows) < 0.05),
    }
    csv.write_csv(pa.table({name: every[name] for name in [*columns, "class"]}), path)


def _read(path: Path, columns: list[str], **options: Any) -> "DecisionTable":
    roles: Any = {"code": "category"} if "code" in columns else None
    return pawlak.read(path, roles=roles, **options)


def _run_reductions(table: "DecisionTable") -> None:
    pawlak.core(table)
    pawlak.check(table, ["a", "b"])
    pawlak.regions(table, ["a", "b"])
    pawlak.count_reducts(table)
    list(pawlak.reducts(table))
    for method in get_args(Method):
        pawlak.reduct(table, method)
    pawlak.reduct(table, epsilon=0.1)


def _run_analyses(table: "DecisionTable") -> None:
    _run_reductions(table)
    pawlak.reduct(table, epsilon="auto")
    pawlak.select(table)
    pawlak.rank(table, trials=3)
    pawlak.significance(table)
    pawlak.conflicts(table)
    pawlak.bireducts(table, 2)
    pawlak.minimal_rules(table)
    for kind in get_args(MatrixKind):
        pawlak.matrix(table, kind).core  # noqa: B018
    models = [
        *(pawlak.rules(table, method, attributes="all") for method in get_args(RuleMethod)),
        *(pawlak.tree(table, method, attributes="all") for method in get_args(TreeMethod)),
    ]
    for model in models:
        model.predict(table)
        model.predict_proba(table)
        model.to_text()


def _run_relations(path: Path) -> None:
    relations: list[dict[str, Any]] = [
        {"missing": "any"},
        {"missing": "lost"},
        {"relation": "neighborhood"},
        {"relation": "fuzzy"},
        {"relation": "dominance", "gain": ["a", "size"], "cost": ["b"]},
    ]
    for options in relations:
        table = pawlak.read(path, **options)
        pawlak.core(table)
        pawlak.reduct(table)
        pawlak.regions(table)
        if options.get("relation") == "dominance":
            pawlak.rules(table)
