from hypothesis import given, strategies as st

import pawlak
from tests import oracle
from tests.samples import samples


@given(samples(), st.sampled_from(oracle.MEANINGS), st.sets(st.integers(0, 5)))
def test_verdicts_and_their_evidence(sample, meaning, drawn):
    chosen = tuple(a for a in oracle.everything(sample.rows) if a in drawn)
    verdict = pawlak.check(sample.table(), chosen[::-1], preserve=meaning)
    assert verdict.attributes == chosen
    assert verdict.is_sufficient == oracle.suffices(*sample, chosen, meaning)
    assert verdict.is_reduct == bool(verdict) == oracle.is_reduct(*sample, chosen, meaning)
    assert verdict.positive_region == len(oracle.positive_region(*sample, chosen))
    known = oracle.knowledge(*sample, chosen, meaning)
    assert verdict.redundant == tuple(
        a for a in chosen if oracle.knowledge(*sample, oracle.without(chosen, a), meaning) == known
    )
    if not verdict.is_sufficient:
        one, other = verdict.conflict
        assert all(sample.rows[one][a] == sample.rows[other][a] for a in chosen)
        assert sample.rows[one] != sample.rows[other]
        assert sample.decisions[one] != sample.decisions[other]


def test_a_bare_string_is_one_name():
    table = pawlak.DecisionTable({"ab": ["x", "y"], "d": ["p", "q"]})
    assert pawlak.check(table, "ab").is_reduct
