"""Where long work says what it is doing: the `pawlak.progress` logger.

Steps are logged at DEBUG, and anything a user must be told about a wait at INFO.
"""

import logging

logger = logging.getLogger(__name__)


def report(step: str) -> None:
    """Say what is being done now. The command shows the latest step on a terminal."""
    logger.debug(step)


def announce(reason: str) -> None:
    """Explain a wait. The command always prints this."""
    logger.info(reason)
