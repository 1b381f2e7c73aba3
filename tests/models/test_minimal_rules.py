import pytest
from hypothesis import given, strategies as st

import pawlak
from pawlak.kernels.sets import hitting
from pawlak.reduction import local_reducts
from tests import research_oracle as oracle
from tests.samples import PUBLIC_DATA, Sample, needs_public_data, random_sample, samples


def spelled(rules):
    return sorted(tuple((c.attribute, c.value) for c in rule.conditions) for rule in rules)


@given(samples(), st.sampled_from([None, 0, 1, 2]), st.integers(1, 3))
def test_each_minimal_rule_comes_once(sample, max_length, min_support):
    def support(rule):
        met = [d for row, d in zip(*sample, strict=True) if all(row[a] == v for a, v in rule)]
        return max(map(met.count, met))

    expected = sorted(
        rule
        for rule in oracle.minimal_rules(*sample)
        if support(rule) >= min_support and (max_length is None or len(rule) <= max_length)
    )
    limits = {"max_length": max_length, "min_support": min_support}
    stream = pawlak.minimal_rules(sample.table(), **limits)
    assert spelled(stream) == expected
    assert stream.complete
    assert spelled(pawlak.rules(sample.table(), "all", **limits)) == expected
    assert pawlak.minimal_rules(sample.table(), **limits).count() == len(expected)


@given(samples(), st.data())
def test_one_rows_rules_are_its_local_reducts(sample, data):
    row = data.draw(st.integers(0, len(sample.rows) - 1))
    found = [tuple(a for a, _ in r) for r in spelled(pawlak.minimal_rules(sample.table(), row))]
    assert sorted(found) == sorted(oracle.local_reducts(*sample, row))


def test_small_batches_and_several_words_give_the_same_rules(monkeypatch):
    sample = random_sample(30, [2] * 9, 2)
    expected = sorted(oracle.minimal_rules(*sample))
    monkeypatch.setattr(hitting, "WORDS_FOUND_PER_TURN", 0)
    monkeypatch.setattr(local_reducts, "PAIRS_AT_ONCE", 100)
    assert spelled(pawlak.minimal_rules(sample.table())) == expected
    wide = Sample([(0,) * 60 + row for row in sample.rows], sample.decisions)
    shifted = [tuple((a + 60, value) for a, value in rule) for rule in expected]
    assert spelled(pawlak.minimal_rules(wide.table())) == shifted


def test_a_row_with_more_rules_than_one_turn_holds():
    rows = [tuple(int(a // 2 == pair) for a in range(34)) for pair in range(-1, 17)]
    assert pawlak.minimal_rules(Sample(rows, [0] + [1] * 17).table(), 0).count() == 2**17


@needs_public_data
@pytest.mark.parametrize(
    ("path", "count"),
    [("extensions/golf.csv", 14), ("tables/zoo.csv.gz", 722), ("tables/vote.csv.gz", 6986)],
)
def test_the_counts_equal_rseslibs(path, count):
    assert pawlak.minimal_rules(pawlak.read(PUBLIC_DATA / path, as_is=True)).count() == count


def test_a_model_says_if_it_is_incomplete_and_refuses_too_many_rules(monkeypatch):
    table = random_sample(30, [2] * 9, 2).table()
    assert "Incomplete" in pawlak.rules(table, "all", time_limit=0).notes[0]
    monkeypatch.setattr("pawlak.models.minimal_rules.MOST_HELD_RULES", 5)
    with pytest.raises(pawlak.PawlakError, match="--max-length"):
        pawlak.rules(table, "all")


def test_the_command_streams_and_says_when_time_ran_out(run, saved):
    path = saved("a,b,d\nx,u,p\nx,v,q\ny,v,q\n")
    assert run("minimal-rules", path, "--count").stdout == "3\n"
    assert run("minimal-rules", path, "--row", 2).stdout == "IF b=u THEN d=p (1)\n"
    assert "Incomplete" in run("minimal-rules", path, "--time-limit", 0).stderr
    assert "no row 1" in run("minimal-rules", path, "--row", 1).stderr


def test_the_frame_has_the_rows_and_columns_of_a_models():
    table = random_sample(30, [2] * 5, 2).table()
    frames = pawlak.minimal_rules(table).to_frame(), pawlak.rules(table, "all").to_frame()
    streamed, held = (sorted(each.drop(columns="rule").values.tolist()) for each in frames)
    assert (list(frames[0]), streamed) == (list(frames[1]), held)
