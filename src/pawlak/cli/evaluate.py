"""The command `evaluate`."""

import inspect
from pathlib import Path
from typing import Annotated, Any

import typer

import pawlak
from pawlak.cli.models import RuleOptions, TreeOptions
from pawlak.cli.options import Json
from pawlak.cli.running import show, show_json
from pawlak.cli.table_options import GivenTable

OPTIONS_OF: dict[str, Any] = {"rules": RuleOptions, "tree": TreeOptions}
Method = Annotated[
    str | None, typer.Option(help="A method of that model's command.", metavar="NAME")
]


def _flags_of_both() -> tuple[inspect.Parameter, ...]:
    flags: dict[str, inspect.Parameter] = {}
    for group in OPTIONS_OF.values():
        flags |= inspect.signature(group).parameters
    flags["method"] = flags["method"].replace(annotation=Method, default=None)
    return tuple(flags.values())


class ModelOptions:
    """The flags of `rules` and of `tree`. `given` has those that were changed."""

    parameters = _flags_of_both()

    def __init__(self, **typed: Any) -> None:
        self.given = {p.name: typed[p.name] for p in self.parameters if typed[p.name] != p.default}

    def keywords(self, model: str, table: Any) -> dict[str, Any]:
        """The given options as the library takes them. It refuses those of the other model."""
        own = self.given.keys() & inspect.signature(OPTIONS_OF[model]).parameters.keys()
        read = OPTIONS_OF[model](**{name: self.given[name] for name in own}).keywords(table)
        return self.given | {name: read[name] for name in own}


def evaluate(
    given: GivenTable,
    options: ModelOptions,
    model: Annotated[
        str, typer.Option(help="What to test: rules, tree, or a saved model.", metavar="KIND|FILE")
    ] = "rules",
    test: Annotated[
        Path | None,
        typer.Option(help="Test on this table, and not in folds.", metavar="FILE", readable=False),
    ] = None,
    folds: Annotated[int, typer.Option(help="How many parts to hold out in turn.")] = 5,
    seed: Annotated[int, typer.Option(help="Which shuffle of the rows to use.")] = 0,
    json: Json = False,
) -> None:
    """Measure how well rules, a tree or a saved model predict held-out rows."""
    from pawlak.views import evaluation

    tested: Any = model
    if model in OPTIONS_OF:
        table = given.open()
        keywords = options.keywords(model, table)
    elif Path(model).exists():
        tested, keywords = pawlak.load(model), options.given
        table = given.open_for(tested)
    else:
        raise pawlak.PawlakError(
            f"--model cannot be {model!r}. Give rules, tree or a model's file."
        )
    found = pawlak.evaluate(
        table, tested, test=test and given.for_file(test).read(), folds=folds, seed=seed, **keywords
    )
    if json:
        show_json(evaluation.evaluation_record(found))
    else:
        show(evaluation.evaluation_text(found))
