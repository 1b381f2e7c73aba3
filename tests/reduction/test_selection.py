import json
from itertools import combinations
from math import log

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import pawlak
from pawlak.kernels.scoring.parity import best_parities
from pawlak.reduction.selection.sample import MOST_ROWS, Sample, draw_rows
from pawlak.reduction.selection.vote import DOUBT, STRENGTHS, Factor, Vote
from tests.samples import PUBLIC_DATA, needs_public_data


def table_of(x, y, **options):
    return pawlak.DecisionTable(dict(enumerate(np.transpose(x))) | {"d": y}, **options)


def flipped(y, share, rng):
    return y.astype(bool) ^ (rng.random(len(y)) < share)


def likelihood(sample, factors):
    """From the definition: each row is predicted by the weighted vote of all the others."""
    codes, labels, weights = sample.codes.tolist(), sample.labels, sample.weights.tolist()
    total = 0
    for held, label in enumerate(labels):
        votes = [0 if row == held else weight for row, weight in enumerate(weights)]
        for attribute, scale, strength in factors:
            distances = (min(abs(c - codes[attribute][held]) * scale, 1) for c in codes[attribute])
            votes = [vote * (1 - strength * d) for vote, d in zip(votes, distances, strict=True)]
        own, frequency = (np.sum(v, where=labels == label) / sum(v) for v in (votes, weights))
        total += weights[held] * log((1 - DOUBT) * own + DOUBT * frequency)
    return total * sum(weights) / sum(weight**2 for weight in weights)


@settings(max_examples=25)
@given(st.integers(3, 140), st.integers(1, 4), st.integers(0, 1000))
def test_the_vote_agrees_with_its_definition(n_rows, n_classes, seed):
    rng = np.random.default_rng(seed)
    labels = np.unique(np.sort(rng.integers(0, n_classes, n_rows)), return_inverse=True)[1]
    codes = rng.choice(np.uint8([0, 1, 3, 9, 255]), (3, n_rows))
    weights = np.float32(rng.integers(1, 4, n_rows) / 2)
    sample = Sample(codes, np.ones(3, bool), labels, weights, np.arange(n_rows))
    vote, factors = Vote(sample), [Factor(0, 0.125, 0.8), Factor(1, 1, 0.45)]

    def gains_after(earlier):
        scores = [likelihood(sample, [*earlier, Factor(2, 0.25, s)]) for s in STRENGTHS]
        return pytest.approx(np.array(scores) - likelihood(sample, earlier), abs=0.01)

    assert vote.first_gains(np.array([2]), np.float32([0.25]))[0] == gains_after([])
    together = pytest.approx(likelihood(sample, factors) - likelihood(sample, []), abs=0.01)
    assert vote.gain_of(factors) == together
    assert vote.add(factors).score == together
    assert vote.gains(vote.places([2], [0.25]))[0][0] == gains_after(factors)


def test_estimated_gains_are_near_the_exact_ones():
    rng = np.random.default_rng(0)
    codes, labels = rng.integers(0, 3, (6, 900), np.uint8), np.arange(900) // 300
    codes[:3] = np.where(rng.random((3, 900)) < [[0.3], [0.5], [0.7]], labels, codes[:3])
    sample = Sample(codes, np.zeros(6, bool), labels, np.ones(900, np.float32), np.arange(900))
    vote = Vote(sample).add([Factor(0, 1, 0.8)])
    places = vote.places(np.arange(6), np.ones(6))
    estimates = vote.estimated_gains(np.ascontiguousarray(places.T), rng)
    assert estimates[:, 0] == pytest.approx(vote.gains(places)[0][:, 0], abs=5, rel=0.03)


def test_the_best_parities_agree_with_counting():
    rng = np.random.default_rng(0)
    bits, is_first = rng.random((7, 192)) < 0.4, np.arange(192) < 64

    def chi_squared(tests):
        counts = pd.crosstab(bits[list(tests)].sum(axis=0) % 2, is_first).to_numpy()
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / 192
        return ((counts - expected) ** 2 / expected).sum()

    def score(group):
        parts = (part for size in range(1, len(group)) for part in combinations(group, size))
        return chi_squared(group) - 2 * max(map(chi_squared, parts))

    words = np.packbits(bits, axis=1).view(np.uint64)
    scores, _ = best_parities(words, np.arange(7), 1, np.array([64, 128]), 7)
    for layer in (0, 1):
        best = max(0, *(score((*others, 6)) for others in combinations(range(6), layer + 1)))
        assert scores[layer, 6] == pytest.approx(best)
    assert scores[:, 6].any()


