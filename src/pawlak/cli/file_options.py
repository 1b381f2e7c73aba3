"""The options that say how to read a file."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from pawlak.data.source import Source


@dataclass(frozen=True)
class FileOptions:
    """A file, and whatever its content cannot settle."""

    file: Annotated[
        Path,
        typer.Argument(help="The table, or - for standard input.", metavar="FILE", readable=False),
    ]
    sheet: Annotated[
        str | None, typer.Option(help="A workbook's sheet, by name or from 1.", metavar="NAME")
    ] = None
    variables: Annotated[
        str | None, typer.Option(help="A MATLAB file's matrix, then any labels.", metavar="X,Y")
    ] = None
    encoding: Annotated[
        str | None, typer.Option(help="The text's encoding, such as cp1252.", metavar="NAME")
    ] = None
    separator: Annotated[
        str | None, typer.Option(help="What parts cells: a character, tab or space.", metavar="C")
    ] = None
    decimal: Annotated[
        str | None, typer.Option(help="The decimal mark: a point or a comma.", metavar="C")
    ] = None
    header: Annotated[
        bool | None,
        typer.Option("--header/--no-header", help="Whether the first row names the columns."),
    ] = None
    skip_rows: Annotated[
        list[str] | None, typer.Option(help="Rows to leave out, as in 2,57-60.", metavar="ROWS")
    ] = None
    keep_rows: Annotated[
        list[str] | None, typer.Option(help="Rows that look odd but are data.", metavar="ROWS")
    ] = None
    memory: Annotated[
        str | None,
        typer.Option(
            help="The most memory to use, such as 600MB. What is free by default.", metavar="SIZE"
        ),
    ] = None

    def read(self) -> "Source":
        """The file's columns."""
        from pawlak.formats.reading import read_source

        return read_source(
            self.file,
            memory=self.memory,
            sheet=self.sheet,
            variables=self.variables,
            encoding=self.encoding,
            separator=self.separator,
            decimal=self.decimal,
            header=self.header,
            skip_rows=",".join(self.skip_rows) if self.skip_rows else None,
            keep_rows=",".join(self.keep_rows) if self.keep_rows else None,
        )
