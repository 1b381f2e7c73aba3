"""The `report` extra, which pages and plots need."""

from collections.abc import Iterator
from contextlib import contextmanager

from pawlak.errors import PawlakError, how_to_install


@contextmanager
def needing_extra() -> Iterator[None]:
    """Turn a failed import into the command that mends it."""
    try:
        yield
    except ModuleNotFoundError as error:
        remedy = how_to_install("report")
        raise PawlakError(f"Reports and plots need {error.name}. {remedy}") from error
