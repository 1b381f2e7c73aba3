"""When kernels are compiled, and how they are cached."""

import atexit
import os
import subprocess
import sys
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite.binding import ffi
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numpy.typing import NDArray

from pawlak import progress
from pawlak.kernels.runtime import uncompiled

Function = TypeVar("Function", bound=Callable[..., Any])
# Not `parallel=True`: Numba's own pools die after a fork or under Python threads.
OPTIONS: dict[str, Any] = {
    "nopython": True,
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
# With this environment variable set, no kernel runs uncompiled.
ALWAYS_COMPILE = "PAWLAK_ALWAYS_COMPILE"
# About how long compiling takes for each byte of a kernel's bytecode.
SECONDS_PER_BYTE = 0.0005
# Larger arguments mean a large table, on which the kernel would soon use up its time anyway.
LONGEST_UNCOMPILED_AXIS = 1 << 14
MOST_UNCOMPILED_CELLS = 3 << 16


def kernel(function: Function) -> Function:
    """Compile a function once that pays, release the GIL while it runs, and keep it on disk.

    Kernels that call each other must share a file: the cache misses a change in another file.
    """
    if numba.config.DISABLE_JIT:
        # Compiled arithmetic wraps round without a warning, and hashes and bit masks rely on it.
        return np.errstate(all="ignore")(function)
    return cast(Function, _Kernel(function, targetoptions=dict(OPTIONS)))


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    """Runs uncompiled until that has taken about as long as compiling would, and then compiles.

    Whatever calls follow, the time lost is at most that of compiling once more.
    """

    other_process: "subprocess.Popen[bytes] | None" = None

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        try:
            self.enable_caching()
        except RuntimeError:
            progress.report("No folder is writable, so compiled kernels are not kept")

    def _compile_for_args(self, *arguments: Any) -> Any:
        """Return what to call. Numba asks only if it holds no code for these types."""
        if os.environ.get(ALWAYS_COMPILE) or self._is_cached(arguments):
            return super()._compile_for_args(*arguments)
        return self._run_or_compile

    def compile(self, signature: Any) -> Any:
        """Compile or load. Numba calls this also for a kernel that another one calls."""
        _ = self._index
        if self.other_process:
            with _listener.waiting():
                self.other_process.wait()
        return super().compile(signature)

    @cached_property
    def _index(self) -> Collection[Any]:
        """The keys of the code that was on disk at first."""
        if not self.stats.cache_path:
            return ()
        try:
            return set(self._cache._cache_file._load_index())
        except (AttributeError, ImportError):
            # Numba unpickles an outdated index too, which may name a type that is gone.
            self._cache.flush()
            return ()

    def _is_cached(self, arguments: tuple[Any, ...]) -> bool:
        # Trying to load the code would set up the compiler, which takes longer than a small job.
        if not self._index:
            return False
        signature = tuple(map(self.typeof_pyval, arguments))
        return self._cache._index_key(signature, self.targetctx.codegen()) in self._index

    def _run_or_compile(self, *arguments: Any) -> Any:
        seconds_left = self.seconds_to_compile - self._time_spent.seconds
        if seconds_left > 0 and _are_small(arguments):
            # Out of time, or Python refuses what compiled code allows, such as dividing by zero.
            # Either way the compiled kernel has the last word, on unchanged arguments.
            with suppress(Exception), self._time_spent.counting():
                return uncompiled.run(self.py_func, arguments, seconds_left)
        compiled = super()._compile_for_args(*arguments)
        self._time_spent.clear()
        return compiled(*arguments)

    @cached_property
    def seconds_to_compile(self) -> float:
        return SECONDS_PER_BYTE * sum(len(f.__code__.co_code) for f in _with_callees(self.py_func))

    @cached_property
    def _time_spent(self) -> "_TimeSpent":
        folder, name = self.stats.cache_path, f"{self.__module__}.{self.__name__}.uncompiled"
        return _TimeSpent(Path(folder, name) if folder else None)


def _are_small(arguments: tuple[Any, ...]) -> bool:
    return all(
        array.size <= MOST_UNCOMPILED_CELLS and max(array.shape) <= LONGEST_UNCOMPILED_AXIS
        for array in uncompiled.arrays_in(arguments)
    )


def _with_callees(function: Callable[..., Any]) -> set[Callable[..., Any]]:
    callees = set(uncompiled.kernels_called_by(function).values()) - {function}
    return {function}.union(*map(_with_callees, callees))


class _TimeSpent:
    """How long a kernel has run uncompiled, in this process and in earlier ones.

    Without the earlier ones, a small job that is run every day would never be compiled. The file
    has one byte for each whole `TICK`, so processes can add to it at once.
    """

    TICK = 0.02

    def __init__(self, path: Path | None) -> None:
        self.seconds, self._unsaved, self._path = 0.0, 0.0, path
        if path:
            with suppress(OSError):
                self.seconds = path.stat().st_size * self.TICK

    @contextmanager
    def counting(self) -> Iterator[None]:
        start = time.thread_time()
        try:
            yield
        finally:
            self._add(time.thread_time() - start)

    def _add(self, seconds: float) -> None:
        self.seconds += seconds
        ticks, self._unsaved = divmod(self._unsaved + seconds, self.TICK)
        if ticks and self._path:
            with suppress(OSError), self._path.open("ab") as file:
                file.write(b"." * int(ticks))

    def clear(self) -> None:
        self.seconds = self._unsaved = 0.0
        if self._path:
            with suppress(OSError):
                self._path.unlink()


def compile_meanwhile(kernels: Sequence[Any], module: str) -> None:
    """Unless these kernels are cached, run a module that calls them, in a second process.

    Numba compiles on one thread. The kernels wait for that process and load what it leaves in the
    cache, so if it fails, they are compiled here as usual.
    """
    first = kernels[0]
    if numba.config.DISABLE_JIT or getattr(sys, "frozen", False) or not first.stats.cache_path:
        return
    if first.other_process or first.signatures or first._index:
        return
    environment = os.environ | {ALWAYS_COMPILE: "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    silent: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with suppress(OSError):
        process = subprocess.Popen([sys.executable, "-P", "-m", module], env=environment, **silent)
        # It is left to finish even if it was not needed, or every later run would start another.
        atexit.register(process.wait)
        for each in kernels:
            each.other_process = process


def release_compiler_locks() -> None:
    """Release the compiler's locks that this thread holds, before it waits for other threads.

    Ctrl-C can land between taking such a lock and the block that would release it.
    """
    for lock in (global_compiler_lock._lock, ffi.lib._lock._lock):
        while lock._is_owned():
            lock.release()


def can_keep_code() -> bool:
    """Whether Numba finds a writable folder for this package's compiled code."""
    return bool(_Kernel(can_keep_code).stats.cache_path)


@contextmanager
def always_compiling() -> Iterator[None]:
    """Compile every kernel that is called meanwhile, on any thread, however small its work."""
    before = os.environ.get(ALWAYS_COMPILE, "")
    os.environ[ALWAYS_COMPILE] = "1"
    try:
        yield
    finally:
        os.environ[ALWAYS_COMPILE] = before


def step(function: Function) -> Function:
    """Compile a function that only kernels call, and inline it into them.

    It cannot allocate arrays, since Numba's reference counting is turned off in it for speed.
    """
    if numba.config.DISABLE_JIT:
        return function
    # Not `inline="always"`, which loses writes to the arrays of a named tuple.
    options = {"forceinline": True, "no_cpython_wrapper": True, "_nrt": False}
    return cast(Function, _Step(function, targetoptions=OPTIONS | options))


class _Step(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, kinds: Any, keywords: Any) -> Any:
        # Numba would compile it again for each constant argument, which inlining makes needless.
        return super().get_call_template(tuple(map(numba.types.unliteral, kinds)), keywords)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A contiguous, read-only view. Numba would otherwise compile once for each array flag."""
    if (flags := array.flags).c_contiguous and not flags.writeable:
        return array
    view = np.ascontiguousarray(array).view()
    view.setflags(write=False)
    return view


@cache
def _announce_compiling() -> None:
    progress.announce("Compiling for this processor. This takes a little while, and only once.")


class _CompileListener(event.Listener):  # type: ignore[misc]
    """Explains the wait, and adds up its length. Numba compiles on one thread at a time."""

    seconds, _depth, _since = 0.0, 0, 0.0

    def on_start(self, started: Any) -> None:
        # Every compilation in the process comes here, and a generated function has no module.
        if str(started.data["dispatcher"].py_func.__module__).startswith("pawlak."):
            _announce_compiling()
        self._since = self._since if self._depth else time.monotonic()
        self._depth += 1

    def on_end(self, ended: Any) -> None:
        self._depth -= 1
        self.seconds += 0 if self._depth else time.monotonic() - self._since

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Count a wait for another process's compiling as compiling."""
        start, before = time.monotonic(), self.seconds
        yield
        self.seconds = max(self.seconds, before + time.monotonic() - start)


_listener = _CompileListener()
event.register("numba:compile", _listener)


def seconds_compiling() -> float:
    """How long this process has spent compiling."""
    return _listener.seconds
