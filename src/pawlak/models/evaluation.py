"""Judging rules or a tree on held-out rows. Each fold settles its own roles, bins and reduct."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from pawlak import progress
from pawlak.analysis.arguments import analysing
from pawlak.choices import ModelKind
from pawlak.data.dataset import Dataset
from pawlak.data.frames import source_of
from pawlak.data.weights import counts_of, weight_position
from pawlak.errors import PawlakError, require_choice, require_count, require_seed
from pawlak.kernels.partition.columns import Weights
from pawlak.models.answers import Answers, answers_of, in_natural_order, require_few
from pawlak.models.induction import rules
from pawlak.models.model import Model
from pawlak.models.scores import over_folds
from pawlak.models.scoring import (
    Evaluation as Evaluation,
    evaluate_fitted,
    score_guess,
    score_model,
)
from pawlak.models.training import Training, require_decision
from pawlak.models.tree import tree
from pawlak.table.decision_table import DecisionTable

MOST_DEALT_CASES = 1 << 20
MAKERS: dict[str, Callable[..., Model]] = {"rules": rules, "tree": tree}


def evaluate(
    table: DecisionTable,
    model: ModelKind | Model = "rules",
    *,
    test: Any = None,
    folds: int = 5,
    seed: int = 0,
    threads: int | None = None,
    **options: Any,
) -> Evaluation:
    """Measure how well a model predicts rows that it was not made from.

    Parameters
    ----------
    table : DecisionTable
        The rows to make the model from or, for a fitted model, to test it on.
    model : "rules", "tree" or a fitted model, default "rules"
    test : DecisionTable or frame, optional
        Rows to test on. By default, each fold of `table` is held out in turn.
    folds : int, default 5
        The number of stratified folds.
    seed : int, default 0
        The seed of the rows' shuffle.
    threads : int, optional
        Every core by default.
    **options
        Any options of `rules` or of `tree`, such as `method` and `max_length`.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> table = DecisionTable({"a": [*"xxxy"] * 5, "b": [*"uv"] * 10, "d": [*"pppq"] * 5})
    >>> evaluate(table, "tree", max_depth=2).accuracy
    1.0
    """
    if isinstance(model, Model):
        if given := [*options, *([] if test is None else ["test"])]:
            raise PawlakError(f"A fitted model is tested as it is. Leave out {given[0]}.")
        return evaluate_fitted(model, table, threads)
    require_choice("model", model, get_args(ModelKind))
    require_count("folds", folds, 2)
    options = _checked_options(model, options)
    with analysing(table, threads):
        require_decision(table)
        require_few(table.decision_values)
        splits = splits_of(table, test, folds, require_seed(seed))
        found = [_evaluate_once(model, training, answers, options) for training, answers in splits]
    comparisons = {
        name: over_folds([each.scores[name] for each in found]) for name in found[0]._comparisons
    }
    chosen = over_folds([each.chosen for each in found])
    is_on_reduct = all(each.chosen is each.reduct for each in found)
    return replace(
        found[0],
        table=table,
        method=" or ".join(dict.fromkeys(each.method for each in found)),
        folds=folds if test is None else None,
        chosen=comparisons["reduct"] if is_on_reduct else chosen,
        majority=over_folds([each.majority for each in found]),
        _comparisons=comparisons,
        _rule_counts=[counts for each in found for counts in each._rule_counts],
    )


def _checked_options(model: ModelKind, options: dict[str, Any]) -> dict[str, Any]:
    """The options that were given, in a form that every fold can use."""
    known = list(inspect.signature(MAKERS[model]).parameters)[1:]
    for name in options.keys() - known:
        other = "tree" if model == "rules" else "rules"
        if name in inspect.signature(MAKERS[other]).parameters:
            raise PawlakError(f"{name} is not an option of {model}. Use the model {other}.")
        raise PawlakError(f"{name} is not an option of {model}. Use one of: {', '.join(known)}.")
    return {
        name: list(value) if isinstance(value, Iterator) else value
        for name, value in options.items()
        if value is not None
    }


def _evaluate_once(
    model: ModelKind, training: DecisionTable, answers: Answers, options: dict[str, Any]
) -> Evaluation:
    """The model as it was asked for, and the same on a reduct and on all the attributes."""
    fitted = MAKERS[model](training, **options)
    chosen, counts = score_model(fitted, answers)
    reduced = Training.of(training, None, options.get("preserve", "positive-region")).schema
    attributes_of = {
        "reduct": tuple(encoder.name for encoder in reduced.encoders),
        "all attributes": training.conditions,
    }
    others = dict.fromkeys(attributes_of, chosen)
    offered = fitted.attributes
    if fitted.method == "compact" and options.get("attributes") is None:
        offered = training.conditions  # Its own attributes are only those that it tests.
    for name, attributes in attributes_of.items():
        if attributes != offered:
            other = MAKERS[model](training, **options | {"attributes": attributes})
            others[name] = score_model(other, answers)[0]
    guess = score_guess(reduced, answers)
    return Evaluation(
        training, model, fitted.method, None, answers.classes, chosen, guess, others, [counts]
    )


def splits_of(
    table: DecisionTable, test: Any, folds: int, seed: int
) -> Iterator[tuple[DecisionTable, Answers]]:
    """The rows to learn from and the rows to predict: for each fold, or once with a test table."""
    return _folds(table, folds, seed) if test is None else _split(table, test)


def _split(table: DecisionTable, test: Any) -> Iterator[tuple[DecisionTable, Answers]]:
    if not isinstance(test, DecisionTable):
        source, options = source_of(test), {"as_is": table.options.get("as_is", False)}
        position = weight_position(table.source, table.options.get("weight"))
        if position is not None and table.source.names[position] in source.names:
            options["weight"] = table.source.names[position]
        test = DecisionTable(source, table.decision, **options)
    yield table, in_natural_order(table, answers_of(test, table.decision, table.decision_values))


def _folds(table: DecisionTable, folds: int, seed: int) -> Iterator[tuple[DecisionTable, Answers]]:
    data = table.data
    if folds > data.n_cases:
        raise PawlakError(f"{folds:,} folds need as many rows. Use fewer folds or more rows.")
    weights = np.ones(data.n_rows, np.int64) if data.weights is None else data.weights
    actual = data.decision.codes.astype(np.int64)
    _, classes, actual, _ = in_natural_order(
        table, Answers(table.source, tuple(table.decision_values), actual, weights)
    )
    for fold, held_out in enumerate(_held_out_weights(data, folds, seed), 1):
        progress.report(f"Fold {fold} of {folds}")
        kept, rows = np.flatnonzero(weights - held_out), np.flatnonzero(held_out)
        yield (
            table.refitted(kept, None if data.weights is None else (weights - held_out)[kept]),
            Answers(table.source.take(data.positions(rows)), classes, actual[rows], held_out[rows]),
        )


def _held_out_weights(data: Dataset, folds: int, seed: int) -> Iterator[Weights]:
    """For each stratified fold, how much of each row's weight it holds out.

    The observations that a whole weight stands for are dealt one by one, as repeated rows are.
    """
    counts = counts_of(data.weights)
    counts = np.ones(data.n_rows, np.int64) if counts is None else counts
    # Of very many observations, most are shared out evenly and only the rest at random.
    even = (counts * max(0, 1 - MOST_DEALT_CASES / data.n_cases) // folds).astype(np.int64)
    cases = np.arange(data.n_rows).repeat(counts - folds * even)
    shuffled = cases[np.random.default_rng(seed).permutation(len(cases))]
    dealt = shuffled[data.decision.codes[shuffled].argsort(kind="stable")]
    for fold in range(folds):
        held_out = even + np.bincount(dealt[fold::folds], minlength=data.n_rows)
        yield (
            held_out if data.weights is None or data.weights is counts else held_out * data.weights
        )
