import threading

import pytest

from pawlak import PawlakError
from pawlak.engine.threads import parallel_map, thread_pool

LARGE = 10**9


def test_items_run_side_by_side_and_keep_their_order():
    meeting = threading.Barrier(3, timeout=30)

    def meet(item):
        meeting.wait()
        return parallel_map(str, [item, item], cells=LARGE)

    with thread_pool(3):
        assert parallel_map(meet, [1, 2, 3], cells=LARGE) == [["1", "1"], ["2", "2"], ["3", "3"]]
    assert not any(thread.name.startswith("pawlak") for thread in threading.enumerate())


def test_the_first_failing_item_is_the_one_reported():
    with thread_pool(4), pytest.raises(ValueError, match="first"):
        parallel_map(int, ["1", "first", "second", "third"], cells=LARGE)


@pytest.mark.parametrize("threads", [0, -1, 1.5, "2"])
def test_a_bad_thread_count_is_refused(threads):
    with pytest.raises(PawlakError, match="threads"), thread_pool(threads):
        pass
