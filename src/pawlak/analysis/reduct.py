"""One reduct, by the method that the caller chooses."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from pawlak import progress
from pawlak.analysis.core import core_of, find_core
from pawlak.analysis.reduct_result import Reduct
from pawlak.analysis.trace import Trace
from pawlak.choices import Measure, Method, Preserve
from pawlak.data.source import Name
from pawlak.errors import PawlakError, require_choice
from pawlak.reduction.approximate import approximate
from pawlak.reduction.deadline import Deadline
from pawlak.reduction.greedy import greedy
from pawlak.reduction.problem import Constraints, Problem, Witness, analysing
from pawlak.reduction.prune import indispensable, prune
from pawlak.reduction.segment_sig import segment_sig
from pawlak.reduction.shortest import shortest
from pawlak.spark.table import ClusterTable, not_on_a_cluster
from pawlak.table.decision_table import DecisionTable

DEFAULT_TIME_LIMIT = 10.0
METHODS_TAKING = {
    "order": ("segment-sig", "ordered"),
    "min_significance": ("segment-sig",),
    "trace": ("segment-sig",),
    "costs": ("shortest",),
    "time_limit": ("shortest",),
    "epsilon": ("greedy", "ordered"),
}


def reduct(
    table: DecisionTable,
    method: Method = "greedy",
    *,
    preserve: Preserve = "positive-region",
    require: Name | Iterable[Name] = (),
    exclude: Name | Iterable[Name] = (),
    order: Iterable[Name] | None = None,
    min_significance: float | None = None,
    trace: bool = False,
    costs: Mapping[Any, float] | None = None,
    time_limit: float | None = None,
    epsilon: float | Literal["auto"] | None = None,
    measure: Measure | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Reduct:
    """Find a set of attributes that decides as well as all of them, and has none to spare.

    - `require`, `exclude`: attributes to keep even if they are needless, and to leave out.
    - `order` ("segment-sig", "ordered"): the preferred attributes, best first. The others
      follow, rightmost first.
    - `min_significance` ("segment-sig"): add no attribute that gains fewer rows than this, or a
      smaller share of them if it is below 1. `trace` records the method's steps.
    - `costs`, `time_limit` ("shortest"): a cost for some attributes, where the others cost 1,
      and the seconds to search for, 10 by default.
    - `epsilon` ("greedy", "ordered"): the share of the table's quality under `measure` that may
      be lost. With "auto", an attribute must instead beat copies of itself shuffled from `seed`.

    >>> table = DecisionTable({"a": [0, 0, 1], "b": [0, 1, 1], "d": ["no", "yes", "yes"]})
    >>> reduct(table)
    <Reduct: 'b'; dependency 1>
    """
    require_choice("method", method, get_args(Method))
    values = (order, min_significance, trace or None, costs, time_limit, epsilon)
    given = dict(zip(METHODS_TAKING, values, strict=True))
    used = [option for option, value in given.items() if value is not None]
    for option in used:
        if method not in (methods := METHODS_TAKING[option]):
            raise PawlakError(f"The {method} method takes no {option}. Use {' or '.join(methods)}.")
    if measure is not None and epsilon is None:
        raise PawlakError(
            "measure says what epsilon is a share of. Give epsilon too, such as 0.05."
        )
    if epsilon is not None and preserve != "positive-region":
        raise PawlakError(
            f"An approximate reduct keeps a share of a measure, and cannot also preserve the "
            f"{preserve}. Leave out preserve or epsilon."
        )

    with analysing(table, threads, cluster=True):
        constraints = Constraints.of(table, require, exclude)
        preference = constraints.free(_preference(table, order))
        if isinstance(table, ClusterTable):
            from pawlak.spark import solver as cluster

            if refused := [option for option in used if option != "order"]:
                not_on_a_cluster(f"A reduct with {refused[0]}")
            result = cluster.reduct(table, method, preserve, constraints, preference, threads)
        elif epsilon is not None:
            ordered = preference if method == "ordered" else None
            found = approximate(table, constraints, ordered, epsilon, measure, seed)
            result = _approximate_result(Problem.of(table, preserve), method, *found)
        elif method == "segment-sig":
            steps, min_rows = Trace(table) if trace else None, _min_rows(table, min_significance)
            problem, needed = segment_sig(table, preserve, constraints, preference, min_rows, steps)
            result = _result(problem, method, needed, trace=steps)
            if min_rows:
                whole = _measured(Problem.of(table, preserve), table.attributes(result))
                result = replace(result, **whole)
        else:
            problem = Problem.of(table, preserve).under(constraints)
            if method == "ordered":
                progress.report("Dropping needless attributes")
                result = _result(problem, method, prune(problem, problem.start, preference))
            else:
                result = _from_core(problem, method, costs, time_limit)
        return result if threads is None else replace(result, _threads=threads)


def _result(problem: Problem, method: Method, needed: dict[int, Witness], **others: Any) -> Reduct:
    chosen = [*problem.constraints.required, *needed]
    if problem.constraints.required:
        needed = indispensable(problem.under(Constraints()), chosen)
    return Reduct(
        problem.table,
        problem.preserve,
        problem.table.names(chosen),
        problem.witnesses(needed),
        method=method,
        positive_region=problem.positive_region(),
        **others,
    )


def _measured(problem: Problem, chosen: list[int]) -> dict[str, Any]:
    left_open = problem.refine(problem.start, chosen)
    return {"positive_region": problem.positive_region(left_open), "approximate": bool(left_open)}


def _approximate_result(
    problem: Problem,
    method: Method,
    chosen: list[int],
    needed: dict[int, Witness],
    measure: Measure,
    kept: float,
) -> Reduct:
    found = (
        problem.table,
        problem.preserve,
        problem.table.names(chosen),
        problem.witnesses(needed),
    )
    return Reduct(*found, method=method, measure=measure, kept=kept, **_measured(problem, chosen))


def _from_core(
    problem: Problem, method: Method, costs: Mapping[Any, float] | None, time_limit: float | None
) -> Reduct:
    """The greedy reduct, or the cheapest, which is sought from there."""
    deadline = Deadline(DEFAULT_TIME_LIMIT if time_limit is None else time_limit)
    core = find_core(problem)
    needed = greedy(problem, core)
    others: dict[str, Any] = {} if problem.constraints else {"_core": core_of(problem, core)}
    if method == "shortest":
        prices = _costs(problem.table, costs)
        needed, gap = shortest(problem, core, needed, prices, deadline)
        cost = math.fsum(prices[[*problem.constraints.required, *needed]])
        others |= {"cost": cost, "lower_bound": cost - gap, "optimal": not gap}
    return _result(problem, method, needed, **others)


def _preference(table: DecisionTable, order: Iterable[Name] | None) -> Sequence[int]:
    rightmost_first = range(len(table.conditions))[::-1]
    if order is None:
        return rightmost_first
    return list(dict.fromkeys([*table.attributes(order), *rightmost_first]))


def _costs(table: DecisionTable, given: Mapping[Any, float] | None) -> NDArray[np.float64]:
    if given is not None and not hasattr(given, "items"):
        raise PawlakError("costs must be a dict from column names to numbers.")
    costs = np.ones(len(table.conditions))
    for name, cost in ({} if given is None else given).items():
        if not (isinstance(cost, Real) and 0 <= float(cost) <= 1e12):
            raise PawlakError(f"The cost of {name!r} cannot be {cost!r}. Give one from 0 to 1e12.")
        costs[table.attributes(name)] = cost
    return costs


def _min_rows(table: DecisionTable, min_significance: float | None) -> float:
    if min_significance is None:
        return 0
    if not isinstance(min_significance, Real) or not min_significance >= 0:
        raise PawlakError(
            f"min_significance cannot be {min_significance!r}. "
            "Give a number of rows, or a share of them between 0 and 1."
        )
    # Rounded, since 0.07 * 100 is a little over 7.
    return min_significance if min_significance >= 1 else round(min_significance * table.n_rows, 9)
