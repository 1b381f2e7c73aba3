import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy.spatial.distance import cdist

import pawlak
from pawlak.options import TableOptions
from pawlak.spark.table import ClusterTable
from tests import distance_oracle as oracle
from tests.relations.samples import limits, numeric, paths, public, published, table_of
from tests.samples import needs_public_data

settings_of = st.tuples(
    st.sampled_from([Fraction(tenths, 10) for tenths in (0, 1, 2, 3, 5, 10)]),
    st.sampled_from(["chebyshev", "euclidean"]),
    st.sampled_from(["value", "any", "lost"]),
)
MEANINGS = ["positive-region", "generalized-decision", "discernibility"]
NEAR = {"relation": "neighborhood"}


def both(sample, setting):
    radius, metric, missing = setting
    table = table_of(*sample, **NEAR, radius=float(radius), metric=metric, missing=missing)
    return table, oracle.neighbourhoods(sample[0], *setting)


@given(numeric(), settings_of, paths, st.data())
def test_regions_equal_the_definition(sample, setting, path, data):
    attributes = data.draw(st.sampled_from(oracle.subsets(len(sample[0]))))
    with limits(path):
        table, near = both(sample, setting)
        possible = oracle.kept_by_neighbours(near(attributes), sample[1], "generalized-decision")
        found = pawlak.regions(table, attributes)
        assert found.degrees.tolist() == [len(each) == 1 for each in possible]
        for value in set(sample[1]):
            assert found.lower[value].tolist() == [
                x for x, p in enumerate(possible) if p == {value}
            ]
            assert found.upper[value].tolist() == [x for x, p in enumerate(possible) if value in p]


@settings(max_examples=100)
@given(numeric(), settings_of, st.sampled_from(MEANINGS), paths, st.data())
def test_reducts_equal_the_definition(sample, setting, preserve, path, data):
    (columns, decisions), (table, near) = sample, both(sample, setting)

    def kept(attributes):
        return oracle.kept_by_neighbours(near(tuple(attributes)), decisions, preserve)

    expected = oracle.reducts(len(columns), kept)
    chosen = data.draw(st.sampled_from(oracle.subsets(len(columns))))
    with limits(path):
        core, verdict = (
            pawlak.core(table, preserve=preserve),
            pawlak.check(table, chosen, preserve=preserve),
        )
        found = [pawlak.reduct(table, m, preserve=preserve) for m in ("greedy", "ordered")]
        if setting[1] == "chebyshev":
            assert sorted(pawlak.reducts(table, preserve=preserve)) == sorted(expected)
            assert len(pawlak.reduct(table, "shortest", preserve=preserve)) == len(expected[0])
    assert set(core) == set.intersection(*map(set, expected))
    assert all(each.attributes in expected for each in found)
    assert verdict.is_sufficient == (kept(chosen) == kept(table.conditions))
    assert set(verdict.redundant) == {a for a in chosen if kept(set(chosen) - {a}) == kept(chosen)}
    for result, among in [(core, table.conditions), *((each, each.attributes) for each in found)]:
        for name, (x, y) in result.witnesses.items():
            assert decisions[x] != decisions[y]
            assert y in near(tuple(a for a in among if a != name))[x] - near(among)[x]


@given(numeric(), settings_of, st.sampled_from([0, 0.2, 0.5]), paths)
def test_approximate_reducts_are_minimal(sample, setting, epsilon, path):
    table, near = both(sample, setting)

    def decided(attributes):
        return len(oracle.kept_by_neighbours(near(attributes), sample[1], "positive-region"))

    least = (1 - Fraction(str(epsilon))) * decided(table.conditions)
    expected = oracle.minimal(len(sample[0]), lambda attributes: decided(attributes) >= least)
    with limits(path):
        for method in ("greedy", "ordered"):
            found = pawlak.reduct(table, method, epsilon=epsilon)
            assert found.attributes in expected
            assert found.positive_region == decided(found.attributes)
            assert set(found.witnesses) == set(found)


@pytest.mark.parametrize("metric", ["chebyshev", "euclidean"])
@pytest.mark.parametrize("n_classes", [3, 70])
def test_many_blocks_on_any_number_of_threads(metric, n_classes):
    rng = np.random.default_rng(0)
    cells, labels = rng.normal(size=(1500, 7)), rng.integers(n_classes, size=1500)
    scaled = (cells - cells.min(axis=0)) / np.ptp(cells, axis=0)
    is_opposed = (cdist(scaled, scaled, metric) <= 0.12) & (labels != labels[:, None])
    table = pawlak.DecisionTable(cells, y=labels, **NEAR, radius=0.12, metric=metric)
    assert (
        pawlak.regions(table).boundary.tolist() == np.flatnonzero(is_opposed.any(axis=1)).tolist()
    )
    assert pawlak.reduct(table, threads=1) == pawlak.reduct(table, threads=3)


