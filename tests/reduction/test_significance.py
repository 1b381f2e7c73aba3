import json

import numpy as np
import pytest
from hypothesis import given, strategies as st

import pawlak
from pawlak.reduction import shapley
from tests import research_oracle as oracle
from tests.oracle import everything, without
from tests.samples import ROOT, random_sample, samples

MEASURES = ["positive-region", "entropy", "conflicts", "accuracy"]


def gini(counts):
    sizes = counts.sum(axis=1)
    return (sizes - (counts**2).sum(axis=1) / sizes).sum() / counts.sum()


def outside_majority(counts):
    return 1 - counts.max(axis=1).sum() / counts.sum()


@given(samples(max_columns=4), st.sampled_from([*MEASURES, outside_majority]))
def test_the_figures_equal_the_definitions(sample, measure):
    found, every = pawlak.significance(sample.table(), measure), everything(sample.rows)
    name = "accuracy" if callable(measure) else measure
    worst, best = (oracle.disorder(*sample, each, name) for each in ([], every))
    values = oracle.shapley(*sample, name)
    for a, lost, alone, weight in found:
        expected = (
            oracle.disorder(*sample, without(every, a), name) - best,
            worst - oracle.disorder(*sample, [a], name),
            values[a],
        )
        assert (lost, alone, weight * found.total) == pytest.approx(expected, abs=1e-6)
    assert [each.weight for each in found] == sorted(found.weights.values(), reverse=True)


@pytest.mark.parametrize("measure", ["positive-region", "entropy", "accuracy"])
def test_a_strong_attribute_keeps_its_weight_beside_a_copy(measure):
    bits = np.random.default_rng(0).integers(0, 2, (14, 2000))
    frame = dict(enumerate(bits)) | {"copy": bits[0], "d": bits[0] ^ bits[1]}
    found = pawlak.significance(pawlak.DecisionTable(frame), measure)
    assert not found.is_exact
    assert {each.attribute for each in found.scores[:3]} == {0, 1, "copy"}
    assert sum(found.weights.values()) == pytest.approx(1)


def test_sampled_weights_are_near_the_exact_ones_on_any_threads(monkeypatch):
    table = random_sample(8000, [2, 3, 4, 5, 6, 7, 8], 3).table()
    exact = pawlak.significance(table).weights
    monkeypatch.setattr(shapley, "MOST_EXACT_ATTRIBUTES", 0)
    one, other = (pawlak.significance(table, threads=threads).weights for threads in (1, 3))
    assert one == other == pytest.approx(exact, abs=0.015)


@given(samples(), st.sampled_from([None, 0.2]), st.sampled_from(["greedy", "ordered"]))
def test_a_reduct_under_ones_own_measure_is_minimal(sample, epsilon, method):
    every = everything(sample.rows)
    worst, best = (oracle.disorder(*sample, each, "accuracy") for each in ([], every))
    allowed = best + (epsilon or 0) * (worst - best) + 1e-9
    found = pawlak.reduct(sample.table(), method, measure=outside_majority, epsilon=epsilon)
    expected = oracle.minimal(every, lambda s: oracle.disorder(*sample, s, "accuracy") <= allowed)
    assert found.attributes in expected
    assert set(found.witnesses) == set(found.attributes)


@given(samples(), st.sampled_from(["entropy", gini]))
def test_an_entropy_reduct_keeps_the_distribution(sample, measure):
    table = sample.table()
    assert pawlak.check(table, pawlak.reduct(table, measure=measure), preserve="distribution")


@pytest.mark.parametrize("analysis", [pawlak.significance, pawlak.reduct])
@pytest.mark.parametrize(
    ("measure", "words"), [(lambda c: -gini(c), "negate it"), (lambda c: c, "one finite number")]
)
def test_a_measure_that_is_no_disorder_is_refused(analysis, measure, words):
    with pytest.raises(pawlak.PawlakError, match=words):
        analysis(random_sample(30, [3, 3], 2).table(), measure=measure)


def test_the_command(run, tmp_path):
    loans = ROOT / "examples" / "loans.csv"
    best = pawlak.significance(pawlak.read(loans)).scores[0]
    assert f"{best.weight:.4f}" in run("significance", loans, "-o", tmp_path / "w.tex").stdout
    assert f"{best.attribute} & {best.lost:.3f} & " in (tmp_path / "w.tex").read_text()
    assert (
        json.loads(run("significance", loans, "--json").stdout)["attributes"][0] == best._asdict()
    )
