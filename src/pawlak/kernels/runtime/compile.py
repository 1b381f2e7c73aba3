"""How kernels are compiled and cached, and how they run under `NUMBA_DISABLE_JIT=1`."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

from pawlak import progress

Function = TypeVar("Function", bound=Callable[..., Any])
# Not `parallel=True`: Numba's own pools die after a fork or under Python threads.
OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function on first use, release the GIL while it runs, and keep it on disk.

    Kernels that call each other must share a file: the cache misses a change in another file.
    """
    if numba.config.DISABLE_JIT:
        # Compiled arithmetic wraps round without a warning, and hashes and bit masks rely on it.
        return np.errstate(all="ignore")(function)
    compiled = numba.njit(**OPTIONS)(function)
    try:
        compiled.enable_caching()
    except RuntimeError:
        progress.report("No folder is writable, so kernels are compiled on every run")
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """Compile a function that only kernels call, and inline it into them.

    It cannot allocate arrays, since Numba's reference counting is turned off in it for speed.
    """
    # Not `inline="always"`, which loses writes to the arrays of a named tuple.
    options = {"forceinline": True, "no_cpython_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(**OPTIONS, **options)(function))


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A contiguous, read-only view. Numba would otherwise compile once for each array flag."""
    view = np.ascontiguousarray(array).view()
    view.setflags(write=False)
    return view


@cache
def _announce_compiling() -> None:
    progress.announce("Compiling for this processor. This takes a little while, and only once.")


class _CompileListener(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        # Every compilation in the process comes here, and a generated function has no module.
        if str(started.data["dispatcher"].py_func.__module__).startswith("pawlak."):
            _announce_compiling()

    def on_end(self, ended: Any) -> None:
        """Only the start of the wait needs explaining."""


event.register("numba:compile", _CompileListener())
