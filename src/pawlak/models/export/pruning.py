"""Cutting a model down to what it needs to predict, before it leaves the process."""

from dataclasses import replace

import numpy as np

from pawlak.kernels.partition.columns import Ints
from pawlak.kernels.trees.grid import Tests
from pawlak.kernels.trees.nodes import NONE, Nodes
from pawlak.models.schema import RuleList, Schema, Structure

MOST_CODES = 2**31


def tested_ranges(model: Structure) -> dict[int, list[tuple[int, int]]]:
    """For each attribute that is tested, in order, the distinct ranges of codes in its tests."""
    tests, found = _tests(model), {}
    for attribute in np.unique(tests[:, 0]).tolist():
        _, low, high = tests[tests[:, 0] == attribute].T
        keys = np.unique(low.astype(np.int64) * MOST_CODES + high)
        found[attribute] = [divmod(key, MOST_CODES) for key in keys.tolist()]
    return found


def pruned(schema: Schema, model: Structure) -> tuple[Schema, Structure]:
    """The same model without the attributes, values and concepts that no condition needs."""
    tests, ranges_of = _tests(model), tested_ranges(model)
    renumbered, encoders, concepts = np.empty_like(tests), [], {}
    for number, (old, ranges) in enumerate(ranges_of.items()):
        rows = tests[:, 0] == old
        encoder, codes = schema.encoders[old].pruned(ranges)
        encoders.append(encoder)
        renumbered[rows, 0], renumbered[rows, 1:] = number, np.take(codes, tests[rows, 1:])
        for low, high in ranges:
            if (name := schema.concepts.get((old, low, high))) is not None:
                concepts[number, codes[low], codes[high]] = name
    schema = replace(schema, encoders=tuple(encoders), concepts=concepts)
    if isinstance(model, RuleList):
        return schema, model._replace(boxes=model.boxes._replace(tests=renumbered))
    lows, highs, branches = model.low.copy(), model.high.copy(), _branches(model)
    lows[branches], highs[branches] = renumbered[:, 1:].T
    numbers = np.searchsorted(list(ranges_of), model.attribute)
    attribute = np.where(model.attribute == NONE, NONE, numbers)
    return schema, replace(model, attribute=attribute, low=lows, high=highs)


def _tests(model: Structure) -> Tests:
    """Every condition, as its attribute and its lowest and highest code."""
    if isinstance(model, RuleList):
        return model.boxes.tests
    branches = _branches(model)
    parts = model.attribute[model.parent[branches]], model.low[branches], model.high[branches]
    return np.column_stack(parts)


def _branches(nodes: Nodes) -> Ints:
    """The nodes that have a condition of their own."""
    return np.flatnonzero(nodes.low[1:] != NONE) + 1
