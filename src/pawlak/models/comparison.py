"""Ways to reduce, compared on several tables, with the reduction made inside each fold."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from statistics import mean, stdev
from typing import Any, get_args

import numpy as np
import pyarrow as pa

from pawlak import progress
from pawlak.analysis.reduct import reduct
from pawlak.analysis.selection import select
from pawlak.choices import Method, ModelKind
from pawlak.data.frames import frame_in
from pawlak.data.source import Name
from pawlak.errors import PawlakError, require_choice, require_count, require_seed
from pawlak.kernels.runtime.threads import thread_pool
from pawlak.models.answers import Answers
from pawlak.models.evaluation import MAKERS, splits_of
from pawlak.models.other_classifiers import accuracy_of, classifier_for
from pawlak.models.scoring import score_model
from pawlak.models.training import require_decision
from pawlak.options import TableOptions
from pawlak.reduction.deadline import Deadline, OutOfTimeError
from pawlak.table.decision_table import DecisionTable
from pawlak.table.reading import read

NAMED_METHODS: dict[str, dict[str, Any]] = {
    **{name: {"method": name} for name in ("all", "select", *get_args(Method))},
    "entropy": {"measure": "entropy"},
    **{name: {"relation": name} for name in ("neighborhood", "fuzzy", "dominance")},
}
DEFAULT_METHODS = ("all", "greedy", "select")
COLUMNS = pa.schema(
    {
        "table": pa.string(),
        "method": pa.string(),
        "attributes": pa.int64(),
        "length": pa.int64(),
        "seconds": pa.float64(),
        "accuracy": pa.float64(),
        "deviation": pa.float64(),
        "error": pa.string(),
    }
)


def compare(
    tables: Iterable[Any] | Mapping[str, Any],
    methods: Iterable[str] | Mapping[str, Mapping[str, Any]] = DEFAULT_METHODS,
    *,
    classifier: Any = "rules",
    folds: int = 5,
    seed: int = 0,
    time_limit: float | None = None,
    library: str = "pandas",
    threads: int | None = None,
) -> Any:
    """Compare ways to reduce on several tables: by length, time and held-out accuracy.

    Every method gets the same folds, and reduces inside each. A table or a method that fails or
    runs out of time gets its reason in the column `error`, and the others go on.

    Parameters
    ----------
    tables : list of paths, or dict
        A dict maps each name to a path, a frame, a `DecisionTable`, or a function that gives one.
    methods : list of str, or dict, default ("all", "greedy", "select")
        "all" keeps every column. The others are "select", the methods of `reduct`, "entropy",
        "neighborhood", "fuzzy" and "dominance". A dict maps your own names to options of `reduct`
        and of the table, as in `{"wide": {"relation": "neighborhood", "radius": 0.2}}`.
    classifier : str or scikit-learn classifier, default "rules"
        Our "rules" or "tree", or scikit-learn's "knn", "svm", "bayes", "cart" or "forest". Those of
        scikit-learn are given numbers scaled to 0..1, and categories one-hot.
    folds : int, default 5
        The number of stratified folds.
    seed : int, default 0
        Fixes the folds and the classifiers' random choices.
    time_limit : float, optional
        The seconds for each table and method. A classifier's fit is not interrupted.
    library : {"pandas", "polars", "pyarrow"}, default "pandas"
    threads : int, optional
        How many threads to use. Every core by default.

    Returns
    -------
    frame
        A row for each table and method. `length` and `seconds` are those of reducing the whole
        table, from its `attributes`. `accuracy` and `deviation` are the folds' mean and sample
        standard deviation.

    Examples
    --------
    >>> frame = {"a": [*"xxxy"] * 5, "b": [*"uv"] * 10, "d": [*"pppq"] * 5}
    >>> compare({"toy": frame}, ["all", "greedy"])[["method", "length", "accuracy"]].values.tolist()
    [['all', 2, 1.0], ['greedy', 1, 1.0]]
    """
    require_count("folds", folds, 2)
    require_choice("library", library, ["pandas", "polars", "pyarrow"])
    Deadline(time_limit)
    if not (isinstance(classifier, str) and classifier in get_args(ModelKind)):
        classifier = classifier_for(classifier, require_seed(seed))
    if not isinstance(methods, Mapping):
        methods = [methods] if isinstance(methods, str) else list(methods)
        for name in methods:
            require_choice("method", name, NAMED_METHODS)
        methods = {name: NAMED_METHODS[name] for name in methods}
    if not isinstance(tables, Mapping):
        paths = [tables] if isinstance(tables, str | os.PathLike) else list(tables)
        if not all(isinstance(path, str | os.PathLike) for path in paths):
            raise PawlakError('Only paths can be listed. Name other tables, as in {"iris": frame}.')
        tables = dict(zip(names_of(paths), paths, strict=True))

    def rows_of(given: Any) -> Iterator[dict[str, Any]]:
        table = None
        for method, options in methods.items():
            try:
                table = _opened(given) if table is None else table
                with progress.checking(Deadline(time_limit).check):
                    figures = _measure(table, options, classifier, folds, require_seed(seed))
            except OutOfTimeError:
                figures = {"error": f"Out of time after {time_limit:g} s."}
            # ValueError is how scikit-learn refuses a table.
            except (PawlakError, ValueError, OSError, MemoryError) as error:
                figures = {"error": str(error) or "Out of memory."}
            yield {"method": method} | figures

    rows = []
    with thread_pool(threads):
        for number, (name, given) in enumerate(tables.items(), 1):
            progress.announce(f"Table {number:,} of {len(tables):,}: {name}")
            rows += [{"table": str(name)} | row for row in rows_of(given)]
    return frame_in(library, pa.Table.from_pylist(rows, COLUMNS))


def names_of(paths: list[Any]) -> list[str]:
    """Files' names without their endings, or their whole paths if two would be the same."""
    names = [Path(path).name.split(".")[0] for path in paths]
    return names if len(set(names)) == len(names) else list(map(str, paths))


