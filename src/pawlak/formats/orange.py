"""Orange's headers on delimited text: names, types and flags on three lines, or all on one."""

import re
from dataclasses import replace
from functools import partial
from itertools import islice, zip_longest

import pyarrow as pa
import pyarrow.compute as pc

from pawlak.data.source import Declared, Source
from pawlak.formats.content import Content
from pawlak.formats.declared import DeclaredColumn, with_roles
from pawlak.formats.delimited import read_delimited
from pawlak.formats.dialect import CsvDialect, UnclosedQuoteError
from pawlak.formats.heading import Heading, distinct_names
from pawlak.formats.limits import check_width
from pawlak.options import FileOptions

TYPES: dict[str, Declared | None] = {
    **dict.fromkeys(["d", "discrete"], "nominal"),
    **dict.fromkeys(["c", "continuous"], "numeric"),
    **dict.fromkeys(["s", "string", "text"], "ignored"),
    **dict.fromkeys(["t", "time", ""], None),
}
CLASS = {"c", "class"}
UNUSED = {"m", "meta", "i", "ignore", "w", "weight"}
MISSING = ("?", "", "~", ".", "NA", "nan")

# As in cD#y, which is the class y and discrete.
_FLAGGED_NAME = re.compile(r"([cmiw][CDST]?|[CDST][cmiw]?)#(\S.*)")


def read_three_line_header(content: Content, options: FileOptions) -> Source | None:
    """The columns of a file that opens with such a header, or None if it does not."""
    lines = list(islice(content.lines(), 3))
    if len(lines) < 3:
        return None
    for separator in "\t,;":
        if separator in lines[0] and (attributes := _parse_header(lines, separator, content)):
            heading = Heading(tuple(each.name for each in attributes), 3, (), is_declared=True)
            options = replace(options, separator=separator, decimal=options.decimal or ".")
            source = read_delimited(content, options, heading)
            named = iter(each for each in attributes if each.name)
            # A column with no name is left out if it is empty, and otherwise given one.
            made = set(source.names) - set(distinct_names([n for n in heading.names if n], []))
            return _as_declared(
                source, [DeclaredColumn("") if n in made else next(named) for n in source.names]
            )
    return None


def _parse_header(
    lines: list[str], separator: str, content: Content
) -> list[DeclaredColumn] | None:
    """The columns that three lines declare, or None if they are not an Orange header."""
    try:
        rows = [next(CsvDialect(separator).split([line])) for line in lines]
    except UnclosedQuoteError:
        return None
    check_width(len(rows[0]), content.title)
    attributes, words = [], set()
    for name, kind, flagged in zip_longest(*rows, fillvalue=""):
        kind, flags = kind.strip(), set(re.findall(r"(?:\\ |\S)+", flagged))
        flags = {flag for flag in flags if "=" not in flag[1:]}
        if (kind not in TYPES and " " not in kind) or not flags <= CLASS | UNUSED:
            return None
        words |= flags | ({kind} & TYPES.keys())
        attributes.append(_attribute(name.strip(), kind, flags))
    # Single letters might be data, unless the name of the file says otherwise.
    is_tab = content.path and ".tab" in map(str.lower, content.path.suffixes)
    return attributes if max(map(len, words), default=0) > (0 if is_tab else 3) else None


def with_one_line_header(source: Source) -> Source:
    """Apply flags in column names, such as cD#y, and take them off the names.

    A name such as C#1 looks flagged by chance, so there must be a role or several types.
    """
    if "#" not in "".join(names := list(map(str, source.names))):
        return source
    matches = list(map(_FLAGGED_NAME.fullmatch, names))
    marks = {found[1] for found in matches if found}
    if len(marks) < 2 and all(mark.isupper() for mark in marks):
        return source
    attributes = []
    for name, found in zip(names, matches, strict=True):
        letters = found[1] if found else ""
        kind = "".join(filter(str.isupper, letters)).lower()
        flags = set(filter(str.islower, letters))
        attributes.append(_attribute(found[2] if found else name, kind, flags))
    notes = list(source.notes)
    plain = distinct_names([attribute.name for attribute in attributes], notes)
    return _as_declared(replace(source, names=plain, notes=tuple(notes)), attributes)


def _attribute(name: str, kind: str, flags: set[str]) -> DeclaredColumn:
    is_class = bool(flags & CLASS)
    declared = "ignored" if flags & UNUSED else TYPES.get(kind, "nominal")
    return DeclaredColumn(
        name, "nominal" if is_class and declared == "ignored" else declared, is_class
    )


def _as_declared(source: Source, attributes: list[DeclaredColumn]) -> Source:
    """Give a source its declared roles, and read Orange's missing marks as null."""
    return with_roles(replace(source, fetch=partial(_without_marks, source)), attributes)


def _without_marks(source: Source, place: int) -> pa.ChunkedArray:
    texts = pc.utf8_trim_whitespace(pc.cast(source.fetch(place), pa.string()))
    return pc.if_else(pc.is_in(texts, pa.array(MISSING)), None, texts)
