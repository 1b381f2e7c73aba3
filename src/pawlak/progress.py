"""Where long work says what it is doing: the `pawlak.progress` logger.

Steps are logged at DEBUG, and anything a user must be told about a wait at INFO.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

logger = logging.getLogger(__name__)
_watcher: ContextVar[Callable[[], None] | None] = ContextVar("watcher", default=None)


def report(step: str) -> None:
    """Say what is being done now. The command shows the latest step on a terminal."""
    logger.debug(step)
    if watcher := _watcher.get():
        watcher()


@contextmanager
def watched(watcher: Callable[[], None]) -> Iterator[None]:
    """Call a function at each step. It may stop the work by raising an error."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def announce(reason: str) -> None:
    """Explain a wait. The command always prints this."""
    logger.info(reason)
