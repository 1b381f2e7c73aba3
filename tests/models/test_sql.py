"""A row has one answer: alone or among others, in any container, saved, and in real databases."""

import datetime as dt
import math
import os
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pytest

import pawlak
from tests.models import deployed
from tests.models.databases import OPENERS
from tests.models.deployed import KINDS, MAKERS, NOON, every_model
from tests.samples import random_sample

SEEDS = range(int(os.environ.get("PAWLAK_SEEDS", "2")))


@pytest.fixture(scope="module", params=OPENERS)
def database(request):
    with OPENERS[request.param]() as opened:
        yield opened


def dialects(database):
    return [database.name] if database.name == "mysql" else [database.name, "standard"]


def assert_agrees(database, model, frame, expected=None, **types):
    frame = pa.table({str(name): cells for name, cells in frame.items()})
    database.load(frame, **types)
    for dialect in dialects(database):
        answers = database.answers(model.to_sql(dialect))
        assert answers == (expected or model.predict(frame).tolist()), dialect


def assert_fails(database, model, dialect):
    with pytest.raises(database.errors):
        database.answers(model.to_sql(dialect))


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
@pytest.mark.parametrize("seed", SEEDS)
def test_one_answer_in_any_container(tmp_path_factory, kind, seed):
    folder, new = tmp_path_factory.getbasetemp(), deployed.new_rows(kind)
    model, taught = deployed.trained(kind, seed, folder)
    expected = model.predict(new).tolist()
    assert {row: expected[row] for row in taught} == taught
    model.save(folder / "model.json")
    loaded = pawlak.load(folder / "model.json")
    assert loaded.to_text() == model.to_text()
    for name, rows in deployed.containers(kind, new, folder):
        assert model.predict(rows).tolist() == loaded.predict(rows).tolist() == expected, name
    assert [loaded.predict(row)[0] for row in new.to_pylist()] == expected
    row = seed % len(new)
    for name, rows in deployed.containers(kind, new.take([row] * 20), folder):
        assert loaded.predict(rows).tolist() == [expected[row]] * 20, name
    unseen = (each.predict_details(new).unseen.tolist() for each in (model, loaded))
    assert next(unseen) == next(unseen)


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("seed", SEEDS)
def test_one_answer_in_any_database(tmp_path_factory, database, name, seed):
    kind = KINDS[name]
    if database.name in kind.unfit:
        return
    model, _ = deployed.trained(kind, seed, tmp_path_factory.getbasetemp())
    database.load(new := deployed.new_rows(kind))
    expected = model.predict(new).tolist()
    assert database.answers(model.to_sql(database.name)) == expected
    try:
        assert database.answers(model.to_sql()) == expected
    except database.errors:
        assert (
            database.name == "mysql"
            or name == "zoned"
            or (name, database.name) == ("bytes", "postgres")
        )


@pytest.mark.parametrize(
    ("n_rules", "votes"),
    [
        (0, None),
        (1, None),
        (12, None),
        (0, [1]),
        (9, [1, 2]),
        (30, [0.5, 0.25, 1.0]),
        (100, [3, 2**40]),
    ],
)
def test_rules_with_sets_of_values_defaults_and_votes(database, n_rules, votes):
    for seed in range(3 if n_rules < 100 else 1):
        model, expected = deployed.built_by_hand(seed, n_rules, votes)
        frame = deployed.ROWS[:: 1 if n_rules < 100 else 7]
        assert_agrees(database, model, frame.to_pydict(), expected[:: 1 if n_rules < 100 else 7])


def test_fractional_votes_whose_float_sums_depend_on_their_order(database):
    for seed in range(3):
        model, _ = deployed.built_by_hand(seed, 60, [0.1, 0.2, 0.3])
        assert_agrees(database, model, deployed.ROWS.to_pydict())


def from_file(saved, texts, name="x", **options):
    lines = "".join(f"{text};{n % 3}\n" for n, text in enumerate(texts))
    return pawlak.rules(
        pawlak.read(saved(f"{name};d\n{lines * 3}"), header=True, **options), "lem2"
    )


def test_words_are_trimmed_and_folded_as_predict_does(database, saved):
    texts = ["Yes", "no", "?", "AA", "Aa", "École", "İzmir", "ΒΟΛΟΣ", "tab\t", "1.0"]
    new = [*texts, *(f" {text.upper()} " for text in texts), "école", "βολος", "aa", "1", "", None]
    assert_agrees(database, from_file(saved, texts), {"x": new})


