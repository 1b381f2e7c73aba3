"""Options that several commands share."""

from collections.abc import Collection
from typing import Annotated, Any

import typer

from pawlak import choices
from pawlak.errors import PawlakError

Preserve = Annotated[
    choices.Preserve, typer.Option(help="What a reduct must keep on an inconsistent table.")
]
Precision = Annotated[
    float | None,
    typer.Option(help="The share of a class that makes its decision certain.", metavar="SHARE"),
]
Explain = Annotated[
    bool, typer.Option("--explain", help="Show two rows that prove each attribute is needed.")
]
Require = Annotated[
    list[str] | None, typer.Option(help="Columns to keep, needed or not.", metavar="A,B")
]
Exclude = Annotated[list[str] | None, typer.Option(help="Columns to leave out.", metavar="A,B")]
Seed = Annotated[int, typer.Option(help="The seed of every random choice.", metavar="N")]
Verbatim = Annotated[
    bool, typer.Option("--verbatim", help="In CSV, put no apostrophe before text such as =1+1.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, for programs.")]


def split_names(given: list[str] | None, known: Collection[object]) -> list[str]:
    """Column names, given one by one or with commas. Commas within a name are left alone."""
    real = set(map(str, known))
    parts = ([text] if text in real else map(str.strip, text.split(",")) for text in given or [])
    return [name for names in parts for name in names if name or name in real]


def by_column(option: str, given: list[str] | None, known: Collection[object]) -> dict[str, Any]:
    """Settings typed as COLUMN=VALUE, or for several columns as A,B=VALUE or A=VALUE,B=VALUE."""
    settings: dict[str, Any] = {}
    for text in given or []:
        one_each = text.count("=") == text.count(",") + 1
        for setting in text.split(",") if one_each else [text]:
            names, _, value = setting.rpartition("=")
            if not names:
                raise PawlakError(f"--{option} cannot be {text!r}. Write it as COLUMN=VALUE.")
            settings |= dict.fromkeys(split_names([names], known), value.strip())
    return settings


def number_or_text(text: str) -> Any:
    """A number if the text is one. The library says what is wrong with any other text."""
    try:
        return float(text)
    except ValueError:
        return text
