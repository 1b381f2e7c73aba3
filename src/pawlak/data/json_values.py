"""Values of any cell type as JSON, and checks on what is read back."""

import datetime as dt
import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np

from pawlak.data.notation import MICROSECOND, place_of
from pawlak.errors import PawlakError

TYPES_OF_KIND: dict[str, Any] = {
    "symbol": object,
    "number": int | float | Decimal,
    "date": dt.date,
    "datetime": dt.datetime,
    "time": dt.time,
    "duration": dt.timedelta,
}
# A value that JSON lacks is {tag: its form}. A datetime is also a date, so it comes first.
TAGGED: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "float": (float, str, float),
    "datetime": (dt.datetime, dt.datetime.isoformat, dt.datetime.fromisoformat),
    "date": (dt.date, dt.date.isoformat, dt.date.fromisoformat),
    "time": (dt.time, dt.time.isoformat, dt.time.fromisoformat),
    "microseconds": (dt.timedelta, lambda span: span // MICROSECOND, lambda n: n * MICROSECOND),
    "decimal": (Decimal, str, Decimal),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "tuple": (tuple, lambda parts: list(map(encode, parts)), lambda p: tuple(map(decode, p))),
}


def encode(value: Any) -> Any:
    """A value in a form that JSON can hold."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, str | int | None) or (isinstance(value, float) and math.isfinite(value)):
        return value
    for tag, (kind, write, _) in TAGGED.items():
        if isinstance(value, kind):
            return {tag: write(value)}
    raise PawlakError(f"Cannot save {value!r}, a {type(value).__name__}. Turn it into text first.")


def decode(value: Any) -> Any:
    """The value that `encode` was given."""
    if not isinstance(value, dict | list):
        return value
    ((tag, form),) = typed(value, dict).items()
    return TAGGED[tag][2](form)


def require(condition: Any, otherwise: str) -> None:
    """Raise ValueError unless a condition, or each of several, holds."""
    if not np.all(condition):
        raise ValueError(otherwise)


def require_kind(values: list[Any], kind: str, *, is_text: bool) -> None:
    """Raise ValueError unless these could be the different values of a column of this kind."""
    own = str if is_text and kind == "symbol" else TYPES_OF_KIND[kind]
    present = [value for value in values if value is not None]
    require([isinstance(value, own) for value in present], f"a value is no {kind}")
    require(kind == "symbol" or np.all(~np.isnan(list(map(place_of, present)))), "a value is NaN")
    require(len(values) - len(present) < 2, "two values are missing")


def typed(value: Any, *types: type) -> Any:
    """The value, if it has one of these types. Otherwise raise ValueError."""
    require(type(value) in types, f"it has a {type(value).__name__} for a {types[0].__name__}")
    return value