@pytest.mark.parametrize("name", deployed.RESPELT)
def test_a_new_spelling_gets_the_answer_of_predict_or_fails(database, name):
    model, words, spellings, others = deployed.respelt(name)
    assert_agrees(database, model, {"x": [*words, *others]})
    queries = [model.to_sql(dialect) for dialect in dialects(database)]
    for cell, decision in spellings.items():
        database.load(pa.table({"x": [cell]}))
        for sql in queries:
            with suppress(database.errors):
                assert database.answers(sql) == [decision], cell


def test_the_failure_on_a_new_spelling_names_the_column(database):
    database.load(pa.table({"x": ["yes\r"]}))
    with pytest.raises(database.errors, match="x must be free of what may be a new spelling"):
        database.answers(deployed.respelt("english")[0].to_sql(database.name))


def test_untested_values_of_training_that_look_like_new_spellings_do_not_fail(database):
    frame = {"x": ["кот"] * 9 + ["ток", "кто\u00a0", "\tмяч", "мышь"], "d": [1] * 9 + [0] * 4}
    model = pawlak.rules(pawlak.DecisionTable(frame), "lem2", min_support=5)
    assert_agrees(database, model, frame)
    assert "мышь" not in model.to_sql()


@pytest.mark.parametrize(
    ("texts", "cells"),
    [
        (["True", "False"], [True, False]),
        (["True", "False"], [1, 0]),
        (["yes", "no"], [True, False]),
        (["02134", "10001", "00501"], [2134, 10001, 501]),
        (["02134", "10001", "00501"], [2134.0, 10001.0, 501.0]),
        (["1.100,5", "9,25", "3"], [1100.5, 9.25, 3.0]),
        (["$1,200.50", "($5)", "$7"], [1200.5, -5, 7]),
        (["13/03/2024", "01/04/2024"], [dt.date(2024, 3, 13), dt.date(2024, 4, 1)]),
        (["2024-03-13", "2024-04-01"], [dt.datetime(2024, 3, 13), dt.datetime(2024, 4, 1)]),
    ],
)
@pytest.mark.parametrize("role", ["category", "continuous"])
def test_a_model_from_a_file_runs_on_typed_columns(database, saved, texts, cells, role):
    is_word = texts[0].isalnum()
    options = {"roles": {"x": "category" if is_word else role}, "bins": "equal-frequency"}
    model = from_file(saved, texts, **options)
    assert_agrees(database, model, {"x": cells}, list(range(len(cells))))


@pytest.mark.parametrize(
    "texts",
    [["1.100,5", "9.125", "3"], ["1", "2", "3"], ["13/03/2024", "01/04/2024", "14/04/2024"]],
)
@pytest.mark.parametrize("role", ["category", "continuous"])
def test_text_in_place_of_a_quantity_fails(database, saved, texts, role):
    model = from_file(saved, texts, roles={"x": role}, bins="equal-frequency")
    for cells in (texts, ["10-20"]):
        database.load(pa.table({"x": cells}))
        for dialect in (database.name, "standard"):
            assert_fails(database, model, dialect)


@every_model
@pytest.mark.parametrize("cells", [["p", "q"], ["x", "y"], [1, 2], [NOON, NOON.replace(2022)]])
def test_a_column_that_is_not_there_is_an_error(database, make, cells):
    model = make(pawlak.DecisionTable({"x": cells * 4, "d": [0, 1] * 4}))
    database.load(pa.table({"renamed": cells}))
    for dialect in (database.name, "standard"):
        assert_fails(database, model, dialect)


def test_a_column_named_like_its_value():
    with OPENERS["sqlite"]() as database:
        frame = {"Milk": ["milk", "none"], "d": [1, 0]}
        assert_agrees(database, pawlak.tree(pawlak.DecisionTable(frame)), frame, [1, 0])
    with pytest.raises(pawlak.PawlakError, match="--dialect"):
        pawlak.tree(pawlak.DecisionTable({"+": ["+", "-"], "d": [1, 0]})).to_sql()


