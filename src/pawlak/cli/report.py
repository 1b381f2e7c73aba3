"""The command `report`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

import pawlak
from pawlak.cli.options import Json, Preserve, Seed
from pawlak.cli.output import output_flag
from pawlak.cli.running import show_json, show_lines
from pawlak.cli.table_options import GivenTable
from pawlak.errors import PawlakError

DEFAULT_PAGE = Path("report.html")


def report(
    given: GivenTable,
    output: Annotated[Path | None, output_flag(f"The page to write: {DEFAULT_PAGE}.")] = None,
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
    from pawlak.reporting.findings import ReportOptions, analyse
    from pawlak.reporting.page import is_report, write_report
    from pawlak.reporting.verdict import verdict
    from pawlak.views.records import reduct_record
    from pawlak.views.wording import printable

    if output is None:
        check_target(output := DEFAULT_PAGE, given.file, test, model)
        if output.exists() and not is_report(output):
            raise PawlakError(
                f"{output} is here already, and pawlak did not write it. "
                f"Use -o pawlak-{output} for another name, or -o {output} to replace it."
            )
    saved = None if model is None else pawlak.load(model)
    table = given.open() if saved is None else given.open_for(saved)
    other = None if test is None else given.for_file(test).read()
    findings = analyse(table, ReportOptions(preserve, time_limit, seed, target, k, other, saved))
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
