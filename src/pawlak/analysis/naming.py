"""Names for the columns that a result adds to a table's own."""

from collections.abc import Collection, Iterable
from itertools import count


def unused_suffix(new: Collection[str], taken: Iterable[object]) -> str:
    """The fewest underscores that, put after each new name, make them all unlike the taken ones."""
    texts, suffixes = set(map(str, taken)), ("_" * length for length in count())
    return next(each for each in suffixes if texts.isdisjoint(name + each for name in new))
