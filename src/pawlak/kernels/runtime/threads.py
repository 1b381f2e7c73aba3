"""Running kernels in parallel, on a pool of threads that lasts for one public call."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from pawlak.errors import require_count
from pawlak.kernels.runtime.compile import release_compiler_locks

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Below this many cells, handing work to another thread costs more than it saves.
MIN_SHARED_CELLS = 100_000

# The thread count, and the pool where there is more than one.
_pool: ContextVar[tuple[int, ThreadPoolExecutor | None] | None] = ContextVar("pool", default=None)
NO_POOL = (1, None)


def available_cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def thread_pool(threads: int | None = None) -> Iterator[None]:
    """Let `parallel_map` use this many threads: by default the enclosing number, or every core."""
    if threads is None and _pool.get() is not None:
        yield
        return
    count = available_cores() if threads is None else require_count("threads", threads, 1)
    # Workers get no pool of their own, so nested maps run in place and cannot deadlock.
    executor = ThreadPoolExecutor(count - 1, "pawlak", _pool.set, (NO_POOL,)) if count > 1 else None
    token = _pool.set((count, executor))
    try:
        yield
    except SystemError as error:
        # Numba runs Python code to return a tuple of arrays, and wraps a Ctrl-C that lands there.
        cause: BaseException = error
        while isinstance(cause, SystemError) and cause.__cause__:
            cause = cause.__cause__
        raise cause from None
    finally:
        _pool.reset(token)
        if executor:
            release_compiler_locks()
            executor.shutdown(cancel_futures=True)


def thread_count() -> int:
    """How many threads `parallel_map` would use here."""
    pool = _pool.get()
    return pool[0] if pool else 1


def parallel_map(
    function: Callable[[Item], Outcome], items: Sequence[Item], *, cells: int
) -> list[Outcome]:
    """Apply a function to each item on the pool's threads, and return the results in order.

    `cells` estimates the size of the whole job, and a small job stays on the calling thread. If
    several items raise, the first one's error is raised.
    """
    count, executor = _pool.get() or NO_POOL
    if executor is None or len(items) < 2 or cells < MIN_SHARED_CELLS:
        return [function(item) for item in items]
    waiting = iter(range(len(items)))
    outcomes: dict[int, Outcome] = {}
    errors: dict[int, Exception] = {}

    def stop() -> None:
        deque(waiting, 0)

    def work() -> None:
        for place in waiting:
            try:
                outcomes[place] = function(items[place])
            except Exception as error:
                errors[place] = error
                stop()

    helpers = [executor.submit(work) for _ in range(min(count, len(items)) - 1)]
    token = _pool.set(NO_POOL)
    try:
        work()
    finally:
        _pool.reset(token)
        stop()  # After Ctrl-C, the others begin nothing new.
    release_compiler_locks()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    if errors:
        raise errors[min(errors)]
    return [outcomes[place] for place in range(len(items))]
