"""A model reads each new cell by what it learnt in training, or refuses it by name."""

import datetime as dt
import json
import logging
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import pawlak

STEPS = range(1, 10)
POINTS = [f"{n}.5" for n in STEPS]


@pytest.fixture
def taught(saved):
    """A saved model of nine rising cells in a file: four are low and five are high."""

    def train(cells, role="continuous", **options):
        lines = "".join(f"{cell};{'low' if n < 4 else 'high'}\n" for n, cell in enumerate(cells))
        table = pawlak.read(saved(f"w;d\n{lines * 3}", "old.csv"), roles={"w": role}, **options)
        pawlak.tree(table, "binary").save(path := saved("", "model.json"))
        return pawlak.load(path)

    return train


@pytest.mark.parametrize(
    ("training", "header", "row", "neighbour", "expected"),
    [
        ([f"{n}.{n}00,5" for n in STEPS], "w", "9.125", "7.25", "high"),
        ([f"{n},{n}00.5" for n in STEPS], "w;z", "9,125;0", "7,25;0", "high"),
        (POINTS, "w;z", "2,500;0,5", "7,25;1", "low"),
        (POINTS, "w,z", '"2,500",0', '"7,25",1', "high"),
        ([f"{n},5" for n in STEPS], "w,z", "2.125,0", "7.25,1", "low"),
        ([f"{n},5" for n in STEPS], "w;z", "2.125;0", "7.25;1", "high"),
        ([f"20/0{n}/2024" for n in STEPS], "w", "03/09/2024", "2024-01-13", "high"),
        ([f"0{n}/20/2024" for n in STEPS], "w", "03/09/2024", "01/13/2024", "low"),
        ([f"{n}0%" for n in STEPS], "w", "5%", "70", "low"),
        ([f"{n}0 kg" for n in STEPS], "w,z", "95 kg,0", "5,0", "high"),
    ],
)
def test_other_rows_change_no_answer(taught, saved, training, header, row, neighbour, expected):
    model = taught(training)
    for rows in ([row], [row, neighbour], [row, *[neighbour] * 5000]):
        new = pawlak.read(saved("\n".join([header, *rows, ""])))
        assert model.predict(new)[0] == expected


@pytest.mark.parametrize("role", ["continuous", "ordinal", "category"])
@pytest.mark.parametrize(
    ("training", "cell"),
    [
        (POINTS, "9.5 kg"),
        (POINTS, "k.A."),
        (POINTS, dt.date(2024, 1, 1)),
        ([f"0.{n}" for n in STEPS], "5%"),
        ([f"{n}0%" for n in STEPS], 0.05),
        ([f"${n}" for n in STEPS], "€5"),
        ([f"{n},5" for n in STEPS], "2.125"),
        ([f"20/0{n}/2024" for n in STEPS], "01/13/2024"),
        ([f"2024-0{n}-20" for n in STEPS], "03/09/2024"),
        ([f"2024-0{n}-20" for n in STEPS], 45000),
    ],
)
def test_a_cell_that_training_would_not_read_is_named(taught, role, training, cell):
    model = taught(training, role)
    for before in (0, 1, 40):
        with pytest.raises(pawlak.PawlakError, match=f"Column 'w', row {before}: ") as raised:
            model.predict({"w": [training[0]] * before + [cell]})
        assert repr(cell) in str(raised.value)


def test_cells_of_any_type_may_share_a_column(taught):
    model = taught(POINTS)
    cells = [2**70, "1.5", pd.NA, np.float32(9.5), Decimal("1.5"), True]
    assert "".join(label[0] for label in model.predict({"w": cells})) == "hlhhll"
    with pytest.raises(pawlak.PawlakError, match="Column 'w': '<object"):
        model.predict({"w": [*cells, object()]})


def test_stray_text_is_missing_where_it_was_in_training(taught):
    model = taught([*POINTS, "k.A."])
    assert model.explain({"w": ["unknown"]}) == model.explain({"w": [None]})


def test_a_fold_reads_whatever_the_whole_table_did():
    cells = [*map(str, range(40)), "k.A."]
    table = pawlak.DecisionTable({"w": cells, "d": np.arange(41) > 19}, cuts={"w": [19.5]})
    assert pawlak.evaluate(table, method="lem2").reduct.accuracy >= 40 / 41


def test_a_number_that_two_words_could_be_is_refused():
    model = pawlak.tree(pawlak.DecisionTable({"x": ["007", "7", "08"] * 2, "d": [0, 1, 2] * 2}))
    assert model.predict({"x": ["007", "7", 8, 8.0]}).tolist() == [0, 1, 2, 2]
    with pytest.raises(pawlak.PawlakError, match="Column 'x', row 1: 7 could be '007' or '7'"):
        model.predict({"x": [8, 7]})


