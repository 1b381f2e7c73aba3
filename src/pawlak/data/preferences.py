"""Which columns are criteria, which way each is better, and the order of the decisions."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pawlak.data.attribute import Attribute
from pawlak.data.dataset import Dataset
from pawlak.data.encoder import Encoder
from pawlak.data.ordering import in_order
from pawlak.data.preparation import Preparer
from pawlak.data.prepared_column import Prepared
from pawlak.data.source import Source
from pawlak.data.weights import weight_position
from pawlak.errors import PawlakError
from pawlak.kernels.partition.columns import Column, Ints, Weights
from pawlak.options import TableOptions

GAIN, PLAIN, COST = 1, 0, -1
# By chance, about 1 slope in 1,000 lies this many standard errors below 0.
CONTRARY_ERRORS = 3.1
MOST_REGRESSED_ROWS, MOST_REGRESSED_CRITERIA = 20_000, 500
# A perfect fit still has errors of rounding.
LEAST_NOISE = 1e-12


class Criterion(NamedTuple):
    """A column's direction, and its codes in ascending order as its encoder lists them."""

    direction: int
    encoder: Encoder
    column: Column


def with_file_preferences(source: Source, options: TableOptions) -> TableOptions:
    """Add the directions and levels that a file declares, where the user has not said otherwise."""
    directed = given_directions(source, options)
    described = (*(options.roles or ()), *(options.levels or ()), *(options.cuts or ()))
    settled = {*map(source.locate, described), weight_position(source, options.weight)}
    named = {"gain": list(options.gain), "cost": list(options.cost)}
    levels = dict(options.levels or {})
    for name, (direction, values) in source.preferences.items():
        if source.position(name) not in directed:
            named[direction].append(name)
        if values and source.position(name) not in settled:
            levels[name] = values
    return replace(options, gain=tuple(named["gain"]), cost=tuple(named["cost"]), levels=levels)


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


def contrary(data: Dataset, criteria: list[Criterion], grades: Ints) -> list[int]:
    """The criteria whose better values clearly go with worse decisions, other things being equal.

    This is a regression on ranks. One column at a time would mislead: clearer diamonds are cheaper
    on the whole, since they are smaller.
    """
    tested = [a for a, each in enumerate(criteria) if each.direction != PLAIN]
    rows = slice(None, None, data.n_rows // MOST_REGRESSED_ROWS + 1)
    weights = np.ones(len(grades[rows])) if data.weights is None else data.weights[rows]
    n_cases = weights.sum() if data.n_cases > data.n_rows else len(weights)
    if (freedom := n_cases - len(tested) - 1) <= 0 or len(tested) > MOST_REGRESSED_CRITERIA:
        return []
    shares = weights / weights.sum()

    def ranks(codes: Weights, n_ordered: int) -> Weights:
        """Centred and weighted, so that dot products are covariances. A missing cell is 0."""
        counts = np.bincount(codes, shares * (codes < n_ordered))
        centred = counts.cumsum() - counts / 2 - counts.sum() / 2
        centred[n_ordered:] = 0
        return np.asarray(centred[codes] * np.sqrt(shares))

    chosen = (criteria[a] for a in tested)
    x = np.array([c.direction * ranks(c.column.codes[rows], c.encoder.n_ordered) for c in chosen])
    y, inverse = ranks(grades[rows], data.decision.size), np.linalg.pinv(x @ x.T, hermitian=True)
    slopes = inverse @ (x @ y)
    noise = max(np.square(y - slopes @ x).sum() / freedom, LEAST_NOISE)
    is_contrary = (
        slopes < -CONTRARY_ERRORS * np.sqrt(noise * np.abs(inverse.diagonal())) - LEAST_NOISE
    )
    return [a for a, flag in zip(tested, is_contrary, strict=True) if flag]
