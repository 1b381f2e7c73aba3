"""Options that several commands share."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pawlak import choices
from pawlak.cli.file_options import FileOptions
from pawlak.errors import PawlakError

if TYPE_CHECKING:
    from pawlak.data.source import Source
    from pawlak.table.decision_table import DecisionTable


Preserve = Annotated[
    choices.Preserve, typer.Option(help="What a reduct must keep on an inconsistent table.")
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
    """Column names, given one by one or with commas. A real name's own commas are left alone."""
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


@dataclass(frozen=True)
class TableOptions(FileOptions):
    """How to turn a file into a decision table."""

    decision: Annotated[
        list[str] | None,
        typer.Option(
            "-d",
            "--decision",
            help="The column or columns to explain, by name or from 1. The last by default.",
            metavar="COLUMN",
        ),
    ] = None
    no_decision: Annotated[
        bool,
        typer.Option("--no-decision", help="Look for minimal keys instead."),
    ] = False
    as_is: Annotated[bool, typer.Option("--as-is", help="Take every cell as a symbol.")] = False

    roles: Annotated[
        list[str] | None,
        typer.Option(help="Make a column category, continuous or ignore.", metavar="COLUMN=ROLE"),
    ] = None
    bins: Annotated[choices.Binning, typer.Option(help="How to bin continuous columns.")] = "auto"
    n_bins: Annotated[
        int, typer.Option(help="How many bins of equal width or frequency.", metavar="N")
    ] = 4
    cuts: Annotated[
        list[str] | None, typer.Option(help="Bin a column at these values.", metavar="COLUMN=A,B")
    ] = None
    missing: Annotated[
        choices.Missing, typer.Option(help="Keep a missing cell as a value, or drop its row.")
    ] = "value"
    date_format: Annotated[
        str | None, typer.Option(help="How dates are written, such as %d/%m/%Y.", metavar="FORMAT")
    ] = None

    def open(self, source: "Source | None" = None) -> "DecisionTable":
        """Read the file, unless its columns are given."""
        from pawlak.table.decision_table import Decision, DecisionTable, Default

        if self.decision and self.no_decision:
            raise PawlakError("--decision and --no-decision contradict each other. Give one.")
        source = source or self.read()
        decision: Decision = None if self.no_decision else Default.LAST_COLUMN
        if self.decision:
            decision = split_names(self.decision, source.names) or self.decision
        cuts = by_column("cuts", self.cuts, source.names)
        return DecisionTable(
            source,
            decision,
            as_is=self.as_is,
            roles=by_column("roles", self.roles, source.names),
            bins=self.bins,
            n_bins=self.n_bins,
            cuts={name: text.split(",") for name, text in cuts.items()},
            missing=self.missing,
            date_format=self.date_format,
        )