@pytest.mark.parametrize(
    ("cells", "radius", "decided"),
    [
        (np.array([0.7, 0.8, 1.7], np.float32), 0.1, [2]),
        ([1e9 + 0.7, 1e9 + 0.8, 1e9 + 1.7], 0.1, [2]),
        ([0, 1e-20, 1], 0, [0, 1, 2]),
        ([-1.7e308, -1.6e308, 1.7e308], 0.1, [2]),
        ([-np.inf, 3.5, np.inf], 1, [0, 1, 2]),
        (np.array(["2020-01-01", "2020-01-02", "2020-01-11"], "datetime64[D]"), 0.1, [2]),
    ],
)
def test_awkward_numbers(cells, radius, decided):
    table = pawlak.DecisionTable({"a": cells}, y=list("pqq"), **NEAR, radius=radius)
    assert pawlak.regions(table).positive_region.tolist() == decided


def test_levels_are_equal_steps_and_codes_are_categories():
    frame = {"size": ["S", "M", "L"], "zip code": [1, 2, 3], "d": ["p", "q", "q"]}
    table = pawlak.DecisionTable(
        frame, **NEAR, radius=0.5, as_is=True, levels={"size": list("SML")}
    )
    assert [pawlak.regions(table, name).n_decided for name in table.conditions] == [1, 3]


@needs_public_data
@pytest.mark.parametrize(
    ("name", "metric", "decided"),
    [
        ("iris", "chebyshev", [150, 131, 106, 79, 53]),
        ("wine", "chebyshev", [178, 178, 178, 172, 121]),
        ("segment", "chebyshev", [2263, 1976, 1510, 1007, 660]),
        ("pendigits", "chebyshev", [10992, 10949, 10386, 8986]),
        ("letter", "chebyshev", [20000, 14172, 3299, 699]),
        ("iris", "euclidean", [150, 147, 128, 105, 73]),
        ("segment", "euclidean", [2301, 2185, 2038, 1872, 1183]),
    ],
)
def test_public_tables(name, metric, decided):
    radii = [0.05, 0.1, 0.15, 0.2, 0.3][: len(decided)]
    tables = (public(name, **NEAR, radius=radius, metric=metric) for radius in radii)
    assert [pawlak.regions(table).n_decided for table in tables] == decided


@needs_public_data
def test_published_reducts():
    ccar, mixed = published("nrs-ccar.csv", **NEAR, radius=0.2), published("nrs-mixed.csv", **NEAR)
    assert sorted(pawlak.reducts(ccar)) == [("a1", "a2"), ("a1", "a3")]
    assert [pawlak.regions(mixed, name).n_decided for name in mixed.conditions] == [0, 1, 4]
    wine = public("wine", **NEAR)
    assert (pawlak.count_reducts(wine), len(pawlak.reduct(wine, "shortest"))) == (331, 5)
    assert not pawlak.core(wine)
    segment = public("segment", **NEAR, radius=0.15, metric="euclidean")
    assert pawlak.check(
        segment, [n for a, n in enumerate(segment.conditions) if a not in (2, 6, 8)]
    )


def test_a_cluster_is_refused_before_any_query():
    with pytest.raises(pawlak.PawlakError, match="relation=neighborhood cannot run on a cluster"):
        ClusterTable(None, "d", TableOptions(relation="neighborhood"))


STRIPES = "size,d\n" + "".join(f"{x + 0.5},{'pq'[x // 10 % 2]}\n" for x in range(100))


def test_a_radius_that_decides_nothing_gets_a_better_one(saved, run):
    words = ["reduce", saved(STRIPES), "--relation", "neighborhood", "--json"]
    assert "Use --radius 0.02 to decide 82% of them." in run(*words, "--radius", "0.2").stdout
    printed = json.loads(run(*words, "--radius", "0.02").stdout)
    assert (printed["positive_region"], "--radius" in str(printed["notes"])) == (82, False)


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("tree", "relation=neighborhood"),
        ("rules", "relation=neighborhood"),
        ("rank", "relation=neighborhood"),
        ("matrix", "relation=neighborhood"),
        ("reduce --method segment-sig", "relation=neighborhood"),
        ("reduce --epsilon auto", "relation=neighborhood"),
        ("reduce --epsilon 0.1 --measure entropy", "relation=neighborhood"),
        ("reduce --preserve upward", "--relation dominance"),
        ("reduce --no-decision", "needs a decision"),
        ("reduce --radius 1.5", "from 0 to 1"),
        ("reduce --gain size", "--relation dominance"),
        ("reduce --method shortest --metric euclidean", "metric=euclidean"),
        ("reducts --metric euclidean", "metric=euclidean"),
    ],
)
def test_refusals_take_one_line(saved, run, words, reason):
    command, *options = words.split()
    result = run(command, saved(STRIPES), "--relation", "neighborhood", *options)
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
    assert reason in result.stderr