def _opened(given: Any) -> DecisionTable:
    given = given() if callable(given) else given
    if isinstance(given, str | os.PathLike):
        return read(given)
    return given if isinstance(given, DecisionTable) else DecisionTable(given)


def _measure(
    table: DecisionTable, options: Mapping[str, Any], classifier: Any, folds: int, seed: int
) -> dict[str, Any]:
    require_decision(table)
    own = {each.name: options[each.name] for each in fields(TableOptions) if each.name in options}
    asked = {name: value for name, value in options.items() if name not in own}
    to_reduce = DecisionTable(table.source, table.decision, **table.options | own) if own else table
    positions, accuracies = to_reduce.data.positions(np.arange(to_reduce.n_rows)), []
    for training, answers in splits_of(table, None, folds, seed):
        _, rows, places = np.intersect1d(
            positions, training.data.positions(np.arange(training.n_rows)), return_indices=True
        )
        weights = training.data.take(places).weights
        chosen = _reduce(to_reduce.refitted(rows, weights) if own else training, asked, seed)
        names = [name for name in chosen if name in training.conditions]
        accuracies.append(_accuracy(training, names, answers, classifier))
    # Timed last, when the folds have compiled the kernels, and on a table with nothing kept.
    fresh = DecisionTable(table.source, table.decision, **to_reduce.options)
    fresh.data.columns.take(fresh.data.attributes)
    start = time.perf_counter()
    length = len(_reduce(fresh, asked, seed))
    return {
        "seconds": time.perf_counter() - start,
        "attributes": len(table.conditions),
        "length": length,
        "accuracy": mean(accuracies),
        "deviation": stdev(accuracies),
    }


def _reduce(table: DecisionTable, options: Mapping[str, Any], seed: int) -> tuple[Name, ...]:
    others: dict[str, Any] = {"seed": seed, **options}
    if (method := others.pop("method", "greedy")) == "all":
        return table.conditions
    found = select(table, **others) if method == "select" else reduct(table, method, **others)
    return found.attributes


def _accuracy(
    training: DecisionTable, names: list[Name], answers: Answers, classifier: Any
) -> float:
    if names and not isinstance(classifier, str):
        return accuracy_of(classifier, training, names, answers)
    # With no column, any classifier can only guess the commonest decision, as rules do.
    model = MAKERS[classifier if names else "rules"](training, attributes=names)
    return score_model(model, answers)[0].accuracy
