"""The options for reading a file and for taking its columns, each declared once.

The keyword arguments of `read` and `DecisionTable`, their help and the command line's flags all
come from these two classes. No numeric library is imported, so that `--help` is quick.
"""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import Field, dataclass, field, fields
from typing import Any, Literal, Self, TypeAlias, TypeVar, get_args, get_origin

from pawlak.choices import Binning, GivenRole, Missing
from pawlak.errors import PawlakError, require_choice, require_count, require_number

Documented = TypeVar("Documented", bound=Callable[..., Any])

RelationName: TypeAlias = Literal["equality", "neighborhood", "fuzzy", "dominance"]
Metric: TypeAlias = Literal["chebyshev", "euclidean"]

DEFAULT_RADIUS = 0.1
# The relation that each of these options belongs to.
RELATION_OF_OPTION = {
    "radius": "neighborhood",
    "metric": "neighborhood",
    "gain": "dominance",
    "cost": "dominance",
    "inconsistency": "dominance",
}
# As a separator, one blank stands for runs of blanks.
BLANKS = " "
SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": BLANKS}
MAX_LISTED_ROWS = 1_000_000
MAX_BINS = 10_000


def _option(
    default: Any,
    accepts: str,
    description: str,
    metavar: str | None = None,
    check: Callable[[str, Any], Any] = lambda name, value: value,
) -> Any:
    """Declare an option. `check` refuses a bad value, and gives a good one in its stored form."""
    about = {"accepts": accepts, "description": description, "metavar": metavar, "check": check}
    return field(default=default, metadata=about)


def _choice(choices: Any) -> Callable[[str, Any], Any]:
    """A check that a value is one of a `Literal`'s or a tuple's choices."""

    def check(name: str, value: Any) -> Any:
        require_choice(
            name, value, get_args(choices) if get_origin(choices) is Literal else choices
        )
        return value

    return check


def _encoding(_: str, encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, TypeError, ValueError) as error:
        raise PawlakError(
            f"There is no encoding {encoding!r}. Name one such as utf-8, cp1252 or gb18030."
        ) from error
    return encoding


def _separator(_: str, given: object) -> str:
    separator = "\t" if given == r"\t" else SEPARATORS.get(str(given), str(given))
    if not re.fullmatch(r"[\t !#-&(-~]", separator):
        raise PawlakError(
            f"separator cannot be {given!r}. Give one character, or: {', '.join(SEPARATORS)}."
        )
    return separator


def _header(_: str, given: object) -> bool:
    if not isinstance(given, bool):
        raise PawlakError("header must be True or False. Pass over rows with skip_rows.")
    return given


def _items(given: Any) -> list[Any]:
    """The items of a list, or of one or more comma-separated texts."""
    listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    split = (item.split(",") if isinstance(item, str) else [item] for item in listed)
    return [item for items in split for item in items if item != ""]


def _variables(_: str, given: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(str(name).strip() for name in _items(given)))


def _columns(_: str, given: Any) -> tuple[Any, ...]:
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def _row_numbers(name: str, given: Any) -> frozenset[int]:
    numbers: set[int] = set()
    for part in _items(given):
        span = re.fullmatch(r"([1-9]\d{0,9})(?:-(\d{1,10}))?", str(part).strip())
        rows = range(int(span[1]), int(span[2] or span[1]) + 1) if span else range(0)
        if not rows or len(numbers) + len(rows) > MAX_LISTED_ROWS:
            raise PawlakError(
                f"{name} cannot hold {part!r}. Give row numbers from 1, such as 2,57,60-62, "
                f"and at most {MAX_LISTED_ROWS:,} of them."
            )
        numbers.update(rows)
    return frozenset(numbers)


def _by_column(name: str, given: Any) -> Any:
    if not isinstance(given, Mapping):
        raise PawlakError(f"{name} must be a dict with column names as its keys.")
    return given


def _roles(name: str, given: Any) -> Any:
    for column, role in _by_column(name, given).items():
        require_choice(f"The role of {column!r}", role, get_args(GivenRole))
    return given


def _levels(name: str, given: Any) -> dict[Any, list[Any]]:
    for column, levels in _by_column(name, given).items():
        if isinstance(levels, str | set | frozenset) or not isinstance(levels, Iterable):
            raise PawlakError(f"The levels of {column!r} must be a list, from lowest to highest.")
    return {column: list(levels) for column, levels in given.items()}


@dataclass(frozen=True)
class _Options:
    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Check keyword arguments. One that is None keeps its default."""
        checks = {each.name: each.metadata["check"] for each in fields(cls)}
        if unknown := [name for name in given if name not in checks]:
            raise PawlakError(
                f"There is no option {unknown[0]!r}. The help of read and DecisionTable lists them."
            )
        return cls(**{name: checks[name](name, v) for name, v in given.items() if v is not None})


@dataclass(frozen=True)
class FileOptions(_Options):
    """How to read a file. An option that is not given is inferred from the file's content."""

    sheet: str | int | None = _option(
        None, "str or int", "A workbook's sheet, by name or number from 1.", "NAME"
    )
    variables: tuple[str, ...] = _option(
        (), "list of str", "A MATLAB file's matrix, then any labels.", "X,Y", _variables
    )
    encoding: str | None = _option(
        None, "str", "The text's encoding, such as cp1252.", "NAME", _encoding
    )
    separator: str | None = _option(
        None, "str", "What separates cells: a character, tab or space.", "C", _separator
    )
    decimal: str | None = _option(
        None, "str", "The decimal mark: a point or a comma.", "C", _choice((".", ","))
    )
    header: bool | None = _option(
        None, "bool", "Whether the first row names the columns.", check=_header
    )
    skip_rows: frozenset[int] = _option(
        frozenset(), "int, list or str", "Rows to leave out, as in 2,57-60.", "ROWS", _row_numbers
    )
    keep_rows: frozenset[int] = _option(
        frozenset(), "int, list or str", "Rows that look odd but are data.", "ROWS", _row_numbers
    )
    memory: int | str | None = _option(
        None,
        "int or str",
        "The most memory to use, such as 600MB. By default, 80% of what is free.",
        "SIZE",
    )

    def refuse(self, kind: str, *names: str) -> None:
        """Raise if one of these options was given, since it does not apply to this kind of file."""
        for name in names:
            if name != "memory" and getattr(self, name) != getattr(FileOptions, name):
                raise PawlakError(f"{name} does not apply to {kind}. Leave the option out.")


