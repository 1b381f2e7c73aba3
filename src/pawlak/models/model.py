"""What rules and trees share: how they read new rows, and what they answer."""

import logging
import os
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pawlak.choices import Dialect
from pawlak.data.frames import one_row, source_of
from pawlak.data.source import Name, Source
from pawlak.formats.reading import with_names
from pawlak.kernels.partition.columns import Ints, Weights
from pawlak.kernels.runtime.threads import thread_pool
from pawlak.kernels.trees.grid import Grid
from pawlak.models.export.saving import save
from pawlak.models.export.sql import to_sql
from pawlak.models.new_rows import grid_and_unseen, grid_of
from pawlak.models.predictions import Predictions
from pawlak.models.schema import Rule, Schema, Structure
from pawlak.models.scoring import Evaluation, evaluate_fitted
from pawlak.table.decision_table import DecisionTable

logger = logging.getLogger("pawlak")


@dataclass(frozen=True, eq=False, repr=False)
class Model(ABC):
    """Rules or a tree. New rows are matched by column name, and each cell is read by itself."""

    schema: Schema
    method: str
    notes: tuple[str, ...]

    @property
    def attributes(self) -> tuple[Name, ...]:
        """The attributes that the model was made over."""
        return tuple(encoder.name for encoder in self.schema.encoders)

    @property
    def classes(self) -> tuple[Any, ...]:
        """The decisions, in the order of `predict_proba`'s columns. The earlier wins a tie."""
        return self.schema.classes

    def predict(self, frame: Any) -> NDArray[Any]:
        """Give each row's decision.

        Rows that have unseen values or match no rule are counted in a warning on the `pawlak`
        logger. `predict_details` gives those rows, and logs nothing.

        Parameters
        ----------
        frame : table, dict of columns, or dict of one row's cells
            Any frame, or a table from `pawlak.read`. It needs only the columns that are tested.

        Returns
        -------
        ndarray
            One decision a row, in the decision's own type.

        Raises
        ------
        PawlakError
            If a column is lacking, or a cell cannot be read as its column was in training.

        Examples
        --------
        >>> import pawlak
        >>> model = pawlak.rules(pawlak.DecisionTable({"wind": ["low", "high"], "sail": [0, 1]}))
        >>> model.predict({"wind": ["HIGH", "low"]}).tolist()
        [1, 0]
        """
        found = self.predict_details(frame)
        for note in found.notes:
            logger.warning(note)
        return found.decisions

    def predict_details(self, frame: Any) -> Predictions:
        """Give each row's decision, and the rows that had unseen values or matched no rule.

        Parameters
        ----------
        frame : table or dict
            As for `predict`.

        Returns
        -------
        Predictions

        Examples
        --------
        >>> import pawlak
        >>> model = pawlak.rules(pawlak.DecisionTable({"wind": ["low", "high"], "sail": [0, 1]}))
        >>> found = model.predict_details({"wind": ["high", "gale"]})
        >>> found.decisions.tolist(), found.unseen.tolist(), found.unmatched.tolist()
        ([1, 0], [False, True], [False, True])
        """
        with thread_pool():
            tested = dict.fromkeys(self.tested.tolist())
            grid, unseen = grid_and_unseen(self.schema, self.rows_of(frame), tested)
            places, deciders = self._decide_any(grid)
        return Predictions(self.labels.take(places), places, deciders, unseen)

    def predict_proba(self, frame: Any) -> NDArray[np.float64]:
        """Give each row's probability of each of `classes`.

        Parameters
        ----------
        frame : table or dict
            As for `predict`.

        Returns
        -------
        ndarray of shape (rows, classes)

        Examples
        --------
        >>> import pawlak
        >>> model = pawlak.rules(pawlak.DecisionTable({"wind": ["low", "high"], "sail": [0, 1]}))
        >>> model.predict_proba({"wind": "high"}).argmax(axis=1).tolist()
        [1]
        """
        with thread_pool():
            grid = self._grid(self.rows_of(frame))
            weights = self._weigh(grid) if len(grid.codes) else np.ones((0, len(self.classes)))
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def explain(self, frame: Any) -> list[Rule | None]:
        """Give the rule or the path that decided each row.

        Parameters
        ----------
        frame : table or dict
            As for `predict`.

        Returns
        -------
        list of Rule
            With None where no rule matched.

        Examples
        --------
        >>> import pawlak
        >>> model = pawlak.rules(pawlak.DecisionTable({"wind": ["low", "high"], "sail": [0, 1]}))
        >>> model.explain({"wind": ["high", "gale"]})
        [IF wind=high THEN sail=1 (1), None]
        """
        numbers, inverse = np.unique(self.predict_details(frame).deciders, return_inverse=True)
        rules = [None if number < 0 else self.rule(number) for number in numbers.tolist()]
        return [rules[place] for place in inverse.tolist()]

    def decide(self, frame: Any) -> tuple[Ints, Ints]:
        """For each row, its decision's place in `classes`, and the rule or node behind it or -1.

        A file's blank rows are passed over, so that these line up with a result's positions.
        """
        with thread_pool():
            return self._decide_any(self._grid(frame))

    def evaluate(self, test: Any, *, threads: int | None = None) -> Evaluation:
        """Measure how well the model predicts rows whose decisions are known.

        Parameters
        ----------
        test : DecisionTable or frame
            Rows with the model's columns and its decision.
        threads : int, optional
            How many threads to use. Every core by default.

        Returns
        -------
        Evaluation

        Examples
        --------
        >>> import pawlak
        >>> model = pawlak.rules(pawlak.DecisionTable({"a": [*"xxy"], "d": [*"ppq"]}))
        >>> model.evaluate({"a": [*"xxxy"], "d": [*"ppqq"]}).accuracy
        0.75
        """
        return evaluate_fitted(self, test, threads)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, with only the columns and values that it tests.

        Parameters
        ----------
        path : str or path
            The file, which `pawlak.load` reads.

        Examples
        --------
        >>> import pawlak
        >>> model = pawlak.rules(pawlak.DecisionTable({"wind": ["low", "high"], "sail": [0, 1]}))
        >>> model.save("model.json")
        >>> len(pawlak.load("model.json"))
        2
        """
        save(path, self.schema, self.method, self.notes, self.structure)

    def to_sql(self, dialect: Dialect = "standard") -> str:
        """Write the model as one SQL expression, whose value is what `predict` gives.

        Numbers and times must be in typed columns. The query fails on text in their place, on a
        lacking column, and on a new spelling of a word that SQL cannot match as `predict` would.

        Parameters
        ----------
        dialect : {"standard", "sqlite", "duckdb", "postgres", "mysql", "spark"}
            The standard one runs on SQLite, DuckDB and PostgreSQL, and fails on the other two.

        Returns
        -------
        str

        Examples
        --------
        >>> import pawlak
        >>> model = pawlak.rules(pawlak.DecisionTable({"wind": ["low", "high"], "sail": [0, 1]}))
        >>> print(model.to_sql("sqlite"))
        CASE
          /* Fail on cells that would be misread */
          ...
          /* Predict */
          WHEN LOWER(TRIM(`wind`)) = 'low' THEN 0
          WHEN LOWER(TRIM(`wind`)) = 'high' THEN 1
          ELSE 0
        END
        """
        return to_sql(self.schema, self.structure, dialect)

    @cached_property
    def labels(self) -> NDArray[Any]:
        """`classes` as an array: of numbers or booleans if they all are, and else of objects."""
        labels = np.fromiter(self.classes, object, len(self.classes))
        if {type(label) for label in self.classes} in ({int}, {float}, {bool}):
            typed = np.array(self.classes)
            return typed if typed.tolist() == list(self.classes) else labels
        return labels

    def rows_of(self, frame: Any) -> Source:
        """The rows that get an answer. A file has its blank rows, and the names that are tested."""
        if isinstance(frame, DecisionTable):
            names = {str(self.schema.encoders[number].name) for number in self.tested}
            return with_names(frame.source, names).with_blank_rows()
        return one_row(frame) or source_of(frame)

    def _grid(self, frame: Any) -> Grid:
        source = frame.source if isinstance(frame, DecisionTable) else self.rows_of(frame)
        return grid_of(self.schema, source, set(self.tested.tolist()))

    def _decide_any(self, grid: Grid) -> tuple[Ints, Ints]:
        none = np.empty(0, np.int64)
        return self._decide(grid) if len(grid.codes) else (none, none)

    @property
    @abstractmethod
    def structure(self) -> Structure:
        """The rules or the nodes, as arrays."""

    @property
    @abstractmethod
    def tested(self) -> NDArray[Any]:
        """The numbers of the attributes that some condition tests."""

    @abstractmethod
    def rule(self, number: int) -> Rule:
        """One rule, or the path to one node."""

    @abstractmethod
    def _decide(self, grid: Grid) -> tuple[Ints, Ints]: ...

    @abstractmethod
    def _weigh(self, grid: Grid) -> Weights: ...

    def __repr__(self) -> str:
        return self.to_text(20)

    def _repr_html_(self) -> str | None:
        from pawlak.views.notebook import display

        return display(self)

    @abstractmethod
    def to_text(self, most: int | None = None) -> str:
        """The model for people to read, cut short after `most` rules or nodes."""
