import itertools
import sqlite3
from collections import Counter
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import pawlak
from pawlak.kernels.rules import space as spaces
from pawlak.kernels.rules.search import MENDS, SPOILS, Aim, Task, improve_rule
from pawlak.kernels.rules.space import Packing, Space
from pawlak.kernels.runtime import uncompiled
from pawlak.kernels.trees.grid import Grid
from tests.models import model_oracle as oracle


def flipped(rng, truth, share):
    return np.where(truth ^ (rng.random(len(truth)) < share), "yes", "no")


def conjunction(n_rows, seed, noise=0.1):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({name: rng.choice(["f", "t"], n_rows) for name in "abcdef"})
    return frame.assign(y=flipped(rng, (frame.a == "t") & (frame.b == "t"), noise))


def customers(n_rows=600, seed=0, noise=0.05):
    """A set of values, a threshold in a count, a range of numbers, and missing cells."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "plan": rng.choice([*"pqrstu"], n_rows),
            "calls": rng.integers(0, 7, n_rows),
            "minutes": np.where(rng.random(n_rows) < 0.05, np.nan, rng.random(n_rows) * 100),
            "region": rng.choice(["north", "south", None], n_rows),
        }
    )
    truth = (frame.plan.isin(["p", "s"]) & (frame.calls >= 4)) | frame.minutes.between(70, 85)
    return frame.assign(y=flipped(rng, truth, noise))


def records(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def in_sqlite(model, frame):
    database = sqlite3.connect(":memory:")
    frame.to_sql("t", database)
    answers = [row[0] for row in database.execute(f"SELECT {model.to_sql('sqlite')} FROM t")]
    database.close()
    return answers


@pytest.fixture(scope="module")
def model():
    return pawlak.rules(pawlak.DecisionTable(customers()))


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([0.01, 0.3]))
def test_the_search_reports_its_rules_worth_and_misses_no_single_condition(seed, ordered, price):
    rng = np.random.default_rng(seed)
    codes, effects = rng.integers(0, 4, (30, 3), np.uint8), rng.integers(0, 4, 30, np.uint8)
    weights = rng.integers(1, 4, 30) * 1.0
    grid = Grid(codes, np.full(3, 4), np.full(3, 4 * ordered))
    space, task = Space.of(grid), Task(effects, weights, Packing.of(grid))
    allowed, bits = np.ones(12, bool), np.zeros(3)
    aim = Aim(price, 1.0, 0.0, 0.0, 0.0, 0.0, 2)
    worth = improve_rule(space, np.arange(30, dtype=np.uint32), task, aim, (allowed, bits), 3)

    def gain(holds):
        signs = {MENDS: 1, SPOILS: -1}
        rows = zip(codes, effects, weights, strict=True)
        return sum(signs.get(effect, 0) * weight for row, effect, weight in rows if holds(row))

    found = gain(lambda row: all(allowed[4 * a + row[a]] for a in range(3)))
    assert worth == pytest.approx(found - price * bits.sum() if bits.any() else 0, abs=1e-5)
    assert np.count_nonzero(bits) <= 2
    tests = [range(cut) for cut in (1, 2, 3)] + [range(cut, 4) for cut in (1, 2, 3)]
    for a, values in itertools.product(range(3), tests if ordered else [[0], [1], [2], [3]]):
        if set(codes[effects < 2, a]) - set(values):
            mended = gain(lambda row, a=a, values=values: row[a] in values)
            assert worth >= mended - np.log2(3 * 4) * price - 1e-5


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.sampled_from([0.0, 5.0]), st.integers(1, 4))
def test_the_search_is_the_same_uncompiled_and_on_packed_codes(seed, least_right, max_length):
    rng = np.random.default_rng(seed)
    sizes = rng.choice([1, 2, 2, 3, 4, 20], 8)
    n_bins = (sizes - rng.integers(0, 2, 8)) * rng.integers(0, 2, 8)
    grid = Grid(rng.integers(0, sizes, (150, 8)).astype(np.uint8), sizes, n_bins)
    rows, effects = np.arange(20, 150, dtype=np.uint32), rng.integers(0, 4, 150, np.uint8)
    weights = rng.integers(1, 4, 150) * 1.0
    aim = Aim(0.05, 1.0, 0.2, least_right, least_right / 5, 0.0, max_length)

    def outcome(search, packing):
        rule = np.ones(sizes.sum(), bool), np.zeros(8)
        task = Task(effects, weights, packing)
        return search(Space.of(grid), rows, task, aim, rule, 2), *map(list, rule)

    def in_python(*arguments):
        return uncompiled.run(improve_rule.py_func, arguments, 60)

    with patch.object(spaces, "ROWS_PER_COMBINATION", 12):
        packed = Packing.of(grid)
    expected = outcome(improve_rule, Packing.of(grid))
    assert outcome(improve_rule, packed) == expected
    assert outcome(in_python, packed) == outcome(in_python, Packing.of(grid)) == expected


def test_a_noisy_conjunction_gives_the_true_rule():
    found = [pawlak.rules(pawlak.DecisionTable(conjunction(150, seed))) for seed in range(8)]
    rules = [[(*map(str, rule.conditions), rule.decision) for rule in each] for each in found]
    assert rules.count([("a=t", "b=t", "yes"), ("no",)]) >= 7
    assert {each.method for each in found} == {"compact"}


@pytest.mark.parametrize("options", [{}, {"target": "yes"}, {"class_weight": "balanced"}])
def test_pure_noise_gives_only_a_default(options):
    for seed, n_rows in enumerate([100, 300, 2000]):
        frame = conjunction(n_rows, seed, noise=0.5)
        frame["x"] = np.random.default_rng(seed + 9).random(n_rows)
        found = pawlak.rules(pawlak.DecisionTable(frame, "y"), **options)
        assert [rule.conditions for rule in found] == [()]
        assert "No rule was found" in found.notes[0]
    assert pawlak.tree(pawlak.DecisionTable(frame, "y")).n_nodes == 1


def test_sets_and_thresholds_are_found(model):
    texts = sorted(" AND ".join(map(str, rule.conditions)) for rule in model)
    assert (len(texts), texts[2]) == (3, "plan in {p, s} AND calls>=4")
    (span,) = (c.value for rule in model for c in rule.conditions if c.attribute == "minutes")
    assert (span.low, span.high) == pytest.approx((70, 85), abs=1)


def test_the_estimates_are_honest(model):
    new = customers(5000, seed=1)
    is_right = model.predict(new) == new.y
    assert model.held_out_accuracy == pytest.approx(is_right.mean(), abs=0.03)
    deciders = model.decide(new)[1]
    for number, rule in enumerate(model):
        assert rule.confidence == pytest.approx(is_right[deciders == number].mean(), abs=0.05)
    assert model.predict_proba(new).min() > 0


@settings(max_examples=12)
@given(
    st.integers(0, 1000),
    st.fixed_dictionaries(
        {},
        optional={
            "target": st.sampled_from(["yes", "no", "odd"]),
            "class_weight": st.sampled_from(["balanced", {"yes": 6}]),
            "max_rules": st.integers(1, 4),
            "max_length": st.integers(0, 2),
            "min_support": st.sampled_from([10, 40]),
            "min_confidence": st.sampled_from([0.6, 0.85]),
        },
    ),
)
def test_counts_limits_and_every_way_to_predict(tmp_path_factory, seed, options):
    frame, new = customers(200, seed, noise=0.1), customers(60, seed + 1)
    frame.loc[(frame.region == "south") & (frame.calls == 0), "y"] = "odd"
    found = pawlak.rules(pawlak.DecisionTable(frame), "compact", **options)
    *rules, default = found
    first = oracle.first_matches(found, records(frame))
    for number, rule in enumerate(found):
        counts = Counter(y for y, each in zip(frame.y, first, strict=True) if each == number)
        assert +Counter(rule.counts) == counts
        assert rule.coverage == pytest.approx(rule.correct / (frame.y == rule.decision).sum())
    assert not default.conditions
    assert default.decision != options.get("target")
    assert len(found) <= options.get("max_rules", 99)
    for rule in rules:
        assert 1 <= len(rule.conditions) <= options.get("max_length", 9)
        assert rule.correct >= options.get("min_support", 1)
        assert rule.confidence >= options.get("min_confidence", 0)
        assert rule.decision == options.get("target", rule.decision)
    expected = [found[number].decision for number in oracle.first_matches(found, records(new))]
    found.save(path := tmp_path_factory.getbasetemp() / "compact.json")
    loaded = pawlak.load(path)
    assert found.predict(new).tolist() == loaded.predict(new).tolist() == expected
    assert in_sqlite(found, new) == expected
    assert loaded.to_text() == found.to_text()
    assert loaded.predict_proba(new) == pytest.approx(found.predict_proba(new))


def test_a_target_or_a_cost_finds_a_class_that_is_nowhere_a_majority():
    rng = np.random.default_rng(0)
    risk = rng.choice(["low", "low", "mid", "high"], 1000)
    y = np.where(rng.random(1000) < np.where(risk == "high", 0.35, 0.02), "bad", "good")
    table = pawlak.DecisionTable({"risk": risk, "y": y})
    assert len(pawlak.rules(table)) == 1
    for options in ({"target": "bad"}, {"class_weight": {"bad": 5}}, {"class_weight": "balanced"}):
        found = pawlak.rules(table, **options)
        assert found.predict({"risk": ["high", "low"]}).tolist() == ["bad", "good"]
        assert found.explain({"risk": ["high"]})[0].confidence == pytest.approx(0.35, abs=0.05)
        assert "recall" in found.notes[1]


def test_limits_steer_the_search():
    # Trimming the best rule, which has two conditions, would leave nothing.
    table = pawlak.DecisionTable(conjunction(400, 0))
    assert len(pawlak.rules(table, target="yes", max_length=1)[0].conditions) == 1
    rng = np.random.default_rng(0)
    x = rng.random(3000)
    table = pawlak.DecisionTable({"x": x, "y": rng.random(3000) < x})
    rule = pawlak.rules(table, target=True, min_confidence=0.9)[0]
    assert 0.75 < rule.conditions[0].value.low < 0.9


@pytest.mark.parametrize("method", ["compact", "value-reduction"])
def test_chosen_rules_are_a_model(tmp_path, method):
    whole, new = pawlak.rules(pawlak.DecisionTable(customers()), method), customers(80, seed=1)
    for chosen, numbers in ((slice(1), [0]), ([1, 0], [1, 0]), (slice(0), [])):
        part = whole[chosen]
        assert list(part) == [whole[number] for number in numbers]
        first = oracle.first_matches(part, records(new))
        expected = ["no" if number is None else part[number].decision for number in first]
        part.save(tmp_path / "part.json")
        assert pawlak.load(tmp_path / "part.json").predict(new).tolist() == expected
        assert part.predict(new).tolist() == in_sqlite(part, new) == expected
        assert part.predict_proba(new).sum(axis=1) == pytest.approx(1)
        assert part.held_out_accuracy is None


def test_a_part_of_a_list_for_the_majority_keeps_its_default():
    part = pawlak.rules(pawlak.DecisionTable(conjunction(300, 0)), target="no")[:1]
    assert part.predict({"a": ["t"], "b": ["t"]}).tolist() == ["yes"]
    assert part.to_text().splitlines()[1] == "ELSE y=yes"


def test_weights_act_as_repeated_rows_on_any_threads():
    frame = customers(150)
    counts = np.random.default_rng(0).integers(1, 4, len(frame))
    weighted = pawlak.DecisionTable(frame, weight=counts)
    repeated = pawlak.DecisionTable(frame.loc[frame.index.repeat(counts)])
    for make in (pawlak.rules, pawlak.tree):
        assert make(weighted, threads=1).to_text() == make(repeated, threads=3).to_text()
    shares = pawlak.rules(pawlak.DecisionTable(conjunction(200, 0), weight=np.full(200, 1 / 200)))
    assert (len(shares), sum(rule.matched for rule in shares)) == (2, pytest.approx(1))


@pytest.mark.parametrize(
    ("make", "exact", "tolerant"),
    [(pawlak.rules, "value-reduction", "compact"), (pawlak.tree, "segment", "binary")],
)
def test_only_a_noisy_table_changes_the_default(make, exact, tolerant):
    for frame, accuracy in ((conjunction(40, 0), None), (conjunction(300, 0, noise=0), 1)):
        found = make(table := pawlak.DecisionTable(frame))
        assert (found.to_text(), found.held_out_accuracy) == (
            make(table, exact).to_text(),
            accuracy,
        )
    found = make(table := pawlak.DecisionTable(conjunction(300, 0)))
    assert (found.method, found.attributes) == (tolerant, ("a", "b"))
    assert "held-out" in found.to_text()
    assert make(table, attributes=iter(["a", "b", "c"])).method == tolerant
    assert make(table, preserve="distribution").method == exact


def test_the_users_own_bins_are_kept():
    found = pawlak.rules(pawlak.DecisionTable(customers(), cuts={"minutes": [68, 88]}))
    assert "68<minutes<=88" in found.to_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "maybe"}, "never 'maybe'"),
        ({"class_weight": {"yes": -1}}, "above 0"),
        ({"class_weight": "even"}, "balanced"),
        ({"max_rules": 0}, "max_rules"),
        ({"method": "lem2", "target": "yes"}, "takes no target"),
        ({"method": "compact", "hierarchy": {"t": "u"}}, "takes no hierarchy"),
    ],
)
def test_bad_options_get_one_error(options, message):
    with pytest.raises(pawlak.PawlakError, match=message):
        pawlak.rules(pawlak.DecisionTable(conjunction(60, 0)), **options)


def test_unknown_cells_keep_the_exact_rules():
    table = pawlak.DecisionTable(customers(80), missing="lost")
    assert pawlak.rules(table).method == "value-reduction"
    with pytest.raises(pawlak.PawlakError, match="A compact list needs"):
        pawlak.rules(table, "compact")


@pytest.mark.parametrize(
    "frame",
    [
        {"a": ["x"], "d": ["p"]},
        {"a": [*"xy"] * 40, "d": ["p"] * 80},
        {"a": [*"xy"] * 30, "d": [f"c{n}" for n in range(60)]},
    ],
)
def test_tables_with_nothing_to_learn(frame):
    table = pawlak.DecisionTable(frame, "d", as_is=True)
    for options in ({}, {"attributes": []}, {"target": frame["d"][0]}):
        (default,) = pawlak.rules(table, "compact", **options)
        assert default.matched == len(frame["d"])


def test_counts_that_do_not_fit_are_refused(model, tmp_path):
    model.save(path := tmp_path / "m.json")
    path.write_text(
        path.read_text()
        .replace('counts": [', 'counts": [1.5, ', 9)
        .replace('"class_counts": [1.5, ', '"class_counts": [')
    )
    with pytest.raises(pawlak.PawlakError, match="do not fit"):
        pawlak.load(path)


def test_text_that_looks_like_an_operator_is_quoted():
    frame = {"age>30": [">=7", "a AND b"], "income": ["<=50K", ">50K"]}
    assert pawlak.rules(pawlak.DecisionTable(frame)).to_text().splitlines() == [
        'IF "age>30"=">=7" THEN income="<=50K" (1)',
        'IF "age>30"="a AND b" THEN income=">50K" (1)',
    ]


def test_a_long_set_is_in_order_and_is_cut_short_only_in_a_summary():
    codes = np.random.default_rng(0).permutation(200)
    frame = {"code": np.tile(codes, 100), "d": np.tile(np.arange(200) < 40, 100)}
    model = pawlak.rules(pawlak.DecisionTable(frame, as_is=True), "compact", target=True)
    members = list(map(str, sorted(codes[:40].tolist())))
    assert f"code in {{{', '.join(members)}}}" in model.to_text()
    assert f"code in {{{', '.join(members[:30])}, ... 10 more}}" in repr(model)
