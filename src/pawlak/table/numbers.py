"""Numbers as people type them."""

import re

MISSING_NUMBERS = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "nil", "-", "--", "."})
_NUMBER = re.compile(r"[-+−]?(?=[.,]?\d)[\d.,' \u00a0\u202f]+([eE][-+]?\d+)?%?")


def is_number(text: str) -> bool:
    """Whether a cell reads as a number under either decimal mark."""
    return bool(_NUMBER.fullmatch(text.strip()))
