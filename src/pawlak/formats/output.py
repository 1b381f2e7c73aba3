"""Writing a file so that it appears whole or not at all, and never replaces the input."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pawlak.errors import PawlakError


def check_target(path: Path, *inputs: Path | None) -> None:
    """Refuse a path that cannot, or must not, be written."""
    if not path.parent.is_dir():
        raise PawlakError(f"There is no folder {path.parent}. Make it, or write elsewhere.")
    if path.exists() and not path.is_file():
        raise PawlakError(f"{path} is not a plain file. Name a file to write.")
    for given in inputs:
        if given and given.exists() and path.exists() and path.samefile(given):
            raise PawlakError(f"{path} is the input, which is never overwritten. Use a new name.")


@contextmanager
def replacing(target: str | os.PathLike[str], *inputs: Path | None) -> Iterator[Path]:
    """Give a private path to write to, which takes the target's place if all goes well."""
    path = Path(target).expanduser()
    try:
        check_target(path, *inputs)
        final = path.resolve()
        with tempfile.TemporaryDirectory(prefix=".pawlak-", dir=final.parent) as folder:
            draft = Path(folder) / path.name
            yield draft
            if final.exists():
                shutil.copymode(final, draft)
            draft.replace(final)
    except OSError as error:
        reason = error.strerror or error
        raise PawlakError(f"Cannot write {path}: {reason}. Nothing was changed.") from error
