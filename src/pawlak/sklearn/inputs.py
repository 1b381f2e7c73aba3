"""scikit-learn's X and y as a decision table."""

# scikit-learn knows the data by the name X.
# ruff: noqa: N803, N806

from contextlib import AbstractContextManager
from dataclasses import replace
from numbers import Integral
from typing import Any

import narwhals
import numpy as np
import pyarrow as pa
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pawlak.data.cells import Cells
from pawlak.data.frames import cells_of, source_of
from pawlak.data.parsing.values import Values
from pawlak.data.source import Declared, Name, Source
from pawlak.errors import PawlakError, require_count
from pawlak.kernels.runtime.threads import available_cores, thread_pool
from pawlak.table.decision_table import DecisionTable


class CompoundCellError(PawlakError, TypeError):
    """scikit-learn expects a TypeError for a cell that is neither text nor a number."""


class TableEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator whose columns keep their own types. Those of an array are x0, x1 and so on."""

    roles: Any
    n_jobs: int | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = True
        return tags

    def _validate(self, X: Any, *, reset: bool) -> Any:
        """A frame as it is, since one array would merge its types; anything else as an array."""
        if not reset:
            check_is_fitted(self)
        if is_frame(X):
            # Before version 1.9, scikit-learn finds no names in a frame of Polars 2.
            is_polars = narwhals.dependencies.is_polars_dataframe(X)
            named = pa.table(dict.fromkeys(X.columns, pa.nulls(1))) if is_polars else X
            validate_data(self, named, reset=reset, skip_check_array=True)
            return X
        # NumPy would turn the numbers of a mixed list into text.
        mixed = isinstance(X, list | tuple) and np.asarray(X).dtype.kind in "SU"
        X = np.array(X, object) if mixed else X
        formats = ["csr", "csc"] if self.__sklearn_tags__().input_tags.sparse else False
        return validate_data(
            self, X, reset=reset, accept_sparse=formats, dtype=None, ensure_all_finite=False
        )

    def _using_threads(self) -> AbstractContextManager[None]:
        """Run the enclosed work on `n_jobs` threads, or on `threads` if that is None."""
        if self.n_jobs is None:
            return thread_pool(getattr(self, "threads", None))
        if not isinstance(self.n_jobs, Integral) or not self.n_jobs:
            raise PawlakError(
                f"n_jobs cannot be {self.n_jobs!r}. Give a number of threads, or -1 for all."
            )
        n_jobs = int(self.n_jobs)
        return thread_pool(n_jobs if n_jobs > 0 else max(available_cores() + 1 + n_jobs, 1))

    def _names(self) -> tuple[str, ...]:
        numbered = (f"x{number}" for number in range(self.n_features_in_))
        return tuple(getattr(self, "feature_names_in_", numbered))

    def _source(self, X: Any, *, reset: bool = False) -> Source:
        """X's columns, under the names that the estimator uses."""
        X = self._validate(X, reset=reset)
        if is_frame(X):
            source = source_of(X)
            renamed = dict(zip(source.names, self._names(), strict=True))
            declared: dict[Name, Declared] = {
                renamed[name]: kind for name, kind in source.declared.items()
            }
            return replace(source, names=self._names(), declared=declared)
        if issparse(X):
            by_column = X.tocsc()
            return Source(self._names(), X.shape[0], lambda p: _dense_column(by_column, p))
        if X.dtype == object and any(isinstance(cell, dict | list | set) for cell in X.flat):
            raise CompoundCellError("Each cell of the argument must be a string or a number.")
        return source_of(dict(zip(self._names(), X.T, strict=True)))

    def _named(self, columns: Any) -> Any:
        """Replace positions by names in an option: one column, a list, or a dict's keys."""
        names = self._names()

        def name(column: Any) -> Any:
            if isinstance(column, Integral) and column not in range(len(names)):
                raise PawlakError(f"X has no column {column}. Positions count from 0.")
            return names[column] if column in range(len(names)) else column

        if isinstance(columns, dict):
            return {name(column): value for column, value in columns.items()}
        if columns is None or isinstance(columns, str):
            return columns
        return list(map(name, columns)) if np.iterable(columns) else name(columns)

    def _table(
        self,
        X: Any,
        y: Any,
        sample_weight: Any,
        *,
        bin_every_number: bool,
        y_may_be_continuous: bool = False,
        **options: Any,
    ) -> DecisionTable:
        """X and y as a table. This sets `classes_`, which for a continuous y are its values."""
        source = self._source(X, reset=True)
        roles: dict[Any, Any] = {}
        if bin_every_number:
            numeric = (p for p in range(len(source.names)) if _is_quantity(source.fetch(p)))
            roles = {source.names[p]: "continuous" for p in numeric}
        if levels := self._named(getattr(self, "levels", None)):
            roles = {name: role for name, role in roles.items() if name not in levels}
        if sample_weight is not None:
            sample_weight = np.asarray(sample_weight)
            sample_weight = (
                sample_weight if sample_weight.ndim else sample_weight.repeat(source.n_rows)
            )
        options |= {"weight": sample_weight, "levels": levels}
        options.setdefault("missing", getattr(self, "missing", None))
        roles |= self._named(self.roles) or {}
        if y is None and not self.__sklearn_tags__().target_tags.required:
            return DecisionTable(source, None, roles=roles, **options)
        if y is None:
            title = type(self).__name__
            raise PawlakError(f"{title} requires y to be passed, but the target y is None.")
        labels = _checked_labels(y, source.n_rows)
        may_be_binned = y_may_be_continuous and labels.dtype.kind in "fiu"
        if not may_be_binned:
            check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        name = getattr(y, "name", None)
        title = name if isinstance(name, str) and name else "y"
        whole = source.with_column(title, cells_of(labels) if may_be_binned else codes)
        decision = whole.names[-1]
        if not may_be_binned:
            roles |= {decision: "category"}
        return DecisionTable(whole, decision, roles=roles, **options)


def _checked_labels(y: Any, n_rows: int) -> Any:
    """y as an array with a label for each row, none of them missing or infinite."""
    labels = column_or_1d(y, warn=True)
    check_consistent_length(labels, range(n_rows))
    kind = labels.dtype.kind
    if kind in "fO" and Values(cells=source_of({0: labels}).fetch(0)).is_missing().any():
        raise PawlakError("Input y contains NaN or None. Leave out the rows with no label.")
    if kind == "f" and np.isinf(labels).any():
        raise PawlakError("Input y contains infinity. Give each row a class.")
    return labels


def seed_of(random_state: Any, seed: int) -> int:
    """A seed from scikit-learn's `random_state`, or `seed` if that is None."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    if random_state is None:
        return seed
    return require_count("random_state", random_state, 0, 2**32 - 1)


def is_frame(X: Any) -> bool:
    """Whether X is a pandas, Polars or Arrow table."""
    return bool(narwhals.dependencies.is_into_dataframe(X))


def _dense_column(matrix: Any, position: int) -> Cells:
    """One column of a CSC matrix, in which a cell that is stored twice stands for the sum."""
    stored = slice(*matrix.indptr[position : position + 2])
    return cells_of(np.bincount(matrix.indices[stored], matrix.data[stored], matrix.shape[0]))


def _is_quantity(cells: Cells) -> bool:
    return Values(cells=cells).kind != "symbol"
