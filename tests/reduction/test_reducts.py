import itertools
import json
import math

import numpy as np
import pytest
from hypothesis import given, strategies as st

import pawlak
from pawlak.kernels.sets import differences, hitting, lattice
from pawlak.reduction import difference_sets, reducts
from tests import oracle
from tests.samples import Sample, random_sample, samples, typed

meanings = st.sampled_from(oracle.MEANINGS)
PARITY = Sample(
    *map(
        list,
        zip(
            *((bits * 2, sum(bits) % 2) for bits in itertools.product([0, 1], repeat=3)),
            strict=True,
        ),
    )
)

# Limits so small that tiny tables take the paths meant for tall tables and for huge families.
PATHS = {
    "plain": [],
    "branching": [(difference_sets, "WORK_PER_STEP", 0), (difference_sets, "WORK_PER_ROW", 0)],
    "divided": [
        (reducts, "MOST_SETS", 3),
        (reducts, "FEW_PAIRS", 40),
        (lattice, "MOST_ATTRIBUTES", 0),
    ],
    "lattice": [(reducts, "MOST_SETS", 0), (differences, "MOST_WORDS_AT_ONCE", 9)],
    "branching into a lattice": [
        (reducts, "MOST_SETS", 1),
        (difference_sets, "MOST_GUIDING", 3),
        (difference_sets, "LATTICE_TRIAL_SHARE", 1000),
        (difference_sets, "WORK_PER_STEP", 0),
        (difference_sets, "WORK_PER_ROW", 0.01),
    ],
    "resumed": [
        (hitting, "FIRST_BUDGET", 1),
        (hitting, "LARGEST_BUDGET", 1),
        (hitting, "LANES", 3),
    ],
}


@pytest.fixture(params=PATHS, scope="class")
def path(request):
    with pytest.MonkeyPatch.context() as patch:
        for setting in PATHS[request.param]:
            patch.setattr(*setting)
        yield


@st.composite
def constraints(draw, sample):
    kinds = [draw(st.sampled_from("......rx")) for _ in sample.rows[0]]
    return [[a for a, kind in enumerate(kinds) if kind == wanted] for wanted in "rx"]


def allowed_reducts(sample, meaning, require, exclude):
    free = [a for a in oracle.everything(sample.rows) if a not in require + exclude]
    enough = [
        {*s, *require}
        for s in oracle.subsets(free)
        if oracle.suffices(*sample, [*s, *require], meaning)
    ]
    return sorted(tuple(sorted(s)) for s in enough if not any(other < s for other in enough))


@pytest.mark.usefixtures("path")
class TestEveryPath:
    @given(samples(max_rows=24, max_columns=7), meanings, st.integers(0, 5))
    def test_all_reducts_equal_brute_force(self, sample, meaning, max_size):
        table, expected = sample.table(), sorted(oracle.reducts(*sample, meaning))
        found = pawlak.reducts(table, preserve=meaning)
        assert (sorted(found), found.complete) == (expected, True)
        assert pawlak.count_reducts(table, preserve=meaning) == len(expected)
        short = [each for each in expected if len(each) <= max_size]
        assert sorted(pawlak.reducts(table, preserve=meaning, max_size=max_size)) == short

    @given(samples(max_rows=24, max_columns=7), st.integers(1, 3))
    def test_a_stream_starts_with_the_default_reduct_and_counts_it_once(self, sample, n_taken):
        found = pawlak.reducts(table := sample.table())
        assert next(found) == pawlak.reduct(table).attributes
        list(itertools.islice(found, n_taken - 1))
        assert found.count() == len(oracle.reducts(*sample))

    @pytest.mark.parametrize("seed", range(3))
    def test_many_reducts(self, seed):
        sample = random_sample(22, [2, 3] * 6, 3, seed)
        assert sorted(pawlak.reducts(sample.table())) == sorted(oracle.reducts(*sample))

    def test_more_attributes_than_a_word_has_bits(self):
        sample = random_sample(7, [3] * 70, 2)
        expected = [
            s
            for n in (1, 2)
            for s in itertools.combinations(range(70), n)
            if oracle.is_reduct(*sample, s)
        ]
        assert sorted(pawlak.reducts(sample.table(), max_size=2)) == sorted(expected)


