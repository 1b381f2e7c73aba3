"""The options that say how to read a file."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from pawlak.table.source import Source


@dataclass(frozen=True)
class FileOptions:
    """A file, and whatever its content cannot settle."""

    file: Annotated[Path, typer.Argument(help="The table.", metavar="FILE", readable=False)]

    def read(self) -> "Source":
        """The file's columns."""
        from pawlak.formats.reading import read_source

        return read_source(self.file)