def test_case_is_folded_in_every_container_unless_cells_are_taken_as_they_are(saved):
    frame = {"x": ["blue", "blue", "red"], "d": ["q", "q", "p"]}
    for as_is, expected in ((False, "p"), (True, "q")):
        model = pawlak.tree(pawlak.DecisionTable(frame, as_is=as_is))
        for new in ({"x": ["RED"]}, pawlak.read(saved("x\nRED\n"), header=True)):
            assert model.predict(new).tolist() == [expected]


def test_a_32_bit_float_is_the_number_that_it_prints_as():
    cells = np.array([0.1, 0.2, 0.7], np.float32)
    model = pawlak.rules(pawlak.DecisionTable({"x": cells, "d": list("abc")}, as_is=True), "lem2")
    assert "IF x=0.1 THEN" in model.to_text()
    for new in ([0.1, 0.2, 0.7], cells.astype(float), ["0.1", "0.2", "0.7"]):
        assert "".join(model.predict({"x": new})) == "abc"


def test_nanosecond_times(saved):
    cells = pa.array([10**18 + n for n in (0, 100, 101)], pa.timestamp("ns"))
    model = pawlak.tree(pawlak.DecisionTable({"x": cells, "d": [0, 1, 2]}, as_is=True))
    written = pawlak.read(saved(pd.DataFrame({"x": cells.to_pandas()}).to_csv(index=False)))
    for new in (written, {"x": cells}, {"x": cells.to_pylist()}):
        assert model.predict(new).tolist() == [0, 1, 2]
    assert [model.predict({"x": cells[n : n + 1]})[0] for n in range(3)] == [0, 1, 2]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('w\n9.5\n""\n1.5\n', "hhl"),
        ("w\n9.5\n\n1.5\n", "hhl"),
        ("w,z\n,\n1.5,0\n\n1.5,0\n,\n\n", "hllh"),
        ("z,w\n" + "".join(f"a,{n}.25\n" for n in range(40)), "l" * 5 + "h" * 35),
        ("w,d\n1.5,\n9.5,\n", "lh"),
        ("w,z\n", ""),
    ],
)
def test_one_answer_for_each_row_of_any_file(taught, saved, run, tmp_path, text, expected):
    model, path = taught(POINTS), saved(text)
    table = pawlak.read(path)
    assert "".join(label[0] for label in model.predict(table)) == expected
    assert len(model.predict_proba(table)) == len(model.explain(table)) == len(expected)
    assert repr(table)
    words = ["predict", tmp_path / "model.json", path, "--explain", "--probabilities"]
    assert len(run(*words).stdout.splitlines()) == 1 + len(expected)
    record = json.loads(run(*words, "--json", "-o", tmp_path / "out.parquet").stdout)
    written = pd.read_parquet(tmp_path / "out.parquet")["predicted"].tolist()
    assert record["predicted"] == written == model.predict(table).tolist()


def test_a_file_of_new_rows_is_still_refused_for_analysis(saved):
    table = pawlak.read(saved("a,d\nx,\ny,\n"))
    with pytest.raises(pawlak.PawlakError, match="it is empty"):
        pawlak.reduct(table)


def test_unseen_values_and_unmatched_rows_are_counted(caplog):
    frame = {"a": list("ppqq"), "b": list("rsrs"), "d": [0, 0, 1, 2]}
    model = pawlak.rules(pawlak.DecisionTable(frame), "lem2")
    caplog.clear()
    model.predict(frame)
    assert not caplog.records
    new = {"a": list("ppqz"), "b": list("rzzr")}
    found = model.predict_details(new)
    assert found.unseen.tolist() == [False, True, True, True]
    assert found.unmatched.tolist() == [False, False, True, True]
    model.predict(new)
    assert caplog.record_tuples == [("pawlak", logging.WARNING, note) for note in found.notes]
    assert found.notes == (
        "3 of 4 rows had unseen values, which meet no condition, in 'a', 'b'.",
        "No rule matched 2 of 4 rows, which got the default decision.",
    )


def test_text_that_a_written_csv_guards_with_an_apostrophe_is_the_same_word(tmp_path):
    cells = {"test": ["+ve", "-ve"] * 10, "d": ["y", "n"] * 10}
    table = pawlak.DecisionTable(cells)
    pawlak.reduct(table).write(path := tmp_path / "reduced.csv")
    assert "'+ve" in path.read_text()
    assert pawlak.rules(pawlak.read(path)).predict(cells).tolist() == cells["d"]
    assert pawlak.rules(table).predict(pawlak.read(path)).tolist() == cells["d"]
