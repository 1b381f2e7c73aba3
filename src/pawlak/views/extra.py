"""The `report` extra, which pages and plots need."""

from collections.abc import Iterator
from contextlib import contextmanager

from pawlak.errors import PawlakError


@contextmanager
def needing_extra() -> Iterator[None]:
    """Turn a failed import into the command that mends it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise PawlakError(
            f"Reports and plots need {error.name}. In a clone of pawlak, run: "
            'pip install ".[report]"'
        ) from error