@pytest.mark.parametrize("as_is", [True, False])
def test_a_column_that_ignores_case(database, as_is):
    frame = {"x": ["AA", "Aa", "aa", "é", "e"], "d": [0, 1, 2, 3, 4]}
    model = pawlak.rules(pawlak.DecisionTable(frame, as_is=as_is, roles={"d": "category"}), "lem2")
    kind = {"postgres": "TEXT", "mysql": "TEXT COLLATE utf8mb4_general_ci"}
    database.load(pa.table(frame), x=kind.get(database.name, "TEXT COLLATE NOCASE"))
    assert database.answers(model.to_sql(database.name)) == frame["d"]
    if database.name in ("duckdb", "mysql"):
        assert_fails(database, model, "standard")
    else:
        assert database.answers(model.to_sql()) == frame["d"]


def test_settings_of_the_connection_change_no_answer(database):
    frame = {"x": ["a\\", "\\'b"], "d": ["\\n", "\\"]}
    zoned = pa.array(KINDS["zoned"].cells[:2], KINDS["zoned"].type)
    by_time = pawlak.tree(pawlak.DecisionTable({"x": zoned, "d": [0, 1]}, as_is=True))
    database.load(pa.table(frame))
    change, undo = {
        "postgres": ("standard_conforming_strings = off", "standard_conforming_strings = on"),
        "mysql": (
            "sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI', time_zone = '+09:00'",
            "sql_mode = DEFAULT, time_zone = DEFAULT",
        ),
    }.get(database.name, ("", ""))
    if change:
        database.run(f"SET {change}")
    try:
        assert (
            database.answers(pawlak.tree(pawlak.DecisionTable(frame)).to_sql(database.name))
            == frame["d"]
        )
        if database.name == "mysql":
            database.run("DROP TABLE t")
            database.run("CREATE TEMPORARY TABLE t SELECT 0 AS place, NOW() AS x")
            assert_fails(database, by_time, "mysql")
    finally:
        if undo:
            database.run(f"SET {undo}")


def test_a_32_bit_float_at_a_cut_and_nan(database):
    table = pawlak.DecisionTable(
        {"x": [0.0, 0.5, 1.0, None], "d": [0, 1, 2, 3]}, cuts={"x": [0.1, 0.7]}
    )
    cells, model = pa.array([0.1, 0.7, 0.8, math.nan], pa.float32()), pawlak.rules(table, "lem2")
    assert model.predict({"x": cells}).tolist() == [0, 1, 2, 3]
    assert_agrees(database, model, {"x": cells})


def test_concepts(database):
    table = pawlak.DecisionTable({"x": list("abcd"), "d": [1, 1, 2, 3]})
    hierarchy = {"a": "A", "b": "A", "c": "C", "z": "C"}
    model = pawlak.rules(table, "value-reduction", hierarchy=hierarchy)
    assert_agrees(database, model, {"x": list("abcdzy")}, [1, 1, 2, 3, 2, 1])


def test_over_a_thousand_voting_rules(database):
    model, expected = deployed.built_by_hand(0, 1100, [3, 7])
    database.load(deployed.ROWS[::17])
    assert database.answers(model.to_sql(database.name)) == expected[::17]


@pytest.mark.parametrize(("kind", "n_classes"), [("rules", 30), ("voting", 130), ("segment", 30)])
def test_many_rules_and_classes(database, kind, n_classes):
    model = MAKERS[kind](
        random_sample(1100 if n_classes < 100 else 200, [4] * 7, n_classes).table()
    )
    assert_agrees(database, model, random_sample(20, [4] * 7, 1, seed=1).frame)


def test_a_tree_deeper_than_sqlite_can_nest(database):
    frame = {"x": np.arange(400), "d": np.arange(400) % 2}
    model = MAKERS["binary"](pawlak.DecisionTable(frame, as_is=True))
    assert model.depth > 150
    assert_agrees(database, model, frame, frame["d"].tolist())


def test_what_sql_cannot_say_is_refused():
    for cells, dialect, message in [
        (["a", "b"], "oracle", "dialect"),
        (["a\0", "b\0"], "standard", "NUL"),
        (KINDS["durations"].cells[:2], "sqlite", "no durations"),
    ]:
        with pytest.raises(pawlak.PawlakError, match=message):
            pawlak.tree(pawlak.DecisionTable({"x": cells, "d": [1, 2]})).to_sql(dialect)
