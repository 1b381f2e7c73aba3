"""The commands `reduce`, `core`, `check` and `describe`."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import pawlak
from pawlak import choices, progress
from pawlak.cli.options import (
    Exclude,
    Explain,
    Json,
    Precision,
    Preserve,
    Require,
    Seed,
    Verbatim,
    by_column,
    number_or_text,
    split_names,
)
from pawlak.cli.output import TABLE, output_flag
from pawlak.cli.running import show, show_json
from pawlak.cli.table_options import GivenTable


def reduce(
    given: GivenTable,
    method: Annotated[choices.Method, typer.Option(help="How to choose the reduct.")] = "greedy",
    preserve: Preserve = "positive-region",
    precision: Precision = None,
    require: Require = None,
    exclude: Exclude = None,
    order: Annotated[
        list[str] | None,
        typer.Option(help="Preferred columns, best first (segment-sig, ordered).", metavar="A,B"),
    ] = None,
    min_significance: Annotated[
        float | None,
        typer.Option(help="Add no attribute that gains fewer rows, or below 1 a smaller share."),
    ] = None,
    trace: Annotated[bool, typer.Option("--trace", help="Show each step (segment-sig).")] = False,
    costs: Annotated[
        list[str] | None,
        typer.Option(help="What a column costs, if not 1 (shortest).", metavar="COLUMN=COST"),
    ] = None,
    time_limit: Annotated[
        float | None, typer.Option(help="How long to search: 10 (shortest).", metavar="SECONDS")
    ] = None,
    epsilon: Annotated[
        str | None,
        typer.Option(help="The share of quality that may be lost, or auto.", metavar="SHARE"),
    ] = None,
    measure: Annotated[
        choices.Measure | None, typer.Option(help="The quality that epsilon is a share of.")
    ] = None,
    seed: Seed = 0,
    explain: Explain = False,
    json: Json = False,
    output: Annotated[
        Path | None, output_flag("Write the reduced table to this file."), TABLE
    ] = None,
    verbatim: Verbatim = False,
) -> None:
    """Find the core, and a reduct: a few columns that decide as well as all of them."""
    from pawlak.analysis.arguments import expect_greedy
    from pawlak.views import records, text
    from pawlak.views.trace_text import trace_text

    source = given.read()
    if method == "greedy":
        expect_greedy(source)  # Opening the table already compiles other kernels.
    table = given.open(source)
    priced = by_column("costs", costs, table.source.names)
    reduct = pawlak.reduct(
        table,
        method,
        preserve=preserve,
        precision=precision,
        order=split_names(order, table.source.names) if order else None,
        min_significance=min_significance,
        require=split_names(require, table.source.names),
        exclude=split_names(exclude, table.source.names),
        costs={name: number_or_text(text) for name, text in priced.items()} or None,
        time_limit=time_limit,
        epsilon=None if epsilon is None else number_or_text(epsilon),
        measure=measure,
        seed=seed,
        trace=trace,
    )
    if output:
        reduct.write(output, verbatim=verbatim)
        progress.announce(f"Wrote the reduced table to {output}")
    if json:
        show_json(records.reduct_record(reduct))
    else:
        show(text.reduct_text(reduct, _select_command(given, table, exclude), explain=explain))
        if reduct.trace:
            show(trace_text(reduct.trace))


def _select_command(
    given: GivenTable, table: "pawlak.DecisionTable", exclude: list[str] | None
) -> str:
    """The command `select` for the same table, less the options that it would refuse."""
    refused = ["relation", "radius", "metric", "gain", "cost", "inconsistency"]
    if table.options.get("missing") in ("any", "lost"):
        refused.append("missing")
    excluded = [f"--exclude={each}" for each in exclude or []]
    flags = given.flags(without=refused)
    return shlex.join(["pawlak", "select", str(given.file), *flags, *excluded])


def core(
    given: GivenTable,
    preserve: Preserve = "positive-region",
    precision: Precision = None,
    explain: Explain = False,
    json: Json = False,
) -> None:
    """Find the core: the columns that no reduct can do without."""
    from pawlak.views import records, text

    found = pawlak.core(given.open(), preserve=preserve, precision=precision)
    if json:
        show_json(records.core_record(found))
    else:
        show(text.core_text(found, explain=explain))


def check(
    given: GivenTable,
    attributes: Annotated[
        list[str] | None, typer.Argument(help="The columns to test.", metavar="COLUMN...")
    ] = None,
    preserve: Preserve = "positive-region",
    precision: Precision = None,
    explain: Explain = False,
    json: Json = False,
) -> None:
    """Test whether some columns are a reduct: sufficient, with none to spare."""
    from pawlak.views import records, text

    table = given.open()
    verdict = pawlak.check(
        table, split_names(attributes, table.source.names), preserve=preserve, precision=precision
    )
    if json:
        show_json(records.check_record(verdict))
    else:
        show(text.check_text(verdict, explain=explain))


def describe(given: GivenTable, json: Json = False) -> None:
    """Show each column, each decision's approximations, and the rows that contradict."""
    from pawlak.data.preparation import UnlikelyDecisionError
    from pawlak.views import records, text

    source = given.read()
    try:
        table = given.open(source)
    except UnlikelyDecisionError as doubt:
        # This command is how a user learns which columns there are, so it goes on.
        named = replace(source, decision=(doubt.name,), notes=(*source.notes, str(doubt)))
        table = given.open(named)
    if json:
        show_json(records.description_record(table))
    else:
        show(text.description_text(table))