@dataclass(frozen=True)
class TableOptions(_Options):
    """How to turn named columns into a decision table."""

    as_is: bool = _option(
        False, "bool", "Take every cell as a symbol: clean, bin and set aside nothing."
    )
    roles: Mapping[Any, GivenRole] | None = _option(
        None,
        "dict",
        "Make a column category, ordinal, continuous or ignore.",
        "COLUMN=ROLE",
        _roles,
    )
    levels: Mapping[Any, list[Any]] | None = _option(
        None, "dict of lists", "An ordinal column's values, lowest first.", "COLUMN=A,B", _levels
    )
    weight: Any = _option(
        None, "column or array", "The column that says how often each row counts.", "COLUMN"
    )
    bins: Binning = _option("auto", "str", "How to bin continuous columns.", None, _choice(Binning))
    n_bins: int = _option(
        4,
        "int",
        "How many bins of equal width or frequency.",
        "N",
        lambda name, value: require_count(name, value, 2, MAX_BINS),
    )
    cuts: Mapping[Any, Any] | None = _option(
        None, "dict of lists", "Bin a column at these values.", "COLUMN=A,B", _by_column
    )
    missing: Missing | None = _option(
        None,
        "str",
        "What a missing cell means: a value of its own (the default, except in LERS files), drop "
        "its row, any value, or a lost value.",
        check=_choice(Missing),
    )
    relation: RelationName = _option(
        "equality",
        "str",
        "How rows are compared: by equal values and bins, or with no bins, as neighbours within a "
        "radius, by degrees of similarity, or by which is better.",
        check=_choice(RelationName),
    )
    radius: float | None = _option(
        None,
        "float",
        f"How far apart neighbours may be, as a share of each column's range. {DEFAULT_RADIUS} by "
        "default.",
        "SHARE",
        require_number,
    )
    metric: Metric | None = _option(
        None,
        "str",
        "The distance between neighbours: their largest gap (the default), or the straight line.",
        check=_choice(Metric),
    )
    gain: tuple[Any, ...] = _option(
        (), "list of columns", "For dominance, columns in which higher is better.", "A,B", _columns
    )
    cost: tuple[Any, ...] = _option(
        (), "list of columns", "For dominance, columns in which lower is better.", "A,B", _columns
    )
    inconsistency: float | None = _option(
        None,
        "float",
        "For dominance, the share of the rows outside a union that may contradict a row or a rule.",
        "SHARE",
        require_number,
    )
    date_format: str | None = _option(
        None, "str", "How dates are written, such as %d/%m/%Y.", "FORMAT"
    )
    sample_size: int = _option(
        100_000,
        "int",
        "For Spark, how many rows the driver fetches at a time.",
        check=lambda name, value: require_count(name, value, 10, 10**7),
    )

    def __post_init__(self) -> None:
        for name, relation in RELATION_OF_OPTION.items():
            if getattr(self, name) not in (None, ()) and self.relation != relation:
                raise PawlakError(
                    f"{name} belongs to another relation than {self.relation}. Leave it out, or "
                    f"use --relation {relation}"
                )
        if self.relation == "dominance" and self.missing in ("any", "lost"):
            raise PawlakError(
                f"Dominance does not take missing={self.missing}. Use --missing drop, or "
                "--missing value to compare a missing cell only with another."
            )


def documents_options(*groups: type[_Options]) -> Callable[[Documented], Documented]:
    """Make `help` show these options in place of `**options`, for a function or a class.

    They are added to the signature, and described where the docstring says `{options}`.
    """
    options = [each for group in groups for each in fields(group)]

    def decorate(documented: Documented) -> Documented:
        function: Any = documented.__init__ if isinstance(documented, type) else documented  # type: ignore[misc]
        signature, keyword = inspect.signature(function), inspect.Parameter.KEYWORD_ONLY
        own = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
        added = [inspect.Parameter(o.name, keyword, default=_shown_default(o)) for o in options]
        function.__signature__ = signature.replace(parameters=own + added)
        entries = "\n".join(map(_docstring_entry, options))
        documented.__doc__ = (inspect.getdoc(documented) or "").replace("{options}", entries)
        return documented

    return decorate


def _shown_default(option: "Field[Any]") -> Any:
    return None if option.default in ((), frozenset()) else option.default


def _docstring_entry(option: "Field[Any]") -> str:
    """An option as an entry under Parameters in a NumPy-style docstring."""
    accepts = option.metadata["accepts"]
    for annotation in (option.type, *get_args(option.type)):
        if get_origin(annotation) is Literal:
            accepts = "{" + ", ".join(f'"{choice}"' for choice in get_args(annotation)) + "}"
    default = _shown_default(option)
    ending = "optional" if default is None else f"default {default!r}".replace("'", '"')
    description = textwrap.indent(textwrap.fill(option.metadata["description"], 80), "    ")
    return f"{option.name} : {accepts}, {ending}\n{description}"
