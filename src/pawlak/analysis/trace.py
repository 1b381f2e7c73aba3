"""What SEGMENT-SIG did, step by step. Rows are positions from 0."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import numpy as np

from pawlak.data.source import Name
from pawlak.kernels.partition.cascade import Cascade
from pawlak.table.decision_table import DecisionTable


@dataclass(frozen=True)
class Scan:
    """One attribute of SEGMENT. It is `kept` if it changed the cascade task."""

    attribute: Name
    kept: bool
    n_tasks: int
    n_rows: int
    _cascade: Cascade = field(repr=False, compare=False)
    _table: DecisionTable = field(repr=False, compare=False)

    @property
    def tasks(self) -> list[list[int]]:
        """The cascade task after this attribute: the rows of each open task."""
        return sorted(self._table.data.positions(np.sort(task)).tolist() for task in self._cascade)


@dataclass(frozen=True)
class Step:
    """One step of SIG: the rows that each candidate would decide, and the one that was added.

    None is added where the best is below the least significance asked for.
    """

    significance: dict[Name, float]
    added: Name | None


@dataclass
class Trace:
    """The record of a run, which fills it in as it goes.

    `start` is the core of the table cut down to `s_reduct`, often more than the table's own core.
    `backward` says of each attribute that the last pass tested, in turn, whether it was kept.
    """

    table: DecisionTable = field(repr=False, compare=False)
    segment: list[Scan] = field(default_factory=list)
    inconsistent: list[int] = field(default_factory=list)
    start: tuple[Name, ...] = ()
    sig: list[Step] = field(default_factory=list)
    backward: dict[Name, bool] = field(default_factory=dict)

    @property
    def s_reduct(self) -> tuple[Name, ...]:
        """The attributes that SEGMENT kept, in column order."""
        kept = {scan.attribute for scan in self.segment if scan.kept}
        return tuple(name for name in self.table.conditions if name in kept)

    def scanned(self, attribute: int, cascade: Cascade, *, kept: bool) -> None:
        """Record the cascade task after an attribute."""
        name, table = self.table.conditions[attribute], self.table
        self.segment.append(Scan(name, kept, len(cascade), len(cascade.rows), cascade, table))

    def started(self, inconsistent: Cascade, start: Iterable[int]) -> None:
        """Record where SEGMENT ended and SIG begins."""
        self.inconsistent = self.table.data.positions(np.sort(inconsistent.rows)).tolist()
        self.start = self.table.names(start)

    def weighed(self, significance: dict[int, float], added: int | None) -> None:
        """Record a step of SIG."""
        names = self.table.conditions
        by_name = {names[attribute]: rows for attribute, rows in sorted(significance.items())}
        self.sig.append(Step(by_name, None if added is None else names[added]))

    def pruned(self, tested: list[int], kept: Collection[int]) -> None:
        """Record the backward pass, which takes the last attribute first."""
        self.backward = {self.table.conditions[a]: a in kept for a in reversed(tested)}
