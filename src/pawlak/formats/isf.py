"""The ISF files of ROSE2, 4eMka and jMAF."""

import re
from dataclasses import replace
from itertools import takewhile

from pawlak.data.source import Declared, Source
from pawlak.errors import PawlakError
from pawlak.formats.content import Content
from pawlak.formats.declared import DeclaredColumn, DeclaredFile, split_words, unquoted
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


def read_isf(content: Content, options: FileOptions) -> Source:
    """Read an ISF file."""
    file = DeclaredFile(content, options)
    lines = file.lines()
    attributes: list[DeclaredColumn] = []
    decisions: set[str] = set()
    domains: dict[str, list[str]] = {}
    directions: dict[str, str] = {}
    section = ""
    for line in file.lines_before(lines, "**EXAMPLES"):
        found = _ATTRIBUTE.fullmatch(line.text)
        label, _, value = line.text.partition(":")
        if line.text.startswith("**"):
            section = line.text.upper()
        elif section.startswith("**PREFERENCES"):
            directions[label.strip()] = value.strip().lower()
        elif not section.startswith("**ATTRIBUTES"):
            continue
        elif found and (found[3][0] == "[" or found[3].lower() in KINDS):
            kind = "ignored" if found[1] == "-" else KINDS.get(found[3].lower(), "nominal")
            attributes.append(DeclaredColumn(found[2].strip(), kind))
            if found[3][0] == "[":
                domains[found[2].strip()] = list(map(unquoted, split_words(found[3][1:-1])))
        elif label.strip().lower() == "decision":
            decisions.add(value.strip())
        else:
            raise file.error(line, "a name, a colon, and [values] or (continuous)")
    if unknown := decisions - {attribute.name for attribute in attributes}:
        raise PawlakError(
            f"{content.title} names {min(unknown)!r} as its decision, but has no such attribute. "
            "Mend the name."
        )
    attributes = [DeclaredColumn(name, kind, name in decisions) for name, kind, _ in attributes]
    rows = list(takewhile(lambda line: not line.text.upper().startswith("**END"), lines))
    source = file.dense_source(attributes, rows, ["?"])
    preferences = {
        name: (directions[each.name], domains.get(each.name))
        for name, each in zip(source.names, attributes, strict=True)
        if directions.get(each.name) in ("gain", "cost") and each.kind != "ignored"
    }
    return replace(source, preferences=preferences)