@given(samples(), meanings, st.data())
def test_constraints_hold_for_every_method(sample, meaning, data):
    require, exclude = data.draw(constraints(sample))
    options = {"preserve": meaning, "require": require, "exclude": exclude}
    expected = allowed_reducts(sample, meaning, require, exclude)
    for method in ("greedy", "segment-sig", "ordered", "shortest"):
        if expected:
            found = pawlak.reduct(sample.table(), method, **options)
            assert found.attributes in expected
            assert set(found) - set(require) <= set(found.witnesses)
            assert found.core.attributes == oracle.core(*sample, meaning)
            continue
        with pytest.raises(pawlak.NoReductError) as refusal:
            pawlak.reduct(sample.table(), method, **options)
        one, other = (sample.rows[row] for row in refusal.value.rows)
        assert set() < {a for a in range(len(one)) if one[a] != other[a]} <= set(exclude)
    if expected:
        assert sorted(pawlak.reducts(sample.table(), **options)) == expected


COSTS = st.lists(st.integers(0, 9) | st.floats(0.01, 9), min_size=9, max_size=9)


@given(samples(max_rows=20, max_columns=9), meanings, st.just([1] * 9) | COSTS)
def test_the_cheapest_reduct_equals_brute_force(sample, meaning, prices):
    costs = dict(enumerate(prices[: len(sample.rows[0])]))
    found = pawlak.reduct(sample.table(), "shortest", preserve=meaning, costs=costs)
    every = oracle.reducts(*sample, meaning)
    assert found.attributes in every
    assert found.optimal
    least = min(math.fsum(costs[a] for a in each) for each in every)
    assert (found.cost, found.lower_bound) == pytest.approx((least, least))


@pytest.mark.parametrize("seconds", [0, 0.3])
def test_at_the_time_limit_the_best_true_reduct_comes_with_a_bound(seconds):
    table = random_sample(400, [2] * 150, 2).table()
    found = pawlak.reduct(table, "shortest", time_limit=seconds)
    assert pawlak.check(table, found).is_reduct
    assert not found.optimal
    assert 1 <= found.lower_bound < found.cost == len(found) <= len(pawlak.reduct(table))


def test_a_list_cut_short_says_so():
    table = PARITY.table()
    for limit, expected in ((5, (5, False)), (8, (8, True)), (0, (0, False))):
        found = pawlak.reducts(table, limit=limit)
        assert (len(list(found)), found.complete) == expected
    late = pawlak.reducts(table, time_limit=0)
    assert (late.count(), late.complete) == (0, False)


def test_astronomically_many_reducts_stream_in_one_order_on_any_threads():
    table = random_sample(40, [3] * 200, 2).table()
    one, many = (list(pawlak.reducts(table, limit=20_000, threads=n)) for n in (1, 3))
    assert one == many
    assert len(set(one)) == 20_000
    assert all(pawlak.check(table, each).is_reduct for each in one[::997])


def test_a_tall_table_agrees_with_checking_every_subset():
    cells = np.random.default_rng(1).integers(0, 12, (9, 20_000))
    table = pawlak.DecisionTable(dict(enumerate(cells)) | {"d": cells[:6].sum(0) > 55}, as_is=True)
    expected = [s for s in oracle.subsets(range(9)) if pawlak.check(table, s).is_reduct]
    assert sorted(pawlak.reducts(table)) == sorted(expected)


def test_twin_columns():
    table = typed("000 111").table()
    assert pawlak.reduct(table, require=[1]).attributes == (1,)
    assert list(pawlak.reducts(typed("0p 1p").table())) == [()]
    with pytest.raises(pawlak.PawlakError, match="No reduct is left: rows 0 and 1"):
        pawlak.reducts(table, exclude=[0, 1])


def test_the_command(run, saved, tmp_path):
    rows = (",".join(map(str, [*row, d])) for row, d in zip(*PARITY, strict=True))
    path = saved("\n".join(["a,b,c,x,y,z,d", *rows]))
    assert run("reducts", path, "--count").stdout == "8 reducts in all.\n"
    lines = run("reducts", path, "--limit", 5).stdout.splitlines()
    assert (len(lines), lines[-1][:10]) == (6, "Incomplete")
    printed = json.loads(run("reducts", path, "--json", "--require", "a,b").stdout)
    assert (printed["reducts"], printed["complete"]) == ([["a", "b", "c"], ["a", "b", "z"]], True)
    run("reducts", path, "-o", tmp_path / "all.txt")
    assert len((tmp_path / "all.txt").read_text().splitlines()) == 9
    cheapest = run("reduce", path, "--method", "shortest", "--costs", "a=5,y=2.5", "--json")
    assert {"b", "x"} < set(json.loads(cheapest.stdout)["reduct"])
