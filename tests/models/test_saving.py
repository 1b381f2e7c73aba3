import copy
import datetime as dt
import json
import math
import pickle
import re
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings, strategies as st

import pawlak
from tests.models.deployed import KINDS, ROWS, built_by_hand, every_model, new_rows, trained
from tests.samples import ROOT, random_sample

VERSION_1 = Path(__file__).parent / "version-1"
NEW = {
    "city": ["Oslo", " LUND", "Tromso", "Rome", "Rome", "Quito", None],
    "width": [1.0, 9.0, 3.0, 1.0, 9.0, None, 2.5],
}
LABELS = [
    [1, 2**70],
    [0.5, math.inf],
    [True, False],
    ["é\n", None],
    [dt.date(2020, 1, 1), dt.date(2021, 1, 1)],
    [dt.datetime(2020, 1, 1, tzinfo=dt.UTC), dt.datetime(2020, 1, 1, 1, tzinfo=dt.UTC)],
    [dt.timedelta(1), dt.timedelta(microseconds=1)],
    [Decimal("1.10"), Decimal("2.25")],
    [b"\0", b"a"],
    [1, "1"],
]


def reloaded(model, folder):
    model.save(folder / "model.json")
    return pawlak.load(folder / "model.json")


@every_model
@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_a_loaded_model_is_the_same_model(make, kind, tmp_path):
    cells = pa.array([*kind.cells, None] * 2, kind.type)
    frame = {"x": cells, "d": [n % 3 for n in range(len(cells) // 2)] * 2}
    model = make(pawlak.DecisionTable(frame))
    loaded = reloaded(model, tmp_path)
    assert loaded.to_text() == model.to_text()
    assert loaded.to_sql("postgres") == model.to_sql("postgres")
    assert loaded.predict_proba(frame).tolist() == model.predict_proba(frame).tolist()


@pytest.mark.parametrize("votes", [None, [1, 2**40], [0.5, 0.25]])
@pytest.mark.parametrize("n_rules", [0, 1, 2, 3, 5, 40])
def test_rules_with_sets_of_values_defaults_and_votes(n_rules, votes, tmp_path):
    for seed in range(4):
        model, expected = built_by_hand(seed, n_rules, votes)
        model = replace(model, parameters={"scale": np.array([0.1, 2.0])})
        loaded = reloaded(model, tmp_path)
        assert loaded.predict(ROWS).tolist() == model.predict(ROWS).tolist() == expected
        assert list(map(repr, loaded)) == list(map(repr, model))
        assert loaded.parameters["scale"].tolist() == [0.1, 2.0]
        assert "unused" not in loaded.attributes


def test_only_what_is_tested_is_saved(tmp_path):
    emails = [f"user{n}@example.org" for n in range(306)]
    frame = {"email": emails, "smoker": ["yes", "no"] * 153, "d": [1, 0] * 153}
    table = pawlak.DecisionTable(frame, as_is=True)
    assert reloaded(pawlak.tree(table, "binary", attributes="all"), tmp_path).attributes == (
        "smoker",
    )
    assert "example" not in (tmp_path / "model.json").read_text()
    table = pawlak.DecisionTable(frame | {"d": [1] + [0] * 305}, as_is=True)
    loaded = reloaded(pawlak.tree(table, "binary", attributes=["email"]), tmp_path)
    assert not loaded.predict_details(frame).unseen.any()
    assert re.findall(r"user\d+", (tmp_path / "model.json").read_text()) == ["user0"]


def test_a_dropped_value_is_neither_unseen_nor_taken_for_another(tmp_path):
    words = ["red", "RED", "?", "green", None]
    frame = {"x": pa.array(words * 2).dictionary_encode(), "d": [1, 0, 0, 0, 2] * 2}
    loaded = reloaded(pawlak.tree(pawlak.DecisionTable(frame), "binary"), tmp_path)
    assert "green" not in (tmp_path / "model.json").read_text()
    found = loaded.predict_details({"x": [*words, "pink"]})
    assert found.decisions.tolist() == [1, 0, 0, 0, 2, 0]
    assert found.unseen.tolist() == [False] * 5 + [True]


def test_a_class_of_billions_of_rows(tmp_path):
    table = pawlak.DecisionTable({"x": ["p", "q"], "n": [2**33, 1], "d": [0, 1]}, weight="n")
    assert reloaded(pawlak.tree(table), tmp_path).schema.class_counts.tolist() == [2**33, 1]


def test_every_kind_of_column_of_version_1_answers_as_it_did(saved):
    for case in json.loads((VERSION_1 / "kinds.json").read_text()):
        model = pawlak.load(saved(json.dumps(case["model"]), "model.json"))
        assert model.to_text() == case["text"]
        rows = pawlak.read(saved(case["rows"]), header=True)
        assert model.predict(rows).tolist() == case["answers"], case["rows"]


def test_every_kind_of_model_of_version_2_answers_as_it_did(saved):
    for case in json.loads((VERSION_1.parent / "version-2.json").read_text()):
        model = pawlak.load(saved(json.dumps(case["model"]), "model.json"))
        rows = new_rows(KINDS[case["kind"]]) if case["kind"] else case["rows"]
        assert model.to_text() == case["text"]
        assert model.predict(rows).tolist() == case["answers"]
        assert model.predict_proba(rows) == pytest.approx(np.array(case["probabilities"]))


def test_a_pickled_reduct_keeps_its_noise_warning_and_a_stream_is_refused():
    table = random_sample(500, [4] * 12, 2).table()
    assert pickle.loads(pickle.dumps(pawlak.reduct(table))).noise == pawlak.reduct(table).noise
    assert pawlak.reduct(table).noise
    with pytest.raises(pawlak.PawlakError, match="list"):
        pickle.dumps(pawlak.reducts(table))


@pytest.mark.parametrize("container", ["frame", "parquet"])
def test_a_pickled_result_has_its_answer_and_not_the_table(container, tmp_path):
    frame = pa.table({str(n): c for n, c in random_sample(20_000, [3] * 5, 1).frame.items()})
    frame = frame.set_column(5, "d", frame["1"]).add_column(0, "note", [["secret"] * len(frame)])
    pq.write_table(frame, path := tmp_path / "table.parquet")
    table = pawlak.read(path) if container == "parquet" else pawlak.DecisionTable(frame)
    found = pawlak.reduct(table)
    others = [pawlak.core(table), pawlak.check(table, ["1"]), pawlak.evaluate(table, folds=2)]
    for result in [found, *others, pawlak.rules(table, "lem2")]:
        assert len(pickled := pickle.dumps(result)) < 5000
        assert b"secret" not in pickled
        assert repr(pickle.loads(pickled)) == repr(result)
    back = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(found))))
    assert (back, back.core, back.steps, back.notes) == (
        found,
        found.core,
        found.steps,
        found.notes,
    )
    with pytest.raises(pawlak.PawlakError, match="pickled result"):
        back.write(tmp_path / "reduced.csv")
    assert copy.deepcopy(found).table is table
    assert pawlak.reduct(pickle.loads(pickle.dumps(table))) == found


