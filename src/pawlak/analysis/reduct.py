"""One reduct, by the method that the caller chooses."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from pawlak.analysis.arguments import analysing, constraints_of, expect_greedy
from pawlak.analysis.core import core_of
from pawlak.analysis.reduct_result import Reduct
from pawlak.analysis.trace import Trace
from pawlak.choices import Measure, Method, Preserve
from pawlak.data.source import Name
from pawlak.errors import PawlakError, require_choice
from pawlak.reduction.gauges import OwnMeasure
from pawlak.reduction.solver import ReductOptions
from pawlak.table.decision_table import DecisionTable


def reduct(
    table: DecisionTable,
    method: Method = "greedy",
    *,
    preserve: Preserve = "positive-region",
    precision: float | None = None,
    require: Name | Iterable[Name] = (),
    exclude: Name | Iterable[Name] = (),
    order: Iterable[Name] | None = None,
    min_significance: float | None = None,
    trace: bool = False,
    costs: Mapping[Any, float] | None = None,
    time_limit: float | None = None,
    epsilon: float | Literal["auto"] | None = None,
    measure: Measure | OwnMeasure | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Reduct:
    """Find a set of attributes that decides as well as all of them, and has none to spare.

    Parameters
    ----------
    table : DecisionTable
        The table to analyse.
    method : {"greedy", "segment-sig", "ordered", "shortest"}, default "greedy"
        "greedy" gives a short reduct, and "segment-sig" is the paper's method. "ordered" drops the
        least preferred attributes first. "shortest" proves the cheapest, or gives a bound.
    preserve : {"positive-region", "generalized-decision", "distribution", "discernibility"}
        What must be kept on an inconsistent table. All agree on a consistent one. With a
        `precision`, it is "lower-distribution" or "upper-distribution".
        Under dominance it may also be "upward" or "downward".
    precision : float, optional
        For variable precision: the share of a class, over 0.5, that makes its decision certain.
    require, exclude : column or list of columns, optional
        Attributes to keep even if they are needless, and attributes to leave out.
    order : list of columns, optional
        For "segment-sig" and "ordered": the preferred attributes, best first. The others follow,
        rightmost first.
    min_significance : int or float, optional
        For "segment-sig": add no attribute that gains fewer rows, or below 1, a smaller share.
    trace : bool, default False
        For "segment-sig": record each step in the result's `trace`.
    costs : dict, optional
        For "shortest": what some attributes cost. The others cost 1.
    time_limit : float, default 10
        For "shortest": the seconds to search for.
    epsilon : float or "auto", optional
        For "greedy" and "ordered": the share of the table's quality that may be lost. With "auto",
        an attribute must instead beat shuffled copies of itself.
    measure : {"positive-region", "conflicts", "entropy", "accuracy"} or callable, optional
        The quality that `epsilon` is a share of. Without `epsilon`, all of it is kept. A function
        is given an array of counts, with a row for each class and a column for each decision. It
        gives a disorder, which must not rise when a class is split.
    seed : int, default 0
        Fixes the shuffles of `epsilon="auto"`.
    threads : int, optional
        How many threads to use. Every core by default. No answer depends on it.

    Returns
    -------
    Reduct
        The attributes, each with two rows that prove it is needed.

    Raises
    ------
    NoReductError
        If the excluded attributes leave no reduct.

    Examples
    --------
    >>> table = DecisionTable({"a": [0, 0, 1], "b": [0, 1, 1], "d": ["no", "yes", "yes"]})
    >>> reduct(table)
    <Reduct: 'b'; dependency 1>
    """
    require_choice("method", method, get_args(Method))
    if measure is not None and epsilon is None:
        epsilon = 0
    # The options that only some methods take, each with its value and those methods.
    special: dict[str, tuple[object, tuple[Method, ...]]] = {
        "order": (order, ("segment-sig", "ordered")),
        "min_significance": (min_significance, ("segment-sig",)),
        "trace": (trace or None, ("segment-sig",)),
        "costs": (costs, ("shortest",)),
        "time_limit": (time_limit, ("shortest",)),
        "epsilon": (epsilon, ("greedy", "ordered")),
    }
    for option, (value, methods) in special.items():
        if value is not None and method not in methods:
            raise PawlakError(f"The {method} method takes no {option}. Use {' or '.join(methods)}.")
    if epsilon is not None and (preserve != "positive-region" or precision is not None):
        kept = f"the {preserve}" if precision is None else "approximations at a precision"
        raise PawlakError(
            f"An approximate reduct keeps a share of a measure, and cannot also preserve {kept}. "
            f"Leave out {'preserve' if precision is None else 'precision'} or epsilon."
        )
    if measure is not None and not callable(measure):
        require_choice("measure", measure, get_args(Measure))

    with analysing(table, threads, preserve, precision) as preserved:
        if method == "greedy" and table.is_local:
            expect_greedy(table.source)
        constraints = constraints_of(table, require, exclude)
        steps = Trace(table) if trace else None
        options = ReductOptions(
            method,
            preserved,
            constraints,
            preference=constraints.free(_preference(table, order)),
            min_significance=_min_rows(table, min_significance),
            trace=steps,
            costs=None if costs is None else _costs(table, costs),
            time_limit=time_limit,
            epsilon=epsilon,
            measure=measure,
            seed=seed,
        )
        found = table.solver.reduct(options)
    return Reduct(
        table,
        preserved,
        table.names(found.attributes),
        table.by_name(found.witnesses),
        method=method,
        positive_region=found.positive_region,
        trace=steps,
        _threads=threads,
        _core=None if found.core is None else core_of(table, preserved, found.core),
        **found.details,
    )


def _preference(table: DecisionTable, order: Iterable[Name] | None) -> Sequence[int]:
    rightmost_first = range(len(table.conditions))[::-1]
    if order is None:
        return rightmost_first
    return list(dict.fromkeys([*table.attributes(order), *rightmost_first]))


def _costs(table: DecisionTable, given: Mapping[Any, float]) -> NDArray[np.float64]:
    if not hasattr(given, "items"):
        raise PawlakError("costs must be a dict from column names to numbers.")
    costs = np.ones(len(table.conditions))
    for name, cost in given.items():
        if not (isinstance(cost, Real) and 0 <= float(cost) <= 1e12):
            raise PawlakError(f"The cost of {name!r} cannot be {cost!r}. Give one from 0 to 1e12.")
        costs[table.attributes(name)] = cost
    return costs


def _min_rows(table: DecisionTable, min_significance: float | None) -> float | None:
    if min_significance is None:
        return None
    if not isinstance(min_significance, Real) or not min_significance >= 0:
        raise PawlakError(
            f"min_significance cannot be {min_significance!r}. "
            "Give a number of rows, or a share of them between 0 and 1."
        )
    if min_significance >= 1:
        return min_significance
    # Rounded, since 0.07 * 100 is a little over 7.
    return round(min_significance * table.total_weight, 9)
