import json
import shlex
from collections import Counter
from math import log2

import numpy as np
import pytest
from hypothesis import given, strategies as st

import pawlak
from pawlak.reduction.overfitting import disagreement
from tests import oracle
from tests.samples import samples


def quality(sample, attributes, measure):
    def tallies(chosen):
        return [
            Counter(sample.decisions[r] for r in c) for c in oracle.classes(sample.rows, chosen)
        ]

    def entropy(chosen):
        return -sum(n * log2(n / t.total()) for t in tallies(chosen) for n in t.values())

    return {
        "positive-region": len(oracle.positive_region(*sample, attributes)),
        "conflicts": oracle.conflicting_pairs(*sample, [])
        - oracle.conflicting_pairs(*sample, attributes),
        "entropy": round(entropy([]) - entropy(attributes), 9),
        "accuracy": sum(max(tally.values()) for tally in tallies(attributes)),
    }[measure]


@pytest.mark.parametrize("method", ["greedy", "ordered"])
@pytest.mark.parametrize("measure", ["positive-region", "conflicts", "entropy", "accuracy"])
@given(samples(max_rows=40), st.sampled_from([0, 0.0501, 0.2003, 0.7001, 1]))
def test_an_approximate_reduct_is_good_enough_and_minimal(method, measure, sample, epsilon):
    found = pawlak.reduct(sample.table(), method, epsilon=epsilon, measure=measure)
    whole = quality(sample, oracle.everything(sample.rows), measure)
    own = quality(sample, found.attributes, measure)
    assert own >= (1 - epsilon) * whole
    assert found.kept == pytest.approx(own / whole if whole else 1, abs=1e-5)
    assert found.approximate != oracle.suffices(*sample, found.attributes)
    assert found.positive_region == len(oracle.positive_region(*sample, found.attributes))
    for attribute in found:
        assert quality(sample, oracle.without(found, attribute), measure) < (1 - epsilon) * whole
        lost = own - quality(sample, oracle.without(found, attribute), measure)
        assert found.losses[attribute] == pytest.approx(lost / whole, abs=1e-4)
        one, other = found.witnesses[attribute]
        assert [a for a in found if sample.rows[one][a] != sample.rows[other][a]] == [attribute]


def planted(n_rows, sizes, informative, seed=0, noise=0.05):
    rng = np.random.default_rng(seed)
    cells = rng.integers(0, sizes, (n_rows, len(sizes)))
    score = (cells[:, informative] / np.array(sizes)[informative]).sum(axis=1)
    decision = (score > np.median(score)) ^ (rng.random(n_rows) < noise)
    return pawlak.DecisionTable(dict(enumerate(cells.T)) | {"d": decision}, as_is=True)


@pytest.mark.parametrize("seed", range(3))
def test_the_shuffle_test_recovers_exactly_the_planted_columns(seed):
    informative = [1, 7, 13, 22, 30, 31, 44, 49]
    table = planted(100_000, [4] * 50, informative, seed)
    assert list(pawlak.reduct(table, epsilon="auto").attributes) == informative


def test_many_valued_noise_does_not_beat_its_copies():
    table = planted(5000, [500, 3, 50, 2, 3, 2000], [1, 4])
    assert pawlak.reduct(table, epsilon="auto").attributes == (1, 4)
    assert pawlak.reduct(table, epsilon="auto", require=[3], exclude=[4]).attributes == (1, 3)
    assert set(pawlak.rank(table).attributes[:2]) == {1, 4}


def test_pure_noise_nearly_always_gives_the_empty_set():
    tables = (planted(300, [3] * 20, [0], seed, noise=0.5) for seed in range(60))
    assert sum(len(pawlak.reduct(table, epsilon="auto")) for table in tables) <= 3


def test_auto_finds_parity_and_works_on_few_rows():
    rng = np.random.default_rng(0)
    cells = rng.integers(0, 2, (500, 20))
    table = pawlak.DecisionTable(cells, y=cells[:, [3, 8, 15]].sum(axis=1) % 2)
    assert pawlak.reduct(table, epsilon="auto").attributes == (3, 8, 15)
    cells, decision = rng.integers(0, 3, (60, 1000)), np.arange(60) % 2
    cells[:, 700] = 2 * (decision ^ (np.arange(60) < 7))
    assert 700 in pawlak.reduct(pawlak.DecisionTable(cells, y=decision), epsilon="auto")


def test_auto_keeps_a_predictor_beside_a_near_identifier():
    rng = np.random.default_rng(0)
    family, real = rng.integers(0, 400, 900), rng.integers(0, 2, 900)
    decision = 2 * real + rng.normal(size=400)[family] + rng.normal(0, 0.5, 900) > 1
    table = pawlak.DecisionTable({"family": family, "real": real, "d": decision}, as_is=True)
    assert "real" in pawlak.reduct(table, epsilon="auto")


