"""Rules and trees as classifiers, with defaults that were chosen by held-out accuracy."""

# scikit-learn knows the data by the name X.
# ruff: noqa: N803

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from pawlak.choices import Binning, Missing, RuleMethod, TreeMethod
from pawlak.kernels.runtime.threads import thread_pool
from pawlak.models.induction import induce, voting_rules
from pawlak.models.model import Model
from pawlak.models.training import Attributes, Limits, Training
from pawlak.models.tree import grow_tree
from pawlak.sklearn.inputs import TableEstimator


class _Classifier(ClassifierMixin, TableEstimator):  # type: ignore[misc]
    attributes: Attributes
    bins: Binning
    n_bins: int
    threads: int | None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Bin the numbers, choose the attributes and make the model."""
        with thread_pool(self.threads):
            table = self._table(
                X, y, sample_weight, bin_every_number=True, bins=self.bins, n_bins=self.n_bins
            )
            table.local.sort_decisions()
            training = Training.of(table, self._named(self.attributes))
            # A class whose rows all weigh 0 is in `classes_`, but not in the model.
            self._class_places = np.array(training.schema.classes)
            schema = replace(
                training.schema, classes=tuple(self.classes_[self._class_places].tolist())
            )
            self.model_ = self._make(replace(training, schema=schema))
        return self

    def _make(self, training: Training) -> Model:
        raise NotImplementedError

    def predict(self, X: Any) -> Any:
        """Each row's class."""
        source = self._source(X)
        with thread_pool(self.threads):
            return self.classes_.take(self._class_places[self.model_.decide(source)[0]])

    def predict_proba(self, X: Any) -> NDArray[Any]:
        """Each row's probability of each of `classes_`."""
        source = self._source(X)
        shares = np.zeros((source.n_rows, len(self.classes_)))
        with thread_pool(self.threads):
            shares[:, self._class_places] = self.model_.predict_proba(source)
        return shares


class RuleClassifier(_Classifier):
    """IF-THEN rules that vote. After `fit`, `rules_` can be read, saved and turned into SQL.

    The rows are covered `n_covers` times by value reduction, from random choices that `seed`
    fixes. With `n_covers=None`, or with another `method`, the model is the single list of
    `pawlak.rules`. `attributes` is "all", some columns, or None for a reduct. Numbers are binned by
    `bins` and `n_bins`, unless `roles` says otherwise.

    >>> model = RuleClassifier(n_covers=None).fit([["low"], ["high"], ["high"]], [0, 1, 1])
    >>> model.rules_
    IF x0=high THEN y=1 (2)
    IF x0=low THEN y=0 (1)
    """

    def __init__(
        self,
        *,
        n_covers: int | None = 10,
        method: RuleMethod = "value-reduction",
        attributes: Attributes = "all",
        max_length: int | None = None,
        min_support: int = 1,
        min_confidence: float = 0.0,
        bins: Binning = "equal-frequency",
        n_bins: int = 64,
        roles: Any = None,
        levels: Any = None,
        missing: Missing = "value",
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.n_covers = n_covers
        self.method = method
        self.attributes = attributes
        self.max_length = max_length
        self.min_support = min_support
        self.min_confidence = min_confidence
        self.bins = bins
        self.n_bins = n_bins
        self.roles = roles
        self.levels = levels
        self.missing = missing
        self.seed = seed
        self.threads = threads

    def _make(self, training: Training) -> Model:
        limits = Limits(self.max_length, self.min_support, self.min_confidence)
        if self.n_covers is None or self.method != "value-reduction":
            self.rules_ = induce(training, self.method, limits, {})
        else:
            self.rules_ = voting_rules(training, self.n_covers, limits, self.seed)
        return self.rules_


class TreeClassifier(_Classifier):
    """A decision tree. After `fit`, `tree_` can be read, saved and turned into SQL.

    The options are those of `pawlak.tree`, and for the columns those of `RuleClassifier`.

    >>> TreeClassifier().fit([[1], [2], [3], [4]], list("ppqq")).tree_
    y: p (2), q (2)
    ├─ x0<=2.5: p (2)
    └─ x0>2.5: q (2)
    """

    def __init__(
        self,
        *,
        method: TreeMethod = "binary",
        attributes: Attributes = "all",
        max_depth: int | None = None,
        min_split: int = 2,
        pruning: float = 1.0,
        bins: Binning = "equal-frequency",
        n_bins: int = 64,
        roles: Any = None,
        levels: Any = None,
        threads: int | None = None,
    ) -> None:
        self.method = method
        self.attributes = attributes
        self.max_depth = max_depth
        self.min_split = min_split
        self.pruning = pruning
        self.bins = bins
        self.n_bins = n_bins
        self.roles = roles
        self.levels = levels
        self.threads = threads

    def _make(self, training: Training) -> Model:
        self.tree_ = grow_tree(training, self.method, self.max_depth, self.min_split, self.pruning)
        return self.tree_
