import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy.spatial.distance import cdist

import pawlak
from tests import distance_oracle as oracle
from tests.relations.samples import limits, numeric, paths, public, published, table_of
from tests.samples import needs_public_data

missing_cells = st.sampled_from(["value", "any", "lost"])


@st.composite
def near_zero(draw):
    """Rounding in large numbers would blur which degrees are equal."""
    columns, decisions = draw(numeric())
    return [
        [c if c is None or isinstance(c, str) else c % 1000 for c in each] for each in columns
    ], decisions


@settings(max_examples=100)
@given(near_zero(), missing_cells, paths, st.data())
def test_degrees_and_reducts_equal_the_definition(sample, missing, path, data):
    table = table_of(*sample, relation="fuzzy", missing=missing)
    degrees, n_columns = oracle.fuzzy_degrees(*sample, missing), len(sample[0])
    whole, chosen = degrees(table.conditions), data.draw(st.sampled_from(oracle.subsets(n_columns)))
    expected = oracle.minimal(
        n_columns, lambda each: degrees(each) == pytest.approx(whole, abs=1e-9)
    )
    with limits(path):
        found = pawlak.regions(table, chosen)
        assert found.degrees == pytest.approx(degrees(chosen), abs=1e-9)
        assert found.dependency == pytest.approx(np.mean(degrees(chosen)), abs=1e-9)
        assert found.positive_region.tolist() == [
            x for x, d in enumerate(degrees(chosen)) if d == 1
        ]
        assert set(pawlak.core(table)) == set.intersection(*map(set, expected))
        assert pawlak.check(table, chosen).is_reduct == (chosen in expected)
        for method in ("greedy", "ordered"):
            reduct = pawlak.reduct(table, method)
            assert reduct.attributes in expected
            for name, share in reduct.significance.items():
                without = degrees(tuple(a for a in reduct if a != name))
                assert share == pytest.approx(np.mean(whole) - np.mean(without), abs=1e-9)
                assert without[reduct.witnesses[name][0]] < whole[reduct.witnesses[name][0]]


@given(near_zero(), missing_cells, st.sampled_from([0, 0.0731, 0.4137]), paths)
def test_approximate_reducts_are_minimal(sample, missing, epsilon, path):
    table = table_of(*sample, relation="fuzzy", missing=missing)
    degrees = oracle.fuzzy_degrees(*sample, missing)
    least = (1 - epsilon) * sum(degrees(table.conditions)) - 1e-8
    with limits(path):
        found = pawlak.reduct(table, epsilon=epsilon)
    assert found.attributes in oracle.minimal(len(sample[0]), lambda b: sum(degrees(b)) >= least)
    assert found.positive_region == pytest.approx(sum(degrees(found.attributes)), abs=1e-8)
    assert set(found.witnesses) == set(found)


def test_many_blocks_and_weights_that_stand_for_copies():
    rng = np.random.default_rng(0)
    cells, labels = rng.standard_t(3, size=(900, 4)), rng.integers(3, size=900)
    counts = rng.integers(1, 4, 900)
    scaled = cells / cells.repeat(counts, axis=0).std(axis=0, ddof=1)
    apart = np.where(labels == labels[:, None], 1, cdist(scaled, scaled, "cityblock"))
    found = pawlak.regions(pawlak.DecisionTable(cells, y=labels, relation="fuzzy", weight=counts))
    assert found.degrees == pytest.approx(apart.min(axis=1))
    assert found.dependency == pytest.approx(np.average(apart.min(axis=1), weights=counts))


@needs_public_data
def test_published_answers():
    table = published("jensen-shen.csv", relation="fuzzy")
    expected = {"a": 0.1002, "b": 0.3597, "c": 0.4078, "ac": 0.5501, "ab": 1, "bc": 1}
    assert {b: round(pawlak.regions(table, list(b)).dependency, 4) for b in expected} == expected
    for name, dependency in [("wine", 1), ("iris", 0.946487), ("segment", 0.988659)]:
        assert round(pawlak.regions(public(name, relation="fuzzy")).dependency, 6) == dependency
    wine, chosen = public("wine", relation="fuzzy"), []
    while not pawlak.check(wine, chosen).is_sufficient:  # This is QuickReduct.
        chosen += [
            max(wine.conditions, key=lambda a: pawlak.regions(wine, [*chosen, a]).dependency)
        ]
    assert sorted(map(wine.conditions.index, chosen)) == [0, 6, 9, 10, 12]


@pytest.mark.parametrize(
    "words", ["reducts", "reduce --method shortest", "core --preserve discernibility", "rules"]
)
def test_refusals_take_one_line(saved, run, words):
    command, *options = words.split()
    result = run(command, saved("a,d\n0.5,p\n1.5,q\n"), "--relation", "fuzzy", *options)
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
    assert "relation=fuzzy" in result.stderr
