"""The decision as one coded column, whether it has one column, several or none."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pawlak.data.encoder import Bin
from pawlak.data.prepared_column import Prepared
from pawlak.data.symbols import code_cells
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.coding import by_first_appearance
from pawlak.kernels.partition.columns import Column, Columns, Rows, code_type


class CodedDecision(NamedTuple):
    """The decision's codes, and the value (a tuple, for several columns) that each stands for."""

    column: Column
    values: list[Any]


def code_decision(prepared: Sequence[Prepared]) -> CodedDecision:
    """Number decisions by first appearance, so no answer depends on how values were stored."""
    parts = [(each.column, each.attribute.values) for each in prepared if each.column]
    column = parts[0][0]
    for (codes, size), _ in parts[1:]:
        column = code_cells(column.codes.astype(np.int64) * size + codes).column
    (column,), first_rows = by_first_appearance(column)
    values = [
        [_label(listed[c]) for c in codes[first_rows].tolist()] for (codes, _), listed in parts
    ]
    decisions = values[0] if len(values) == 1 else list(zip(*values, strict=True))
    return CodedDecision(column, decisions)


def _label(value: Any) -> Any:
    return str(value) if isinstance(value, Bin) else value


def number_classes(columns: Columns) -> tuple[Column, Rows]:
    """A code for each class of rows that are equal on every column, and each one's first row."""
    first_equal = np.arange(columns.n_rows, dtype=np.uint32)
    classes = Cascade.of_classes(columns.n_rows).refine(columns.stream(range(len(columns))))
    first_equal[classes.rows] = classes.rows[classes.starts[:-1]].repeat(classes.sizes)
    is_first = first_equal == np.arange(columns.n_rows)
    number, firsts = np.cumsum(is_first) - 1, np.flatnonzero(is_first).astype(np.uint32)
    return Column(number[first_equal].astype(code_type(len(firsts))), len(firsts)), firsts
