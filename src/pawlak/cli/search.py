"""The commands `reducts` and `rank`."""

from collections.abc import Callable

COMMANDS: list[Callable[..., None]] = []
