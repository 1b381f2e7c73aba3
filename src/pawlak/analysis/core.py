"""The core: the attributes that no reduct can do without."""

from dataclasses import dataclass

from pawlak.analysis.arguments import analysing
from pawlak.analysis.result import AttributeSet, Witness
from pawlak.choices import Preserve
from pawlak.relations.precision import Preserved
from pawlak.table.decision_table import DecisionTable


@dataclass(frozen=True, repr=False)
class Core(AttributeSet):
    """The attributes that belong to every reduct. It iterates over their names.

    Attributes
    ----------
    attributes : tuple
        The names, in column order.
    witnesses : dict
        For each, the positions of two rows with different decisions that differ on it alone.
    """


def core(
    table: DecisionTable,
    *,
    preserve: Preserve = "positive-region",
    precision: float | None = None,
    threads: int | None = None,
) -> Core:
    """Find the core: the attributes that belong to every reduct.

    Parameters
    ----------
    table : DecisionTable
        The table to analyse.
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
    Core
        The attributes, each with two rows that only it tells apart.

    Examples
    --------
    >>> table = DecisionTable({"a": [0, 0, 1], "b": [0, 1, 1], "d": ["no", "yes", "yes"]})
    >>> core(table).witnesses
    {'b': (0, 1)}
    """
    with analysing(table, threads, preserve, precision) as preserved:
        return core_of(table, preserved, table.solver.core(preserved))


def core_of(table: DecisionTable, preserved: Preserved, witnesses: dict[int, Witness]) -> Core:
    """The core, from its attributes' numbers and witnesses."""
    return Core(table, preserved, table.names(witnesses), table.by_name(witnesses))
