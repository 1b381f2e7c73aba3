"""New rows as a grid of codes that a model's conditions can be tested on.

A number may fall between an ordinal column's levels, or beyond them. It then meets `x >= 4` if it
is at least 4, and never meets `x = 4`. So such a column's level i gets the code 2i + 1, and the
even codes are for the gaps.
"""

from collections.abc import Collection

import numpy as np

from pawlak.data.encoder import ANY, UNSEEN, Encoder
from pawlak.data.source import Source
from pawlak.kernels.partition.columns import Column, Ints, code_type
from pawlak.kernels.runtime.threads import parallel_map
from pawlak.kernels.trees.grid import Grid
from pawlak.models.schema import Schema


def grid_of(schema: Schema, source: Source, tested: Collection[int]) -> Grid:
    """Code the tested attributes. The last two codes of each are for unseen and for any value."""

    def coded(number: int) -> Column:
        if number not in tested:
            return Column(np.zeros(source.n_rows, np.uint8), 1)
        return _column(schema.encoders[number], source)

    numbers = range(len(schema.encoders))
    columns = parallel_map(coded, numbers, cells=source.n_rows * len(tested) // 4)
    return Grid.of(columns, source.n_rows, schema.n_bins, schema.has_wildcards)


def _column(encoder: Encoder, source: Source) -> Column:
    codes, unseen = encoder.encode(source), len(encoder.values)
    if encoder.is_by_magnitude:
        codes, unseen = np.where(codes < 0, codes, 2 * codes + 1), 2 * unseen + 1
        if (is_unseen := codes == UNSEEN).any():
            below = encoder.levels_below(source)[is_unseen]
            codes[is_unseen] = np.where(below == UNSEEN, UNSEEN, 2 * below)
    codes[codes == UNSEEN] = unseen
    if encoder.unknown:
        codes[codes == ANY] = unseen + 1
    size = unseen + (2 if encoder.unknown else 1)
    return Column(codes.astype(code_type(size)), size)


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
