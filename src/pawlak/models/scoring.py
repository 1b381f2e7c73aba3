"""Scoring a fitted model on rows whose decisions are known.

It takes any `Predictor`, so that the models can import it.
"""

from collections.abc import Iterator, Sequence, Sized
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from pawlak.analysis.arguments import analysing
from pawlak.analysis.result import Result
from pawlak.choices import ModelKind
from pawlak.data.frames import frame_in, source_of
from pawlak.data.source import Name
from pawlak.errors import require_choice
from pawlak.kernels.partition.columns import Ints, Weights
from pawlak.models.answers import Answers, answers_of, in_natural_order
from pawlak.models.schema import Rule, Schema
from pawlak.models.scores import Score, Shares, score_of
from pawlak.table.decision_table import DecisionTable

# With more probabilities than this, rows times classes, no AUC is worked out.
MOST_PROBABILITIES = 50_000_000


class Predictor(Protocol):
    """What scoring needs of a model. Rules have a length, and a tree has none."""

    @property
    def schema(self) -> Schema: ...
    @property
    def method(self) -> str: ...
    @property
    def attributes(self) -> tuple[Name, ...]: ...
    def decide(self, frame: Any) -> tuple[Ints, Ints]: ...
    def predict_proba(self, frame: Any) -> Shares: ...
    def rule(self, number: int) -> Rule: ...


class HeldOutRule(NamedTuple):
    """A rule or a tree's path, the held-out rows that it decided, and how many were right.

    `fold` counts from 1, and so does `number`, which is the rule's or the node's in that fold.
    """

    fold: int
    number: int
    rule: Rule
    decided: float
    correct: float


class RuleCounts(NamedTuple):
    """For each rule or node of a model, the weight that it decided, and decided rightly."""

    model: Predictor
    decided: Weights
    correct: Weights


@dataclass(frozen=True, repr=False)
class Evaluation(Result):
    """How well a model predicts held-out rows, beside always guessing the most frequent decision.

    Attributes
    ----------
    model, method : str
        "rules" or "tree", and how it was made.
    folds : int or None
        The number of folds, or None if a test table was used.
    classes : tuple
        The decisions, in ascending order if they have one.
    chosen, majority : Score
        The scores of the model, and of the guess.
    reduct, all_attributes : Score
        The scores of such a model on a reduct and on all the columns. A fitted model has neither.

    Examples
    --------
    >>> import pawlak
    >>> found = pawlak.evaluate(DecisionTable({"a": [*"xxxy"] * 5, "d": [*"pppq"] * 5}))
    >>> found.accuracy, found.majority.accuracy, found.chosen.recall.tolist()
    (1.0, 0.75, [1.0, 1.0])
    """

    model: ModelKind
    method: str
    folds: int | None
    classes: tuple[Any, ...]
    chosen: Score
    majority: Score
    _comparisons: dict[str, Score] = field(default_factory=dict, compare=False)
    _rule_counts: Sequence[RuleCounts] = field(default=(), compare=False)

    @property
    def reduct(self) -> Score:
        """The score of the same options on a reduct."""
        return self._comparison("reduct")

    @property
    def all_attributes(self) -> Score:
        """The score of the same options on all the columns."""
        return self._comparison("all attributes")

    def _comparison(self, name: str) -> Score:
        if not self._comparisons:
            raise AttributeError(f"A fitted model has no score for {name}. Use `chosen`.")
        return self._comparisons[name]

    @property
    def accuracy(self) -> float:
        """The share of the held-out rows that the model got right."""
        return self.chosen.accuracy

    @property
    def balanced_accuracy(self) -> float:
        """The mean over the classes of the share of their rows that the model got right."""
        return self.chosen.balanced_accuracy

    @property
    def auc(self) -> float:
        """The area under the ROC curve, as a mean over the classes."""
        return self.chosen.auc

    @property
    def scores(self) -> dict[str, Score]:
        """The scores by name. The model's own is left out if it is that of the reduct."""
        own = {} if self.chosen is self._comparisons.get("reduct") else {"this model": self.chosen}
        return own | self._comparisons | {"majority": self.majority}

    def rules(self) -> Iterator[HeldOutRule]:
        """Give each rule's figures on held-out rows. Each fold has rules of its own.

        Yields
        ------
        HeldOutRule
            For a tree, only the nodes that decided some row.

        Examples
        --------
        >>> import pawlak
        >>> table = DecisionTable({"a": [*"xxy"], "d": [*"ppq"]})
        >>> found = pawlak.evaluate(table, test={"a": [*"xxxy"], "d": [*"ppqq"]})
        >>> [(each.correct, each.decided) for each in found.rules()]
        [(2, 3), (1, 1)]
        """
        for fold, (model, decided, correct) in enumerate(self._rule_counts, 1):
            numbers = range(len(model)) if isinstance(model, Sized) else np.flatnonzero(decided)
            for n in map(int, numbers):
                yield HeldOutRule(fold, n + 1, model.rule(n), decided[n].item(), correct[n].item())

    def to_frame(
        self, library: str = "pandas", *, by: Literal["class", "model", "fold", "rule"] = "class"
    ) -> Any:
        """Give the figures as a frame.

        Parameters
        ----------
        library : "pandas", "polars" or "pyarrow"
        by : "class", "model", "fold" or "rule"
            What each row is about.

        Returns
        -------
        A frame of that library.

        Examples
        --------
        >>> import pawlak
        >>> found = pawlak.evaluate(DecisionTable({"a": [*"xxxy"] * 5, "d": [*"pppq"] * 5}))
        >>> found.to_frame()[["class", "rows", "f1"]].values.tolist()
        [['p', 15, 1.0], ['q', 5, 1.0]]
        """
        from pawlak.views.model_text import label_array, premise_text

        require_choice("by", by, ("class", "model", "fold", "rule"))
        own, guess = self.chosen, self.majority
        columns: dict[str, Any]
        if by == "class":
            columns = {"class": label_array(list(self.classes)), "rows": own.confusion.sum(axis=1)}
            columns |= {"precision": own.precision, "recall": own.recall, "f1": own.f1}
            columns |= {"auc": own.class_auc, "majority_f1": guess.f1}
        elif by == "model":
            columns = {"model": list(self.scores)}
            for name in ("attributes", "accuracy", "balanced_accuracy", "auc"):
                columns[name] = [float(getattr(score, name)) for score in self.scores.values()]
        elif by == "fold":
            columns = {"fold": range(1, len(own.fold_accuracies) + 1)}
            columns |= {"accuracy": own.fold_accuracies, "majority": guess.fold_accuracies}
        else:
            rules = list(self.rules())
            columns = {
                "fold": [each.fold for each in rules],
                "rule": [each.number for each in rules],
                "conditions": [premise_text(each.rule) for each in rules],
                "decision": label_array([each.rule.decision for each in rules]),
                "training_confidence": [each.rule.confidence for each in rules],
                "decided": [each.decided for each in rules],
                "correct": [each.correct for each in rules],
                "confidence": [r.correct / r.decided if r.decided else np.nan for r in rules],
            }
        return frame_in(library, pa.table({name: pa.array(c) for name, c in columns.items()}))

    def __repr__(self) -> str:
        listed = (f"{name} {score.accuracy:.1%}" for name, score in self.scores.items())
        return f"<Evaluation: {', '.join(listed)}>"


