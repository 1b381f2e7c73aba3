"""Where long work says what it is doing: the `pawlak.progress` logger.

Steps are logged at DEBUG, and anything a user must be told about a wait at INFO.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

logger = logging.getLogger(__name__)
_check: ContextVar[Callable[[], None] | None] = ContextVar("check", default=None)


def report(step: str) -> None:
    """Say what is being done now. The command shows the latest step on a terminal."""
    logger.debug(step)
    if check := _check.get():
        check()


@contextmanager
def checking(check: Callable[[], None]) -> Iterator[None]:
    """Call a function at each step that this thread reports. It may raise, to stop the work."""
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)


def announce(reason: str) -> None:
    """Explain a wait. The command always prints this."""
    logger.info(reason)
