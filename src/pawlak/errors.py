"""The error that users see."""

from collections.abc import Collection


class PawlakError(ValueError):
    """Bad input or a bad option. The message names the place and the remedy."""


class NoReductError(PawlakError):
    """Too much was excluded. `rows` are the positions of two rows that prove it."""

    def __init__(self, message: str, rows: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.rows = rows


def require_choice(option: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not one of an option's choices."""
    if not isinstance(value, str) or value not in choices:
        raise PawlakError(f"{option} cannot be {value!r}. Choose one of: {', '.join(choices)}.")


def how_to_install(extra: str) -> str:
    """The remedy for a missing extra."""
    return f'Install pawlak[{extra}]: in a clone, run pip install ".[{extra}]"'
