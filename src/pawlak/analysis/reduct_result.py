"""A reduct, and what can be said about it."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast, get_args

from pawlak.analysis.arguments import analysing
from pawlak.analysis.core import Core, core
from pawlak.analysis.reduced_table import write_reduced
from pawlak.analysis.result import AttributeSet
from pawlak.analysis.trace import Trace
from pawlak.choices import Measure, Method
from pawlak.data.source import Name
from pawlak.errors import require_choice
from pawlak.reduction.measures import Quality
from pawlak.reduction.overfitting import Disagreement, disagreement
from pawlak.reduction.prune import leave_one_out
from pawlak.relations.equality import Equality

# An attribute is weak if it settles at most this share of the rows.
WEAK_SHARE = 0.005
# A reduct is suspect if held-out rows lose this share of the certainty that it claims.
MOST_OPTIMISM = 1 / 3
FEWEST_TESTED_ROWS = 50


@dataclass(frozen=True, repr=False, kw_only=True)
class Reduct(AttributeSet):
    """The result of `reduct`. Iterating over it gives the attributes' names.

    Attributes
    ----------
    attributes : tuple
        The names, in column order.
    witnesses : dict
        For each attribute, two rows that differ, within the reduct, on that attribute alone.
    positive_region : int or float
        How many rows it decides.
    approximate : bool
        Whether it keeps less than the whole table does.
    measure, kept
        With `epsilon`: the measure of quality, and the share of the whole table's that is kept.
    cost, lower_bound, optimal
        From "shortest": its cost, a bound on any reduct's, and whether it is proven the cheapest.
    trace
        The steps of SEGMENT-SIG, if they were asked for.

    Examples
    --------
    >>> import pawlak
    >>> found = pawlak.reduct(pawlak.DecisionTable({"a": [0, 0, 1], "b": [0, 1, 1], "d": [*"pqq"]}))
    >>> found.attributes, found.witnesses, found.dependency
    (('b',), {'b': (0, 1)}, 1.0)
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
        return core(
            self.table, preserve=self.preserve, precision=self.precision, threads=self._threads
        )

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
    def is_by_measure(self) -> bool:
        """Whether it is approximate under a built-in measure other than the rows decided."""
        return self.approximate and self.measure in ("conflicts", "entropy", "accuracy")

    @cached_property
    def losses(self) -> dict[Name, float]:
        """For each attribute, the share of the whole table's quality that is lost without it."""
        relation = Equality.required(self.table.relation, "A measure of quality")
        attributes, measure = self.table.attributes(self), self.measure or "positive-region"
        require_choice("The measure of `losses`", measure, get_args(Measure))
        with analysing(self.table, self._threads):
            kept = Quality.of(cast(Measure, measure), relation).kept
            whole = kept(relation.refine(relation.undivided, attributes))
            without = leave_one_out(relation, relation.undivided, attributes)
            lost = {attribute: whole - kept(left) for attribute, left in without}
        return self.table.by_name(dict.fromkeys(attributes, 0.0) | lost)

    @cached_property
    def noise(self) -> Disagreement | None:
        """If the reduct may be fitted to noise, the evidence, and otherwise None.

        That is how often a row's decision differs from its closest match's on the reduct
        (`held_out`), beside what the reduct claims (`fitted`) and any other row's (`at_random`).
        """
        table = self.table
        is_testable = table.decision and table.is_local and isinstance(table.relation, Equality)
        if not is_testable or table.data.n_cases < FEWEST_TESTED_ROWS:
            return None
        weights = self.losses if self.is_by_measure else self.significance
        with analysing(table, self._threads):
            best_first = sorted(self, key=lambda name: -weights[name])
            found = disagreement(table.data, table.attributes(best_first))
        return found if found.optimism > MOST_OPTIMISM else None

    @property
    def weak_attributes(self) -> tuple[Name, ...]:
        """An exact reduct's last attributes, if each settles only a handful of rows."""
        if self.approximate or not self.table.decision:
            return ()
        n_rows, names, shares = self.table.total_weight, list(self.steps), [0, *self.steps.values()]
        few_rows = max(WEAK_SHARE * n_rows, min(3, n_rows // 100))
        strong = len(names)
        while strong > 1 and round((shares[strong] - shares[strong - 1]) * n_rows) <= few_rows:
            strong -= 1
        return tuple(names[strong:]) if few_rows >= 1 and shares[strong] else ()

    @property
    def without_weak_attributes(self) -> tuple[float, int]:
        """The share of the rows that is decided without `weak_attributes`, and the rows lost."""
        share = list(self.steps.values())[-len(self.weak_attributes) - 1]
        return share, round(self.positive_region - share * self.table.total_weight)

    def write(self, path: str | os.PathLike[str], *, verbatim: bool = False) -> None:
        """Save the reduct's columns, any weights and the decision, with their original values.

        Parameters
        ----------
        path : str or path
            The name's ending gives the format.
        verbatim : bool, default False
            In CSV, put no apostrophe before text that a spreadsheet would run as a formula.

        Examples
        --------
        >>> import pawlak
        >>> table = pawlak.DecisionTable({"a": [0, 0, 1], "b": [0, 1, 1], "d": [*"pqq"]})
        >>> pawlak.reduct(table).write("reduced.csv")
        >>> pawlak.read("reduced.csv").conditions
        ('b',)
        """
        write_reduced(self.table, self.attributes, path, verbatim=verbatim)

    def _summary(self) -> str:
        remark = {None: "", True: ", proven optimal", False: ", not proven optimal"}[self.optimal]
        if self.is_by_measure:
            return f"{super()._summary()}; approximate, keeping {self.kept:.3g} by {self.measure}"
        if self.approximate:
            remark += ", approximate"
        return f"{super()._summary()}; dependency {self.dependency:.6g}{remark}"
