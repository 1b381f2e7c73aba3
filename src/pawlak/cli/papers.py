"""The command `matrix`."""

from collections.abc import Callable

COMMANDS: list[Callable[..., None]] = []
