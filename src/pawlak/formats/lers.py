"""The files of LERS: roles in angle brackets, names in square ones, then a stream of values."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pawlak.data.source import Source
from pawlak.errors import PawlakError
from pawlak.formats.content import Content
from pawlak.formats.declared import DeclaredColumn, DeclaredFile, Line, columns_in
from pawlak.formats.limits import check_width
from pawlak.options import FileOptions

OPENING = r"<\s*[adx](?:\s+[adx])*+\s*(?:>|$)"
# A lost value, and a "do not care" value.
MISSING = ("?", "*")


def read_lers(content: Content, options: FileOptions) -> Source:
    """Read a LERS file. A row may run over several lines, and has its first line's number."""
    file = DeclaredFile(content, options)
    lines: Iterator[Line] = (
        Line(number, text.partition("!")[0].strip()) for number, text in file.lines("!")
    )
    roles, lines = _bracketed(lines, "<>", file)
    names, lines = _bracketed(lines, "[]", file)
    if len(names) != len(roles) or not {role.lower() for role in roles} <= {"a", "d", "x"}:
        raise PawlakError(
            f"{content.title} gives {len(names):,} names and {len(roles):,} roles. "
            "Give each name one of the roles a, d and x."
        )
    attributes = [
        DeclaredColumn(name, "ignored" if role in "xX" else None, role in "dD")
        for name, role in zip(names, roles, strict=True)
    ]
    body = [line for line in lines if line.text]
    tokens = pc.utf8_split_whitespace(pa.array([line.text for line in body], pa.large_string()))
    width, ends = len(names), tokens.offsets.to_numpy()
    # Blame the first line that does not hold a whole number of rows.
    if ends[-1] % width:
        uneven = np.flatnonzero(np.diff(ends) % width)
        raise file.error(body[uneven[0]], f"a row of {width} values")
    starts = ends.searchsorted(np.arange(0, ends[-1], width), "right") - 1
    fetch = columns_in(tokens.flatten(), width, missing=())
    source = file.source(attributes, [body[line] for line in starts], fetch)
    has_marks = pc.any(pc.is_in(tokens.flatten(), pa.array(MISSING))).as_py()
    return replace(source, has_lers_marks=bool(has_marks))


def _bracketed(
    lines: Iterator[Line], brackets: str, file: DeclaredFile
) -> tuple[list[str], Iterator[Line]]:
    """The words between a pair of brackets, and the lines that follow."""
    words: list[str] = []
    for line in filter(lambda line: line.text, lines):
        if not words and line.text[0] != brackets[0]:
            raise file.error(line, f"a list in {brackets[0]} and {brackets[1]}")
        inside, closed, rest = line.text.partition(brackets[1])
        words += (inside if words else re.sub("^.", r"\g<0> ", inside)).split()
        check_width(len(words), file.content.title)
        if closed:
            return words[1:], chain([Line(line.number, rest.strip())], lines)
    raise PawlakError(f"{file.content.title} has no closing {brackets[1]}. Check that it is whole.")
