"""The file and table options of `pawlak.options`, as the flags of a command."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import Field, fields, replace
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self, get_args, get_origin

import typer

from pawlak.choices import Binning, Missing
from pawlak.cli.options import by_column, split_names
from pawlak.errors import PawlakError
from pawlak.options import FileOptions, Metric, RelationName, TableOptions

if TYPE_CHECKING:
    from pawlak.data.source import Source
    from pawlak.models.model import Model
    from pawlak.table.decision_table import DecisionTable

FILE = typer.Argument(help="The table, or - for standard input.", metavar="FILE", readable=False)
DECISION = typer.Option(
    "-d",
    "--decision",
    help="The column or columns to explain, by name or from 1. The last by default.",
    metavar="COLUMN",
)
NO_DECISION = typer.Option("--no-decision", help="Look for minimal keys instead.")
_TYPES_THAT_TYPER_PARSES = (
    bool,
    int,
    float | None,
    Binning,
    RelationName,
    Missing | None,
    Metric | None,
)


def _parameter(name: str, kind: Any, flag: Any, default: Any = Parameter.empty) -> Parameter:
    return Parameter(
        name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, flag]
    )


def _is_by_column(option: "Field[Any]") -> bool:
    return any(get_origin(each) is Mapping for each in get_args(option.type))


def _flag(option: "Field[Any]") -> Parameter:
    """An option that holds several values may be repeated, and any other is one word."""
    flag, kind, default = f"--{option.name.replace('_', '-')}", option.type, option.default
    if kind == bool | None:
        flag += f"/--no-{flag[2:]}"
    elif kind not in _TYPES_THAT_TYPER_PARSES:
        is_several = get_origin(kind) in (tuple, frozenset) or _is_by_column(option)
        kind, default = list[str] | None if is_several else str | None, None
    about = typer.Option(
        flag, help=option.metadata["description"], metavar=option.metadata["metavar"]
    )
    return _parameter(option.name, kind, about, default)


class GivenFile:
    """A file, and the options for reading it as they were typed."""

    parameters = (_parameter("file", Path, FILE), *map(_flag, fields(FileOptions)))

    def __init__(self, file: Path, **typed: Any) -> None:
        self.file, self._typed = file, typed

    def for_file(self, file: Path) -> Self:
        """Another file, with the same options."""
        return type(self)(file, **self._typed)

    def read(self) -> "Source":
        """The file's columns."""
        from pawlak.formats.reading import read_source

        return read_source(
            self.file, **{each.name: self._typed[each.name] for each in fields(FileOptions)}
        )

    def flags(self, *, without: Collection[str] = ()) -> Iterator[str]:
        """The options that were given, as flags to type again."""
        for parameter in self.parameters[1:]:
            flag, value = parameter.name.replace("_", "-"), self._typed[parameter.name]
            if value == parameter.default or parameter.name in without:
                continue
            if isinstance(value, bool):
                yield f"--{flag}" if value else f"--no-{flag}"
            else:
                yield from (
                    f"--{flag}={v}" for v in (value if isinstance(value, list) else [value])
                )


# The command has no Spark, and so no use for `sample_size`.
_TABLE_OPTIONS = [each for each in fields(TableOptions) if each.name != "sample_size"]


class GivenTable(GivenFile):
    """A file, and the options for making a decision table of it."""

    parameters = (
        *GivenFile.parameters,
        _parameter("decision", list[str] | None, DECISION, None),
        _parameter("no_decision", bool, NO_DECISION, False),
        *map(_flag, _TABLE_OPTIONS),
    )

    def open(self, source: "Source | None" = None) -> "DecisionTable":
        """The table. The file is read, unless its columns are given."""
        from pawlak.data.prepared_table import Decision, Default
        from pawlak.table.decision_table import DecisionTable

        named, no_decision = self._typed["decision"], self._typed["no_decision"]
        if named and no_decision:
            raise PawlakError("--decision and --no-decision contradict each other. Give one.")
        source = source or self.read()
        decision: Decision = None if no_decision else Default.LAST_COLUMN
        if named:
            decision = split_names(named, source.names) or named
        options = {each.name: self._typed[each.name] for each in _TABLE_OPTIONS}
        for name in (each.name for each in filter(_is_by_column, _TABLE_OPTIONS)):
            options[name] = by_column(name, options[name], source.names)
            if name != "roles":
                options[name] = {column: text.split(",") for column, text in options[name].items()}
        for name in ("gain", "cost"):
            options[name] = split_names(options[name], source.names) or None
        return DecisionTable(source, decision, **options)

    def open_for(self, model: "Model") -> "DecisionTable":
        """The table, whose decision is by default that of a saved model."""
        return self.open(replace(self.read(), decision=model.schema.decision))
