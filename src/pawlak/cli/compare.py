"""The command `compare`."""

from pathlib import Path
from typing import Annotated

import typer

from pawlak import progress
from pawlak.cli.options import Json, Seed, split_names
from pawlak.cli.output import TABLE_OR_LATEX, output_flag
from pawlak.cli.running import show, show_json
from pawlak.cli.table_options import GivenTable
from pawlak.errors import PawlakError


def compare(
    given: GivenTable,
    others: Annotated[
        list[Path] | None, typer.Argument(help="More tables.", metavar="FILE...", readable=False)
    ] = None,
    methods: Annotated[
        list[str] | None,
        typer.Option(
            help="Methods or relations: all, greedy and select by default.", metavar="A,B"
        ),
    ] = None,
    classifier: Annotated[
        str, typer.Option(help="rules, tree, knn, svm, bayes, cart or forest.", metavar="NAME")
    ] = "rules",
    folds: Annotated[int, typer.Option(help="How many parts to hold out in turn.")] = 5,
    seed: Seed = 0,
    time_limit: Annotated[
        float | None, typer.Option(help="The time for each table and method.", metavar="SECONDS")
    ] = None,
    json: Json = False,
    output: Annotated[
        Path | None, output_flag("Write the result: .csv, .xlsx or .tex."), TABLE_OR_LATEX
    ] = None,
) -> None:
    """Compare ways to reduce on several tables: by length, time and held-out accuracy."""
    from pawlak.formats.writing import write_result
    from pawlak.models import comparison
    from pawlak.views.research_text import comparison_text

    paths = [given.file, *(others or [])]
    found = comparison.compare(
        {n: given.for_file(p).open for n, p in zip(comparison.names_of(paths), paths, strict=True)},
        split_names(methods, ()) or comparison.DEFAULT_METHODS,
        classifier=classifier,
        folds=folds,
        seed=seed,
        time_limit=time_limit,
        library="pyarrow",
    )
    if not found["error"].null_count:
        raise PawlakError(found["error"][0].as_py())
    if json:
        show_json({"classifier": classifier, "folds": folds, "results": found.to_pylist()})
    else:
        show(comparison_text(found.to_pylist()))
    if output:
        has_failures = found["error"].null_count < len(found)
        write_result(found if has_failures else found.drop_columns("error"), output, *paths)
        progress.announce(f"Wrote {output}")
