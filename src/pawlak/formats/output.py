"""Writing a file so that it appears whole or not at all, and never replaces the input."""

import os
import secrets
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pawlak.errors import PawlakError

STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def check_target(path: Path, *inputs: Path | None) -> None:
    """Refuse a path that cannot be written, or whose writing would change an input."""
    if not path.parent.is_dir():
        raise PawlakError(f"There is no folder {path.parent}. Make it, or write elsewhere.")
    if path.exists() and not path.is_file():
        raise PawlakError(f"{path} is not a plain file. Name a file to write.")
    folders = [given for given in inputs if given and given.is_dir()]
    parents = [*path.resolve().parents, *(path.parent.resolve() / path.name).parents]
    for folder in folders:
        if any(parent.exists() and parent.samefile(folder) for parent in parents):
            raise PawlakError(f"{path} would become part of the input {folder}. Write elsewhere.")
    # A folder's parts may be links to files outside it, and 0 is standard input.
    parts = (part for folder in folders for part in folder.rglob("*"))
    files: list[Path | int] = [0, *filter(None, inputs), *parts]
    if path.exists() and any(_is_same(path, file) for file in files):
        raise PawlakError(f"{path} is the input, which is never overwritten. Use a new name.")


def _is_same(path: Path, other: Path | int) -> bool:
    with suppress(OSError):
        return os.path.samestat(path.stat(), os.stat(other))  # noqa: PTH116
    return False


@contextmanager
def replacing(target: str | os.PathLike[str], *inputs: Path | None) -> Iterator[Path]:
    """Yield a temporary file that replaces `target` if the block ends without an error.

    Raise PawlakError if the target is one of the `inputs` or cannot be written.
    """
    path = Path(target).expanduser()
    try:
        check_target(path, *inputs)
        final = path.resolve()
        # Beside the target and not in a private folder, whose rights Windows would pass on.
        draft = final.with_name(f".pawlak-{secrets.token_hex(8)}")
        with _cleanup_on_stop_signals():
            try:
                draft.touch(0o600 if final.exists() else 0o666, exist_ok=False)
                yield draft
                if final.exists():
                    shutil.copymode(final, draft)
                draft.replace(final)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        reason = error.strerror or error
        raise PawlakError(f"Cannot write {path}: {reason}. Nothing was changed.") from error


@contextmanager
def _cleanup_on_stop_signals() -> Iterator[None]:
    """Let `finally` blocks run before SIGTERM or SIGHUP ends the process."""
    received: list[int] = []

    def unwind(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:
            raise SystemExit(128 + number)

    is_main = threading.current_thread() is threading.main_thread()
    fatal = [each for each in STOP_SIGNALS if is_main and signal.getsignal(each) == signal.SIG_DFL]
    try:
        for number in fatal:
            signal.signal(number, unwind)
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
