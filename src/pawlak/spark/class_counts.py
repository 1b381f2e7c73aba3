"""Some attributes of a table on a cluster, brought here as classes and their counts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pawlak.data.attribute import Attribute
from pawlak.data.cells import python_values
from pawlak.data.symbols import code_cells
from pawlak.errors import PawlakError
from pawlak.kernels.partition.columns import Codes, Column, Ints, code_type
from pawlak.spark.survey import spell_out
from pawlak.spark.table import ClusterTable

MOST_CLASSES = 1_000_000


class CountedRows(NamedTuple):
    """Rows in the table's proportions. If they are fewer, `weights` make up the difference."""

    attributes: tuple[Attribute, ...]
    columns: list[Column]
    decisions: Codes
    weights: Ints | None


def counted_rows(table: ClusterTable, attributes: Sequence[int]) -> CountedRows:
    """One group-by, by these attributes and the decision."""
    tally = table.coded.tally(attributes, MOST_CLASSES)
    if len(tally) > MOST_CLASSES:
        raise PawlakError(
            f"These {len(attributes):,} attributes and the decision make over {MOST_CLASSES:,} "
            "classes, too many for a model from a cluster. Name fewer with attributes=[...]."
        )
    counts = tally["count"].to_numpy()
    rows = spell_out(counts)
    coded = [_coded(table, attribute, tally[f"a{attribute}"]) for attribute in attributes]
    columns = [column._replace(codes=column.codes[rows]) for _, column in coded]
    decisions = tally["decision"].to_numpy().astype(code_type(len(table.decision_values)))[rows]
    # The first copy of a class carries its whole count.
    weights = None if len(rows) == table.n_rows else counts[rows] * np.diff(rows, prepend=-1)
    return CountedRows(tuple(known for known, _ in coded), columns, decisions, weights)


def _coded(table: ClusterTable, number: int, cells: pa.ChunkedArray) -> tuple[Attribute, Column]:
    attribute = table.attribute(table.conditions[number])
    if attribute.binned:
        size = len(attribute.values)
        return attribute, Column(cells.to_numpy().astype(code_type(size)), size)
    if table.coded.symbols[number].size is not None:
        cells = pa.chunked_array([table.values(number, cells)], pa.int64())
    column, values = code_cells(cells)
    return replace(attribute, values=python_values(values)), column
