"""What the results of an analysis have in common."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import pyarrow as pa

from pawlak.choices import Preserve
from pawlak.data.frames import frame_in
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

    def to_frame(self, library: str = "pandas") -> Any:
        """The result as a "pandas", "polars" or "pyarrow" frame."""
        return frame_in(library, self._tabulated())

    def _tabulated(self) -> pa.Table:
        raise NotImplementedError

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

    def _tabulated(self) -> pa.Table:
        return witness_table(self.attributes, self.witnesses)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._summary()}>"

    def _summary(self) -> str:
        return abridge([repr(name) for name in self]) or "empty"


def witness_table(names: tuple[Name, ...], witnesses: dict[Name, Witness]) -> pa.Table:
    """A row for each attribute: whether it is needed, and the two rows that show it."""
    pairs = [witnesses.get(name, (None, None)) for name in names]
    return pa.table(
        {
            "attribute": pa.array(map(str, names), pa.string()),
            "needed": pa.array([name in witnesses for name in names], pa.bool_()),
            "row": [pair[0] for pair in pairs],
            "other_row": [pair[1] for pair in pairs],
        }
    )
