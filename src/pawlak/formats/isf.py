"""The ISF files of ROSE2, 4eMka and jMAF. Their preference orders are not used."""

import re
from itertools import takewhile

from pawlak.data.source import Declared, Source
from pawlak.errors import PawlakError
from pawlak.formats.content import Content
from pawlak.formats.declared import (
    Attribute,
    declared_source,
    dense_columns,
    lines_before,
    meaningful_lines,
    misread,
)
from pawlak.options import FileOptions

OPENING = r"\*\*ATTRIBUTES"
KINDS: dict[str, Declared | None] = {
    "(continuous)": "numeric",
    "(integer)": None,
    "(numbercoded)": "nominal",
    "(nominal)": "nominal",
    "(omit)": "ignored",
}

_ATTRIBUTE = re.compile(r"([-+]?)([^:]++):\s*+(\[.*\]|\(\w+\))(.*)")


def read_isf(content: Content, hints: FileOptions) -> Source:
    """An ISF file's columns."""
    lines = meaningful_lines(content, hints)
    attributes: list[Attribute] = []
    decisions: set[str] = set()
    section = ""
    for line in lines_before(lines, "**EXAMPLES", content):
        found = _ATTRIBUTE.fullmatch(line.text)
        label, _, value = line.text.partition(":")
        if line.text.startswith("**"):
            section = line.text.upper()
        elif not section.startswith("**ATTRIBUTES"):
            continue
        elif found and (found[3][0] == "[" or found[3].lower() in KINDS):
            kind = "ignored" if found[1] == "-" else KINDS.get(found[3].lower(), "nominal")
            attributes.append(Attribute(found[2].strip(), kind))
        elif label.strip().lower() == "decision":
            decisions.add(value.strip())
        else:
            raise misread(line, content, "a name, a colon, and [values] or (continuous)")
    if unknown := decisions - {attribute.name for attribute in attributes}:
        raise PawlakError(
            f"{content.title} names {min(unknown)!r} as its decision, but has no such attribute. "
            "Mend the name."
        )
    attributes = [Attribute(name, kind, name in decisions) for name, kind, _ in attributes]
    rows = list(takewhile(lambda line: not line.text.upper().startswith("**END"), lines))
    fetch = dense_columns(rows, len(attributes), ["?"], content)
    return declared_source(content, hints, attributes, rows, fetch)
