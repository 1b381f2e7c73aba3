"""Time limits for searches."""

import math
import time
from numbers import Real

from pawlak.errors import PawlakError
from pawlak.kernels.runtime.compile import seconds_compiling


class OutOfTimeError(Exception):
    """Raised to end a search when its time is up. Users never see it."""


def _now() -> float:
    return time.monotonic() - seconds_compiling()


class Deadline:
    """A number of seconds from now, not counting any spent on compiling. None is no limit."""

    def __init__(self, seconds: float | None) -> None:
        if seconds is not None and not (isinstance(seconds, Real) and seconds >= 0):
            raise PawlakError(f"time_limit cannot be {seconds!r}. Give a number of seconds.")
        self._end = math.inf if seconds is None else _now() + seconds

    def check(self) -> None:
        """Stop the search if the time is up."""
        if _now() >= self._end:
            raise OutOfTimeError
