import numpy as np
import pytest
from hypothesis import given, strategies as st

from pawlak.kernels.partition.coding import code_integers


@pytest.mark.parametrize("kind", [np.int8, np.int32, np.int64, np.uint64])
@given(st.data())
def test_codes_are_the_ranks_of_the_values_at_any_end_of_the_type(kind, data):
    least, most = np.iinfo(kind).min, np.iinfo(kind).max
    span = min(data.draw(st.sampled_from([0, 5, 255, 256, 65_535, 65_536, 2**64])), most - least)
    low = data.draw(st.sampled_from([least, max(least, -(span // 2) - 1), most - span]))
    cells = [*data.draw(st.lists(st.integers(low, low + span), max_size=9)), low] * 5000
    cells.append(low + span)
    coded = code_integers(np.array(cells, kind))
    if span > 2**20:
        assert coded is None
    else:
        (codes, size), values = coded
        assert (values.tolist(), size) == (sorted(set(cells)), len(set(cells)))
        assert values[codes].tolist() == cells
