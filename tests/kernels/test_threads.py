import signal
import threading

import numpy as np
import pytest
from llvmlite.binding import ffi
from numba.core.compiler_lock import global_compiler_lock

from pawlak import PawlakError
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Column
from pawlak.kernels.partition.splitting import split
from pawlak.kernels.runtime.threads import parallel_map, thread_pool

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


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_ctrl_c_during_a_kernel_is_a_keyboard_interrupt():
    rows = np.arange(1_000_000, dtype=np.uint32)
    cascade, column = Cascade.of_classes(len(rows)), Column(rows % 100_000, 100_000)

    def refine_for_ever():
        signal.setitimer(signal.ITIMER_REAL, 0.005)
        while True:
            split(cascade.rows, cascade.starts, cascade.labels, [column])

    split(cascade.rows, cascade.starts, cascade.labels, [column])
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for _ in range(10):
            with pytest.raises(KeyboardInterrupt), thread_pool(1):
                refine_for_ever()
    finally:
        signal.signal(signal.SIGALRM, before)


@pytest.mark.parametrize("threads", [0, -1, 1.5, "2"])
def test_a_bad_thread_count_is_refused(threads):
    with pytest.raises(PawlakError, match="threads"), thread_pool(threads):
        pass


@pytest.mark.parametrize("lock", [global_compiler_lock, ffi.lib._lock], ids=["numba", "llvm"])
def test_an_interrupt_that_leaves_a_compiler_lock_held_does_not_block_the_workers(lock):
    is_held, is_waiting, acquired = threading.Event(), threading.Event(), []

    def work(_):
        if threading.current_thread() is caller:
            lock._lock.acquire()
            is_held.set()
            is_waiting.wait(30)
            raise KeyboardInterrupt
        is_held.wait(30)
        is_waiting.set()
        acquired.append(lock._lock.acquire(timeout=30))
        lock._lock.release()

    caller = threading.current_thread()
    with pytest.raises(KeyboardInterrupt), thread_pool(2):
        parallel_map(work, [0, 1], cells=10**9)
    assert acquired == [True]
