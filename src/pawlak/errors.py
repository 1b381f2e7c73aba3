"""The error that users see, and the checks of options that raise it."""

import math
import shlex
from collections.abc import Collection
from numbers import Integral, Real


class PawlakError(ValueError):
    """Bad input or a bad option. The message names the place and the remedy.

    It is a `ValueError`, and the base of every error that a user can cause.
    """


class NoReductError(PawlakError):
    """Too much was excluded. `rows` are the positions of two rows that prove it."""

    def __init__(self, message: str, rows: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.rows = rows


def option(flag: str, value: object) -> str:
    """A command-line option as a message should give it, ready to paste into a shell.

    No punctuation may follow it directly, since that would be pasted too.
    """
    return f"{flag} {shlex.quote(str(value))}"


def require_choice(option: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not one of an option's choices."""
    if not isinstance(value, str) or value not in choices:
        raise PawlakError(f"{option} cannot be {value!r}. Choose one of: {', '.join(choices)}.")


def require_count(option: str, value: object, least: int, most: float = math.inf) -> int:
    """An option that must be a whole number in a range."""
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        end = "up" if most == math.inf else f"to {most:,}"
        raise PawlakError(f"{option} must be a whole number from {least} {end}, not {value!r}.")
    return int(value)


def require_number(option: str, value: object, most: int = 1) -> float:
    """An option that must be a number from 0 to some limit."""
    if not isinstance(value, Real) or not 0 <= float(value) <= most:
        raise PawlakError(f"{option} must be from 0 to {most:,}, not {value!r}.")
    return float(value)


def require_seed(seed: object) -> int:
    """A seed for random choices."""
    return require_count("seed", seed, 0, 2**32 - 1)


def how_to_install(extra: str) -> str:
    """The remedy for a missing extra."""
    return f'Install pawlak[{extra}]: in a clone, run pip install ".[{extra}]"'
