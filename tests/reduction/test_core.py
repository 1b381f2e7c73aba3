from unittest import mock

from hypothesis import given, strategies as st

import pawlak
from tests import oracle
from tests.samples import samples, typed


@given(samples(), st.sampled_from(oracle.MEANINGS))
def test_the_core_is_what_all_reducts_share(sample, meaning):
    assert_is_the_core(pawlak.core(sample.table(), preserve=meaning), sample, meaning)


@given(samples(max_rows=100), st.sampled_from(oracle.MEANINGS))
def test_looking_at_a_sample_first_finds_the_same_core(sample, meaning):
    with mock.patch("pawlak.reduction.prune.FEWEST_PROBED_ROWS", 0):
        assert_is_the_core(pawlak.core(sample.table(), preserve=meaning), sample, meaning)


def assert_is_the_core(found, sample, meaning):
    assert found.attributes == oracle.core(*sample, meaning)
    for attribute, (one, other) in found.witnesses.items():
        pairs = enumerate(zip(sample.rows[one], sample.rows[other], strict=True))
        assert [a for a, (x, y) in pairs if x != y] == [attribute]
        assert sample.decisions[one] != sample.decisions[other]


def test_hus_meaning_gives_a_larger_core():
    table = typed("1011 1010 0011 0010 1111").table()
    assert pawlak.core(table).attributes == (1,)
    assert pawlak.core(table, preserve="discernibility").attributes == (0, 1)


def test_twin_columns_leave_the_core_empty():
    assert pawlak.core(typed("000 111").table()).attributes == ()
