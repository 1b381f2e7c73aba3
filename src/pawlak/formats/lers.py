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
from pawlak.formats.declared import (
    Attribute,
    Line,
    columns_in,
    declared_source,
    meaningful_lines,
    misread,
)
from pawlak.formats.limits import check_width
from pawlak.options import FileOptions

OPENING = r"<\s*[adx](?:\s+[adx])*+\s*(?:>|$)"
# A lost value, and one that does not matter.
MISSING = ("?", "*")


def read_lers(content: Content, hints: FileOptions) -> Source:
    """A LERS file's columns. A row may run over several lines, and has its first one's number."""
    lines: Iterator[Line] = (
        Line(number, text.partition("!")[0].strip())
        for number, text in meaningful_lines(content, hints, "!")
    )
    roles, lines = _bracketed(lines, "<>", content)
    names, lines = _bracketed(lines, "[]", content)
    if len(names) != len(roles) or not {role.lower() for role in roles} <= {"a", "d", "x"}:
        raise PawlakError(
            f"{content.title} gives {len(names):,} names and {len(roles):,} roles. "
            "Give each name one of the roles a, d and x."
        )
    attributes = [
        Attribute(name, "ignored" if role in "xX" else None, role in "dD")
        for name, role in zip(names, roles, strict=True)
    ]
    body = [line for line in lines if line.text]
    tokens = pc.utf8_split_whitespace(pa.array([line.text for line in body], pa.large_string()))
    width, ends = len(names), tokens.offsets.to_numpy()
    # The first line that ends in the middle of a later row shows where a value is lacking.
    if ends[-1] % width:
        astray = np.flatnonzero(np.diff(ends) % width)
        raise misread(body[astray[0]], content, f"a row of {width} values")
    starts = ends.searchsorted(np.arange(0, ends[-1], width), "right") - 1
    fetch = columns_in(tokens.flatten(), width, missing=())
    source = declared_source(content, hints, attributes, [body[line] for line in starts], fetch)
    has_marks = pc.any(pc.is_in(tokens.flatten(), pa.array(MISSING))).as_py()
    return replace(source, has_lers_marks=bool(has_marks))


def _bracketed(
    lines: Iterator[Line], brackets: str, content: Content
) -> tuple[list[str], Iterator[Line]]:
    """The words between a pair of brackets, and the lines that follow."""
    words: list[str] = []
    for line in filter(lambda line: line.text, lines):
        if not words and line.text[0] != brackets[0]:
            raise misread(line, content, f"a list in {brackets[0]} and {brackets[1]}")
        inside, closed, rest = line.text.partition(brackets[1])
        words += (inside if words else re.sub("^.", r"\g<0> ", inside)).split()
        check_width(len(words), content.title)
        if closed:
            return words[1:], chain([Line(line.number, rest.strip())], lines)
    raise PawlakError(f"{content.title} has no closing {brackets[1]}. Check that it is whole.")
