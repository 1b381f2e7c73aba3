"""How numbers, names and values are put into words, for every kind of view."""

import math
import operator
import re
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

from pawlak.data.source import abridge

# Control characters and direction overrides, which would act on the screen and not show.
INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """A user's text, with anything that could steer a terminal spelled out."""
    return INVISIBLE.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def shown(value: Any, longest: int = 40) -> str:
    """A cell's value, kept short."""
    if isinstance(value, tuple):
        return ", ".join(shown(part, longest) for part in value)
    text = "(missing)" if value is None else printable(value) or "(empty)"
    return text if len(text) <= longest else f"{text[: longest - 3]}..."


def short_labels(names: Iterable[object], longest: int) -> list[str]:
    """Names cut to about this length, each keeping the part that sets it apart from the others."""
    texts = list(map(printable, names))
    labels = []
    for place, text in enumerate(texts):
        others = texts[:place] + texts[place + 1 :]
        shared = max((_n_shared(text, other) for other in others), default=0)
        label = text
        if len(text) > longest and shared > longest // 2:
            word = text.rfind(" ", shared - longest // 3, shared) + 1 or shared - 2
            label = f"{text[: longest // 4]}…{text[word:]}"
        labels.append(label if len(label) <= longest else f"{label[: longest - 1]}…")
    uses = Counter(labels)
    return [f"{label} ({n})" if uses[label] > 1 else label for n, label in enumerate(labels, 1)]


def _n_shared(text: str, other: str) -> int:
    return sum(takewhile(bool, map(operator.eq, text, other)))


def listing(names: Iterable[object], most: int = 30) -> str:
    """Names in a row."""
    return printable(abridge(list(names), most))


def amount(weight: float) -> str:
    """A number of rows, which is fractional if their weights are."""
    return f"{weight:,.0f}" if weight % 1 == 0 or weight >= 1000 else f"{weight:.4g}"


def counted(number: float, noun: str) -> str:
    """A number with its noun, as in "1 row" and "8,124 rows"."""
    return f"{amount(number)} {noun}{'' if number == 1 else 's'}"


def whole_percent(share: float) -> str:
    """A share with no decimals, unless it would then round to all or to none."""
    return f"{share:.0%}" if 0.005 < share < 0.995 else percent(share)


def percent(share: float) -> str:
    """A share that never rounds to all or to none unless it is."""
    if share in (0, 1):
        return f"{share:.0%}"
    return f"{share:.{max(1, math.ceil(-math.log10(min(share, 1 - share))) - 2)}%}"
