import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

import pawlak
from tests import oracle
from tests.samples import SEGMENT_PAPER, Sample, random_sample, samples, typed

METHODS = ["greedy", "segment-sig", "ordered"]
methods = pytest.mark.parametrize("method", METHODS)


@methods
@given(samples(), st.sampled_from(oracle.MEANINGS))
def test_every_method_gives_a_true_reduct_and_proves_it(method, sample, meaning):
    found = pawlak.reduct(sample.table(), method, preserve=meaning)
    chosen, n_rows = found.attributes, len(sample.rows)
    assert oracle.is_reduct(*sample, chosen, meaning)
    assert found.core.attributes == oracle.core(*sample, meaning)
    decided = len(oracle.positive_region(*sample, chosen))
    assert (found.dependency, found.approximate) == (decided / n_rows, False)
    for attribute, (one, other) in found.witnesses.items():
        assert [a for a in chosen if sample.rows[one][a] != sample.rows[other][a]] == [attribute]
        assert sample.decisions[one] != sample.decisions[other]
        rest = oracle.positive_region(*sample, oracle.without(chosen, attribute))
        assert found.significance[attribute] == (decided - len(rest)) / n_rows


@given(samples(), st.sampled_from(oracle.MEANINGS), st.randoms())
def test_ordered_drops_the_least_preferred_first(sample, meaning, random):
    columns = oracle.everything(sample.rows)
    order = random.sample(columns, len(columns))
    found = pawlak.reduct(sample.table(), "ordered", preserve=meaning, order=order)
    assert found.attributes == oracle.drop_in_turn(*sample, columns, order[::-1], meaning)
    default = pawlak.reduct(sample.table(), "ordered", preserve=meaning)
    assert default.attributes == oracle.drop_in_turn(*sample, columns, columns, meaning)


@given(samples(max_rows=40, max_columns=12), st.randoms())
def test_segment_sig_makes_the_papers_choices(sample, random):
    columns = oracle.everything(sample.rows)
    order = random.sample(columns, len(columns))
    found = pawlak.reduct(sample.table(), "segment-sig", order=order)
    assert found.attributes == oracle.segment_sig(*sample, order)


def test_segment_sig_on_the_papers_example():
    assert pawlak.reduct(SEGMENT_PAPER.table(), "segment-sig").attributes == (1, 4)


@given(samples(max_rows=40, max_columns=12), st.integers(1, 6))
def test_a_threshold_says_what_it_cost(sample, threshold):
    found = pawlak.reduct(sample.table(), "segment-sig", min_significance=threshold)
    kept = oracle.positive_region(*sample, found.attributes)
    assert found.positive_region == len(kept)
    assert found.approximate != oracle.suffices(*sample, found.attributes)
    for attribute in found:
        assert oracle.positive_region(*sample, oracle.without(found, attribute)) < kept


def test_a_threshold_is_rows_or_a_share_of_them():
    table = random_sample(200, [3] * 20, 2).table()
    by_rows, by_share = (pawlak.reduct(table, "segment-sig", min_significance=s) for s in (60, 0.3))
    assert by_rows == by_share
    assert by_rows.approximate
    assert "approximate" in repr(by_rows)


@methods
@given(samples())
def test_with_no_decision_reducts_are_minimal_keys(method, sample):
    frame = {name: column for name, column in sample.frame.items() if name != "d"}
    found = pawlak.reduct(pawlak.DecisionTable(frame, decision=None, as_is=True), method)
    assert oracle.is_reduct(sample.rows, sample.rows, found.attributes)
    assert found.dependency == 1


@given(samples(max_rows=40, max_columns=10), st.randoms())
def test_row_order_does_not_change_the_default_reduct(sample, random):
    shuffled = random.sample(list(zip(*sample, strict=True)), len(sample.rows))
    other = Sample(*map(list, zip(*shuffled, strict=True)))
    assert pawlak.reduct(other.table()).attributes == pawlak.reduct(sample.table()).attributes


@methods
@pytest.mark.parametrize("n_rows", [20_000, 140_000])
def test_large_tables_give_one_true_reduct_on_any_number_of_threads(method, n_rows):
    sample = random_sample(n_rows, [400, 3, 70_000, 5, 2, 9, 30, 2], 3)
    one, many = (pawlak.reduct(sample.table(), method, threads=n) for n in (1, 3))
    assert one == many
    assert oracle.positive_region(*sample, one.attributes) == oracle.positive_region(
        *sample, range(8)
    )
    for attribute, (x, y) in one.witnesses.items():
        assert [a for a in one if sample.rows[x][a] != sample.rows[y][a]] == [attribute]
        assert sample.decisions[x] != sample.decisions[y]


def test_sampled_scores_still_find_a_rare_decision():
    cells = np.random.default_rng(0).integers(0, 4, (150_000, 30))
    frame = dict(enumerate(cells.T)) | {"d": (cells[:, [3, 11, 17, 29]] == 0).all(axis=1)}
    assert pawlak.reduct(pawlak.DecisionTable(frame)).attributes == (3, 11, 17, 29)


@pytest.mark.parametrize("meaning", oracle.MEANINGS)
def test_the_meanings_differ_on_an_inconsistent_table(meaning):
    found = pawlak.reduct(typed("00p 00q 01p 01r 10p").table(), preserve=meaning)
    assert found.attributes == ((0,) if meaning == "positive-region" else (0, 1))


@methods
@pytest.mark.parametrize("text", ["01p", "01p 10p 11p", "00p 00q"])
def test_nothing_to_decide_gives_the_empty_reduct(method, text):
    found = pawlak.reduct(typed(text).table(), method)
    assert (found.attributes, found.core.attributes) == ((), ())


@methods
def test_one_contradiction_does_not_keep_every_column(method):
    table = typed("000p 001p 010p 011p 100q 101q 110q 111q 020p 020q").table()
    assert pawlak.reduct(table, method).attributes == (0, 1)
    assert pawlak.regions(table).boundary.tolist() == [8, 9]


@methods
def test_xor_in_columns_of_three_types(method):
    a, b, c = map(np.array, zip(*itertools.product([0, 1], repeat=3), strict=True))
    frame = pd.DataFrame({"a": a.astype(str), "b": pd.Categorical(b), "c": c, "d": a ^ b})
    assert pawlak.reduct(pawlak.DecisionTable(frame), method).attributes == ("a", "b")


@methods
def test_small_integers_are_categories(method):
    frame = pd.DataFrame(itertools.product([1, 2, 3], [1, 2, 3], [1, 2]), columns=["a", "b", "c"])
    table = pawlak.DecisionTable(frame.assign(d=frame.a == frame.b))
    assert pawlak.reduct(table, method).attributes == ("a", "b")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "best"}, "greedy, segment-sig, ordered"),
        ({"preserve": "all"}, "positive-region"),
        ({"order": [0]}, "takes no order"),
        ({"method": "ordered", "order": ["z"]}, "no column 'z'"),
        ({"method": "ordered", "order": ["d"]}, "is the decision"),
        ({"method": "segment-sig", "min_significance": -1}, "number of rows"),
    ],
)
def test_bad_options_name_the_remedy(options, message):
    with pytest.raises(pawlak.PawlakError, match=message):
        pawlak.reduct(SEGMENT_PAPER.table(), **options)


def test_a_bare_frame_is_pointed_to_decision_table():
    with pytest.raises(pawlak.PawlakError, match=r"DecisionTable\(frame\)"):
        pawlak.reduct(SEGMENT_PAPER.frame)
