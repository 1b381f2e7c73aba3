from hypothesis import given, strategies as st

import pawlak
from tests import oracle
from tests.samples import samples


@given(samples(), st.none() | st.sets(st.integers(0, 5)))
def test_regions_follow_the_definitions(sample, drawn):
    chosen = [a for a in oracle.everything(sample.rows) if drawn is None or a in drawn]
    found = pawlak.regions(sample.table(), None if drawn is None else chosen)
    decided = oracle.positive_region(*sample, chosen)
    assert found.positive_region.tolist() == sorted(decided)
    assert found.boundary.tolist() == sorted(set(range(len(sample.rows))) - decided)
    assert found.dependency == len(decided) / len(sample.rows)
    largest_first = sorted(oracle.open_tasks(*sample, chosen), key=len, reverse=True)
    assert [group.tolist() for group in found.inconsistent_groups] == largest_first
    assert set(found.lower) == set(sample.decisions)
    for value in found.lower:
        lower, upper = oracle.lower(*sample, chosen, value), oracle.upper(*sample, chosen, value)
        assert found.lower[value].tolist() == sorted(lower)
        assert found.upper[value].tolist() == sorted(upper)
        assert found.sizes()[value] == (sample.decisions.count(value), len(lower), len(upper))
