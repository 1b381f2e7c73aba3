"""One reduct, by the method that the caller chooses."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from pawlak.choices import Measure, Method, Preserve
from pawlak.errors import PawlakError, require_choice
from pawlak.reduction.approximate import approximate
from pawlak.reduction.core import core_of, find_core
from pawlak.reduction.deadline import Deadline
from pawlak.reduction.greedy import greedy
from pawlak.reduction.halving import indispensable, prune
from pawlak.reduction.problem import Constraints, Problem, Witness, analysing
from pawlak.reduction.reduct_result import Reduct
from pawlak.reduction.segment_sig import segment_sig
from pawlak.reduction.shortest import shortest
from pawlak.reduction.trace import Trace
from pawlak.table.cluster_table import ClusterTable, not_on_a_cluster
from pawlak.table.decision_table import DecisionTable
from pawlak.table.source import Name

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
    given = (order, min_significance, trace or None, costs, time_limit, epsilon)
    for (option, methods), value in zip(METHODS_TAKING.items(), given, strict=True):
        if value is not None and method not in methods:
            raise PawlakError(f"The {method} method takes no {option}. Use {' or '.join(methods)}.")
    if measure is not None and epsilon is None:
        raise PawlakError(
            "measure says what epsilon is a share of. Give epsilon too, such as 0.05."
        )

    if isinstance(table, ClusterTable):
        from pawlak.reduction import cluster

        for option, value in zip(METHODS_TAKING, given, strict=True):
            if value is not None and option != "order":
                not_on_a_cluster(f"A reduct with {option}")
        if method == "shortest":
            not_on_a_cluster("The shortest method")
        constraints = Constraints.of(table, require, exclude)
        preference = constraints.free(_preference(table, order))
        return cluster.reduct(table, method, preserve, constraints, preference, threads)

    with analysing(table, threads):
        constraints = Constraints.of(table, require, exclude)
        preference = constraints.free(_preference(table, order))
        if epsilon is not None:
            ordered = preference if method == "ordered" else None
            problem = Problem.of(table, preserve)
            needed, measure, kept = approximate(table, constraints, ordered, epsilon, measure, seed)
            chosen = list(dict.fromkeys([*constraints.required, *needed]))
            found = (table, preserve, table.names(chosen), problem.witnesses(needed))
            measured = _measured(problem, chosen)
            result = Reduct(*found, method=method, measure=measure, kept=kept, **measured)
        elif method == "segment-sig":
            steps, min_rows = Trace(table) if trace else None, _min_rows(table, min_significance)
            problem, needed = segment_sig(table, preserve, constraints, preference, min_rows, steps)
            result = _result(problem, method, needed)
            if min_rows:
                whole = _measured(Problem.of(table, preserve), table.attributes(result))
                result = replace(result, **whole)
            result = replace(result, trace=steps)
        elif method == "ordered":
            problem = Problem.of(table, preserve).under(constraints)
            result = _result(problem, method, prune(problem, problem.start, preference))
        else:
            deadline = Deadline(DEFAULT_TIME_LIMIT if time_limit is None else time_limit)
            problem = Problem.of(table, preserve).under(constraints)
            core = find_core(problem)
            needed = greedy(problem, core)
            if method == "shortest":
                result = _shortest_result(problem, core, needed, _costs(table, costs), deadline)
            else:
                result = _result(problem, method, needed)
            if not constraints:
                result = replace(result, _core=core_of(problem, core))
        return replace(result, _threads=threads)


def _result(problem: Problem, method: Method, needed: dict[int, Witness]) -> Reduct:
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
    )


def _measured(problem: Problem, chosen: list[int]) -> dict[str, Any]:
    left_open = problem.refine(problem.start, chosen)
    return {"positive_region": problem.positive_region(left_open), "approximate": bool(left_open)}


def _shortest_result(
    problem: Problem,
    core: dict[int, Witness],
    known: dict[int, Witness],
    costs: NDArray[np.float64],
    deadline: Deadline,
) -> Reduct:
    needed, gap = shortest(problem, core, known, costs, deadline)
    cost = math.fsum(costs[[*problem.constraints.required, *needed]])
    result = _result(problem, "shortest", needed)
    return replace(result, cost=cost, lower_bound=cost - gap, optimal=not gap)


def _preference(table: DecisionTable, order: Iterable[Name] | None) -> list[int]:
    preferred = [] if order is None else table.attributes(order)
    return list(dict.fromkeys([*preferred, *reversed(range(len(table.conditions)))]))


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
