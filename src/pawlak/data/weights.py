"""Row weights: reading and checking them, and what they mean as evidence.

Whole weights are counts, and are held as integers. Fractional ones are held as floats.
"""

from typing import Any

import numpy as np

from pawlak.data.cells import Cells, python_values
from pawlak.data.frames import cells_of
from pawlak.data.parsing.cleaning import Cleaner
from pawlak.data.parsing.values import clean, forced_numbers
from pawlak.data.source import Source
from pawlak.data.symbols import code_cells
from pawlak.errors import PawlakError
from pawlak.kernels.partition.columns import Ints, Weights

# Floats count exactly up to a little over this.
MAX_TOTAL_WEIGHT = 10**15


def weight_position(source: Source, weight: Any) -> int | None:
    """Where the `weight` option's column stands. None if the option is an array, or not given."""
    return None if weight is None or np.ndim(weight) else source.locate(weight)


def read_weights(source: Source, weight: Any) -> Weights | None:
    """The file's own weights times those of the `weight` option, or None if all of them are 1."""
    factors = []
    if source.weights is not None:
        factors.append(_checked(source, cells_of(source.weights), source.title))
    if (position := weight_position(source, weight)) is not None:
        title = f"Column {source.names[position]!r}"
        factors.append(_checked(source, source.fetch(position), title))
    elif weight is not None:
        if np.shape(weight) != (source.n_rows,):
            raise PawlakError(
                f"There are {source.n_rows:,} rows, but the weights have the shape "
                f"{np.shape(weight)}. Give one weight a row."
            )
        factors.append(_checked(source, cells_of(np.asarray(weight)), "The weights"))
    if not factors or ((weights := np.prod(factors, axis=0)) == 1).all():
        return None
    if not weights.any():
        raise PawlakError("Every weight is zero, so no row is left. Check the weights.")
    if weights.sum() > MAX_TOTAL_WEIGHT:
        raise PawlakError(f"The weights add up to over {MAX_TOTAL_WEIGHT:,}. Scale them down.")
    return np.asarray(weights, np.int64 if (weights == weights.round()).all() else np.float64)


def _checked(source: Source, cells: Cells, title: str) -> Weights:
    values = clean(code_cells(cells), Cleaner(source, expects_quantities=True))
    if values.obstacle:
        raise PawlakError(f"{title}: {values.obstacle}")
    numbers = (
        values if values.kind == "number" else forced_numbers(values, source.decimal)
    ).numbers
    if (is_bad := ~((numbers >= 0) & (numbers < np.inf))).any():
        row = int(is_bad.argmax())
        cell = python_values(cells[row : row + 1])[0]
        found = "no weight" if cell in (None, "") else f"the weight {cell!r}"
        raise PawlakError(
            f"{title}: row {source.row_number(row)} has {found}. A weight is a number from 0 up, "
            "so mend it or leave the row out."
        )
    return numbers


def counts_of(weights: Weights | None) -> Ints | None:
    """The weights if they are counts of equal rows, and otherwise None."""
    return weights if weights is not None and weights.dtype.kind == "i" else None


def evidence_scale(weights: Weights | None) -> float:
    """The factor that makes weights a number of observations, for tests of significance.

    It is 1 unless their mean is below 1, as it is for shares that add up to 1.
    """
    return 1 if weights is None else max(1, len(weights) / weights.sum().item())


def repeated_rows(weights: Weights, cases: Ints, n_cases: int) -> Ints:
    """The row of each of `cases`, if the rows were repeated by weight to make `n_cases` in all."""
    ends = weights.cumsum()
    return np.asarray(ends.searchsorted((cases + 0.5) * (ends[-1] / n_cases)))
