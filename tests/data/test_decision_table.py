import datetime
import pickle
from decimal import Decimal
from unittest import mock

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra import numpy as arrays

import pawlak
from pawlak.data.source import Source
from tests.samples import random_sample

COLUMNS = {"a": ["x", "x", "y", None], "b": [1, 2, 1, 2], "c": [True] * 4, "d": list("pqqp")}
FRAMES = [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, pa.record_batch]


def pattern(cells):
    """Which cells the table takes to be equal, as the position of each one's first equal."""
    table = pawlak.DecisionTable({"a": cells, "d": [0] * len(cells)}, as_is=True)
    codes = table.data.columns[0].codes.tolist()
    assert sorted(set(codes)) == list(range(table.data.columns[0].size))
    return [codes.index(code) for code in codes]


@pytest.mark.parametrize("kind", FRAMES)
def test_every_kind_of_frame_gives_the_same_result(kind):
    found = pawlak.reduct(pawlak.DecisionTable(kind(COLUMNS)))
    assert found.witnesses == {"a": (0, 2), "b": (0, 1)}


@given(
    arrays.arrays(arrays.integer_dtypes() | arrays.unsigned_integer_dtypes(), st.integers(1, 30))
)
def test_integers_of_any_type_and_range(cells):
    assert pattern(cells) == [cells.tolist().index(cell) for cell in cells.tolist()]
    table = pawlak.DecisionTable({"a": cells, "b": cells[::-1], "d": cells}, as_is=True)
    table.data.columns.take([0, 1])
    assert [table.value("a", row) for row in range(len(cells))] == cells.tolist()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([0.0, -0.0, float("nan"), None, 1.5], [0, 0, 2, 2, 4]),
        (pa.array([float("nan"), None, -float("nan")]), [0, 0, 0]),
        (np.array([1, 2, 1], np.float16), [0, 1, 0]),
        ([1, "1", None, float("nan"), 1, pd.NA], [0, 1, 2, 2, 0, 2]),
        ([2**53, 2**53 + 1, 0.5], [0, 1, 2]),
        ([2**70, 2**70 + 1, 2**70], [0, 1, 0]),
        (["a", b"a"], [0, 1]),
        ([datetime.date(2020, 1, 1), datetime.datetime(2020, 1, 1, 9)], [0, 1]),
        ([Decimal("1.0"), Decimal("1.00"), Decimal(2)], [0, 0, 2]),
        ([None, None], [0, 0]),
        (range(3), [0, 1, 2]),
        (pd.Series([2**60, None, 2**60 + 1], dtype="Int64"), [0, 1, 2]),
        (pd.Categorical(["b", None, "b"], categories=["a", "b"]), [0, 1, 0]),
        (pd.cut(pd.Series([1, 9, 2]), [0, 5, 10]), [0, 1, 0]),
        (pd.Series(pd.period_range("2020", periods=2, freq="M")), [0, 1]),
        (pd.Series(pd.to_datetime([0, None, 0], utc=True)), [0, 1, 0]),
        (pd.Series([1, 0, 1], dtype="Sparse[int]"), [0, 1, 0]),
        (pl.Series(["b", None, "b"], dtype=pl.Categorical), [0, 1, 0]),
        (pa.DictionaryArray.from_arrays([0, 1, 2, None], ["a", "a", None]), [0, 0, 2, 2]),
        (pa.chunked_array([pa.array(c).dictionary_encode() for c in ("ab", "ba")]), [0, 1, 1, 0]),
    ],
)
def test_equal_values_and_only_those_share_a_code(cells, expected):
    assert pattern(cells) == expected


def test_polars_integers_that_arrow_lacks():
    frame = pl.DataFrame(
        {"a": pl.Series([2**70, 2**70 + 1, 2**70], dtype=pl.Int128), "d": [0, 1, 0]}
    )
    assert pawlak.reduct(pawlak.DecisionTable(frame)).dependency == 1


AFFIXES = st.sampled_from(["", "\0", "abcdefg", "abcdefgh", "é" * 9])


