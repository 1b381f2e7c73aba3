"""Rules and trees as classifiers, with defaults that were chosen by held-out accuracy."""

# scikit-learn knows the data by the name X.
# ruff: noqa: N803

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from pawlak.choices import Binning, Missing, RuleMethod, TreeMethod
from pawlak.errors import require_choice
from pawlak.models.ensemble import boosted_rules
from pawlak.models.importance import importances
from pawlak.models.induction import induce, voting_rules
from pawlak.models.noise import can_be_tested
from pawlak.models.rules import Rules
from pawlak.models.thresholds import with_more_cuts
from pawlak.models.training import Attributes, Limits, Training
from pawlak.models.tree import Tree, grow_tree
from pawlak.sklearn.inputs import TableEstimator, seed_of
from pawlak.table.decision_table import DecisionTable

DEFAULT_COVERS = 10


class _Classifier(ClassifierMixin, TableEstimator, ABC):  # type: ignore[misc]
    attributes: Attributes
    bins: Binning | None
    n_bins: int

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Bin the numbers, choose the attributes and make the model.

        Parameters
        ----------
        X : frame or array of shape (n_rows, n_columns)
            Numbers, text or dates, in which cells may be missing.
        y : array of shape (n_rows,)
            The classes.
        sample_weight : array of shape (n_rows,), optional
            How often each row counts.

        Returns
        -------
        self
        """
        with self._using_threads():
            bins = "equal-frequency" if self.bins is None else self.bins
            table = self._table(
                X, y, sample_weight, bin_every_number=True, bins=bins, n_bins=self.n_bins
            )
            table.local.sort_decisions()
            training = Training.of(table, self._named(self.attributes))
            # A class whose rows all weigh 0 is in `classes_`, but not in the model.
            self._class_places = np.array(training.schema.classes)
            schema = replace(
                training.schema, classes=tuple(self.classes_[self._class_places].tolist())
            )
            self.model_ = self._train(table, replace(training, schema=schema))
        return self

    @abstractmethod
    def _train(self, table: DecisionTable, training: Training) -> Rules | Tree:
        """Make the model, and keep it under the estimator's own name for it."""

    def predict(self, X: Any) -> Any:
        """Give each row its class.

        Parameters
        ----------
        X : frame or array of shape (n_rows, n_columns)
            The same columns as in `fit`.

        Returns
        -------
        array of shape (n_rows,)
        """
        source = self._source(X)
        with self._using_threads():
            return self.classes_.take(self._class_places[self.model_.decide(source)[0]])

    def predict_proba(self, X: Any) -> NDArray[Any]:
        """Give each row a probability for each class.

        Parameters
        ----------
        X : frame or array of shape (n_rows, n_columns)
            The same columns as in `fit`.

        Returns
        -------
        array of shape (n_rows, n_classes)
            The columns are in the order of `classes_`.
        """
        source = self._source(X)
        shares = np.zeros((source.n_rows, len(self.classes_)))
        with self._using_threads():
            shares[:, self._class_places] = self.model_.predict_proba(source)
        return shares

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share of what the model has learnt. All are 0 if it tests no column."""
        check_is_fitted(self)
        shares = importances(self.model_)
        return np.array([shares.get(name, 0.0) for name in self._names()])


class RuleClassifier(_Classifier):
    """IF-THEN rules that vote. The fitted rules can be read, saved and turned into SQL.

    Parameters
    ----------
    method : {"boosting", "compact", "value-reduction", "lem2", "classes", "all"}, optional
        "boosting" makes many weak rules by gradient boosting, and is the most accurate. The others
        are those of `pawlak.rules`. The default is "boosting", unless `n_covers` is given or
        `missing` is "any" or "lost": then it is "value-reduction".
    n_rules : int, optional
        For "boosting": the rounds, each of which adds at most one rule. By default from 1,000 to
        8,000, by the numbers of rows and classes.
    n_covers : int, None or "auto", default "auto"
        For "value-reduction": how many random covers of the rows vote. "auto" is 10, and None
        gives the single list of `pawlak.rules`.
    attributes : "all", list of columns or None, default "all"
        What rules may test. None is for a reduct.
    max_length, min_support, min_confidence
        Limits on each rule, as in `pawlak.rules`.
    bins : str, optional
        How numbers are binned, as in `pawlak.read`. By default at `n_bins` quantiles, to which
        "boosting" and "compact" add the cuts of "mdl".
    n_bins : int, default 64
        How many bins of equal frequency or width.
    roles, levels : dict, optional
        As in `pawlak.read`, by a column's name or its position from 0.
    missing : {"value", "drop", "any", "lost"}, default "value"
        What a missing cell means.
    random_state : int or RandomState, optional
        Fixes the random choices. If it is None, `seed` does, so a fit can always be repeated.
    n_jobs : int, optional
        How many threads to use, or -1 for every core.
    seed : int, default 0
        The seed, if `random_state` is None.
    threads : int, optional
        The number of threads, if `n_jobs` is None. Every core by default.

    Attributes
    ----------
    rules_ : pawlak.Rules
        The model, which is also `model_`.
    classes_ : array
        The classes of y, sorted.
    feature_importances_ : array
        Each column's share of the rules' votes or support.

    Examples
    --------
    >>> X, y = [["low"], ["high"], ["high"]], [0, 1, 1]
    >>> RuleClassifier().fit(X, y).predict([["low"], ["high"]]).tolist()
    [0, 1]
    >>> RuleClassifier(n_covers=None).fit(X, y).rules_
    IF x0=high THEN y=1 (2)
    IF x0=low THEN y=0 (1)
    """

    def __init__(
        self,
        *,
        method: Literal["boosting"] | RuleMethod | None = None,
        n_rules: int | None = None,
        n_covers: int | Literal["auto"] | None = "auto",
        attributes: Attributes = "all",
        max_length: int | None = None,
        min_support: int = 1,
        min_confidence: float = 0.0,
        bins: Binning | None = None,
        n_bins: int = 64,
        roles: Any = None,
        levels: Any = None,
        missing: Missing = "value",
        random_state: Any = None,
        n_jobs: int | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.method = method
        self.n_rules = n_rules
        self.n_covers = n_covers
        self.attributes = attributes
        self.max_length = max_length
        self.min_support = min_support
        self.min_confidence = min_confidence
        self.bins = bins
        self.n_bins = n_bins
        self.roles = roles
        self.levels = levels
        self.missing = missing
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.seed = seed
        self.threads = threads

    def _train(self, table: DecisionTable, training: Training) -> Rules:
        limits = Limits(self.max_length, self.min_support, self.min_confidence)
        method, n_covers = self.method, DEFAULT_COVERS if self.n_covers == "auto" else self.n_covers
        if method is None:
            boosts = self.n_covers == "auto" and can_be_tested(table)
            method = "boosting" if boosts else "value-reduction"
        require_choice("method", method, ("boosting", *get_args(RuleMethod)))
        if method in ("boosting", "compact") and self.bins is None and can_be_tested(table):
            training = with_more_cuts(table, training, "mdl")
        seed = seed_of(self.random_state, self.seed)
        if method == "boosting":
            self.rules_ = boosted_rules(training, self.n_rules, limits, seed)
        elif method == "value-reduction" and n_covers is not None:
            self.rules_ = voting_rules(training, n_covers, limits, seed)
        else:
            self.rules_ = induce(training, method, limits, {})
        return self.rules_


class TreeClassifier(_Classifier):
    """A decision tree. The fitted tree can be read, saved and turned into SQL.

    Parameters
    ----------
    method : {"binary", "segment", "id3"}, default "binary"
        How a node is split, as in `pawlak.tree`.
    attributes : "all", list of columns or None, default "all"
        What the tree may test. None is for a reduct.
    max_depth : int, optional
        The most splits between the root and a leaf.
    min_split : int, default 2
        The fewest rows in a node that is split.
    pruning : float, default 1
        How many standard errors are added to each node's error rate when the tree is cut back.
    bins : str, default "equal-frequency"
        How numbers are binned, as in `pawlak.read`.
    n_bins : int, default 64
        How many bins of equal frequency or width.
    roles, levels : dict, optional
        As in `pawlak.read`, by a column's name or its position from 0.
    random_state : int or RandomState, optional
        Has no effect, as a tree makes no random choice. It is for code that sets it everywhere.
    n_jobs : int, optional
        How many threads to use, or -1 for every core.
    threads : int, optional
        The number of threads, if `n_jobs` is None. Every core by default.

    Attributes
    ----------
    tree_ : pawlak.Tree
        The model, which is also `model_`.
    classes_ : array
        The classes of y, sorted.
    feature_importances_ : array
        Each column's share of the information that the splits gain.

    Examples
    --------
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
        random_state: Any = None,
        n_jobs: int | None = None,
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
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.threads = threads

    def _train(self, table: DecisionTable, training: Training) -> Tree:
        self.tree_ = grow_tree(training, self.method, self.max_depth, self.min_split, self.pruning)
        return self.tree_
