"""Results as plain dicts and as JSON, for programs. Rows are positions from 0."""

import json
import math
from dataclasses import asdict
from typing import Any, TypeAlias

from pawlak.analysis.check import Check
from pawlak.analysis.core import Core
from pawlak.analysis.matrix import Matrix
from pawlak.analysis.reduct_result import Reduct
from pawlak.analysis.regions import regions
from pawlak.analysis.trace import Trace
from pawlak.data.attribute import Attribute
from pawlak.table.decision_table import DecisionTable

Record: TypeAlias = dict[str, Any]

# What only some methods say of their reduct.
METHOD_FIELDS = ("measure", "kept", "cost", "lower_bound", "optimal")


def to_json(record: object) -> str:
    """Strict JSON in plain ASCII, so that it is safe in any terminal and locale."""
    return json.dumps(_finite(record), default=str, allow_nan=False)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def table_record(table: DecisionTable) -> Record:
    """What every command says about the table itself."""
    found = regions(table)
    return {
        "rows": table.n_rows,
        **({} if table.data.weights is None else {"total_weight": table.total_weight}),
        "conditions": len(table.conditions),
        "decision": table.decision,
        "consistent": found.is_consistent,
        "positive_region": found.n_decided,
        "notes": table.notes,
    }


def core_record(core: Core) -> Record:
    """The core and its witnesses."""
    found = {"preserve": core.preserve, "core": core.attributes, "witnesses": core.witnesses}
    return table_record(core.table) | found


def reduct_record(reduct: Reduct) -> Record:
    """The core, and the reduct with its measures and witnesses."""
    return core_record(reduct.core) | {
        "method": reduct.method,
        "reduct": reduct.attributes,
        "dependency": reduct.dependency,
        "approximate": reduct.approximate,
        "significance": reduct.significance,
        "weak_attributes": reduct.weak_attributes,
        "noise": None if reduct.noise is None else reduct.noise._asdict(),
        **({"losses": reduct.losses} if reduct.is_by_measure else {}),
        **{name: value for name in METHOD_FIELDS if (value := getattr(reduct, name)) is not None},
        "witnesses": reduct.witnesses,
        **({"trace": trace_record(reduct.trace)} if reduct.trace else {}),
    }


def trace_record(trace: Trace) -> Record:
    """Every step of SEGMENT-SIG. A skipped attribute leaves the tasks as they were."""
    return {
        "segment": [
            {"attribute": scan.attribute, "kept": scan.kept}
            | ({"tasks": scan.tasks} if scan.kept else {})
            for scan in trace.segment
        ],
        "s_reduct": trace.s_reduct,
        "inconsistent": trace.inconsistent,
        "start": trace.start,
        "sig": [asdict(step) for step in trace.sig],
        "backward": trace.backward,
    }


def check_record(check: Check) -> Record:
    """The verdict and its evidence."""
    fields = ["preserve", "attributes", "is_reduct", "is_sufficient", "is_minimal", "dependency"]
    fields += ["redundant", "conflict", "witnesses"]
    return table_record(check.table) | {name: getattr(check, name) for name in fields}


def description_record(table: DecisionTable) -> Record:
    """Every column, every decision's approximations, and every group of contradictory rows."""
    found = regions(table)
    return table_record(table) | {
        "columns": [
            {
                "name": column.name,
                "role": column.role,
                "reason": column.reason,
                "values": len(column.values),
                "cuts": cut_labels(column),
            }
            for column in table.describe()
        ],
        "decisions": [
            {"value": value, "rows": rows, "lower": lower, "upper": upper}
            for value, (rows, lower, upper) in found.sizes().items()
        ],
        "inconsistent_groups": [group.tolist() for group in found.inconsistent_groups],
    }


def cut_labels(column: Attribute) -> list[Any]:
    """A binned column's cuts in its own terms, such as dates."""
    return [each.high for each in column.values[: len(column.cuts)]]


def matrix_record(matrix: Matrix, *, function: bool, cells: bool) -> Record:
    """A matrix's size and core, and on request its function and its cells."""
    record = core_record(matrix.core) | _size_record(matrix)
    if function:
        record["function"] = matrix.function
    if cells:
        record["cells"] = [{"rows": rows, "attributes": e} for rows, e in matrix.cells.items()]
    return record


def counts_record(matrices: list[Matrix]) -> Record:
    """What each kind of matrix would store."""
    return table_record(matrices[0].table) | {"matrices": list(map(_size_record, matrices))}


def simplified_record(matrix: Matrix) -> Record:
    """The table with equal rows merged, column by column."""
    return table_record(matrix.table) | {"simplified": matrix.simplified("pyarrow").to_pydict()}


def _size_record(matrix: Matrix) -> Record:
    return {"kind": matrix.kind, "entries": matrix.entries, "nbytes": matrix.nbytes}