@given(samples(max_rows=30), st.booleans())
def test_disagreement_agrees_with_its_definition(sample, is_reversed):
    rows, decisions = sample.rows, sample.decisions
    order = sorted(oracle.everything(rows), reverse=is_reversed)

    def differing(row, depth, *, with_itself):
        alike = (
            r
            for r, other in enumerate(rows)
            if all(other[a] == rows[row][a] for a in order[:depth])
        )
        return [decisions[r] != decisions[row] for r in alike if with_itself or r != row]

    def rates(row):
        levels = (differing(row, d, with_itself=False) for d in range(len(order), -1, -1))
        whole, top = (differing(row, d, with_itself=True) for d in (len(order), 0))
        return np.mean(whole), np.mean(next(filter(None, levels), [0])), np.mean(top)

    expected = np.mean([rates(row) for row in range(len(rows))], axis=0)
    assert disagreement(sample.table().data, order) == pytest.approx(expected)


def test_a_reduct_of_noise_is_warned_of_with_a_command_that_works(run, saved):
    cells = np.random.default_rng(0).integers(0, 6, (400, 9))
    cells[:, 0] = cells[:, 0] + cells[:, 1] > 5
    path = saved("d,a,b,c,e,f,g,h,i\n" + "\n".join(",".join(map(str, r)) for r in cells), "a b.csv")
    for more in ((), ("--epsilon", "0.01")):
        warning, command, *_ = run("reduce", path, "-d", "d", *more).stdout.splitlines()
        assert "may be fitted to noise" in warning
    assert json.loads(run(*shlex.split(command)[1:], "--json").stdout)["attributes"] == ["a"]
    printed = run("reduce", path, "-d", "d", "--epsilon", "auto").stdout
    assert "of the information gained" in printed
    assert not any(word in printed for word in ("Warning", "deciding", "Core"))
    assert pawlak.reduct(planted(2000, [4] * 9, [1, 2], noise=0)).noise is None


def test_excluding_too_much_names_two_rows():
    with pytest.raises(pawlak.NoReductError, match="rows"):
        pawlak.reduct(planted(200, [5, 2], [0], noise=0), epsilon=0.1, exclude=[0])


def test_attributes_that_settle_a_handful_of_rows_are_pointed_out(run, saved):
    path = saved("a,b,d\n" + "x,u,p\ny,u,q\nz,u,q\n" * 300 + "w,u,p\nw,v,q\n")
    assert pawlak.reduct(pawlak.read(path)).weak_attributes == ("b",)
    assert "Only 2 rows depend on b" in run("reduce", path).stdout
    assert "Approximate: 1 of 2" in run("reduce", path, "--epsilon", "0.01").stdout


def test_a_ranking_puts_planted_columns_first_on_any_threads():
    table = planted(20_000, [4] * 30, [2, 11, 17, 29])
    ranking = pawlak.rank(table, threads=1)
    assert ranking == pawlak.rank(table, threads=3) != pawlak.rank(table, seed=1)
    assert set(ranking.attributes[:4]) == {2, 11, 17, 29}
    assert ranking[3].gain > 5 * ranking[4].gain
    assert ranking[0].frequency == 1


def test_the_rank_command_can_save_its_table(run, saved, tmp_path):
    path = saved("a,b,d\n" + "x,u,p\ny,u,q\nx,v,p\ny,v,q\n" * 10)
    assert "100%" in run("rank", path, "-o", tmp_path / "ranks.csv").stdout
    assert (tmp_path / "ranks.csv").read_text().splitlines()[::2] == [
        "attribute,gain,frequency",
        "b,0,0",
    ]


def test_what_epsilon_cannot_preserve_is_refused():
    table = pawlak.DecisionTable({"a": [*"00001"], "b": [*"00110"], "d": [*"pqprp"]})
    with pytest.raises(pawlak.PawlakError, match="cannot also preserve the distribution"):
        pawlak.reduct(table, "ordered", preserve="distribution", epsilon=0)


@pytest.mark.parametrize("flags", [("--missing", "lost"), ("--relation", "neighborhood")])
def test_the_suggested_selection_works_under_any_relation(run, saved, flags):
    path = saved("a,b,d\n" + "x,u,p\ny,u,q\n" * 150 + "z,u,p\nz,v,q\ny,?,q\n")
    command = run("reduce", path, *flags).stdout.splitlines()[-1]
    assert json.loads(run(*shlex.split(command)[1:], "--json").stdout)["attributes"] == ["a"]
