"""One reduct, by the method that the caller chooses."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import get_args

from pawlak.choices import Method, Preserve
from pawlak.errors import PawlakError, require_choice
from pawlak.formats.writing import write_columns
from pawlak.reduction.core import Core, core, find_core
from pawlak.reduction.greedy import greedy
from pawlak.reduction.halving import leave_one_out, prune
from pawlak.reduction.problem import Problem, analysing
from pawlak.reduction.result import AttributeSet
from pawlak.reduction.segment_sig import segment_sig
from pawlak.reduction.trace import Trace
from pawlak.table.decision_table import DecisionTable
from pawlak.table.source import Name


@dataclass(frozen=True, repr=False)
class Reduct(AttributeSet):
    """A reduct. Each witness is two rows that differ, within the reduct, on that attribute alone.

    `positive_region` counts the rows that the reduct decides. An `approximate` one keeps less
    than the whole table does. `trace` has the steps of SEGMENT-SIG, if they were asked for.
    """

    method: Method
    positive_region: int
    approximate: bool
    _threads: int | None = field(compare=False)
    _core: Core | None = field(compare=False)
    trace: Trace | None = field(default=None, compare=False)

    @property
    def dependency(self) -> float:
        """The share of the rows that the reduct decides."""
        return self.positive_region / self.table.n_rows

    @cached_property
    def core(self) -> Core:
        """The whole table's core."""
        if self._core is not None:
            return self._core
        return core(self.table, preserve=self.preserve, threads=self._threads)

    @cached_property
    def significance(self) -> dict[Name, float]:
        """For each attribute, the share of the rows that the reduct cannot decide without it."""
        table = self.table
        with analysing(table, self._threads):
            problem = Problem.of(table, self.preserve)
            return {
                table.conditions[attribute]: (
                    (self.positive_region - problem.positive_region(tasks)) / table.n_rows
                )
                for attribute, tasks in leave_one_out(
                    problem, problem.start, table.attributes(self)
                )
            }

    def write(self, path: str | os.PathLike[str]) -> None:
        """Save the reduct's columns and the decision, with their original values."""
        write_columns(self.table.source, [*self.attributes, *self.table.decision], path)

    def _summary(self) -> str:
        approximate = ", approximate" if self.approximate else ""
        return f"{super()._summary()}; dependency {self.dependency:.6g}{approximate}"


def reduct(
    table: DecisionTable,
    method: Method = "greedy",
    *,
    preserve: Preserve = "positive-region",
    order: Iterable[Name] | None = None,
    min_significance: float | None = None,
    trace: bool = False,
    threads: int | None = None,
) -> Reduct:
    """Find a set of attributes that decides as well as all of them, and has none to spare.

    `order` lists the preferred attributes, best first, for "segment-sig" and "ordered"; the
    others follow, rightmost first. "segment-sig" adds no attribute that gains less than
    `min_significance`: a number of rows, or a share of them if it is below 1. With `trace`, it
    records its steps in the result's `trace`.

    >>> table = DecisionTable({"a": [0, 0, 1], "b": [0, 1, 1], "d": ["no", "yes", "yes"]})
    >>> reduct(table)
    <Reduct: 'b'; dependency 1>
    """
    require_choice("method", method, get_args(Method))
    _require_method(method, "order", order, "segment-sig", "ordered")
    _require_method(method, "min_significance", min_significance, "segment-sig")
    _require_method(method, "trace", trace or None, "segment-sig")
    with analysing(table, threads):
        steps = Trace(table) if trace else None
        known_core, approximate = None, False
        if method == "segment-sig":
            min_rows = _min_rows(table, min_significance)
            problem, found = segment_sig(
                table, preserve, _preference(table, order), min_rows, steps
            )
            if min_rows:
                whole = Problem.of(table, preserve)
                approximate = bool(whole.refine(whole.start, list(found)))
        elif method == "ordered":
            problem = Problem.of(table, preserve)
            found = prune(problem, problem.start, _preference(table, order))
        else:
            problem = Problem.of(table, preserve)
            in_core = find_core(problem)
            known_core = Core(table, preserve, problem.witnesses(in_core))
            found = greedy(problem, in_core)
        decided = problem.positive_region()
        if approximate:
            decided = whole.positive_region(whole.refine(whole.start, list(found)))
        witnesses = problem.witnesses(found)
        return Reduct(
            table, preserve, witnesses, method, decided, approximate, threads, known_core, steps
        )


def _require_method(method: str, option: str, value: object, *methods: str) -> None:
    if value is not None and method not in methods:
        raise PawlakError(
            f"The {method} method takes no {option}. Use the method {' or '.join(methods)}."
        )


def _preference(table: DecisionTable, order: Iterable[Name] | None) -> list[int]:
    preferred = [] if order is None else table.attributes(order)
    return list(dict.fromkeys([*preferred, *reversed(range(len(table.conditions)))]))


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
