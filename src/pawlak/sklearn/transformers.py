"""Binning and attribute selection as transformers."""

# scikit-learn knows the data by the name X.
# ruff: noqa: N803, N806

from typing import Any, Literal, Self

import narwhals
import numpy as np
from numpy.typing import NDArray
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from pawlak.analysis.rank import rank
from pawlak.analysis.reduct import reduct
from pawlak.choices import Binning, Measure, Method, Missing, Preserve
from pawlak.data.encoder import UNSEEN
from pawlak.data.source import listed_names
from pawlak.errors import require_number
from pawlak.kernels.runtime.threads import thread_pool
from pawlak.sklearn.inputs import TableEstimator, is_frame

RANKING_SHARE = 0.9
MOST_SORTED_ROWS = 1000


class Discretizer(OneToOneFeatureMixin, TransformerMixin, TableEstimator):  # type: ignore[misc]
    """Turn each column into integer codes: a bin's number, or a category's.

    `bins`, `n_bins`, `cuts` and `roles` are those of `DecisionTable`. A missing number follows the
    last bin, and a new category is -1. After `fit`, `cuts_` has the cuts of each binned column,
    and `attributes_` says what each code stands for.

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
    ) -> None:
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
        """Choose the cuts. Without y they are of equal frequency or width."""
        self._validate(X, reset=True)
        options = {"bins": self.bins, "n_bins": self.n_bins, "cuts": self._named(self.cuts)}
        table = self._table(X, y, sample_weight, bin_every_number=True, as_is=True, **options)
        self.attributes_ = table.describe()[: self.n_features_in_]
        self.cuts_ = {a.name: a.cuts for a in self.attributes_ if a.role == "continuous"}
        return self

    def transform(self, X: Any) -> NDArray[np.int32]:
        """The codes, with a column for each of X's."""
        source = self._source(X)
        codes = np.full((source.n_rows, len(self.attributes_)), UNSEEN, np.int32)
        for column, attribute in zip(codes.T, self.attributes_, strict=True):
            if attribute.role != "ignored":
                column[:] = attribute.encoder.encode(source)
            if attribute.role == "continuous":
                column[column == UNSEEN] = len(attribute.cuts) + 1
        return codes


class ReductSelector(SelectorMixin, TableEstimator):  # type: ignore[misc]
    """Keep the columns of a reduct, with their original values.

    One exact reduct predicts badly, so by default the best-ranked columns are kept too: as many
    as hold `ranking_share` of the total gain in `pawlak.rank`. "auto" is that default, unless an
    option says which reduct to find: then, as with 0, only that reduct is kept. Other options are
    those of `pawlak.reduct` and `DecisionTable`. After `fit`, `reduct_` names the reduct.

    >>> X, y = [[0, 0, 5], [0, 1, 5], [1, 0, 5], [1, 1, 5]], [0, 1, 1, 0]
    >>> ReductSelector().fit(X, y).get_feature_names_out().tolist()
    ['x0', 'x1']
    """

    def __init__(
        self,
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
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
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
        self.seed = seed
        self.threads = threads

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Find the reduct, and rank the columns if that is called for."""
        share = self._ranking_share()
        with thread_pool(self.threads):
            table = self._table(
                X, y, sample_weight, bin_every_number=False, bins=self.bins, n_bins=self.n_bins
            )
            table.local.sort_decisions()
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
                seed=self.seed,
            ).attributes
            if share and table.data.n_cases <= MOST_SORTED_ROWS:
                # Random samples of the rows then do not depend on the order that they came in.
                keys = [column.codes for column in table.data.columns.take(table.data.attributes)]
                order = np.lexsort([*keys, table.data.decision.codes])
                table = table.refitted(order, table.data.take(order).weights)
            ranking = rank(table, seed=self.seed) if share else ()
        self.ranking_ = [each for each in ranking if each.attribute not in excluded]
        kept, wanted = set(self.reduct_), share * sum(each.gain for each in self.ranking_)
        for each in self.ranking_:
            if wanted > 1e-12:
                kept.add(each.attribute)
            wanted -= each.gain
        self.support_ = np.array([name in kept for name in self._names()])
        return self

    def _ranking_share(self) -> float:
        if self.ranking_share == "auto":
            plain = self.method is None and self.epsilon is None and self.costs is None
            return RANKING_SHARE if plain and self.missing in ("value", "drop") else 0.0
        return require_number("ranking_share", self.ranking_share)

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.support_

    def transform(self, X: Any) -> Any:
        """The kept columns. A frame with named columns stays a frame, with its types."""
        X, kept = self._validate(X, reset=False), np.flatnonzero(self.support_).tolist()
        if not is_frame(X):
            return X[:, kept]
        frame = narwhals.from_native(X, eager_only=True)[:, kept]
        return frame.to_native() if hasattr(self, "feature_names_in_") else frame.to_numpy()
