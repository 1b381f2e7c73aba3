import numpy as np
import pytest
from hypothesis import given, strategies as st

from pawlak.kernels.sets.differences import ConflictingPairs, Planes, members, minimal_sets, set_of
from tests.samples import random_sample


@given(st.lists(st.frozensets(st.sampled_from([0, 1, 2, 3, 63, 64, 65, 130])), min_size=1))
def test_absorption(family):
    found = minimal_sets(np.array([set_of(each, 131) for each in family]))
    expected = {each for each in family if not any(other < each for other in family)}
    assert sorted(map(members, found)) == sorted(map(sorted, expected))


@pytest.mark.parametrize("sizes", [[3] * 9, [2, 1, 300] * 30])
def test_difference_sets_of_pairs(sizes):
    sample, width = random_sample(60, sizes, 2), len(sizes)
    planes = Planes.of(
        sample.table().data.columns.take(range(width)), np.arange(60, dtype=np.uint32)
    )
    ones, others = np.tril_indices(60, -1)
    expected = [
        [a for a in range(width) if sample.rows[i][a] != sample.rows[j][a]]
        for i, j in zip(ones, others, strict=True)
    ]
    assert list(map(members, planes.differences(ones, others))) == expected

    known = [{0, 2, width - 1}, {3, width - 3}]
    begins, ends = np.zeros(60, np.uint32), np.arange(60, dtype=np.uint32)
    new = ConflictingPairs(planes, begins, ends).sift(
        10**6, np.array([set_of(k, width) for k in known])
    )
    assert list(map(members, new)) == [e for e in expected if not any(k <= set(e) for k in known)]
