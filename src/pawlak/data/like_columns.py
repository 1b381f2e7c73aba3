"""Preparing only one of the columns that have the same few values, as in most wide tables."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from pawlak.data.attribute import Attribute
from pawlak.data.cells import python_values
from pawlak.data.prepared_column import Prepared
from pawlak.data.roles.principles import (
    AS_IS,
    FEW_VALUES,
    FOR_KEYS,
    MOST_REPEATED_FRACTIONS,
    is_labelled,
)
from pawlak.data.source import Source
from pawlak.data.symbols import Symbols
from pawlak.kernels.partition.coding import renumbered
from pawlak.kernels.partition.columns import Codes, Column

# The other roles depend on how often each value occurs, or on the decision.
BY_VALUES_ALONE = {verdict.reason for verdict in (FEW_VALUES, FOR_KEYS, AS_IS)}


class LikeColumns:
    """Prepares a source's columns with a function, unless it has prepared one like them.

    Columns are alike if they have the same values and types, and their names say the same of them.
    """

    def __init__(self, source: Source, prepare: Callable[[int, Symbols], Prepared]) -> None:
        self._source, self._prepare = source, prepare
        # An attribute, and its code for each of a column's own codes unless they are the same.
        self._by_values: dict[Hashable, tuple[Attribute, Codes | None]] = {}
        # Levels are sorted, so for them it does not matter which value came first.
        self._by_levels: dict[Hashable, tuple[Attribute, dict[Any, int]]] = {}

    def prepared(self, position: int, symbols: Symbols) -> Prepared:
        """The prepared column, whose attribute may have the name of an earlier one."""
        (own, size), values = symbols
        kind = values.dtype if isinstance(values, np.ndarray) else values.type
        # One more value may be the missing one. Mixed objects could be equal, as 1 and True are.
        if size > MOST_REPEATED_FRACTIONS + 1 or kind is np.dtype(object):
            return self._prepare(position, symbols)
        name, listed = self._source.names[position], tuple(python_values(values))
        context = kind, self._source.declared.get(name), is_labelled(name)
        if like := self._by_values.get((context, listed)) or self._same_levels(context, listed):
            attribute, new_codes = like
            codes = own if new_codes is None else renumbered(own, new_codes)
            return Prepared(attribute, Column(codes, len(attribute.values)))
        prepared = self._prepare(position, symbols)
        # Which of several spellings is the usual one depends on their counts.
        if prepared.attribute.reason in BY_VALUES_ALONE and not prepared.spellings:
            self._remember(context, listed, own, prepared)
        return prepared

    def _same_levels(
        self, context: Hashable, values: tuple[Any, ...]
    ) -> tuple[Attribute, Codes] | None:
        if not (like := self._by_levels.get((context, frozenset(values)))):
            return None
        attribute, code_of = like
        return attribute, np.array([code_of[value] for value in values], np.uint8)

    def _remember(
        self, context: Hashable, values: tuple[Any, ...], own: Codes, prepared: Prepared
    ) -> None:
        attribute, column = prepared.attribute, prepared.column
        if column is None:
            return
        new_codes = np.empty(len(values), np.uint8)
        new_codes[own] = column.codes
        is_same = new_codes.tolist() == list(range(len(values)))
        self._by_values[context, values] = attribute, None if is_same else new_codes
        if attribute.encoder.ordered:
            code_of = dict(zip(values, new_codes.tolist(), strict=True))
            self._by_levels[context, frozenset(values)] = attribute, code_of
