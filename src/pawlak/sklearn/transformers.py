"""Binning and attribute selection as transformers."""

# scikit-learn knows the data by the name X.
# ruff: noqa: N803, N806

from contextlib import suppress
from typing import Any, Literal, Self

import narwhals
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted

from pawlak import progress
from pawlak.analysis.rank import Ranked, rank
from pawlak.analysis.reduct import reduct
from pawlak.analysis.selection import Selected, select
from pawlak.choices import Binning, Measure, Method, Missing, Preserve
from pawlak.data.encoder import UNSEEN
from pawlak.data.frames import source_of
from pawlak.data.source import Name, abridge, listed_names
from pawlak.data.weights import counts_of, read_weights
from pawlak.errors import NoReductError, PawlakError, require_number
from pawlak.options import Metric, RelationName
from pawlak.reduction.selection.sample import MOST_ROWS, draw_rows
from pawlak.relations.equality import Equality
from pawlak.sklearn.inputs import TableEstimator, is_frame, seed_of
from pawlak.table.decision_table import DecisionTable

# With any of these changed from its default, the selector keeps a reduct.
REDUCT_OPTIONS = {
    "ranking_share": "auto",
    "method": None,
    "preserve": "positive-region",
    "epsilon": None,
    "measure": None,
    "costs": None,
    "time_limit": None,
    "relation": "equality",
}
MOST_SORTED_ROWS = 1000


