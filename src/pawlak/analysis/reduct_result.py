"""A reduct, and what can be said about it."""

import os
from dataclasses import dataclass, field
from functools import cached_property

from pawlak.analysis.core import Core, core
from pawlak.analysis.result import AttributeSet
from pawlak.analysis.trace import Trace
from pawlak.choices import Measure, Method
from pawlak.data.source import Name
from pawlak.formats.writing import write_columns
from pawlak.reduction.problem import Problem, analysing
from pawlak.reduction.prune import leave_one_out

# An attribute that settles at most this share of the rows settles a handful.
HANDFUL = 0.005


@dataclass(frozen=True, repr=False, kw_only=True)
class Reduct(AttributeSet):
    """A reduct. Each witness is two rows that differ, within the reduct, on that attribute alone.

    `positive_region` counts the rows that it decides. An `approximate` one keeps less than the
    whole table does: with `epsilon`, the share `kept` of its quality under `measure`.
    The method "shortest" gives its `cost`, a `lower_bound` on the cost of any reduct, and
    whether it is proven `optimal`. `trace` has the steps of SEGMENT-SIG, if they were asked for.
    """

    method: Method
    positive_region: int
    approximate: bool = False
    measure: Measure | None = None
    kept: float | None = None
    cost: float | None = None
    lower_bound: float | None = None
    optimal: bool | None = None
    trace: Trace | None = field(default=None, compare=False)
    _threads: int | None = field(default=None, compare=False)
    _core: Core | None = field(default=None, compare=False)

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
        table, lost = self.table, dict.fromkeys(self.attributes, 0)
        with analysing(table, self._threads):
            problem = Problem.of(table, self.preserve)
            for attribute, tasks in leave_one_out(
                table.columns, problem.start, table.attributes(self)
            ):
                lost[table.conditions[attribute]] = self.positive_region - problem.positive_region(
                    tasks
                )
        return {name: rows / table.n_rows for name, rows in lost.items()}

    @cached_property
    def steps(self) -> dict[Name, float]:
        """The dependency after each attribute is added, the most significant first."""
        table, reached = self.table, {}
        with analysing(table, self._threads):
            problem = Problem.of(table, self.preserve)
            cascade = problem.start
            for name in sorted(self.attributes, key=lambda name: -self.significance[name]):
                cascade = problem.refine(cascade, table.attributes(name))
                reached[name] = problem.positive_region(cascade) / table.n_rows
        return reached

    @property
    def weak_attributes(self) -> tuple[Name, ...]:
        """An exact reduct's last attributes, if each settles only a handful of rows."""
        if self.approximate or not self.table.decision:
            return ()
        n_rows, names, shares = self.table.n_rows, list(self.steps), [0, *self.steps.values()]
        handful = max(HANDFUL * n_rows, min(3, n_rows // 100))
        strong = len(names)
        while strong > 1 and round((shares[strong] - shares[strong - 1]) * n_rows) <= handful:
            strong -= 1
        return tuple(names[strong:]) if handful >= 1 and shares[strong] else ()

    def write(self, path: str | os.PathLike[str], *, verbatim: bool = False) -> None:
        """Save the reduct's columns and the decision, with their original values.

        The name's ending gives the format. In CSV and TSV, text that a spreadsheet would run as a
        formula gets an apostrophe before it, unless `verbatim` is set.
        """
        source, decision = self.table.source, self.table.decision
        write_columns(source, [*self.attributes, *decision], path, decision, verbatim=verbatim)

    def _summary(self) -> str:
        remark = {None: "", True: ", proven optimal", False: ", not proven optimal"}[self.optimal]
        remark += ", approximate" * self.approximate
        return f"{super()._summary()}; dependency {self.dependency:.6g}{remark}"
