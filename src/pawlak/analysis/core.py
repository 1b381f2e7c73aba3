"""The core: the attributes that no reduct can do without."""

from dataclasses import dataclass

from pawlak.analysis.arguments import analysing
from pawlak.analysis.result import AttributeSet, Witness
from pawlak.choices import Preserve
from pawlak.table.decision_table import DecisionTable


@dataclass(frozen=True, repr=False)
class Core(AttributeSet):
    """The core. Each witness is two rows that differ on that condition alone."""


def core(
    table: DecisionTable, *, preserve: Preserve = "positive-region", threads: int | None = None
) -> Core:
    """Find the attributes that belong to every reduct.

    >>> table = DecisionTable({"a": [0, 0, 1], "b": [0, 1, 1], "d": ["no", "yes", "yes"]})
    >>> core(table).witnesses
    {'b': (0, 1)}
    """
    with analysing(table, threads, preserve):
        return core_of(table, preserve, table.solver.core(preserve))


def core_of(table: DecisionTable, preserve: Preserve, witnesses: dict[int, Witness]) -> Core:
    """The core, from its attributes' numbers and witnesses."""
    return Core(table, preserve, table.names(witnesses), table.by_name(witnesses))