class Discretizer(OneToOneFeatureMixin, TransformerMixin, TableEstimator):  # type: ignore[misc]
    """Turn each column into integer codes: a bin's number, or a category's.

    Every numeric column is binned, and text is taken exactly as it is written. A missing number
    gets the code after the last bin, and a category that `fit` did not see gets -1.

    Parameters
    ----------
    bins : {"auto", "mdl", "md", "equal-frequency", "equal-width"}, default "auto"
        How to choose the cuts.
    n_bins : int, default 4
        How many bins of equal frequency or width.
    cuts, roles, levels : dict, optional
        As for `pawlak.DecisionTable`. A column is given by its name, or its position from 0.
    n_jobs : int, optional
        The number of threads. None and -1 are every core.

    Attributes
    ----------
    cuts_ : dict
        The cuts of each binned column.
    attributes_ : list
        For each column, its role and what each code stands for.

    Examples
    --------
    >>> Discretizer().fit([[1], [2], [3], [4]], list("ppqq")).cuts_
    {'x0': (2.5,)}
    """

    def __init__(
        self,
        *,
        bins: Binning = "auto",
        n_bins: int = 4,
        cuts: Any = None,
        roles: Any = None,
        levels: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_jobs = n_jobs
        self.bins = bins
        self.n_bins = n_bins
        self.cuts = cuts
        self.levels = levels
        self.roles = roles

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = []
        return tags

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Choose the cuts, and number the categories.

        Parameters
        ----------
        X : frame or array of shape (n_rows, n_columns)
            Numbers, text or dates, in which cells may be missing.
        y : array of shape (n_rows,), optional
            The classes. Without them, bins are of equal frequency or width.
        sample_weight : array of shape (n_rows,), optional
            How often each row counts.

        Returns
        -------
        self
        """
        self._validate(X, reset=True)
        options: dict[str, Any] = {
            "bins": self.bins,
            "n_bins": self.n_bins,
            "cuts": self._named(self.cuts),
        }
        with self._using_threads():
            table = self._table(X, y, sample_weight, bin_every_number=True, as_is=True, **options)
            self.attributes_ = table.describe()[: self.n_features_in_]
        self.cuts_ = {a.name: a.cuts for a in self.attributes_ if a.role == "continuous"}
        return self

    def transform(self, X: Any) -> NDArray[np.int32]:
        """Replace each cell by its code.

        Parameters
        ----------
        X : frame or array of shape (n_rows, n_columns)
            The same columns as in `fit`.

        Returns
        -------
        array of shape (n_rows, n_columns)
        """
        source = self._source(X)
        codes = np.full((source.n_rows, len(self.attributes_)), UNSEEN, np.int32)
        for column, attribute in zip(codes.T, self.attributes_, strict=True):
            if attribute.role != "ignored":
                column[:] = attribute.encoder.encode(source)
            if attribute.role == "continuous":
                column[column == UNSEEN] = len(attribute.cuts) + 1
        return codes


class ReductSelector(SelectorMixin, TableEstimator):  # type: ignore[misc]
    """Keep the columns that matter, with their original values.

    By default these are the columns of `pawlak.select`, and y may be continuous. If none does
    better than chance, an exact reduct is kept. The result always has at least one column.

    Parameters
    ----------
    k : int, optional
        How many columns to keep. By default, as many as help on held-out rows.
    method, preserve, epsilon, measure, costs, time_limit, relation
        With any of these, or with `missing` of "any" or "lost", the selector keeps the reduct that
        `pawlak.reduct` finds, and `k` cannot be given.
    ranking_share : float or "auto"
        With a number, keep a reduct and also the best columns of `pawlak.rank`, until they hold
        this share of its total gain.
    require, exclude : column or list of columns
        Columns to keep and to leave out, by name or by position from 0.
    bins, n_bins, roles, levels, missing, radius, metric, gain, cost
        As for `pawlak.DecisionTable`. Under dominance y must be numbers, and higher is better.
    random_state : int or RandomState, optional
        The seed of every random choice.
    n_jobs : int, optional
        The number of threads. None and -1 are every core.
    seed : int, default 0
        The seed, if `random_state` is None.
    threads : int, optional
        The number of threads, if `n_jobs` is None.

    Attributes
    ----------
    selected_ : tuple
        The `columns` of `pawlak.select`, best first. Empty if nothing beat chance, or for a reduct.
    suspects_ : tuple
        The columns that may leak y. They are kept unless you `exclude` them.
    reduct_ : tuple
        The names of the selection or the reduct, in column order.
    ranking_ : list
        With `ranking_share`, the scores of `pawlak.rank`.
    feature_importances_ : array
        Each column's share of the gain of the kept ones. A plain reduct's have equal shares.

    Examples
    --------
    >>> X = np.random.default_rng(0).integers(0, 2, (60, 8))
    >>> ReductSelector().fit(X, X[:, 3] ^ X[:, 7]).get_feature_names_out().tolist()
    ['x3', 'x7']
    """

    def __init__(
        self,
        k: int | None = None,
        *,
        ranking_share: float | Literal["auto"] = "auto",
        method: Method | None = None,
        preserve: Preserve = "positive-region",
        epsilon: float | Literal["auto"] | None = None,
        measure: Measure | None = None,
        require: Any = (),
        exclude: Any = (),
        costs: Any = None,
        time_limit: float | None = None,
        bins: Binning = "auto",
        n_bins: int = 4,
        roles: Any = None,
        levels: Any = None,
        missing: Missing = "value",
        relation: RelationName = "equality",
        radius: float | None = None,
        metric: Metric | None = None,
        gain: Any = None,
        cost: Any = None,
        random_state: Any = None,
        n_jobs: int | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.k = k
        self.ranking_share = ranking_share
        self.method = method
        self.preserve = preserve
        self.epsilon = epsilon
        self.measure = measure
        self.require = require
        self.exclude = exclude
        self.costs = costs
        self.time_limit = time_limit
        self.bins = bins
        self.n_bins = n_bins
        self.roles = roles
        self.levels = levels
        self.missing = missing
        self.relation = relation
        self.radius = radius
        self.metric = metric
        self.gain = gain
        self.cost = cost
        self.seed = seed
        self.threads = threads
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Choose the columns.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_rows, n_columns)
            Numbers, text or dates, in which cells may be missing.
        y : array of shape (n_rows,)
            The classes or, unless the options ask for a reduct, numbers.
        sample_weight : array of shape (n_rows,), optional
            Whole weights act as repeated rows.

        Returns
        -------
        self
        """
        selects, seed = self._uses_select(), seed_of(self.random_state, self.seed)
        self.selected_: tuple[Selected, ...] = ()
        self.suspects_: tuple[Name, ...] = ()
        self.ranking_: list[Ranked] = []
        options: dict[str, Any] = {"bins": self.bins, "n_bins": self.n_bins}
        options |= {"relation": self.relation, "radius": self.radius, "metric": self.metric}
        if self.gain is not None or self.cost is not None:
            self._validate(X, reset=True)
            options |= {"gain": self._named(self.gain), "cost": self._named(self.cost)}
        if self.relation == "dominance" and np.asarray(y).dtype.kind not in "biuf":
            raise PawlakError("Dominance needs an order for y. Give numbers, higher for better.")
        if selects and issparse(X) and X.shape[0] > MOST_ROWS:
            X, y, sample_weight = _sampled_rows(X, y, sample_weight, seed)
        with self._using_threads():
            table = self._table(
                X, y, sample_weight, bin_every_number=False, y_may_be_continuous=selects, **options
            )
            table.local.sort_decisions()
            if not selects:
                gains = self._reduce(table, seed)
            elif not (gains := self._select(table, seed)):
                progress.logger.warning(
                    "No column does better than chance, so an exact reduct is kept."
                )
                # With too few rows to tell, a reduct still loses nothing that they show.
                with suppress(NoReductError):
                    gains = self._reduce(table, seed)
            if not gains:
                # A pipeline fails on zero columns. `select` compares rows only by equality.
                if not isinstance(table.relation, Equality):
                    table = self._table(X, y, sample_weight, bin_every_number=False, missing=None)
                gains = self._select(table, seed, least=1)
        if not gains:
            raise PawlakError("Every usable column is excluded. Leave at least one.")
        self.support_ = np.array([name in gains for name in self._names()])
        importances = np.array([gains.get(name, 0.0) for name in self._names()])
        importances = importances if importances.any() else self.support_
        self.feature_importances_ = importances / importances.sum()
        return self

    def _uses_select(self) -> bool:
        """Whether the options call for `select`, and not for a reduct."""
        changed = [name for name, usual in REDUCT_OPTIONS.items() if getattr(self, name) != usual]
        if self.missing in ("any", "lost"):
            changed.append(f"missing={self.missing}")
        if changed and self.k is not None:
            raise PawlakError(
                f"{changed[0]} asks for a reduct, whose size k cannot set. Leave out one of them."
            )
        return not changed

    def _select(
        self, table: DecisionTable, seed: int, least: int | None = None
    ) -> dict[Name, float]:
        """The gain of each selected column."""
        require, exclude = self._named(self.require), self._named(self.exclude)
        k = least if self.k is None else self.k
        found = select(table, k, require=require, exclude=exclude, seed=seed)
        self.reduct_, self.suspects_ = table.names(table.attributes(found)), found.suspects
        if least is None:
            self.selected_ = found.columns
        if found.suspects:
            progress.logger.warning(
                f"{abridge(found.suspects)} may leak y. Is it known before the outcome?"
            )
        return {each.attribute: each.gain for each in found.columns}

    def _reduce(self, table: DecisionTable, seed: int) -> dict[Name, float]:
        """The reduct and any best-ranked columns, with their gains in the ranking."""
        share = 0.0
        if self.ranking_share != "auto":
            share = require_number("ranking_share", self.ranking_share)
        excluded = listed_names(self._named(self.exclude))
        self.reduct_ = reduct(
            table,
            self.method or ("greedy" if self.costs is None else "shortest"),
            preserve=self.preserve,
            require=self._named(self.require),
            exclude=excluded,
            costs=self._named(self.costs),
            time_limit=self.time_limit,
            epsilon=self.epsilon,
            measure=self.measure,
            seed=seed,
        ).attributes
        if share:
            ranking = rank(_in_fixed_order(table), seed=seed)
            self.ranking_ = [each for each in ranking if each.attribute not in excluded]
        kept = dict.fromkeys(self.reduct_, 0.0)
        wanted = share * sum(each.gain for each in self.ranking_)
        for each in self.ranking_:
            if wanted > 1e-12 or each.attribute in kept:
                kept[each.attribute] = each.gain
            wanted -= each.gain
        return kept

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.support_

    def transform(self, X: Any) -> Any:
        """Drop the columns that were not kept.

        Parameters
        ----------
        X : frame, array or sparse matrix
            The same columns as in `fit`.

        Returns
        -------
        frame, array or sparse matrix
            A frame with named columns stays a frame, with its types.
        """
        X, kept = self._validate(X, reset=False), np.flatnonzero(self.support_).tolist()
        if not is_frame(X):
            return X[:, kept]
        frame = narwhals.from_native(X, eager_only=True)[:, kept]
        return frame.to_native() if hasattr(self, "feature_names_in_") else frame.to_numpy()


def _in_fixed_order(table: DecisionTable) -> DecisionTable:
    """A small table's rows sorted, so that samples do not depend on the order that they came in."""
    if (data := table.data).n_cases > MOST_SORTED_ROWS:
        return table
    keys = [column.codes for column in data.columns.take(data.attributes)]
    order = np.lexsort([*keys, data.decision.codes])
    return table.refitted(order, data.take(order).weights)


def _sampled_rows(X: Any, y: Any, sample_weight: Any, seed: int) -> tuple[Any, Any, Any]:
    """The rows that `select` would draw, so that a tall sparse matrix is never coded in full."""
    y = column_or_1d(y, warn=True)
    weights = read_weights(source_of({"y": y}), sample_weight)
    check_consistent_length(X, y)
    rows = draw_rows(np.unique(y, return_inverse=True)[1], weights, seed)
    is_fractional = weights is not None and counts_of(weights) is None
    return X.tocsr()[rows], y[rows], np.asarray(weights)[rows] if is_fractional else None
