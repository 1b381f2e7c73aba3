"""Limits on the size of a file's rows."""

from pawlak.errors import PawlakError

MAX_COLUMNS = 500_000
# This bounds a cell as well.
MAX_ROW_LENGTH = 64_000_000


def check_width(n_columns: int, title: str) -> None:
    """Refuse a table with too many columns."""
    if n_columns > MAX_COLUMNS:
        raise PawlakError(
            f"{title} has over {MAX_COLUMNS:,} columns, which is the limit. "
            "Check that each row is on a line of its own."
        )