@pytest.mark.parametrize("planted", [(4, 31), (2, 17, 38)])
@pytest.mark.parametrize("values", [2, 1000])
def test_columns_that_matter_only_together_are_found(planted, values):
    rng = np.random.default_rng(0)
    x = rng.integers(0, values, (800, 40)) / values
    y = flipped((x[:, planted] >= 0.5).sum(axis=1) % 2, 0.05, rng)
    found = pawlak.select(table_of(x, y))
    assert found.attributes == planted
    assert found.columns[0].together_with == planted[1:]
    assert pawlak.select(table_of(x, y), len(planted)).attributes == planted


def test_one_of_two_copies_is_kept_and_the_other_stands_in():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1000, 6))
    x[:, 4], x[:, 5] = -3 * x[:, 0], x[:, 1] + rng.normal(0, 0.01, 1000)
    table = table_of(x, 2 * x[:, 0] + x[:, 1] + rng.normal(0, 0.5, 1000) > 0)
    groups = [{each.attribute, *each.stand_ins} for each in pawlak.select(table).columns]
    assert [group for group in groups if group - {2, 3}] == [{0, 4}, {1, 5}]
    assert {2, 3} < set(pawlak.select(table, 4))
    assert len(pawlak.select(table, 9)) == 6


def test_many_valued_columns_have_no_advantage():
    rng = np.random.default_rng(0)
    x = rng.integers(0, [400, 2, 50, 100, 3], (1000, 5))
    table = table_of(x, flipped(x[:, 1], 0.3, rng), as_is=True)
    assert pawlak.select(table).attributes == (1,)


def test_few_rows_and_many_columns():
    rng = np.random.default_rng(0)
    x, y = rng.integers(0, 3, (60, 3000)), np.arange(60) % 2
    x[:, 2500] = 2 * flipped(y, 0.08, rng)
    assert pawlak.select(table_of(x, y)).attributes[0] == 2500


@pytest.mark.parametrize(("n_values", "n_classes"), [(2, 2), (30, 2), (10**6, 2), (10**6, 6)])
def test_pure_noise_nearly_always_gives_nothing(n_values, n_classes):
    rng = np.random.default_rng(0)
    tables = (
        table_of(rng.integers(0, n_values, (150, 12)) / 7, rng.integers(0, n_classes, 150))
        for _ in range(60)
    )
    assert sum(bool(pawlak.select(table)) for table in tables) <= 4


def test_copied_rows_do_not_make_noise_look_useful():
    rng = np.random.default_rng(0)
    x = rng.random((300, 10))
    y, rows = flipped(x[:, 3] > 0.5, 0.2, rng), rng.integers(0, 300, 900)
    assert pawlak.select(table_of(x[rows], y[rows])).attributes == (3,)


def test_weights_count():
    rng = np.random.default_rng(0)
    x, weights = rng.integers(0, 2, (400, 4)), rng.integers(1, 4, 400)
    y = np.where(np.arange(400) < 200, x[:, 0], x[:, 1])
    weighted = pawlak.select(table_of(x, y, weight=weights))
    repeated = pawlak.select(table_of(x.repeat(weights, axis=0), y.repeat(weights)))
    assert weighted == repeated
    for heavy, light in ((0.9, 0.001), (10**9, 1)):
        for first, halves in enumerate(([heavy, light], [light, heavy])):
            table = table_of(x, y, weight=np.repeat(halves, 200))
            assert pawlak.select(table).attributes == (first,)


def test_a_rare_class_of_a_tall_table_is_kept_and_threads_change_nothing():
    rng = np.random.default_rng(0)
    x = rng.random((60_000, 6))
    y = (x[:, 1] > 0.95) & (x[:, 4] > 0.97)
    rows = draw_rows(y.astype(np.int64), None, 0)
    assert (len(rows), y[rows].sum()) == (MOST_ROWS, y.sum())
    found = pawlak.select(table := table_of(x, y), threads=1)
    assert set(found) == {1, 4}
    assert found == pawlak.select(table, threads=3)


