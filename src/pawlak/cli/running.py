"""What surrounds every command: shared options, threads, progress, output and errors."""

import inspect
import logging
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pawlak import progress
from pawlak.cli.output import check_output
from pawlak.errors import PawlakError

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

TRACEBACK_VARIABLE = "PAWLAK_TRACEBACK"
BUG_STATUS = 70  # EX_SOFTWARE in sysexits.h

Threads = Annotated[
    int | None, typer.Option(min=1, help="Threads to use. Every core by default.", metavar="N")
]


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Make a command of a function. A parameter may be a class that stands for several options."""
    groups: dict[str, tuple[Any, list[str]]] = {}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(function).parameters.items():
        if isinstance(group := parameter.annotation, type):
            own = getattr(group, "parameters", None) or inspect.signature(group).parameters.values()
            groups[name] = group, [each.name for each in own]
            parameters += own
        else:
            parameters.append(parameter)
    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters.append(inspect.Parameter("threads", keyword, default=None, annotation=Threads))

    def run(threads: int | None, **given: Any) -> None:
        with _running(threads):
            if given.get("output"):
                check_output(given, run.__annotations__["output"])
            for name, (group, options) in groups.items():
                given[name] = group(**{option: given.pop(option) for option in options})
            function(**given)

    run.__name__, run.__doc__ = function.__name__, function.__doc__
    signature = inspect.Signature([parameter.replace(kind=keyword) for parameter in parameters])
    run.__signature__ = signature  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


@contextmanager
def _running(threads: int | None) -> Iterator[None]:
    import pyarrow

    from pawlak.kernels.runtime.threads import thread_pool
    from pawlak.views.wording import printable

    if threads:
        pyarrow.set_cpu_count(threads)
    display = _ProgressDisplay(printable)
    progress.logger.setLevel(logging.DEBUG)
    progress.logger.addHandler(display)
    try:
        with thread_pool(threads):
            yield
    except (BrokenPipeError, KeyboardInterrupt, SystemExit):
        raise  # Typer ends quietly when the reader has gone.
    except BaseException as error:  # A panic in a Rust library is no `Exception`.
        expected = isinstance(error, PawlakError | MemoryError | OSError)
        if not expected and os.environ.get(TRACEBACK_VARIABLE):
            raise
        display.clear()
        message = printable(_reason(error) if expected else _bug_report(error))
        display.console.print(f"Error: {message}", style="red", soft_wrap=True)
        raise typer.Exit(1 if expected else BUG_STATUS) from error
    finally:
        display.clear()
        progress.logger.removeHandler(display)


def _reason(error: BaseException) -> str:
    return "Out of memory. Use fewer rows." if isinstance(error, MemoryError) else str(error)


def _bug_report(error: BaseException) -> str:
    detail = " ".join(str(error).split())[:200]
    return (
        f"This is a bug in pawlak, not in your data ({type(error).__name__}: {detail}). "
        f"For a traceback to report, run the command again with {TRACEBACK_VARIABLE}=1 set."
    )


def _console(*, stderr: bool) -> "Console":
    from rich.console import Console

    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 100_000  # A file or a pipe gets whole lines.
    return console


class _ProgressDisplay(logging.Handler):
    """Prints announcements. On a terminal, also shows the latest step."""

    def __init__(self, printable: Callable[[object], str]) -> None:
        super().__init__()
        self.console = _console(stderr=True)
        self._printable = printable
        self._status: Any = None

    def emit(self, record: logging.LogRecord) -> None:
        from rich.text import Text

        text = Text(self._printable(record.getMessage()))
        if record.levelno >= logging.INFO:
            self.clear()
            self.console.print(text, soft_wrap=True)
        elif self._status:
            self._status.update(text)
        elif self.console.is_terminal:
            from rich.live import Live

            self._status = Live(
                text,
                console=self.console,
                transient=True,
                redirect_stdout=False,
                refresh_per_second=4,
            )
            self._status.start()

    def clear(self) -> None:
        if self._status:
            self._status.stop()
            self._status = None


def _clear_progress() -> None:
    for handler in progress.logger.handlers:
        if isinstance(handler, _ProgressDisplay):
            handler.clear()


def show(blocks: "Iterable[RenderableType]") -> None:
    """Print a result for people."""
    console = _console(stderr=False)
    with console.capture() as capture:
        for block in blocks:
            console.print(block)
    show_lines(line.rstrip(" ") for line in capture.get().splitlines())


def show_json(record: dict[str, Any]) -> None:
    """Print a result for programs."""
    from pawlak.views.records import to_json

    show_lines([to_json(record)])


def show_exactly(text: str) -> None:
    """Print text unchanged, except that a terminal gets its control characters escaped."""
    from pawlak.views.wording import printable

    show_lines(map(printable, text.split("\n")) if sys.stdout.isatty() else [text])


def show_lines(lines: Iterable[str]) -> None:
    """Print lines as they come."""
    shares_the_screen = sys.stdout.isatty()
    for line in lines:
        if shares_the_screen:
            _clear_progress()
        print(line)
    print(end="", flush=True)
