"""Preparing only one of the columns that have the same few values, as in most wide tables."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from pawlak.data.attribute import Attribute
from pawlak.data.cells import python_values
from pawlak.data.roles.principles import MOST_REPEATED_FRACTIONS, is_labelled
from pawlak.data.source import Source
from pawlak.data.symbols import Symbols
from pawlak.kernels.partition.coding import renumbered
from pawlak.kernels.partition.columns import Codes, Column


class Likeness(NamedTuple):
    """All that the attribute of a column with few values depends on."""

    context: Hashable
    values: tuple[Any, ...]


class _Example(NamedTuple):
    attribute: Attribute
    # The attribute's code for each of the column's own codes, or None if they are the same.
    new_codes: Codes | None


class LikeColumns:
    """The columns of one source that have been prepared, by their `Likeness`."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._examples: dict[Likeness, _Example] = {}
        # Levels are sorted, so for them it does not matter which value came first.
        self._levels: dict[Hashable, tuple[Attribute, dict[Any, int]]] = {}

    def likeness(self, position: int, symbols: Symbols) -> Likeness | None:
        """What like columns share, or None if a column has too many values or mixed objects."""
        values, name = symbols.values, self._source.names[position]
        kind = values.dtype if isinstance(values, np.ndarray) else values.type
        if symbols.column.size > MOST_REPEATED_FRACTIONS + 1 or kind is np.dtype(object):
            return None
        context = kind, self._source.declared.get(name), is_labelled(name)
        return Likeness(context, tuple(python_values(values)))

    def add(self, likeness: Likeness, own: Codes, attribute: Attribute, codes: Codes) -> None:
        """Remember a prepared column. `own` are its codes before that, and `codes` after."""
        new_codes = np.empty(len(likeness.values), codes.dtype)
        new_codes[own] = codes
        is_same = new_codes.tolist() == list(range(len(new_codes)))
        self._examples[likeness] = _Example(attribute, None if is_same else new_codes)
        if attribute.encoder.ordered:
            code_of = dict(zip(likeness.values, new_codes.tolist(), strict=True))
            self._levels[likeness.context, frozenset(likeness.values)] = attribute, code_of

    def find(self, likeness: Likeness, own: Codes) -> tuple[Attribute, Column] | None:
        """If a like column has been added: its attribute, and the codes that `own` become."""
        if not (example := self._examples.get(likeness)):
            if not (levels := self._levels.get((likeness.context, frozenset(likeness.values)))):
                return None
            new_codes = np.array([levels[1][value] for value in likeness.values], np.uint8)
            example = self._examples[likeness] = _Example(levels[0], new_codes)
        like, new = example
        column = Column(own if new is None else renumbered(own, new), len(like.encoder.values))
        return like, column
