"""The commands `rules`, `tree`, `predict` and `evaluate`."""

from collections.abc import Callable

COMMANDS: list[Callable[..., None]] = []
