"""The ISF files of ROSE2, 4eMka and jMAF. Their preference orders are not used."""

import re
from itertools import takewhile

from pawlak.data.source import Declared, Source
from pawlak.errors import PawlakError
from pawlak.formats.content import Content
from pawlak.formats.declared import DeclaredColumn, DeclaredFile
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
    section = ""
    for line in file.lines_before(lines, "**EXAMPLES"):
        found = _ATTRIBUTE.fullmatch(line.text)
        label, _, value = line.text.partition(":")
        if line.text.startswith("**"):
            section = line.text.upper()
        elif not section.startswith("**ATTRIBUTES"):
            continue
        elif found and (found[3][0] == "[" or found[3].lower() in KINDS):
            kind = "ignored" if found[1] == "-" else KINDS.get(found[3].lower(), "nominal")
            attributes.append(DeclaredColumn(found[2].strip(), kind))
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
    return file.dense_source(attributes, rows, ["?"])
