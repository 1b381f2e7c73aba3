"""What the rest of pawlak sees of a table on a cluster."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from pawlak.data.cells import python_values
from pawlak.data.dataset import Dataset
from pawlak.data.encoder import Encoder
from pawlak.data.ordering import in_order
from pawlak.data.symbols import code_cells
from pawlak.errors import PawlakError
from pawlak.kernels.partition.columns import Column, Columns, code_type
from pawlak.reduction.solver import Solver
from pawlak.relations.base import Relation
from pawlak.relations.equality import Equality
from pawlak.spark.solver import ClusterSolver
from pawlak.spark.table import ClusterTable, not_on_a_cluster

__all__ = ["ClusterBackend", "not_on_a_cluster"]

MOST_CLASSES = 1_000_000


class ClusterBackend(ClusterTable):
    """A table on a cluster, with its algorithms."""

    @property
    def solver(self) -> Solver:
        """The exact algorithms, which solve a sample here and verify on the cluster."""
        return ClusterSolver(self)

    def training_rows(self, attributes: Sequence[int]) -> tuple[list[Encoder], Relation[Any]]:
        """One group-by. Each combination of class and decision is a row, weighted by its count."""
        counts = self.coded.count_classes(attributes, MOST_CLASSES)
        if len(counts) > MOST_CLASSES:
            raise PawlakError(
                f"These {len(attributes):,} attributes and the decision make over {MOST_CLASSES:,} "
                "classes, too many for a model from a cluster. Name fewer with attributes=[...]."
            )
        coded = [self._coded(attribute, counts[f"a{attribute}"]) for attribute in attributes]
        columns = Columns.of([column for _, column in coded], len(counts))
        size = len(self.decision_values)
        decision = Column(counts["decision"].to_numpy().astype(code_type(size)), size)
        data = Dataset(columns, decision, counts["count"].to_numpy().copy())
        return [encoder for encoder, _ in coded], Equality(data)

    def _coded(self, attribute: int, cells: pa.ChunkedArray) -> tuple[Encoder, Column]:
        position = self.condition_positions[attribute]
        encoder = self.describe([position])[0].encoder
        if encoder.binned:
            size = len(encoder.values)
            return encoder, Column(cells.to_numpy().astype(code_type(size)), size)
        if self.coded.symbols[attribute].size is not None:
            cells = pa.chunked_array([self.values(attribute, cells)], pa.int64())
        column, values = code_cells(cells)
        encoder = replace(encoder, values=python_values(values))
        return (
            in_order(encoder, column, self.preparer.levels(position))
            if encoder.ordered
            else (encoder, column)
        )
