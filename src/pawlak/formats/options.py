"""What a user can say about a file whose content does not settle it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self, TypeAlias, TypedDict

from pawlak.data.source import listed_names
from pawlak.errors import PawlakError, require_choice

# Row numbers as a spreadsheet shows them: 57, [2, 57] or "2,57,60-62".
Rows: TypeAlias = int | str | Iterable[int]

BLANKS = " "
SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": BLANKS}
MAX_LISTED_ROWS = 1_000_000


class FileOptions(TypedDict, total=False):
    """The keyword options for reading a file."""

    encoding: str | None
    separator: str | None
    decimal: str | None
    header: bool | None
    skip_rows: Rows | None
    keep_rows: Rows | None
    sheet: str | int | None
    variables: str | Iterable[str] | None
    memory: int | str | None


@dataclass(frozen=True)
class Hints:
    """The file options, checked. None leaves a matter to the content."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_rows: frozenset[int] = frozenset()
    keep_rows: frozenset[int] = frozenset()
    sheet: str | int | None = None
    variables: tuple[str, ...] = ()

    @classmethod
    def of(cls, options: FileOptions) -> Self:
        """Check the options."""
        given: dict[str, Any] = {k: v for k, v in options.items() if v is not None}
        given.pop("memory", None)  # It is no hint about the content.
        if "encoding" in given:
            _check_encoding(given["encoding"])
        if "separator" in given:
            given["separator"] = _separator(given["separator"])
        if "decimal" in given:
            require_choice("decimal", given["decimal"], (".", ","))
        if not isinstance(given.get("header", True), bool):
            raise PawlakError("header must be True or False. Pass over rows with skip_rows.")
        if "variables" in given:
            listed = given["variables"]
            names = listed.split(",") if isinstance(listed, str) else listed_names(listed)
            given["variables"] = tuple(dict.fromkeys(str(name).strip() for name in names))
        for name in given.keys() & {"skip_rows", "keep_rows"}:
            given[name] = _row_numbers(name, given[name])
        return cls(**given)

    def refuse(self, kind: str, *names: str) -> None:
        """Refuse those of these options that were given."""
        for name in names:
            if getattr(self, name) != getattr(Hints, name):
                raise PawlakError(f"{name} does not apply to {kind}. Leave the option out.")


def _check_encoding(name: str) -> None:
    try:
        "a".encode(name)
    except (LookupError, TypeError, ValueError) as error:
        raise PawlakError(
            f"There is no encoding {name!r}. Name one such as utf-8, cp1252 or gb18030."
        ) from error


def _separator(given: object) -> str:
    separator = "\t" if given == r"\t" else SEPARATORS.get(str(given), str(given))
    if not re.fullmatch(r"[\t !#-&(-~]", separator):
        raise PawlakError(
            f"separator cannot be {given!r}. Give one character, or: {', '.join(SEPARATORS)}."
        )
    return separator


def _row_numbers(option: str, given: Rows) -> frozenset[int]:
    numbers: set[int] = set()
    listed = filter(None, given.split(",")) if isinstance(given, str) else given
    for part in listed if isinstance(listed, Iterable) else [listed]:
        span = re.fullmatch(r"([1-9]\d{0,9})(?:-(\d{1,10}))?", str(part).strip())
        rows = range(int(span[1]), int(span[2] or span[1]) + 1) if span else range(0)
        if not rows or len(numbers) + len(rows) > MAX_LISTED_ROWS:
            raise PawlakError(
                f"{option} cannot hold {part!r}. Give row numbers from 1, such as 2,57,60-62, "
                f"and at most {MAX_LISTED_ROWS:,} of them."
            )
        numbers.update(rows)
    return frozenset(numbers)
