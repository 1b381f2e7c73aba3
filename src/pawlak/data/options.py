"""The options that say how to take a table's columns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypedDict, get_args

from pawlak.choices import Binning, GivenRole, Missing
from pawlak.errors import PawlakError, require_choice, require_count

MOST_BINS = 10_000


class TableOptions(TypedDict, total=False):
    """The keyword options of `DecisionTable` and `read`."""

    as_is: bool
    roles: Mapping[Any, GivenRole] | None
    bins: Binning
    n_bins: int
    cuts: Mapping[Any, Any] | None
    missing: Missing
    date_format: str | None
    sample_size: int


@dataclass(frozen=True)
class Settings:
    """`TableOptions` with their defaults, checked."""

    as_is: bool = False
    roles: Mapping[Any, GivenRole] | None = None
    bins: Binning = "auto"
    n_bins: int = 4
    cuts: Mapping[Any, Any] | None = None
    missing: Missing = "value"
    date_format: str | None = None
    sample_size: int = 100_000

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Settings":
        """Check the options' names too, since they arrive as keywords of another function."""
        if unknown := [name for name in options if name not in TableOptions.__annotations__]:
            raise PawlakError(
                f"There is no option {unknown[0]!r}. The help of read and DecisionTable lists them."
            )
        return cls(**options)

    def __post_init__(self) -> None:
        require_choice("bins", self.bins, get_args(Binning))
        require_choice("missing", self.missing, get_args(Missing))
        require_count("n_bins", self.n_bins, 2, MOST_BINS)
        require_count("sample_size", self.sample_size, 10, 10**7)
        for option, given in (("roles", self.roles), ("cuts", self.cuts)):
            if given is not None and not isinstance(given, Mapping):
                raise PawlakError(f"{option} must be a dict with column names as its keys.")
        for name, role in (self.roles or {}).items():
            require_choice(f"The role of {name!r}", role, get_args(GivenRole))
