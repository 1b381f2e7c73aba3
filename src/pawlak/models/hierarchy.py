"""Concept hierarchies. Values are renumbered so that every concept is one range of codes."""

import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from pawlak.data.cells import python_values
from pawlak.data.encoder import Encoder
from pawlak.data.ordering import with_values
from pawlak.data.source import Source
from pawlak.errors import PawlakError
from pawlak.formats.reading import read_source
from pawlak.kernels.partition.columns import Column
from pawlak.kernels.rules.covering import GeneralisationSteps
from pawlak.kernels.trees.grid import starts_of
from pawlak.models.schema import Schema

Hierarchy: TypeAlias = Mapping[Any, Any] | str | os.PathLike[str]
# For each column's name, or None for every column, the parent of each value or concept.
Parents: TypeAlias = dict[str | None, dict[Any, Any]]

MOST_LEVELS = 100


def read_hierarchy(given: Hierarchy, source: Source) -> Parents:
    """Take {column: {value: parent}}, {value: parent}, or a file with those 3 or 2 columns."""
    if isinstance(given, str | os.PathLike):
        links = _read_links(given)
    elif not isinstance(given, Mapping):
        raise PawlakError("hierarchy must be a dict from value to parent, or the path of a CSV.")
    elif all(isinstance(each, Mapping) for each in given.values()):
        links = [(name, *link) for name, each in given.items() for link in each.items()]
    else:
        links = [(None, *link) for link in given.items()]
    parents: Parents = defaultdict(dict)
    for name, value, parent in links:
        column = None if name is None else str(source.names[source.position(name)])
        if isinstance(parent, Mapping | list | set):
            raise PawlakError(f"The hierarchy must give {value!r} one parent, not {parent!r}.")
        if parent not in (None, "") and parents[column].setdefault(value, parent) != parent:
            raise PawlakError(f"The hierarchy gives {value!r} two parents. Keep one.")
    return parents


def _read_links(path: str | os.PathLike[str]) -> list[tuple[Any, ...]]:
    file = read_source(path, header=True)
    if len(file.names) not in (2, 3):
        raise PawlakError(f"{path} must have the columns attribute, value and parent.")
    columns = [python_values(file.fetch(position)) for position in range(len(file.names))]
    cells = [[cell.strip() if isinstance(cell, str) else cell for cell in c] for c in columns]
    names = [[None] * file.n_rows] if len(cells) == 2 else []
    return list(zip(*names, *cells, strict=True))


def with_concepts(
    schema: Schema, columns: list[Column], parents: Parents
) -> tuple[Schema, list[Column], GeneralisationSteps]:
    """The schema and the columns in their new codes, and how a condition may widen."""
    encoders, columns = list(schema.encoders), list(columns)
    found: dict[int, dict[str, tuple[int, int, str | None]]] = {}
    for number, encoder in enumerate(encoders):
        links = parents.get(None, {}) | parents.get(str(encoder.name), {})
        if links and not encoder.binned and (laid := _lay_out(encoder, links)):
            values, found[number] = laid
            unordered = replace(encoder, ordered=False)
            encoders[number], columns[number] = with_values(unordered, columns[number], values)

    sizes = np.array([column.size for column in columns], np.int64)
    offsets = starts_of(sizes)
    own = np.arange(offsets[-1]) - offsets[:-1].repeat(sizes)
    blocks, names = [np.column_stack([own, own, np.full(len(own), -1)])], {}
    for number, concepts in found.items():
        place = {name: i for i, name in enumerate(concepts, sum(map(len, blocks)))}
        rows = [(low, high, place.get(up or "", -1)) for low, high, up in concepts.values()]
        blocks.append(np.array(rows, np.int64))
        # Children come first, so a value gets its nearest concept and a range its widest name.
        for name, (low, high, _) in concepts.items():
            above = blocks[0][offsets[number] + low : offsets[number] + high + 1, 2]
            above[above < 0] = place[name]
            if low < high or str(encoders[number].values[low]) != name:
                names[number, low, high] = name
    schema = replace(schema, encoders=tuple(encoders), concepts=names)
    steps = GeneralisationSteps(np.array(schema.n_bins, np.int64), offsets, np.concatenate(blocks))
    return schema, columns, steps


def _lay_out(
    encoder: Encoder, links: dict[Any, Any]
) -> tuple[list[Any], dict[str, tuple[int, int, str | None]]] | None:
    """The values depth first, with those that only the hierarchy has; and each concept's range."""
    seen = defaultdict(list)
    for value in encoder.values:
        seen[None if value is None else str(value)].append(value)
    usual = {text: str(encoder.values[code]) for text, code in encoder.spellings.items()}
    typed = {usual.get(str(value), str(value)): value for value in links}
    parent_of = {name: str(links[value]) for name, value in typed.items()}
    children = defaultdict(list)
    for child, parent in parent_of.items():
        children[parent].append(child)
    roots = dict.fromkeys(_root(name, parent_of) for name in parent_of if name in seen)
    values: list[Any] = []
    concepts = {}

    def visit(name: str) -> None:
        low = len(values)
        if name in seen:
            values.extend(seen.pop(name))
        elif name not in children:
            values.extend(_new_value(encoder, typed[name]))
        for child in children.get(name, ()):
            visit(child)
        if name in children and len(values) > low:
            concepts[name] = (low, len(values) - 1, parent_of.get(name))

    for root in roots:
        visit(root)
    return (values + [v for rest in seen.values() for v in rest], concepts) if roots else None


def _new_value(encoder: Encoder, value: Any) -> list[Any]:
    """A value that no training row has is kept if it is of the column's type."""
    types = {type(known) for known in encoder.values}
    if int in types and isinstance(value, str) and value.removeprefix("-").isdecimal():
        value = int(value)
    return [value] if type(value) in types and value not in encoder.values else []


def _root(name: str, parent_of: dict[str, str]) -> str:
    for _ in range(MOST_LEVELS):
        if name not in parent_of:
            return name
        name = parent_of[name]
    raise PawlakError(
        f"The hierarchy goes round in a circle at {name!r}, or has over {MOST_LEVELS} levels. "
        "Give the top concept no parent."
    )
