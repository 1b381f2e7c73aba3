"""What a table knows of one column: its role, its values or bins, and how its cells are read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from pawlak.data.parsing.times import time_at
from pawlak.data.parsing.values import Kind
from pawlak.data.roles.principles import AS_IS, BINNED_DECISION, Role
from pawlak.data.source import Name


@dataclass(frozen=True)
class Bin:
    """The values above `low` and up to `high`. An end that is None is open."""

    low: Any
    high: Any

    def __str__(self) -> str:
        if self.low is None:
            return "any" if self.high is None else f"<={self.high}"
        return f">{self.low}" if self.high is None else f"({self.low}, {self.high}]"


@dataclass(frozen=True, slots=True)
class Attribute:
    """One column, as the analysis sees it.

    `values[code]` is the value of a code, or its `Bin`, and None for missing. A binned column's
    code is the number of `cuts` below the value; `missing`, if it occurs, follows the last bin.
    Cuts are places on the number line, which for times are microseconds.

    `cleaned` text was trimmed and its empty cells and `?` taken as missing. `spellings` then
    gives the code of each text that is typed differently from its value. A binned column's
    numbers may have been followed by a `unit`.
    """

    name: Name
    role: Role
    reason: str
    kind: Kind = "symbol"
    values: Sequence[Any] = field(default=(), repr=False)
    cuts: tuple[float, ...] = ()
    cleaned: bool = field(default=False, repr=False)
    spellings: Mapping[str, int] = field(default_factory=dict, repr=False)
    decimal: str = field(default=".", repr=False)
    date_format: str | None = field(default=None, repr=False)
    unit: str = field(default="", repr=False)

    @property
    def binned(self) -> bool:
        """Whether the analysis sees the column's bins rather than its values."""
        return self.role == "continuous" or (self.role, self.reason) == BINNED_DECISION

    @property
    def as_is(self) -> bool:
        """Whether every cell is taken as a symbol, with no cleaning."""
        return (self.role, self.reason) == AS_IS


def bins_of(cuts: Sequence[float], kind: Kind) -> list[Bin]:
    """The bins that cuts make, with ends in the column's own terms."""
    ends = [None, *(_in_own_terms(cut, kind) for cut in cuts), None]
    return [Bin(low, high) for low, high in pairwise(ends)]


def _in_own_terms(cut: float, kind: Kind) -> Any:
    if kind == "number" or kind == "symbol":
        return int(cut) if cut.is_integer() and abs(cut) < 1e15 else cut
    return time_at(cut, kind)
