import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import pawlak
from tests.samples import random_sample


@pytest.mark.parametrize(("model", "method"), [("rules", "value-reduction"), ("tree", "segment")])
def test_a_true_pattern_is_found_and_every_row_is_held_out_once(model, method):
    sample = random_sample(200, [3, 3, 2, 2], 1)
    labels = ["same" if row[0] == row[1] else "other" for row in sample.rows]
    found = pawlak.evaluate(
        pawlak.DecisionTable(sample.frame | {"d": labels}), model, method=method
    )
    assert (found.reduct.accuracy, found.reduct.attributes) == (1, 2)
    assert found.all_attributes.attributes == 4
    assert found.majority.accuracy == max(map(labels.count, labels)) / 200
    for score in (found.reduct, found.all_attributes, found.majority):
        assert score.confusion.sum(axis=1).tolist() == list(map(labels.count, found.classes))


def test_nothing_leaks_from_the_held_out_rows():
    # Bins or a reduct chosen on all the rows would fit this noise.
    rng = np.random.default_rng(0)
    frame = {n: rng.random(60) for n in range(300)} | {"d": np.arange(60) % 2}
    assert pawlak.evaluate(pawlak.DecisionTable(frame, bins="md")).reduct.accuracy < 0.68


def test_binned_missing_and_joint_decisions():
    x = np.arange(60) % 3
    frame = {"x": x, "e": x > 0, "d": [None, *(x[1:] * 10 + np.arange(59) / 100)]}
    found = pawlak.evaluate(pawlak.DecisionTable(frame, ["d", "e"], cuts={"d": [5, 15]}))
    assert found.reduct.confusion.trace() == 59
    assert len(found.classes) == 3


@pytest.mark.parametrize("bad", [{"folds": 1}, {"folds": 21}, {"model": "x"}, {"method": "id3"}])
def test_bad_options_are_refused(bad):
    with pytest.raises(pawlak.PawlakError):
        pawlak.evaluate(random_sample(20, [3], 2).table(), **bad)


def noisy(n_rows, seed):
    rng = np.random.default_rng(seed)
    a, b = rng.integers(0, 3, (2, n_rows))
    d = np.where(rng.random(n_rows) < 0.3, rng.integers(0, 3, n_rows), a * (b > 0))
    return pd.DataFrame({"a": a, "b": b, "w": rng.integers(1, 4, n_rows), "d": d})


@pytest.mark.parametrize("kind", ["rules", "tree"])
def test_the_measures_are_scikit_learns(kind):
    table, test = pawlak.DecisionTable(noisy(300, 0), weight="w"), noisy(200, 1)
    model = getattr(pawlak, kind)(table, attributes=["a"])
    found = pawlak.evaluate(table, kind, test=test, attributes=iter(["a"]))
    fitted = pawlak.evaluate(pawlak.DecisionTable(test, weight="w"), model)
    assert found.chosen.confusion.tolist() == fitted.chosen.confusion.tolist()
    assert found.classes == (0, 1, 2)
    predicted, weights = model.predict(test), {"sample_weight": test.w}
    assert found.accuracy == pytest.approx(metrics.accuracy_score(test.d, predicted, **weights))
    balanced = metrics.balanced_accuracy_score(test.d, predicted, **weights)
    assert found.balanced_accuracy == pytest.approx(balanced)
    by_class = metrics.precision_recall_fscore_support(test.d, predicted, **weights)
    own = found.to_frame()[["precision", "recall", "f1", "rows"]].to_numpy().T
    assert own == pytest.approx(np.array(by_class))
    chances = model.predict_proba(test)[:, np.argsort(model.classes)]
    area = metrics.roc_auc_score(test.d, chances, multi_class="ovr", **weights)
    assert found.auc == pytest.approx(area)
    assert found.majority.accuracy == test.w[test.d == 0].sum() / test.w.sum()
    why = model.explain(test)
    for each in found.rules():
        rows = test[[rule == each.rule for rule in why]]
        right = rows.w[rows.d == each.rule.decision]
        assert (each.decided, each.correct) == (rows.w.sum(), right.sum())
    assert found.to_frame(by="rule").decided.sum() == test.w.sum()


