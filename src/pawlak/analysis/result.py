"""What the results of an analysis have in common."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from pawlak.choices import Preserve
from pawlak.data.source import Name, abridge
from pawlak.table.decision_table import DecisionTable

# Two rows: their positions in the input from 0, or on a cluster, two dicts of their values.
Witness: TypeAlias = tuple[Any, Any]


@dataclass(frozen=True, repr=False)
class Result:
    """An answer about a table."""

    table: DecisionTable = field(compare=False)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was done to the table before it was analysed."""
        return self.table.notes

    def _repr_html_(self) -> str | None:
        from pawlak.views.notebook import display

        return display(self)


@dataclass(frozen=True, repr=False)
class AttributeSet(Result):
    """Names in column order. Each that is needed has two rows (positions from 0) that show why."""

    preserve: Preserve
    attributes: tuple[Name, ...]
    witnesses: dict[Name, Witness] = field(hash=False)

    def __iter__(self) -> Iterator[Name]:
        return iter(self.attributes)

    def __len__(self) -> int:
        return len(self.attributes)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._summary()}>"

    def _summary(self) -> str:
        return abridge([repr(name) for name in self]) or "empty"