@given(
    st.lists(
        st.lists(st.tuples(AFFIXES, st.text("ab\0", max_size=2), AFFIXES).map("".join)), min_size=1
    ),
    st.sampled_from(
        [{"SHORT_COLUMN": 0}, {"SHORT_COLUMN": 0, "SHORT_CHUNK": 1}, {"SHORT_CHUNK": 1}]
    ),
)
def test_texts_that_differ_in_any_byte_get_different_codes(chunks, limits):
    cells = pa.chunked_array([pa.array(["cut off", *chunk])[1:] for chunk in [*chunks, ["z"]]])
    texts = cells.to_pylist()
    for column in (cells, cells.cast(pa.large_string())):
        table = pawlak.DecisionTable({"a": column, "d": [0] * len(texts)}, as_is=True)
        with mock.patch.multiple("pawlak.data.symbols", **limits):
            assert [table.value("a", row) for row in range(len(texts))] == texts
        assert table.data.columns[0].size == len(set(texts))


@pytest.mark.parametrize("size", [256, 257, 65_536, 65_537])
@pytest.mark.parametrize("kind", [int, str])
def test_any_number_of_values(size, kind):
    cells = [kind(value) for value in range(size)]
    table = pawlak.DecisionTable({"a": cells, "d": cells}, as_is=True)
    assert pawlak.reduct(table).dependency == 1


def test_a_decision_of_several_columns():
    table = pawlak.DecisionTable(COLUMNS, decision=["d", "b"])
    assert (table.conditions, table.decision) == (("a", "c"), ("b", "d"))
    assert table.decision_values == [(1, "p"), (2, "q"), (1, "q"), (2, "p")]
    assert pawlak.regions(table).lower[1, "q"].tolist() == [2]


def test_numbered_columns_keep_their_labels():
    frame = pd.DataFrame(np.array([[0, 0, 0], [0, 1, 1], [0, 1, 1]]))
    assert pawlak.reduct(pawlak.DecisionTable(frame)).attributes == (1,)


def test_columns_are_coded_on_first_use():
    columns = [np.array(c) for c in random_sample(60_000, [50] * 40, 2).frame.values()]
    fetched = []
    source = Source(tuple(range(41)), 60_000, lambda p: fetched.append(p) or columns[p])
    table = pawlak.DecisionTable(source, as_is=True)
    assert fetched == [40]
    pawlak.reduct(table, "segment-sig", threads=1)
    assert len(fetched) == len(set(fetched)) < 15


def test_results_can_be_pickled():
    found = pawlak.reduct(pawlak.DecisionTable(pd.DataFrame(COLUMNS)))
    assert pickle.loads(pickle.dumps(found)).significance == found.significance


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        ({}, {}, "no columns"),
        ({"a": [], "d": []}, {}, "no rows"),
        ({"d": [1]}, {}, "no column besides the decision"),
        ({"a": [1], "d": [1, 2]}, {}, "'a' has 1 values but 'd' has 2"),
        ({"a": 1, "d": 2}, {}, "not a list"),
        ({"a": [[1], [2]], "d": [1, 2]}, {}, "'a' holds lists"),
        (pd.DataFrame([[1, 2, 3]], columns=["a", "d", "a"]), {}, r"'a' \(columns 1, 3\)"),
        ({"a": [1], "approved": [1]}, {"decision": "Aproved"}, "Did you mean 'approved'"),
        ("loans.csv", {}, r"pawlak\.read"),
    ],
)
def test_bad_frames_name_the_place(frame, options, message):
    with pytest.raises(pawlak.PawlakError, match=message):
        pawlak.core(pawlak.DecisionTable(frame, **options))


@pytest.mark.parametrize("n_copies", [1, 3000])
def test_changing_a_frame_or_a_list_later_does_not_change_the_table(n_copies):
    cells = {"a": [0, 1, 0, 1] * n_copies, "b": [0, 0, 1, 1] * n_copies, "d": [0, 1] * 2 * n_copies}
    frame = pd.DataFrame(cells)
    tables = [pawlak.DecisionTable(cells), pawlak.DecisionTable(frame)]
    cells["a"][:] = cells["b"]
    frame.loc[:, "a"] = 0
    assert [pawlak.reduct(table).attributes for table in tables] == [("a",), ("a",)]
