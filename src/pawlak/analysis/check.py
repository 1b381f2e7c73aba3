"""Whether a given set of attributes is a reduct, and the rows that show it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pyarrow as pa

from pawlak import progress
from pawlak.analysis.arguments import analysing
from pawlak.analysis.result import Preserving, Witness, witness_table
from pawlak.choices import Preserve
from pawlak.data.source import Name, abridge
from pawlak.table.decision_table import DecisionTable


@dataclass(frozen=True, repr=False)
class Check(Preserving):
    """The verdict on a set of attributes. It is true if the set is a reduct.

    Attributes
    ----------
    attributes : tuple
        The set, in column order.
    positive_region : int or float
        How many rows it decides, counted by their weights.
    conflict : tuple or None
        Two rows that must be told apart, and that the whole set does not tell apart.
    witnesses : dict
        For each attribute that the set needs, two rows that only it tells apart. Any one of the
        others can go, and the set keeps all that it keeps now.
    """

    attributes: tuple[Name, ...]
    positive_region: float
    conflict: Witness | None
    witnesses: dict[Name, Witness] = field(hash=False)

    @property
    def dependency(self) -> float:
        """The share of the rows that the set decides."""
        return self.positive_region / self.table.total_weight

    @property
    def redundant(self) -> tuple[Name, ...]:
        """The attributes that can go, one at a time."""
        return tuple(name for name in self.attributes if name not in self.witnesses)

    @property
    def is_sufficient(self) -> bool:
        """Whether the set decides as well as all the conditions."""
        return self.conflict is None

    @property
    def is_minimal(self) -> bool:
        """Whether the set has no attribute to spare."""
        return not self.redundant

    @property
    def is_reduct(self) -> bool:
        """Whether the set is both sufficient and minimal."""
        return self.is_sufficient and self.is_minimal

    def _tabulated(self) -> pa.Table:
        return witness_table(self.attributes, self.witnesses)

    def __bool__(self) -> bool:
        return self.is_reduct

    def __repr__(self) -> str:
        if not self.is_sufficient:
            return f"<Check: not sufficient; rows {self.conflict} agree on the whole set>"
        if not self.is_minimal:
            return f"<Check: not minimal; redundant: {abridge(list(map(repr, self.redundant)))}>"
        return "<Check: a reduct>"


def check(
    table: DecisionTable,
    attributes: Name | Iterable[Name],
    *,
    preserve: Preserve = "positive-region",
    precision: float | None = None,
    threads: int | None = None,
) -> Check:
    """Test whether some attributes are a reduct: sufficient, with none to spare.

    Parameters
    ----------
    table : DecisionTable
        The table to analyse.
    attributes : column or list of columns
        The set to test.
    preserve : {"positive-region", "generalized-decision", "distribution", "discernibility"}
        What must be kept on an inconsistent table. All agree on a consistent one. With a
        `precision`, it is "lower-distribution" or "upper-distribution".
        Under dominance it may also be "upward" or "downward".
    precision : float, optional
        For variable precision: the share of a class, over 0.5, that makes its decision certain.
    threads : int, optional
        How many threads to use. Every core by default. No answer depends on it.

    Returns
    -------
    Check
        The verdict, which is true for a reduct, and the rows that prove it.

    Examples
    --------
    >>> table = DecisionTable({"a": [0, 0, 1], "b": [0, 1, 1], "d": ["no", "yes", "yes"]})
    >>> check(table, ["a", "b"]).redundant, check(table, ["a"]).conflict
    (('a',), (0, 1))
    """
    with analysing(table, threads, preserve, precision) as preserved:
        progress.report("Checking the attributes")
        chosen = sorted(table.attributes(attributes))
        decided, conflict, witnesses = table.solver.check(chosen, preserved)
    return Check(table, preserved, table.names(chosen), decided, conflict, table.by_name(witnesses))
