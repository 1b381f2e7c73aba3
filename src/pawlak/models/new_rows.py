"""New rows as a grid of codes that a model's conditions can be tested on.

A number may fall between an ordinal column's levels, or beyond them. It then meets `x >= 4` if it
is at least 4, and never meets `x = 4`. So such a column's level i gets the code 2i + 1, and the
even codes are for the gaps.
"""

from collections.abc import Collection
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.data.encoder import ANY, UNSEEN, UNUSED, Encoder
from pawlak.data.source import Name, Source
from pawlak.kernels.partition.columns import Codes, Column, Ints, code_type
from pawlak.kernels.runtime.threads import parallel_map
from pawlak.kernels.trees.grid import Grid
from pawlak.models.schema import Schema

Flags: TypeAlias = NDArray[np.bool_]


def grid_of(schema: Schema, source: Source, tested: Collection[int]) -> Grid:
    """Code the tested attributes. Each one's last codes are for `UNUSED`, `UNSEEN` and `ANY`."""
    return grid_and_unseen(schema, source, tested)[0]


def grid_and_unseen(
    schema: Schema, source: Source, tested: Collection[int]
) -> tuple[Grid, dict[Name, Flags]]:
    """`grid_of`, and for each column that has values unknown to the model, their rows."""
    untested = Column(np.zeros(source.n_rows, np.uint8), 3)

    def coded(number: int) -> Column:
        if number not in tested:
            return untested
        return _column(schema.encoders[number], source)

    numbers = range(len(schema.encoders))
    columns = parallel_map(coded, numbers, cells=source.n_rows * len(tested) // 4)
    has_wildcards, unseen = schema.has_wildcards, dict[Name, Flags]()
    for number in tested:
        # A column may have several encoders, and one that knows a value is enough.
        (codes, size), name = columns[number], schema.encoders[number].name
        is_unseen = codes == size - (2 if has_wildcards else 1)
        unseen[name] = unseen[name] & is_unseen if name in unseen else is_unseen
    grid = Grid.of(columns, source.n_rows, schema.n_bins, has_wildcards)
    return grid, {name: rows for name, rows in unseen.items() if np.count_nonzero(rows)}


def _column(encoder: Encoder, source: Source) -> Column:
    codes, size = encoder.encode(source), len(encoder.values)
    if encoder.is_by_magnitude:
        codes, size = np.where(codes < 0, codes, 2 * codes + 1), 2 * size + 1
        if (is_unseen := codes == UNSEEN).any():
            below = encoder.levels_below(source)[is_unseen]
            codes[is_unseen] = np.where(below == UNSEEN, UNSEEN, 2 * below)
    return Column(_grid_codes(size).take(codes), size + (3 if encoder.unknown else 2))


@lru_cache
def _grid_codes(size: int) -> Codes:
    """What to look codes up in, where the negative ones count from the end."""
    lookup = np.arange(size + 3, dtype=code_type(size + 3))
    lookup[[UNUSED, UNSEEN, ANY]] = size, size + 1, size + 2
    return lookup


def ranges_on_grid(schema: Schema, attributes: Ints, low: Ints, high: Ints) -> tuple[Ints, Ints]:
    """Conditions' ranges in the codes of `grid_of`. Negative ends, which mark none, are kept."""
    has_gaps = np.array([each.is_by_magnitude for each in schema.encoders] + [False])[attributes]
    last_level = np.array([*schema.n_bins, 0])[attributes] - 1
    has_gaps &= low >= 0
    is_open_below, is_open_above = (low < high) & (low == 0), (low < high) & (high == last_level)
    return (
        np.where(has_gaps, 2 * low + 1 - is_open_below, low),
        np.where(has_gaps, 2 * high + 1 + is_open_above, high),
    )
