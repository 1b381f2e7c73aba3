"""A column comes out the same among its likes, in a block, as it does alone."""

import pickle
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import pawlak
from pawlak.data import preparation
from pawlak.formats import delimited
from pawlak.formats.reading import read_source


def with_gaps(cells, rng):
    return np.where(rng.random(len(cells)) < 0.15, np.nan, cells)


KINDS = {
    "digits": lambda rng, n: rng.integers(0, 5, n),
    "digits with gaps": lambda rng, n: with_gaps(rng.integers(1, 5, n), rng),
    "far apart": lambda rng, n: rng.integers(0, 3, n) * 1000,
    "counts": lambda rng, n: rng.integers(0, 300, n),
    "words": lambda rng, n: rng.choice(["red", "green", "blue", "?"], n),
    "spellings": lambda rng, n: rng.choice(["Yes", "yes", "no"], n),
    "numerals": lambda rng, n: rng.choice(["1", "2", "2.0", "3"], n),
    "categories": lambda rng, n: pd.Categorical(rng.choice(["b", "a"], n), ["c", "b", "a"]),
    "booleans": lambda rng, n: rng.random(n) < 0.5,
    "fractions": lambda rng, n: rng.normal(size=n).round(2),
    "few fractions": lambda rng, n: rng.integers(0, rng.integers(9, 13), n) / 4,
    "fractions with gaps": lambda rng, n: with_gaps(rng.random(n), rng),
    "32 bits": lambda rng, n: rng.random(n).round(2).astype(np.float32),
}


def facts(table, name):
    (attribute,) = (each for each in table.describe() if each.name == name)
    if attribute.is_set_aside:
        return attribute
    codes, size = table.data.columns[table.attributes(name)[0]]
    return attribute, repr(attribute.values), codes.tolist(), codes.dtype, size


@pytest.mark.parametrize("container", ["frame", "csv", "decimal commas"])
@settings(max_examples=25)
@given(
    st.lists(st.sampled_from(list(KINDS)), min_size=1, max_size=3),
    st.sampled_from([14, 60]),
    st.sampled_from([{}, {}, {"as_is": True}, {"bins": "mdl"}, {"bins": "equal-width"}]),
    st.integers(0, 2**32),
)
def test_a_column_is_prepared_as_it_is_alone(
    tmp_path_factory, container, kinds, n_rows, options, seed
):
    rng, path = np.random.default_rng(seed), tmp_path_factory.getbasetemp() / "wide.csv"
    names = [f"x{place}{' id' if place % 5 == 4 else ''}" for place in range(18)]
    frame = pd.DataFrame({name: KINDS[rng.choice(kinds)](rng, n_rows) for name in names})
    ranks = frame[names[:2]].astype(str).rank(na_option="top").sum(axis=1)
    frame = frame.assign(d=np.where(ranks > ranks.median(), "high", "low"))
    frame.insert(0, "constant", 1)

    def opened(columns):
        if container == "frame":
            return pawlak.DecisionTable(frame[columns], **options)
        sep, decimal = ",." if container == "csv" else ";,"
        frame[columns].to_csv(path, index=False, sep=sep, decimal=decimal)
        return pawlak.read(path, header=True, decimal=decimal, **options)

    whole = opened(list(frame))
    for name in names[1::3]:
        assert facts(whole, name) == facts(opened(["constant", name, "d"]), name)


def test_columns_with_the_same_values_are_judged_once():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({f"x{j}": rng.permutation(60) % 6 for j in range(200)}).astype(float)
    judge = preparation.Judge.condition
    with patch.object(preparation.Judge, "condition", autospec=True, side_effect=judge) as spy:
        described = pawlak.DecisionTable(frame).describe()
    assert spy.call_count == 1
    assert [each.name for each in described] == list(frame)


@pytest.mark.parametrize("as_is", [False, True])
def test_a_pickled_table_does_not_store_a_block_for_each_of_its_columns(as_is):
    cells = np.random.default_rng(0).normal(size=(30, 200))
    table = pawlak.DecisionTable(pd.DataFrame(cells).assign(d=cells[:, 0] > 0), as_is=as_is)
    found = pawlak.reduct(table).attributes
    assert len(stored := pickle.dumps(table)) < 12 * cells.nbytes
    assert pawlak.reduct(pickle.loads(stored)).attributes == found


def test_a_column_that_reads_two_ways_is_not_settled_by_its_neighbour(tmp_path):
    rows = [f"{n}.5;{n + 1}.234;{n},5 ;{'ab'[n % 2]}" for n in range(30)]
    (path := tmp_path / "t.csv").write_text("\n".join(["p;either;q;d", *rows]))
    with pytest.raises(pawlak.PawlakError, match=r"'either'.*--decimal"):
        pawlak.read(path, roles={"q": "ignore"}).describe()


@pytest.mark.parametrize("header", [True, False])
def test_a_short_wide_file_gives_the_cells_that_arrow_would(tmp_path, header):
    rows = [[f'"row {n}, a"', *(str((n + j) % 4) for j in range(60)), ""] for n in range(8)]
    rows[2], rows[5] = [""], rows[5][:40]
    names = [["name", *(f"x{j}" for j in range(60)), ""]] if header else []
    (path := tmp_path / "t.csv").write_text("\n".join(map(",".join, names + rows)) + "\n\n")

    def cells():
        source = read_source(path, header=header, keep_rows=[6 + header])
        columns = [source.fetch(place).to_pylist() for place in range(len(source.names))]
        return source.names, columns, source.notes, source.row_numbers.tolist()

    with patch.object(delimited, "_parse_with_arrow", None):
        found = cells()
        with pytest.raises(pawlak.PawlakError, match=f"Row {6 + header} .* 40 cells"):
            read_source(path, header=header)
    with patch("pawlak.formats.layout.MOST_SHORT_ROWS", 0):
        assert cells() == found
    assert len(found[0]) == 61
    assert found[1][60] == ["3", "0", "2", "3", "", "1", "2"]
