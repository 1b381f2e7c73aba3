import datetime as dt
import json
import math
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

import pawlak
from tests.models.test_sql import COLUMNS, every_model
from tests.samples import random_sample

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
@pytest.mark.parametrize("cells", COLUMNS.values(), ids=COLUMNS)
def test_a_loaded_model_is_the_same_model(make, cells, tmp_path):
    frame = {"x": cells * 2, "d": [n % 3 for n in range(len(cells))] * 2}
    model = make(pawlak.DecisionTable(frame))
    loaded = reloaded(model, tmp_path)
    assert loaded.to_text() == model.to_text()
    assert loaded.to_sql() == model.to_sql()
    assert loaded.predict_proba(frame).tolist() == model.predict_proba(frame).tolist()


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


@settings(max_examples=600)
@given(st.sampled_from(["rules", "voting", "tree"]), st.randoms(use_true_random=False))
def test_a_damaged_file_is_refused_or_still_works(tmp_path_factory, name, random):
    record = holder = json.loads((VERSION_1 / f"{name}.json").read_text())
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
        assert len(model.explain(NEW)) == len(model.predict_proba(NEW)) == 7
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
