"""A comparison is only fair if the baselines are right."""

import numpy as np
from hypothesis import given

from benchmarks.papers_baselines import ners, nersa, significance_alone
from tests import oracle
from tests.samples import samples


@given(samples())
def test_the_baselines_give_reducts(sample):
    codes = np.column_stack([sample.rows, sample.decisions]).astype(np.uint8)
    everything = oracle.everything(sample.rows)
    expected = list(oracle.drop_in_turn(*sample, everything, everything))
    assert ners(codes) == nersa(codes) == expected
    assert oracle.is_reduct(*sample, significance_alone(sample.table()))
