"""Which columns are criteria, which way each is better, and the order of the decisions."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pawlak.data.attribute import Attribute
from pawlak.data.dataset import Dataset
from pawlak.data.encoder import Encoder
from pawlak.data.ordering import in_order
from pawlak.data.preparation import Prepared, Preparer
from pawlak.data.source import Source
from pawlak.errors import PawlakError
from pawlak.kernels.partition.columns import Column, Ints, Weights
from pawlak.options import TableOptions

GAIN, PLAIN, COST = 1, 0, -1
# A correlation this many standard errors below 0 is no accident: 1 in 100 is, by chance.
CONTRARY_ERRORS = 2.33


class Criterion(NamedTuple):
    """A column's direction, and its codes in ascending order as its encoder lists them."""

    direction: int
    encoder: Encoder
    column: Column


def given_directions(source: Source, options: TableOptions) -> dict[int, int]:
    """The direction of each column that the user gives one."""
    gains, costs = (set(map(source.locate, names)) for names in (options.gain, options.cost))
    if both := gains & costs:
        raise PawlakError(f"{source.names[min(both)]!r} is both a gain and a cost. Choose one.")
    return dict.fromkeys(gains, GAIN) | dict.fromkeys(costs, COST)


def ascending(preparer: Preparer, position: int, prepared: Prepared) -> tuple[Encoder, Column]:
    """A column in ascending order. Text is refused unless it has levels."""
    encoder, column, source = prepared.attribute.encoder, prepared.column, preparer.source
    assert column
    if encoder.n_ordered:
        return encoder, column
    levels, present = preparer.levels(position), [v for v in encoder.values if v is not None]
    if levels is None and encoder.kind == "symbol" and set(map(type, present)) - {bool}:
        listed = ",".join(map(str, present[:20]))
        raise PawlakError(
            f"Dominance needs an order for {encoder.name!r}, and text has none of its own. Give "
            "its values from lowest to highest, as in "
            f"{source.option('--levels', position, listed)}"
        )
    try:
        return in_order(encoder, column, levels)
    except PawlakError as error:
        raise PawlakError(f"Column {encoder.name!r}: {error}") from error


def direction_of(attribute: Attribute, given: int | None) -> int:
    """Levels that the user or a type gives run from worst to best, unless told otherwise."""
    if given is not None:
        return given
    return GAIN if attribute.role == "ordinal" else PLAIN


def contrary(data: Dataset, criteria: list[Criterion], grades: Ints) -> Iterator[int]:
    """The criteria whose better values clearly go with worse decisions, by rank correlation."""
    for attribute, (direction, encoder, (codes, _)) in enumerate(criteria):
        if direction == PLAIN:
            continue
        known = np.flatnonzero(codes < encoder.n_ordered)
        weights = np.ones(len(known)) if data.weights is None else data.weights[known]
        x, y = (_centred_ranks(each[known], weights) for each in (codes, grades))
        both, spread = (weights * x * y).sum(), (weights * x * x).sum() * (weights * y * y).sum()
        n_cases = weights.sum() if data.n_cases > data.n_rows else len(known)
        if direction * both * np.sqrt(max(n_cases - 1, 0)) < -CONTRARY_ERRORS * np.sqrt(spread):
            yield attribute


def _centred_ranks(codes: Weights, weights: Weights) -> Weights:
    counts = np.bincount(codes, weights)
    return np.asarray((counts.cumsum() - counts / 2 - counts.sum() / 2)[codes])
