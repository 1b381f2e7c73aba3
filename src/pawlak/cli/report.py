"""The command `report`."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import pawlak
from pawlak.cli.options import Json, Preserve, Seed
from pawlak.cli.running import show_json, show_lines
from pawlak.cli.table_options import GivenTable
from pawlak.errors import PawlakError

DEFAULT_PAGE = Path("report.html")


def report(
    given: GivenTable,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help=f"The page to write: {DEFAULT_PAGE}.")
    ] = None,
    target: Annotated[
        str | None, typer.Option(help="The outcome that the page is about.", metavar="VALUE")
    ] = None,
    k: Annotated[int | None, typer.Option("-k", help="How many columns to select.")] = None,
    test: Annotated[
        Path | None,
        typer.Option(help="Test the rules on this table.", metavar="FILE", readable=False),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(help="Describe this saved model.", metavar="FILE", readable=False)
    ] = None,
    preserve: Preserve = "positive-region",
    time_limit: Annotated[
        float, typer.Option(help="How long to look for other reducts.", metavar="SECONDS")
    ] = 3,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Write one HTML page that explains the table to a colleague."""
    from pawlak.formats.output import check_target
    from pawlak.reporting.findings import Request, investigate
    from pawlak.reporting.page import is_report, write_report
    from pawlak.reporting.verdict import verdict
    from pawlak.views.records import reduct_record
    from pawlak.views.wording import printable

    if not output and DEFAULT_PAGE.is_file() and not is_report(DEFAULT_PAGE):
        raise PawlakError(
            f"{DEFAULT_PAGE} is here already, and pawlak did not write it. "
            f"Use -o pawlak-{DEFAULT_PAGE} for another name, or -o {DEFAULT_PAGE} to replace it."
        )
    output = output or DEFAULT_PAGE
    check_target(output, given.file, test, model)
    saved = None if model is None else pawlak.load(model)
    table = given.open(
        replace(given.read(), decision=saved.schema.decision) if saved is not None else None
    )
    other = None if test is None else given.for_file(test).read()
    findings = investigate(table, Request(preserve, time_limit, seed, target, k, other, saved))
    named = {
        "--target=": target,
        "-k": k,
        "--test=": test and test.name,
        "--model=": model and model.name,
    }
    own = [f"{flag}{value}" for flag, value in named.items() if value is not None]
    own += [f"--preserve={preserve}", f"--time-limit={time_limit:g}", f"--seed={seed}"]
    command = shlex.join(["pawlak", "report", given.file.name, *given.flags(), *own])
    write_report(findings, output, [command])
    if json:
        show_json(reduct_record(findings.reduct) | {"report": str(output)})
    else:
        show_lines([f"{verdict(findings).headline}.", f"Wrote {printable(output)}"])
