"""scikit-learn's X and y as a decision table."""

# scikit-learn knows the data by the name X.
# ruff: noqa: N803, N806

from dataclasses import replace
from typing import Any

import narwhals
import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pawlak.errors import PawlakError
from pawlak.table.cells import Cells
from pawlak.table.decision_table import DecisionTable
from pawlak.table.frames import source_of
from pawlak.table.source import Source
from pawlak.table.values import Values


class CompoundCellError(PawlakError, TypeError):
    """scikit-learn expects a TypeError for a cell that is neither text nor a number."""


class TableEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator whose columns keep their own types. Those of an array are x0, x1 and so on."""

    roles: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = True
        return tags

    def _validate(self, X: Any, *, reset: bool) -> Any:
        """A frame as it is, since one array would merge its types; anything else as an array."""
        if not reset:
            check_is_fitted(self)
        if is_frame(X):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        # NumPy would turn the numbers of a mixed list into text.
        mixed = isinstance(X, list | tuple) and np.asarray(X).dtype.kind in "SU"
        X = np.array(X, object) if mixed else X
        return validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False)

    def _names(self) -> tuple[str, ...]:
        numbered = (f"x{number}" for number in range(self.n_features_in_))
        return tuple(getattr(self, "feature_names_in_", numbered))

    def _source(self, X: Any, *, reset: bool = False) -> Source:
        X = self._validate(X, reset=reset)
        if is_frame(X):
            return replace(source_of(X), names=self._names())
        if X.dtype == object and any(isinstance(cell, dict | list | set) for cell in X.flat):
            raise CompoundCellError("Each cell of the argument must be a string or a number.")
        return source_of(dict(zip(self._names(), X.T, strict=True)))

    def _named(self, columns: Any) -> Any:
        """Options may give a column by its name or its position, in a list or as a dict's key."""
        names = self._names()

        def name(column: Any) -> Any:
            return names[column] if column in range(len(names)) else column

        if isinstance(columns, dict):
            return {name(column): value for column, value in columns.items()}
        if columns is None or isinstance(columns, str):
            return columns
        return list(map(name, columns)) if np.iterable(columns) else name(columns)

    def _table(self, X: Any, y: Any, *, bin_every_number: bool, **options: Any) -> DecisionTable:
        """The decision is each label's place in `classes_`, which this sets."""
        source = self._source(X, reset=True)
        roles: dict[Any, Any] = {}
        if bin_every_number:
            cells = zip(source.names, map(source.fetch, range(len(source.names))), strict=True)
            roles = {name: "continuous" for name, each in cells if _is_quantity(each)}
        roles |= self._named(self.roles) or {}
        if y is None and not self.__sklearn_tags__().target_tags.required:
            return DecisionTable(source, None, roles=roles, **options)
        if y is None:
            title = type(self).__name__
            raise PawlakError(f"{title} requires y to be passed, but the target y is None.")
        decision = y.name if isinstance(getattr(y, "name", None), str) and y.name else "y"
        while decision in source.names:
            decision += "_"
        labels = column_or_1d(y, warn=True)
        check_consistent_length(labels, range(source.n_rows))
        if (
            labels.dtype.kind in "fO"
            and Values(cells=source_of({0: labels}).fetch(0)).is_missing().any()
        ):
            raise PawlakError("Input y contains NaN or None. Leave out the rows with no label.")
        if labels.dtype.kind == "f" and np.isinf(labels).any():
            raise PawlakError("Input y contains infinity. Give each row a class.")
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        last = len(source.names)
        whole = replace(
            source,
            names=(*source.names, decision),
            fetch=lambda position: codes if position == last else source.fetch(position),
        )
        return DecisionTable(whole, decision, roles=roles | {decision: "category"}, **options)


def is_frame(X: Any) -> bool:
    """Whether X is a pandas, Polars or Arrow table."""
    return bool(narwhals.dependencies.is_into_dataframe(X))


def _is_quantity(cells: Cells) -> bool:
    return Values(cells=cells).kind != "symbol"
