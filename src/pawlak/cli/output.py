"""The option `-o`. `running.command` checks it for every command, before any work."""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import typer

from pawlak.errors import PawlakError


class Formats(NamedTuple):
    """What a command can write: files with these endings, and perhaps any format of table.

    It goes in the annotation of the parameter `output`. Without it, any ending will do.
    """

    endings: tuple[str, ...] = ()
    tables: bool = True


TABLE, TABLE_OR_LATEX = Formats(), Formats((".tex",))


def output_flag(about: str) -> Any:
    """The flag, with its help."""
    return typer.Option("-o", "--output", help=about)


def check_output(options: dict[str, Any], annotation: Any) -> None:
    """Refuse an output that cannot be written, or that any other option names as an input."""
    from pawlak.formats.output import check_target
    from pawlak.formats.writing import WRITERS, writer_for

    path = options["output"]
    others = (value for name, value in options.items() if name != "output")
    words = (word for value in others for word in (value if isinstance(value, list) else [value]))
    check_target(path, *(word for word in words if isinstance(word, Path)))
    formats = next((each for each in annotation.__metadata__ if isinstance(each, Formats)), None)
    if formats is None or path.suffix.lower() in formats.endings:
        return
    if formats.tables:
        with suppress(PawlakError):
            writer_for(path)
            return
    endings = ", ".join([*formats.endings, *(WRITERS if formats.tables else ())])
    raise PawlakError(f"Cannot tell which format {path} should have. End it in: {endings}.")
