"""No answer depends on a size threshold, so small tables can try the paths of large ones."""

import datetime as dt
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings, strategies as st

import pawlak

N_ROWS = 100
LOWERED = {
    "data.parsing.values.LONG_COLUMN": N_ROWS,
    "data.preparation.LONG_COLUMN": N_ROWS,
    "data.parsing.values.MANY_VALUES": 21,
    "data.blocks.CELLS_PER_BLOCK": 1,
    "data.symbols.SHORT_COLUMN": 1,
    "data.blocks.SHARED_ROWS": 7,
    "data.blocks.FIRST_NUMBERS": 12,
    "data.symbols.SMALL_BLOCK": 1,
    "data.symbols.SHORT_CHUNK": 7,
    "data.symbols.MOST_JOINED_BYTES": 1,
    "data.frames.SHORT_FRAME": 1,
    "data.parsing.cleaning.HEAD": 1,
    "data.storage.FEWEST_ROWS_IN_PART": 7,
    "data.storage.BYTES_PER_PART_CELL": 10**12,
    "data.storage.BYTES_PER_CELL": 10**12,
    "formats.body.FEW_ROWS": 0,
    "formats.delimited.CELLS_PER_BATCH": 30,
    "formats.delimited.LARGE_BLOCK": 1,
    "formats.gathering.BYTES_PER_BYTE": 10**12,
    "formats.gathering.LARGEST_GROUP": 1,
    "formats.layout.HEAD_ROWS": 12,
    "formats.layout.HEAD_LENGTH": 200,
    "formats.layout.ROWS_PER_BLOCK": 1,
    "formats.layout.SMALLEST_BLOCK": 500,
    "formats.writing.CELLS_PER_BATCH": 1,
    "formats.writing.FEWEST_BATCH_ROWS": 7,
    "kernels.partition.coding.MAX_SPAN": 300,
    "kernels.binning.mdl.FEWEST_DEALT_ROWS": 8,
    "kernels.runtime.threads.MIN_SHARED_CELLS": 1,
}
START = dt.datetime(2024, 1, 13)
# Each turns a whole number into a cell.
KINDS = {
    "integers": lambda n: n * 37 - 500,
    "huge integers": lambda n: 2**60 + n,
    "whole floats": float,
    "fractions": lambda n: n / 8 - 3,
    "a late fraction": lambda n: n + 0.5 * (n == 99),
    "endless": lambda n: n / 4 if n else np.inf,
    "booleans": lambda n: n % 2 == 0,
    "words": lambda n: f"word{'abcdefghij'[n % 10]}{'klmnopqrst'[n // 10]}",
    "prose": lambda n: f'é, "{n}"\nand more',
    "padded": "{:05}".format,
    "units": "{} kg".format,
    "money": lambda n: f"${n * 311:,}.50",
    "percentages": "{}.5%".format,
    "dates": lambda n: START.date() + dt.timedelta(n),
    "local dates": lambda n: f"{START + dt.timedelta(n):%d.%m.%Y}",
    "moments": lambda n: START + dt.timedelta(hours=n, minutes=1),
}


@st.composite
def frames(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    columns = {}
    for place, kind in enumerate(
        draw(st.lists(st.sampled_from(list(KINDS)), min_size=2, max_size=4))
    ):
        numbers = rng.permutation(N_ROWS) % draw(st.sampled_from([1, 3, 15, 40, N_ROWS]))
        lacking = rng.random(N_ROWS) < draw(st.sampled_from([0, 0.1]))
        cells = pa.array([KINDS[kind](n) for n in numbers.tolist()], mask=lacking)
        columns[f"{kind} {place}"] = cells
    labels = np.where(numbers % 7 < 3, "yes", "no")
    lacking = rng.random(N_ROWS) < draw(st.sampled_from([0, 0.1]))
    return pa.table(columns | {"outcome": pa.array(labels, mask=lacking)})


@contextmanager
def lowered(names):
    with ExitStack() as stack:
        for name in names:
            stack.enter_context(patch(f"pawlak.{name}", LOWERED[name]))
        yield


def opened(frame, container, folder, **options):
    if container == "pandas":
        return pawlak.DecisionTable(frame.to_pandas(types_mapper=pd.ArrowDtype), **options)
    if container == "polars":
        return pawlak.DecisionTable(pl.from_arrow(frame), **options)
    path = folder / f"table.{container}"
    getattr(pl.from_arrow(frame), f"write_{container}")(path)
    return pawlak.read(path, **options)


def answers(table, folder):
    found = pawlak.reduct(table, "ordered")
    if found.attributes:
        found.write(copy := folder / "reduced.csv")
    columns = table.data.columns.take(range(len(table.conditions)))
    model = pawlak.rules(table, attributes="all") if table.decision else None
    parts = table.source.parts() if model else ()
    return {
        "roles": [(each.role, each.cuts) for each in table.describe()],
        "rows": table.n_rows,
        "classes": [pd.factorize(codes)[0].tolist() for codes, _ in columns],
        "reduct": found.attributes,
        "predictions": [label for part in parts for label in model.predict(part)],
        "values": [sorted(map(repr, each.values)) for each in table.describe()],
        "notes": table.notes,
        "written": found.attributes and copy.read_text().replace('"', ""),
    }


@pytest.mark.parametrize("container", ["csv", "parquet", "pandas", "polars"])
@settings(max_examples=60)
@given(
    frames(),
    st.just(LOWERED) | st.sets(st.sampled_from(list(LOWERED)), min_size=10),
    st.sampled_from([{}, {}, {"decision": None}, {"bins": "md"}, {"missing": "drop"}]),
)
def test_every_path_gives_the_plain_answer(tmp_path_factory, container, frame, names, options):
    folder = tmp_path_factory.getbasetemp()
    expected = answers(opened(frame, container, folder, **options), folder)
    with lowered(names):
        assert answers(opened(frame, container, folder, **options), folder) == expected
    of_arrow = answers(pawlak.DecisionTable(frame, **options), folder)
    for fact in ("roles", "rows", "classes", "reduct", "predictions"):
        assert of_arrow[fact] == expected[fact]