def leaking(by_being_empty):
    rng = np.random.default_rng(0)
    age, noise, refund = rng.random((3, 500))
    left = flipped(age > 0.5, 0.25, rng)
    refund = np.where(flipped(left, 0.01, rng), refund + 1, np.nan if by_being_empty else 0)
    return pd.DataFrame({"age": age, "<b>refund": refund, "noise": noise, "left": left})


@pytest.mark.parametrize("by_being_empty", [False, True])
def test_a_leak_is_a_suspect(by_being_empty):
    frame = leaking(by_being_empty)
    found = pawlak.select(pawlak.DecisionTable(frame))
    assert found.suspects == found.attributes[:1] == ("<b>refund",)
    assert found.without_suspects.attributes == ("age",)
    assert found.to_frame()["suspect"][0]
    assert "Is &lt;b&gt;refund known before" in found._repr_html_()
    assert not pawlak.select(pawlak.DecisionTable(frame), exclude="<b>refund").suspects


def test_numbers_are_read_as_the_table_read_them():
    x = np.random.default_rng(0).random((300, 2))
    y, plain = x[:, 0] + x[:, 1] > 1, np.where(x < 0.05, np.nan, x.round(3))
    texts = np.where(x < 0.05, "unknown", x.round(3).astype(str))
    found = pawlak.select(table_of(texts, y, roles={0: "continuous", 1: "continuous"}))
    assert found == pawlak.select(table_of(plain, y))
    assert pawlak.select(table_of(x, y, cuts={0: [], 1: [0.5]})).attributes == (1,)


def test_a_strong_column_is_no_suspect_if_others_come_near():
    x = np.random.default_rng(0).random((500, 3))
    x[:, 2] = x[:, 0] + x[:, 1]
    assert not pawlak.select(table_of(x, x[:, 2] > 1)).suspects


def test_required_columns_come_first_and_bad_options_are_refused():
    table = pawlak.DecisionTable(leaking(by_being_empty=False))
    found = pawlak.select(table, 2, require="noise")
    assert [(c.attribute, c.significant) for c in found.columns] == [
        ("noise", False),
        ("<b>refund", True),
    ]
    assert not pawlak.select(table, exclude=table.conditions).to_frame().size
    for bad in ({"k": 0}, {"k": 1, "require": ["age", "noise"]}, {"seed": -1}, {"exclude": "x"}):
        with pytest.raises(pawlak.PawlakError):
            pawlak.select(table, **bad)
    with pytest.raises(pawlak.PawlakError, match="needs a decision"):
        pawlak.select(pawlak.DecisionTable({"a": [1, 2]}, None))


def test_the_command(run, saved, tmp_path):
    path = saved(leaking(by_being_empty=True).to_csv(index=False))
    printed = run("select", path, "-k", 1, "-o", tmp_path / "kept.csv").stdout
    assert "Is this known before the outcome?" in printed
    assert (tmp_path / "kept.csv").read_text().startswith("<b>refund,left\n")
    assert json.loads(run("select", path, "--json").stdout)["without_suspects"]["attributes"] == [
        "age"
    ]
    printed = run("select", path, "--exclude", "age,<b>refund").stdout
    assert "No column does better than chance" in printed


@needs_public_data
def test_business_tables():
    def selection(name, decision):
        return pawlak.select(pawlak.read(PUBLIC_DATA / f"business/{name}.csv.gz", decision))

    churn, attrition = selection("churn", "churn"), selection("attrition", "Attrition")
    assert "international_plan" in churn.attributes[:3]
    assert not {"state", "area_code"} & set(churn)
    assert "OverTime" in attrition.attributes[:2]
    assert not {"DailyRate", "HourlyRate", "MonthlyRate"} & set(attrition)
    assert selection("creditcard", "card").suspects == ("share", "expenditure")
    assert "Gr_Liv_Area" in selection("ames", "Sale_Price").attributes[:3]


@pytest.mark.parametrize("options", [{"missing": "any"}, {"relation": "fuzzy"}])
def test_a_relation_that_would_be_ignored_is_refused(options):
    table = pawlak.DecisionTable({"note": [None, 1.5] * 50, "d": ["no", "yes"] * 50}, **options)
    with pytest.raises(pawlak.PawlakError, match="A selection needs classes of equal rows"):
        pawlak.select(table)
