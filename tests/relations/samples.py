"""Random numeric tables, and the limits that make small ones take the paths of large ones."""

from contextlib import ExitStack
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pyarrow as pa
from hypothesis import strategies as st

import pawlak
from benchmarks.orders import NATURAL_ORDERS
from tests.samples import PUBLIC_DATA

SMALL_LIMITS = {
    "relations.pairs.LISTED_PAIRS": 1,
    "relations.pairs.FEWEST_PER_ROW": 1,
    "relations.pairs.PROBED_EVERY": 2,
    "relations.pairs.SCORED_PAIRS": 4,
    "relations.pairs.MOST_COMPARED_CELLS": 1,
    "relations.dominance.COUNTED_PAIRS": 50,
    "kernels.partition.proximity.ROWS_PER_CALL": 3,
    "kernels.partition.proximity.MOST_INDEXED_COLUMNS": 2,
    "reduction.difference_sets.WORK_PER_STEP": 0,
    "reduction.difference_sets.WORK_PER_ROW": 0.01,
}
paths = st.sampled_from([{}, SMALL_LIMITS])


def limits(values):
    stack = ExitStack()
    for name, value in values.items():
        stack.enter_context(patch(f"pawlak.{name}", value))
    return stack


@st.composite
def numeric(draw):
    """Columns of tenths, which floats cannot hold, or of words; and decisions from 0."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_rows, share_missing = draw(st.integers(2, 14)), draw(st.sampled_from([0, 0, 0.15]))
    columns = []
    for _ in range(draw(st.integers(1, 4))):
        offset, steps = (
            int(rng.choice([0, -7, 10**7])),
            rng.integers(rng.choice([3, 11]), size=n_rows),
        )
        cells = [Fraction(offset + step, 10) for step in steps.tolist()]
        if rng.random() < 0.2:
            cells = rng.choice(["red", "blue"], n_rows).tolist()
        columns.append(
            [cells[0], *(None if rng.random() < share_missing else c for c in cells[1:])]
        )
    return columns, rng.integers(draw(st.integers(2, 4)), size=n_rows).tolist()


def frame_of(columns):
    return {
        a: pa.array([float(cell) if isinstance(cell, Fraction) else cell for cell in column])
        for a, column in enumerate(columns)
    }


def table_of(columns, decisions, **options):
    return pawlak.DecisionTable(frame_of(columns), y=decisions, as_is=True, **options)


def public(name, **options):
    return pawlak.read(PUBLIC_DATA / "tables" / f"{name}.csv.gz", **options)


def published(name, **options):
    return pawlak.read(PUBLIC_DATA / "extensions" / name, **options)


@st.composite
def ordered(draw):
    """Columns, each one's direction, and grades. The first column is a criterion."""
    columns, grades = draw(numeric())
    columns = [[Fraction(draw(st.integers(0, 3))) for _ in grades], *columns[:3]]
    directions = [draw(st.sampled_from([1, -1]))]
    for column in columns[1:]:
        directions.append(0 if isinstance(column[0], str) else draw(st.sampled_from([1, 1, -1, 0])))
    return columns, directions, grades


def ordered_table(columns, directions, grades, **options):
    gain, cost = ([a for a, each in enumerate(directions) if each == way] for way in (1, -1))
    return table_of(columns, grades, relation="dominance", gain=gain, cost=cost, **options)


def with_orders(name):
    """A public table of words, with their natural orders."""
    path = PUBLIC_DATA / "tables" / f"{name}.csv.gz"
    levels = {column: each.split() for column, each in enumerate(NATURAL_ORDERS[name], 1)}
    return pawlak.read(path, relation="dominance", levels=levels)
