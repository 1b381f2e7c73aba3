"""The entry point."""

import atexit
import gc
import io
import os
import sys
import traceback
from collections.abc import Callable
from typing import Annotated

import typer

import pawlak
from pawlak.cli import (
    analysis,
    compare,
    conflicts,
    evaluate,
    matrix,
    models,
    predict,
    report,
    research,
    search,
    select,
)
from pawlak.cli.compile import compile_ahead
from pawlak.cli.running import command

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _add(function: Callable[..., None], name: str | None = None) -> None:
    # Without `short_help`, the list of commands cuts each description off at one line.
    app.command(name, short_help=function.__doc__)(command(function))


for function in (
    select.select,
    analysis.reduce,
    analysis.core,
    analysis.check,
    analysis.describe,
    conflicts.conflicts,
    search.reducts,
    search.rank,
    models.rules,
    models.tree,
    predict.predict,
    evaluate.evaluate,
    research.significance,
    research.bireducts,
    research.minimal_rules,
    compare.compare,
    report.report,
    matrix.matrix,
):
    _add(function)
_add(compile_ahead, "compile")


def _print_version(wanted: bool) -> None:
    if wanted:
        print("pawlak", pawlak.__version__)
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    """Rough-set analysis: which columns of a table decide the outcome, and the proof."""


class _ImportBlocker:
    """Hides pandas from Arrow and SciPy from Numba. Loading them doubles the start-up time."""

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        callers = (
            frame.f_globals.get("__name__", "")
            for frame, _ in traceback.walk_stack(sys._getframe())
        )
        if name == "pandas" or (name == "scipy" and any(c.startswith("numba") for c in callers)):
            raise ModuleNotFoundError(f"The command does not load {name}", name=name)


def main() -> None:
    """Run the command as a process of its own."""
    sys.meta_path.insert(0, _ImportBlocker())
    # Loading Numba makes many lasting objects, and searching them for garbage only costs time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal knows its own encoding. A file or a pipe must be able to hold any text.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    app(prog_name="pawlak")