def test_options_reach_the_model_and_folds_are_kept_apart():
    table = pawlak.DecisionTable(noisy(300, 0))
    found = pawlak.evaluate(table, "tree", method="id3", attributes="all", max_depth=1, folds=3)
    assert {len(each.rule.conditions) for each in found.rules()} == {1}
    by_fold = found.to_frame(by="rule").groupby("fold").correct.sum() / 100
    assert found.to_frame(by="fold").accuracy.tolist() == by_fold.tolist()
    assert found.to_frame("polars", by="model")["accuracy"][-1] == found.majority.accuracy
    with pytest.raises(pawlak.PawlakError, match="Use the model tree"):
        pawlak.evaluate(table, max_depth=1)


def test_a_compact_list_is_judged_with_its_own_options():
    frame = noisy(400, 0)
    frame["d"] = np.where(frame.d == 2, "rare", "usual")
    options = {"target": "rare", "max_rules": 2, "class_weight": "balanced"}
    table, test = pawlak.DecisionTable(frame[:300]), frame[300:]
    found, model = pawlak.evaluate(table, test=test, **options), pawlak.rules(table, **options)
    assert [each.rule for each in found.rules()] == list(model)
    assert found.accuracy == found.all_attributes.accuracy == np.mean(model.predict(test) == test.d)


def test_a_saved_model_cuts_a_continuous_decision_as_it_was_cut(tmp_path):
    x = np.random.default_rng(0).permutation(200) / 10 + 0.05
    table = pawlak.DecisionTable({"price": x, "x": x // 5}, "price", cuts={"price": [5, 10, 15]})
    pawlak.rules(table).save(tmp_path / "m.json")
    test = {"price": [1.5, 7.25, 30.5, None], "x": [0.0, 3.0, 3.0, 1.0]}
    found = pawlak.evaluate(pawlak.DecisionTable(test), pawlak.load(tmp_path / "m.json"))
    assert found.classes == pawlak.evaluate(table).classes == ("<=5", "(5, 10]", "(10, 15]", ">15")
    assert np.argwhere(found.chosen.confusion).tolist() == [[0, 0], [1, 3], [3, 3]]
    assert found.balanced_accuracy == 2 / 3


def test_levels_come_in_order_and_new_classes_are_counted():
    frame = {"a": [*"xyz"] * 5, "size": ["M", "L", "S"] * 5}
    table = pawlak.DecisionTable(frame, levels={"size": ["S", "M", "L"]})
    found = pawlak.evaluate(table, test={"size": ["XL", "s", "L"], "a": [*"xzy"]})
    assert (found.classes, found.accuracy) == (("S", "M", "L", "XL"), 2 / 3)
    with pytest.raises(pawlak.PawlakError, match="knows only"):
        pawlak.evaluate(table, test={"a": ["x"], "size": ["medium"]})


def test_the_command_takes_flags_a_test_file_and_a_saved_model(run, saved, tmp_path):
    train, model = saved(noisy(300, 0).to_csv(index=False)), tmp_path / "m.json"
    test = saved(noisy(100, 1)[["d", "b", "a", "w"]].to_csv(index=False), "test.csv")
    flags = ("--attributes", "a,b", "--max-depth", 1)
    run("tree", train, *flags, "-o", model)
    made, loaded = (
        json.loads(run("evaluate", *words, "--json").stdout)
        for words in ((train, "--model", "tree", "--test", test, *flags), (test, "--model", model))
    )
    assert (made["chosen"], made["rules"]) == (loaded["chosen"], loaded["rules"])
    assert made["majority"]["precision"][1] is None
    assert "on 100 test rows" in run("evaluate", test, "--model", model).stdout
    for words, message in [
        (("--model", "forest"), "rules, tree or"),
        (("--model", model, "--max-depth", 2), "Leave out max_depth"),
        (("--max-depth", 2), "Use the model tree"),
    ]:
        assert message in run("evaluate", train, *words).stderr
