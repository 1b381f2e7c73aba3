"""Running a kernel's own source in Python, with the outcome that compiled code would have.

The run works on copies of its arrays and has a time limit, so it can be given up without a trace.
"""

import __future__

import ast
import inspect
import threading
import time
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from numba.extending import is_jitted
from numpy.typing import NDArray

from pawlak.kernels.runtime.bits import UNCOMPILED_NAMES

NARROW_TYPES = frozenset({np.bool_, np.int8, np.int16, np.int32, np.uint8, np.uint16, np.uint32})
# The operators whose result may not fit the type of their operands.
GROWING_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Pow, ast.LShift)


class _Deadline(threading.local):
    """When this thread's run must stop, by its processor time."""

    def start(self, seconds: float) -> None:
        self._end, self._next_check = time.thread_time() + seconds, 0.0

    def check(self) -> None:
        # The wall clock is far quicker to read, and processor time cannot run ahead of it.
        if time.monotonic() >= self._next_check:
            if (left := self._end - time.thread_time()) <= 0:
                raise TimeoutError
            self._next_check = time.monotonic() + left


_deadline = _Deadline()


def run(function: Callable[..., Any], arguments: tuple[Any, ...], seconds: float) -> Any:
    """Call a kernel's function uncompiled. If this raises, the arguments are unchanged.

    Raise `TimeoutError` once the call has had this many seconds of processor time.
    """
    _deadline.start(seconds)
    arrays = list(arrays_in(arguments))
    writable = {_identity(array): array for array in arrays if array.flags.writeable}
    before = {key: array.copy() for key, array in writable.items()}
    copies = {key: array.copy() for key, array in before.items()}
    copy_of = {id(array): copies.get(_identity(array), array) for array in arrays}
    given = _mapped(lambda item: copy_of.get(id(item), item), arguments)
    # Compiled arithmetic wraps round without a warning, and hashes and bit masks rely on it.
    with np.errstate(all="ignore"):
        result = _translated(function)(*given)

    changed = [key for key in copies if copies[key].tobytes() != before[key].tobytes()]
    for key, array in product(changed, arrays):
        if np.may_share_memory(writable[key], array) and _identity(array) != key:
            raise ValueError("A write to one copy was not seen in an overlapping argument")
    for key in changed:
        # Only the changed items, since other threads may be filling the rest of the array.
        raw = f"u{copies[key].itemsize}"
        np.copyto(writable[key], copies[key], where=copies[key].view(raw) != before[key].view(raw))
    originals = {id(copies[key]): array for key, array in writable.items()}
    return _mapped(
        lambda item: item.item() if isinstance(item, np.generic) else originals.get(id(item), item),
        result,
    )


def _identity(array: NDArray[Any]) -> tuple[Any, ...]:
    """What two views of exactly the same items have in common."""
    return array.ctypes.data, array.shape, array.strides, array.dtype


def arrays_in(value: Any) -> Iterator[NDArray[Any]]:
    """Yield the arrays in a value, which may be a tuple of any depth."""
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from arrays_in(item)


def kernels_called_by(function: Callable[..., Any]) -> dict[str, Callable[..., Any]]:
    """The functions of the kernels and steps that a function names, by those names."""
    named: dict[str, Any] = {
        name: function.__globals__.get(name) for name in function.__code__.co_names
    }
    return {name: value.py_func for name, value in named.items() if is_jitted(value)}


def _mapped(change: Callable[[Any], Any], value: Any) -> Any:
    """Change each item of nested tuples and lists, keeping their types."""
    if not isinstance(value, tuple | list):
        return change(value)
    rebuild = getattr(value, "_make", type(value))
    return rebuild([_mapped(change, item) for item in value])


@cache
def _translated(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function as `_Translator` rewrites it, calling other kernels in that form too."""
    tree = ast.parse(inspect.getsource(function))
    ast.increment_lineno(tree, function.__code__.co_firstlineno - 1)
    tree = ast.fix_missing_locations(_Translator().visit(tree))
    names: dict[str, Any] = function.__globals__ | UNCOMPILED_NAMES
    names |= {"_widen": _widen, "_check_time": _deadline.check}
    for name, called in kernels_called_by(function).items():
        if called is not function:
            names[name] = _translated(called)
    exec(
        compile(tree, function.__code__.co_filename, "exec", __future__.annotations.compiler_flag),
        names,
    )
    translated: Callable[..., Any] = names[function.__name__]
    return translated


def _widen(value: Any) -> Any:
    return int(value) if type(value) in NARROW_TYPES else value


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def _widened(operand: ast.expr) -> ast.expr:
    is_wide = isinstance(operand, ast.BinOp) and isinstance(operand.op, GROWING_OPERATORS)
    return operand if is_wide or isinstance(operand, ast.Constant) else _call("_widen", operand)


class _Translator(ast.NodeTransformer):
    """Makes loops check the time, and widens integers before arithmetic as Numba does.

    In NumPy a `uint8` of 255 plus 1 is 0, and in a compiled kernel it is 256.
    """

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.decorator_list = []
        return self.generic_visit(node)

    def visit_For(self, node: ast.For) -> list[ast.AST]:
        return [ast.Expr(_call("_check_time")), self.generic_visit(node)]

    def visit_While(self, node: ast.While) -> ast.AST:
        node.body.insert(0, ast.Expr(_call("_check_time")))
        return self.generic_visit(node)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.USub):
            node.operand = _widened(node.operand)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, GROWING_OPERATORS):
            node.left, node.right = _widened(node.left), _widened(node.right)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.AST]:
        self.generic_visit(node)
        # An array's item is narrowed again when it is stored, so only a variable needs this.
        if not isinstance(node.op, GROWING_OPERATORS) or not isinstance(node.target, ast.Name):
            return [node]
        node.value = _widened(node.value)
        return [ast.Assign([node.target], _widened(ast.Name(node.target.id, ast.Load()))), node]
