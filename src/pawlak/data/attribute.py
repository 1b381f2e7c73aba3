"""What a table knows of one column."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from pawlak.data.encoder import Encoder
from pawlak.data.parsing.values import Kind
from pawlak.data.roles.principles import Role
from pawlak.data.source import Name

_FIELDS = [each.name for each in fields(Encoder)]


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

    def changed(self, **encoding: Any) -> "Attribute":
        """The attribute with other values for some fields of its encoder.

        This is done for each column of a wide table, where `dataclasses.replace` is too slow.
        """
        encoder, own = object.__new__(Encoder), vars(self.encoder)
        # Cached properties are not copied, since they may depend on what changes.
        is_fresh = len(own) == len(_FIELDS)
        vars(encoder).update(own if is_fresh else {key: own[key] for key in _FIELDS}, **encoding)
        return Attribute(self.role, self.reason, encoder)

    def __repr__(self) -> str:
        shown = ("name", "role", "reason", "kind", "cuts")
        return f"Attribute({', '.join(f'{each}={getattr(self, each)!r}' for each in shown)})"
