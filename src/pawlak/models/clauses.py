"""Rules as the search holds them, and their translation into a model's boxes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pawlak.data.encoder import Encoder
from pawlak.data.ordering import with_values
from pawlak.kernels.partition.columns import Column
from pawlak.kernels.rules.space import Flags, Floats, Space
from pawlak.kernels.trees.grid import Boxes, starts_of
from pawlak.models.schema import Schema


class Clause(NamedTuple):
    """A rule: the codes that it allows, the bits of each attribute's condition, and its class."""

    allowed: Flags
    bits: Floats
    decision: int


def with_first(encoder: Encoder, codes: Sequence[int]) -> Encoder:
    """A copy of an encoder in which these codes' values come first, and so are one range."""
    if not codes:
        return encoder
    order = dict.fromkeys([*codes, *range(len(encoder.values))])
    values, no_rows = [encoder.values[code] for code in order], np.empty(0, np.uint8)
    return with_values(encoder, Column(no_rows, len(order)), values)[0]


def as_boxes(schema: Schema, space: Space, clauses: Sequence[Clause]) -> tuple[Schema, Boxes]:
    """The clauses and then a default as ranges of codes, with a schema of what they test."""
    offsets, tests = space.offsets.tolist(), []
    for allowed, bits, _ in clauses:
        for a in np.flatnonzero(bits).tolist():
            codes = np.flatnonzero(allowed[offsets[a] : offsets[a + 1]]).tolist()
            is_range = codes[-1] - codes[0] == len(codes) - 1
            low, high = (codes[0], codes[-1]) if is_range else (0, len(codes) - 1)
            tests.append(((a, () if is_range else tuple(codes)), low, high))
    numbers = {key: number for number, key in enumerate(sorted({key for key, _, _ in tests}))}
    encoders = [with_first(schema.encoders[a], codes) for a, codes in numbers]
    lengths = [*(np.count_nonzero(clause.bits) for clause in clauses), 0]
    ranges = np.array([(numbers[key], low, high) for key, low, high in tests], np.int32)
    boxes = Boxes(starts_of(np.array(lengths, np.int64)), ranges.reshape(-1, 3))
    return replace(schema, encoders=tuple(encoders)), boxes
