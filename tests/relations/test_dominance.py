import json
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import pawlak
from tests import distance_oracle as oracle
from tests.relations.samples import limits, ordered, ordered_table, paths, published, with_orders
from tests.samples import PUBLIC_DATA, needs_public_data

MEANINGS = ["positive-region", "generalized-decision", "upward", "downward"]
thresholds = st.sampled_from([0, 0, Fraction(1, 5), Fraction(1, 2)])


@settings(max_examples=100)
@given(ordered(), thresholds, paths, st.data())
def test_approximations_equal_the_definition(sample, threshold, path, data):
    grades = sample[2]
    attributes = data.draw(st.sampled_from(oracle.subsets(len(sample[0]))))
    present, everyone, lower, upper = sorted(set(grades)), set(range(len(grades))), {}, {}
    for worse, better in pairwise(present):
        lower[f">={better}"] = up = oracle.lower(*sample, attributes, 1, better, threshold)
        lower[f"<={worse}"] = down = oracle.lower(*sample, attributes, -1, worse, threshold)
        upper[f">={better}"], upper[f"<={worse}"] = (sorted(everyone - {*e}) for e in (down, up))
    doubtful = set().union(*(set(upper[name]) - set(lower[name]) for name in lower))
    with limits(path):
        found = pawlak.regions(ordered_table(*sample, inconsistency=float(threshold)), attributes)
        assert {name: rows.tolist() for name, rows in found.lower.items()} == lower
        assert {name: rows.tolist() for name, rows in found.upper.items()} == upper
    assert (found.boundary.tolist(), found.n_decided) == (
        sorted(doubtful),
        len(everyone - doubtful),
    )
    sizes = {name: each[1:] for name, each in found.sizes().items()}
    assert sizes == {name: (len(lower[name]), len(upper[name])) for name in lower}
    assert all(len({grades[x] for x in group}) > 1 for group in found.inconsistent_groups)


@settings(max_examples=100)
@given(ordered(), st.sampled_from(MEANINGS), paths, st.data())
def test_reducts_equal_the_definition(sample, preserve, path, data):
    (columns, directions, grades), table = sample, ordered_table(*sample)

    def kept(attributes, meaning=preserve):
        return oracle.kept_by_dominance(*sample, attributes, meaning)

    expected = oracle.reducts(len(columns), kept)
    chosen = data.draw(st.sampled_from(oracle.subsets(len(columns))))
    with limits(path):
        assert sorted(pawlak.reducts(table, preserve=preserve)) == sorted(expected)
        assert set(pawlak.core(table, preserve=preserve)) == set.intersection(*map(set, expected))
        verdict = pawlak.check(table, chosen, preserve=preserve)
        found = [
            pawlak.reduct(table, m, preserve=preserve) for m in ("greedy", "ordered", "shortest")
        ]
        rough = pawlak.reduct(table, epsilon=0.5)
    assert len(found[-1]) == len(expected[0])
    assert verdict.is_sufficient == (kept(chosen) == kept(table.conditions))
    assert set(verdict.redundant) == {a for a in chosen if kept(set(chosen) - {a}) == kept(chosen)}
    for each in [*found, verdict, rough]:
        assert each.positive_region == len(kept(each.attributes, "positive-region"))
    for each in found:
        assert each.attributes in expected
        for name, (x, y) in each.witnesses.items():
            assert grades[y] < grades[x]
            assert [a for a in each if not oracle.dominates(columns, directions, [a], y, x)] == [
                name
            ]
    half = len(kept(table.conditions, "positive-region")) / 2
    assert rough.attributes in oracle.minimal(
        len(columns), lambda attributes: len(kept(attributes, "positive-region")) >= half
    )


@pytest.mark.parametrize("n_grades", [3, 70])
def test_many_blocks(n_grades):
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(1200, 5))
    grades = (cells.sum(axis=1) + rng.normal(size=1200)).argsort().argsort() * n_grades // 1200
    dominates = (cells[:, None] >= cells).all(axis=2)
    low = np.where(dominates, grades[:, None], n_grades).min(axis=0)
    high = np.where(dominates, grades, 0).max(axis=1)
    table = pawlak.DecisionTable(cells, y=grades, relation="dominance", gain=range(5))
    found = pawlak.regions(table)
    assert found.boundary.tolist() == np.flatnonzero(low < high).tolist()
    assert found.lower[">=2"].tolist() == np.flatnonzero(low >= 2).tolist()
    assert found.upper[">=2"].tolist() == np.flatnonzero(high >= 2).tolist()


@pytest.mark.parametrize("n_prices", [3, 60])
def test_amounts_with_a_unit_are_ordered_as_numbers(n_prices):
    prices = [5 + 7 * (row % n_prices) for row in range(60)]
    frame = {"price": [f"${price}" for price in prices], "d": [price < 15 for price in prices]}
    table = pawlak.DecisionTable(frame, relation="dominance", cost="price")
    assert pawlak.regions(table).is_consistent


def test_orders_come_from_levels_types_and_costs():
    size = pd.Categorical(["S", "L", "M"], ["S", "M", "L"], ordered=True)
    frame = pd.DataFrame({"size": size, "sunny": [False, True, True], "place": [3, 1, 2]})
    table = pawlak.DecisionTable(frame, relation="dominance", gain="sunny", cost="place")
    found = pawlak.regions(table)
    assert found.is_consistent
    assert {name: rows.tolist() for name, rows in found.lower.items()} == {
        "<=2": [1, 2],
        "<=1": [1],
        ">=3": [0],
        ">=2": [0, 2],
    }
    assert pawlak.regions(pawlak.DecisionTable(frame, relation="dominance")).n_decided == 1


