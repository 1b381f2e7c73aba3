"""A reduct, and what can be said about it."""

import os
from dataclasses import dataclass, field
from functools import cached_property

from pawlak.analysis.arguments import analysing
from pawlak.analysis.core import Core, core
from pawlak.analysis.reduced_table import write_reduced
from pawlak.analysis.result import AttributeSet
from pawlak.analysis.trace import Trace
from pawlak.choices import Method
from pawlak.data.source import Name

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
    positive_region: float
    approximate: bool = False
    measure: str | None = None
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
        return self.positive_region / self.table.total_weight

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
            decided = table.solver.decided_without_each(table.attributes(self))
        lost = (self.positive_region - each for each in decided)
        return {name: rows / table.total_weight for name, rows in zip(self, lost, strict=True)}

    @cached_property
    def steps(self) -> dict[Name, float]:
        """The dependency after each attribute is added, the most significant first."""
        table, ranked = self.table, sorted(self, key=lambda name: -self.significance[name])
        with analysing(table, self._threads):
            decided = table.solver.decided_by_prefixes(table.attributes(ranked))
        return {name: rows / table.total_weight for name, rows in zip(ranked, decided, strict=True)}

    @property
    def weak_attributes(self) -> tuple[Name, ...]:
        """An exact reduct's last attributes, if each settles only a handful of rows."""
        if self.approximate or not self.table.decision:
            return ()
        n_rows, names, shares = self.table.total_weight, list(self.steps), [0, *self.steps.values()]
        handful = max(HANDFUL * n_rows, min(3, n_rows // 100))
        strong = len(names)
        while strong > 1 and round((shares[strong] - shares[strong - 1]) * n_rows) <= handful:
            strong -= 1
        return tuple(names[strong:]) if handful >= 1 and shares[strong] else ()

    @property
    def without_weak_attributes(self) -> tuple[float, int]:
        """The share of the rows that is decided without `weak_attributes`, and the rows lost."""
        share = list(self.steps.values())[-len(self.weak_attributes) - 1]
        return share, round(self.positive_region - share * self.table.total_weight)

    def write(self, path: str | os.PathLike[str], *, verbatim: bool = False) -> None:
        """Save the reduct's columns, any weights and the decision, with their original values.

        The name's ending gives the format. In CSV and TSV, text that a spreadsheet would run as a
        formula gets an apostrophe before it, unless `verbatim` is set.
        """
        write_reduced(self.table, self.attributes, path, verbatim=verbatim)

    def _summary(self) -> str:
        remark = {None: "", True: ", proven optimal", False: ", not proven optimal"}[self.optimal]
        if self.approximate:
            remark += ", approximate"
        return f"{super()._summary()}; dependency {self.dependency:.6g}{remark}"
