"""The .tab files of RSES."""

import re

from pawlak.data.source import Declared, Source
from pawlak.errors import PawlakError
from pawlak.formats.content import Content
from pawlak.formats.declared import QUOTED, DeclaredColumn, DeclaredFile, unquoted
from pawlak.formats.limits import check_width
from pawlak.options import FileOptions

OPENING = r"TABLE\b.*\nATTRIBUTES\s+\d"
MISSING = ("?", "missing", "null")

_ATTRIBUTE = re.compile(rf"({QUOTED}|\S+)\s+(?:symbolic|(numeric)(?:\s+\d+)?)", re.IGNORECASE)
_OBJECTS = re.compile(r"OBJECTS\s+(\d{1,12})", re.IGNORECASE)


def read_rses(content: Content, options: FileOptions) -> Source:
    """Read an RSES table."""
    file = DeclaredFile(content, options)
    lines = file.lines("%")
    attributes: list[DeclaredColumn] = []
    for line in lines:
        if objects := _OBJECTS.fullmatch(line.text):
            break
        if found := _ATTRIBUTE.fullmatch(line.text):
            kind: Declared = "numeric" if found[2] else "nominal"
            attributes.append(DeclaredColumn(unquoted(found[1]), kind))
            check_width(len(attributes), content.title)
        elif attributes or not line.text.upper().startswith(("TABLE", "ATTRIBUTES")):
            raise file.error(line, "a name and symbolic or numeric, or OBJECTS and a count,")
    else:
        raise PawlakError(f"{content.title} has no OBJECTS line. Check that the file is whole.")
    rows = list(lines)
    if len(rows) != (stated := int(objects[1])):
        file.notes.append(f"The file announces {stated:,} objects, but {len(rows):,} were read.")
    return file.dense_source(attributes, rows, MISSING)