@needs_public_data
@pytest.mark.parametrize("name", ["students7", "students10", "symptoms"])
def test_published_answers(name):
    answers = json.loads((PUBLIC_DATA / "extensions" / "answers.json").read_text())[f"drsa-{name}"]
    columns = pd.read_csv(PUBLIC_DATA / "extensions" / f"drsa-{name}.csv").columns
    levels = ["bad", "medium", "good"] if name != "symptoms" else [0, 1, 2]
    orders = {"levels": dict.fromkeys(columns, levels)} if name != "symptoms" else {"gain": columns}
    table = published(f"drsa-{name}.csv", relation="dominance", **orders)
    found = pawlak.regions(table)
    assert f"{found.n_decided}/{table.n_rows}" == answers["quality"]["value"]
    for sign, grade in [(">=", 1), (">=", 2), ("<=", 0), ("<=", 1)]:
        rows = [
            (each[f"{sign}{levels[grade]}"] + 1).tolist() for each in (found.lower, found.upper)
        ]
        assert rows == answers[f"{sign}{grade} lower, upper"]["value"]
    for preserve, kind in zip(MEANINGS, ["quality", "interval", "upward", "downward"], strict=True):
        reducts = list(map(list, pawlak.reducts(table, preserve=preserve)))
        assert reducts == answers[f"{kind} reducts"]["value"]


@needs_public_data
def test_public_tables():
    options = {"relation": "dominance", "gain": range(1, 11)}
    found = pawlak.regions(published("drsa-windsor.csv", **options))
    assert [found.n_decided, *(len(found.lower[f">={t}"]) for t in "123")] == [190, 294, 200, 90]
    assert pawlak.regions(published("drsa-windsor.isf", relation="dominance")).n_decided == 190
    lenient = published("drsa-windsor.csv", **options, inconsistency=0.1)
    assert pawlak.regions(lenient).n_decided == 522
    assert pawlak.regions(with_orders("car")).n_decided == 1692


CARS = """**ATTRIBUTES
+ size: [small, large]
+ price: (continuous)
+ colour: [red, blue]
+ d: [poor, good]
decision: d
**PREFERENCES
size: gain
price: cost
colour: none
d: gain
**EXAMPLES
large 5 red good
small 6 red poor
large 4 blue poor
**END
"""


def test_an_isf_file_gives_its_own_preferences(saved):
    path = saved(CARS, "cars.isf")

    def certain(**options):
        found = pawlak.regions(pawlak.read(path, relation="dominance", **options))
        return {name: rows.tolist() for name, rows in found.lower.items()}

    assert certain() == {">=good": [0], "<=poor": [1, 2]}
    assert certain(roles={"colour": "ignore"}) == {">=good": [], "<=poor": [1]}
    assert certain(cost="size", gain="price") == {">=good": [], "<=poor": [2]}


FLATS = "rooms,rent,view,d\n" + "".join(
    f"{n % 5},{900.5 - 10 * n},{['sea', 'yard'][n % 2]},{n // 10}\n" for n in range(30)
)


def test_a_contradicted_direction_is_pointed_out(saved, run):
    words = ["reduce", saved(FLATS), "--relation", "dominance", "--json"]
    assert (
        "If the direction is wrong, use --cost rent" in run(*words, "--gain", "rooms,rent").stdout
    )
    printed = json.loads(run(*words, "--gain", "rooms", "--cost", "rent").stdout)
    assert (printed["dependency"], "wrong" in str(printed["notes"])) == (1, False)


def test_a_direction_is_judged_with_the_other_criteria_held_equal():
    rng = np.random.default_rng(0)
    size = rng.normal(size=500)
    clarity = rng.normal(0, 0.5, 500) - size
    frame = {"size": size, "clarity": clarity, "price": 2 * size + clarity}
    options = {"relation": "dominance", "cuts": {"price": [0]}}
    right = pawlak.DecisionTable(frame, **options, gain=["size", "clarity"])
    assert ("wrong" in str(right.notes), list(pawlak.regions(right).lower)) == (
        False,
        [">0", "<=0"],
    )
    wrong = pawlak.DecisionTable(frame, **options, gain="size", cost="clarity")
    assert wrong.notes[-1].endswith("use --gain clarity")


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("reduce", "--gain rooms,rent"),
        ("reduce --gain view", "--levels view=sea,yard"),
        ("reduce --gain rent -d view", "--levels view=sea,yard"),
        ("reduce --gain rent --cost rent", "both a gain and a cost"),
        ("reduce --gain rent -d d,view", "no one order"),
        ("reduce --gain rent --missing any", "--missing drop"),
        ("reduce --gain rent --inconsistency 0.1", "variable consistency"),
        ("core --gain rent --preserve distribution", "generalized-decision"),
        ("tree --gain rent", "relation=dominance"),
    ],
)
def test_refusals_take_one_line(saved, run, words, reason):
    command, *options = words.split()
    result = run(command, saved(FLATS), "--relation", "dominance", *options)
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
    assert reason in result.stderr
