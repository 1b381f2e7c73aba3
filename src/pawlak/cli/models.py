"""The commands `rules` and `tree`."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

import pawlak
from pawlak import choices, progress
from pawlak.cli.options import Json, Precision, Preserve, Verbatim, split_names
from pawlak.cli.output import Formats, output_flag
from pawlak.cli.running import show, show_exactly, show_json
from pawlak.cli.table_options import GivenTable

Attributes = Annotated[
    list[str] | None,
    typer.Option(help="The columns to use, or all. Exact models use a reduct.", metavar="A,B"),
]


RulesOutput = Annotated[
    Path | None,
    output_flag("Save the model (.json), its SQL (.sql), its text (.txt) or its rules as a table."),
    Formats((".json", ".sql", ".txt")),
]
TreeOutput = Annotated[
    Path | None,
    output_flag("Save the model (.json), its SQL (.sql), its text (.txt) or its graph (.dot)."),
    Formats((".json", ".sql", ".txt", ".dot"), tables=False),
]


@dataclass(frozen=True)
class ModelDisplay:
    """The options for printing and saving a model."""

    top: Annotated[int, typer.Option(min=1, help="How many rules or nodes to show.")] = 40
    json: Json = False
    sql: Annotated[bool, typer.Option("--sql", help="Print the model as SQL.")] = False
    dialect: Annotated[choices.Dialect, typer.Option(help="Which SQL to write.")] = "standard"
    verbatim: Verbatim = False

    def __post_init__(self) -> None:
        if self.json and self.sql:
            raise pawlak.PawlakError("Give only one of --json and --sql.")

    def save(self, model: Any, path: Path) -> None:
        """Write the model in the form that the path's ending asks for."""
        from pawlak.formats.output import replacing
        from pawlak.formats.writing import write_table

        texts: dict[str, Callable[[], str]] = {
            ".sql": lambda: model.to_sql(self.dialect),
            ".txt": lambda: model.to_text(),
            ".dot": lambda: model.to_dot().rstrip(),
        }
        if (ending := path.suffix.lower()) == ".json":
            model.save(path)
        elif ending in texts:
            with replacing(path) as draft:
                draft.write_text(texts[ending]() + "\n", "utf-8", "backslashreplace")
        else:
            write_table(model.to_frame("pyarrow").to_reader(), path, verbatim=self.verbatim)
        progress.announce(f"Wrote {path}")

    def show(self, table: Any, model: Any, as_record: Any, as_text: Any) -> None:
        """Print the model as SQL, or through one of its two views."""
        if self.sql:
            show_exactly(model.to_sql(self.dialect))
        elif self.json:
            show_json(as_record(table, model))
        else:
            show(as_text(table, model, self.top))


def _chosen(attributes: list[str] | None, table: Any) -> Any:
    if attributes == ["all"] and "all" not in table.source.names:
        return "all"
    return split_names(attributes, table.source.names) if attributes else None


def _costs(given: list[str] | None) -> Any:
    """`class_weight` from words such as `yes=5` and `yes=5,no=2`. A class may hold , and =."""
    if not given or given == ["balanced"]:
        return "balanced" if given else None
    pair = re.compile(r"(.+?)=(\d*\.?\d+)(?:,|$)")
    if wrong := [text for text in given if pair.sub("", text) or not text]:
        raise pawlak.PawlakError(
            f"--class-weight cannot be {wrong[0]!r}. Give balanced, or a class and a cost: yes=5"
        )
    return {label: float(cost) for text in given for label, cost in pair.findall(text)}


@dataclass(frozen=True)
class RuleOptions:
    """The options of `pawlak.rules`."""

    method: Annotated[
        choices.RuleMethod | None,
        typer.Option(help="By default compact, or value-reduction for a small or clean table."),
    ] = None
    attributes: Attributes = None
    target: Annotated[
        str | None, typer.Option(help="Give rules for this class alone.", metavar="CLASS")
    ] = None
    class_weight: Annotated[
        list[str] | None,
        typer.Option(help="The cost of missing a class, or balanced.", metavar="CLASS=COST"),
    ] = None
    max_rules: Annotated[int | None, typer.Option(help="The most rules, with the default.")] = None
    preserve: Preserve = "positive-region"
    precision: Precision = None
    time_limit: Annotated[
        float | None, typer.Option(help="How long to search (all).", metavar="SECONDS")
    ] = None
    max_length: Annotated[int | None, typer.Option(help="The most conditions in a rule.")] = None
    min_support: Annotated[int, typer.Option(help="The fewest rows that a rule gets right.")] = 1
    min_confidence: Annotated[float, typer.Option(help="The least confidence, 0 to 1.")] = 0.0
    hierarchy: Annotated[
        Path | None, typer.Option(help="A CSV of attribute, value and parent, for general rules.")
    ] = None

    def keywords(self, table: Any) -> dict[str, Any]:
        """The keyword arguments of `pawlak.rules` for this table."""
        attributes, costs = _chosen(self.attributes, table), _costs(self.class_weight)
        return vars(self) | {"attributes": attributes, "class_weight": costs}


@dataclass(frozen=True)
class TreeOptions:
    """The options of `pawlak.tree`."""

    method: Annotated[
        choices.TreeMethod | None,
        typer.Option(help="By default binary and pruned, or segment for a small or clean table."),
    ] = None
    attributes: Attributes = None
    preserve: Preserve = "positive-region"
    max_depth: Annotated[int | None, typer.Option(help="The most branches to a leaf.")] = None
    min_split: Annotated[int, typer.Option(help="Split no node with fewer rows.")] = 2
    pruning: Annotated[
        float | None, typer.Option(help="How hard to prune: 0 is not at all, 1 is usual.")
    ] = None

    def keywords(self, table: Any) -> dict[str, Any]:
        """The keyword arguments of `pawlak.tree` for this table."""
        return vars(self) | {"attributes": _chosen(self.attributes, table)}


def rules(
    given: GivenTable, display: ModelDisplay, options: RuleOptions, output: RulesOutput = None
) -> None:
    """Induce IF-THEN rules."""
    from pawlak.views import models

    table = given.open()
    found = pawlak.rules(table, **options.keywords(table))
    if output:
        display.save(found, output)
    display.show(table, found, models.rules_record, models.rules_listing)


def tree(
    given: GivenTable, display: ModelDisplay, options: TreeOptions, output: TreeOutput = None
) -> None:
    """Grow a decision tree."""
    from pawlak.views import models

    table = given.open()
    found = pawlak.tree(table, **options.keywords(table))
    if output:
        display.save(found, output)
    display.show(table, found, models.tree_record, models.tree_listing)
