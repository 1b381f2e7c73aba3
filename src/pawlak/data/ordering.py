"""Putting an ordinal column's codes in the order of its levels."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from pawlak.data.encoder import Encoder
from pawlak.data.parsing.spellings import plain
from pawlak.data.source import abridge
from pawlak.errors import PawlakError
from pawlak.kernels.partition.coding import renumbered
from pawlak.kernels.partition.columns import Column, code_type


def with_values(encoder: Encoder, column: Column, values: list[Any]) -> tuple[Encoder, Column]:
    """Renumber a column so that its codes are places in `values`, which holds all its own."""
    if values == encoder.values:
        return encoder, column
    code_of = {value: code for code, value in enumerate(values)}
    # Any codes past the encoder's own stay last.
    extra = range(len(values), len(values) + column.size - len(encoder.values))
    new = np.array([*map(code_of.get, encoder.values), *extra], code_type(extra.stop))
    spellings = {text: int(new[code]) for text, code in encoder.spellings.items()}
    renamed = replace(encoder, values=values, spellings=spellings)
    return renamed, Column(renumbered(column.codes, new), extra.stop)


def in_order(
    encoder: Encoder, column: Column, levels: Sequence[Any] | None
) -> tuple[Encoder, Column]:
    """Make a category ordinal: by these levels, or with None, by the size of its values."""
    present = [value for value in encoder.values if value is not None]
    ascending = sorted(present) if levels is None else _matched(encoder, present, levels)
    missing = [] if encoder.missing_code is None else [None]
    return with_values(replace(encoder, ordered=True), column, [*ascending, *missing])


def _matched(encoder: Encoder, present: list[Any], levels: Sequence[Any]) -> list[Any]:
    """The levels as the column's own values. A word that no row has is kept for prediction."""
    by_text = {str(value): value for value in present}
    by_key = {_key(value): value for value in present if str(value) not in map(str, levels)}
    holds_words = all(isinstance(value, str) for value in present)
    matched = []
    for level in levels:
        value = by_text.get(str(level), by_key.get(_key(level)))
        if value is not None or holds_words:
            matched.append(str(level) if value is None else value)
    if len(set(matched)) < len(matched):
        raise PawlakError("its levels name a value twice. Give each once.")
    if lacking := [repr(value) for value in present if value not in set(matched)]:
        raise PawlakError(f"its levels leave out {abridge(lacking, 6)}. Add each in its place.")
    return matched


def _key(value: Any) -> Any:
    """Levels may be typed on a command line, so "1.0" is 1 and "small" is "Small"."""
    with suppress(ValueError):
        return float(str(value))
    return plain(str(value).strip()).casefold()