def test_every_result_can_be_pickled():
    table = pawlak.read(ROOT / "examples/loans.csv")
    traced = pawlak.reduct(table, "segment-sig", trace=True)
    for result in (traced, pawlak.regions(table), pawlak.matrix(table), pawlak.conflicts(table)):
        assert b"poor" not in (pickled := pickle.dumps(result))
        assert repr(pickle.loads(pickled)) == repr(result)
    regions = pawlak.regions(table, ["income"])
    assert pickle.loads(pickle.dumps(regions)).boundary.tolist() == regions.boundary.tolist()


@pytest.mark.parametrize("labels", LABELS)
def test_labels_keep_their_type(labels, tmp_path):
    frame = {"x": [0, 1], "d": labels, "e": [0.5, 1.5]}
    for decision, expected in (("d", labels), (["d", "e"], [(labels[0], 0.5), (labels[1], 1.5)])):
        model = pawlak.tree(pawlak.DecisionTable(frame, decision, as_is=True), attributes=["x"])
        predicted = reloaded(model, tmp_path).predict(frame).tolist()
        assert [(type(p), p) for p in predicted] == [(type(e), e) for e in expected]


@pytest.mark.parametrize("name", ["rules", "voting", "tree"])
def test_files_of_version_1_stay_readable(name):
    assert "".join(pawlak.load(VERSION_1 / f"{name}.json").predict(NEW)) == "aaabcab"


def test_a_file_that_is_no_model_or_a_newer_one_gets_a_clear_error(saved, tmp_path):
    whole = (VERSION_1 / "rules.json").read_text()
    for content in ("", "[]", "a,b\n1,2\n", whole[:200], b"\x80\x04pickle", "[" * 100_000):
        with pytest.raises(pawlak.PawlakError, match="not a pawlak model"):
            pawlak.load(saved(content))
    with pytest.raises(pawlak.PawlakError, match=r"version 99.*Upgrade"):
        pawlak.load(saved(whole.replace('"version": 1', '"version": 99')))
    with pytest.raises(pawlak.PawlakError, match="Cannot read"):
        pawlak.load(tmp_path / "absent.json")


@pytest.fixture(scope="module")
def undamaged(tmp_path_factory):
    files = [((VERSION_1 / f"{n}.json").read_text(), NEW) for n in ("rules", "voting", "tree")]
    folder = tmp_path_factory.mktemp("undamaged")
    for seed, kind in enumerate(KINDS.values()):
        trained(kind, seed, folder)[0].save(folder / "model.json")
        files.append(((folder / "model.json").read_text(), new_rows(kind)))
    return files


@settings(max_examples=600)
@given(st.randoms(use_true_random=False))
def test_a_damaged_file_is_refused_or_still_works(tmp_path_factory, undamaged, random):
    text, rows = random.choice(undamaged)
    record = holder = json.loads(text)
    while True:
        key = random.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (holder[key] and isinstance(holder[key], dict | list) and random.random() < 0.9):
            break
        holder = holder[key]
    holder[key] = random.choice([-2, -1, 0, 1, 2, 3, 7, 2**31, 2**70, 0.5, "x", None, [], {}, True])
    if random.random() < 0.1:
        del holder[key]
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_text(json.dumps(record))
    try:
        model = pawlak.load(path)
        assert model.to_text()
        assert model.to_sql()
        assert len(model.explain(rows)) == len(model.predict_proba(rows))
        model.save(path)
    except pawlak.PawlakError:
        return


@pytest.mark.parametrize("value", [-2, True, None])
def test_a_word_replaced_by_another_kind_of_value_is_damage(saved, value):
    record = json.loads((VERSION_1 / "rules.json").read_text())
    record["attributes"][0]["values"][1] = value
    with pytest.raises(pawlak.PawlakError, match="is damaged"):
        pawlak.load(saved(json.dumps(record)))


def test_saving_never_overwrites_the_table(saved):
    file = saved("a,d\nx,1\ny,2\n")
    with pytest.raises(pawlak.PawlakError, match="never overwritten"):
        pawlak.rules(pawlak.read(file)).save(file)


def test_a_model_with_no_rule_or_no_attribute_loads(tmp_path):
    table = random_sample(20, [3, 3], 2).table()
    for model in (pawlak.rules(table, min_support=99), pawlak.tree(table, attributes=[])):
        assert reloaded(model, tmp_path).predict(table).tolist() == model.predict(table).tolist()
