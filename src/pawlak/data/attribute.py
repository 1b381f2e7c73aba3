"""What a table knows of one column."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pawlak.data.encoder import Encoder
from pawlak.data.parsing.values import Kind
from pawlak.data.roles.principles import Role
from pawlak.data.source import Name


@dataclass(frozen=True, slots=True, repr=False)
class Attribute:
    """One column: its `role`, the `reason` for that in words, and its `encoder`."""

    role: Role
    reason: str
    encoder: Encoder

    @property
    def name(self) -> Name:
        """The column's name."""
        return self.encoder.name

    @property
    def kind(self) -> Kind:
        """What it holds: "symbol", "number", "date", "datetime", "time" or "duration"."""
        return self.encoder.kind

    @property
    def values(self) -> Sequence[Any]:
        """Its different values or its bins, with None for a missing cell."""
        return self.encoder.values

    @property
    def cuts(self) -> tuple[float, ...]:
        """Where it is cut into bins, if it is. For times, cuts are in microseconds."""
        return self.encoder.cuts or ()

    @property
    def binned(self) -> bool:
        """Whether the analysis sees bins and not values."""
        return self.encoder.binned

    @property
    def is_set_aside(self) -> bool:
        """Whether it is ignored, or only names the rows."""
        return self.role in ("identifier", "ignored")

    def __repr__(self) -> str:
        shown = ("name", "role", "reason", "kind", "cuts")
        return f"Attribute({', '.join(f'{each}={getattr(self, each)!r}' for each in shown)})"