def evaluate_fitted(model: Predictor, test: Any, threads: int | None = None) -> Evaluation:
    """Score a fitted model on a `DecisionTable` or a frame that has its decision column."""
    schema = model.schema
    if not isinstance(test, DecisionTable):
        test = DecisionTable(source_of(test), schema.decision)
    with analysing(test, threads):
        answers = answers_of(test, schema.decision, schema.classes)
        if test.decision != schema.decision:
            test = DecisionTable(test.source, schema.decision, **test.options)
        return evaluate_answers(model, test, in_natural_order(test, answers))


def evaluate_answers(model: Predictor, table: DecisionTable, answers: Answers) -> Evaluation:
    """Score a fitted model on some rows, as a result about this table."""
    (score, counts), guess = score_model(model, answers), score_guess(model.schema, answers)
    found = Evaluation(table, kind_of(model), model.method, None, answers.classes, score, guess)
    return replace(found, _rule_counts=[counts])


def kind_of(model: Predictor) -> ModelKind:
    """Whether a model is rules or a tree."""
    return "rules" if isinstance(model, Sized) else "tree"


def score_model(model: Predictor, answers: Answers) -> tuple[Score, RuleCounts]:
    """Predict the rows, and count what was right: in all, and for each rule."""
    source, classes, actual, weights = answers
    places = _places(model.schema, answers)
    decisions, deciders = model.decide(source)
    predicted, probabilities = places[decisions], {}
    if source.n_rows * len(places) <= MOST_PROBABILITIES:
        probabilities = dict(zip(places.tolist(), model.predict_proba(source).T, strict=True))
    size = len(model) + 1 if isinstance(model, Sized) else 1
    # Place 0 is for the rows that no rule matched.
    decided, correct = (
        np.bincount(deciders + 1, each, size)[1:].astype(weights.dtype)
        for each in (weights, weights * (predicted == actual))
    )
    score = score_of(actual, predicted, weights, probabilities, len(classes), len(model.attributes))
    return score, RuleCounts(model, decided, correct)


def score_guess(schema: Schema, answers: Answers) -> Score:
    """The score of always guessing the decision that was most frequent in training."""
    _, classes, actual, weights = answers
    guess = _places(schema, answers)[schema.default]
    score = score_of(actual, np.full_like(actual, guess), weights, {}, len(classes), 0)
    return replace(score, class_auc=np.full(len(classes), 0.5))


def _places(schema: Schema, answers: Answers) -> Ints:
    place_of = {label: place for place, label in enumerate(answers.classes)}
    return np.array([place_of[label] for label in schema.classes])
