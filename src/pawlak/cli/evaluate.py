"""The command `evaluate`."""

from typing import Annotated

import typer

import pawlak
from pawlak import choices
from pawlak.cli.options import Json, Preserve
from pawlak.cli.running import show, show_json
from pawlak.cli.table_options import GivenTable


def evaluate(
    given: GivenTable,
    model: Annotated[choices.ModelKind, typer.Option(help="What to cross-validate.")] = "rules",
    method: Annotated[
        str | None, typer.Option(help="A method of that model's command.", metavar="NAME")
    ] = None,
    preserve: Preserve = "positive-region",
    folds: Annotated[int, typer.Option(help="How many parts to hold out in turn.")] = 5,
    seed: Annotated[int, typer.Option(help="Which shuffle of the rows to use.")] = 0,
    json: Json = False,
) -> None:
    """Cross-validate a model on the reduct, beside one on all columns and a constant guess."""
    from pawlak.views import evaluation

    table = given.open()
    found = pawlak.evaluate(table, model, method=method, preserve=preserve, folds=folds, seed=seed)
    if json:
        show_json(evaluation.evaluation_record(found))
    else:
        show(evaluation.evaluation_blocks(found))
