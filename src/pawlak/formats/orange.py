"""Orange's .tab files: names, types and flags on three lines, then tab-separated rows."""

import re
from dataclasses import replace
from itertools import islice, zip_longest

from pawlak.formats.content import Content
from pawlak.formats.declared import Attribute, roles
from pawlak.formats.delimited import read_with_layout
from pawlak.formats.heading import Heading
from pawlak.formats.layout import find_layout
from pawlak.formats.limits import MAX_COLUMNS, check_width
from pawlak.formats.options import Hints
from pawlak.table.source import Declared, Source

TYPES: dict[str, Declared | None] = {
    **dict.fromkeys(["d", "discrete"], "nominal"),
    **dict.fromkeys(["c", "continuous"], "numeric"),
    **dict.fromkeys(["s", "string", "text"], "ignored"),
    **dict.fromkeys(["t", "time", ""], None),
}
CLASS = {"c", "class"}
UNUSED = {"m", "meta", "i", "ignore", "w", "weight"}


def orange_header(content: Content) -> list[Attribute] | None:
    """The attributes that the first three lines declare, if they are such a header."""
    lines = [line.rstrip("\r\n").split("\t", MAX_COLUMNS) for line in islice(content.lines(), 3)]
    if len(lines) < 3 or len(lines[0]) < 2:
        return None
    check_width(len(lines[0]), content.title)
    attributes, words = [], set()
    for name, kind, flagged in zip_longest(*lines, fillvalue=""):
        kind, flags = kind.strip(), set(re.findall(r"(?:\\ |\S)+", flagged))
        flags = {flag for flag in flags if "=" not in flag[1:]}
        if (kind not in TYPES and " " not in kind) or not flags <= CLASS | UNUSED:
            return None
        words |= flags | ({kind} & TYPES.keys())
        is_class = bool(flags & CLASS)
        declared = "ignored" if flags & UNUSED else TYPES.get(kind, "nominal")
        declared = "nominal" if is_class and declared == "ignored" else declared
        attributes.append(Attribute(name.strip().strip('"'), declared, is_class))
    # Single letters might be data, unless the name of the file says otherwise.
    is_tab = content.path and ".tab" in map(str.lower, content.path.suffixes)
    return attributes if max(map(len, words), default=0) > (0 if is_tab else 4) else None


def read_orange(content: Content, hints: Hints, attributes: list[Attribute]) -> Source:
    """An Orange table's columns."""
    heading = Heading(tuple(attribute.name for attribute in attributes), 3, (), is_declared=True)
    hints = replace(hints, separator="\t", decimal=hints.decimal or ".")
    source = read_with_layout(content, find_layout(content, hints, heading), hints)
    decision, declared = roles([attribute for attribute in attributes if attribute.name])
    return replace(source, decision=decision, declared=declared)
