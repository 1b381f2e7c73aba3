"""Models as JSON. Every version must stay readable, so nothing here depends on a class's name.

Version 2 keeps only the attributes and values that are tested, leaves out keys that have their
defaults, and allows fractional counts.
"""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from pawlak.data.encoder import Encoder
from pawlak.data.json_values import decode, encode, require, typed
from pawlak.errors import PawlakError
from pawlak.formats.output import replacing
from pawlak.kernels.partition.columns import Ints, Weights
from pawlak.kernels.trees.grid import Boxes, DecisionCounts, owners_of, starts_of
from pawlak.kernels.trees.nodes import NONE, Nodes
from pawlak.models.export.pruning import MOST_CODES, pruned
from pawlak.models.schema import RuleList, Schema, Structure

FORMAT = "pawlak-model"
VERSION = 2
MOST_WEIGHT = 2**53


def save(
    path: str | os.PathLike[str],
    schema: Schema,
    method: str,
    notes: tuple[str, ...],
    model: Structure,
) -> None:
    """Write a model, with a line for each top-level key."""
    schema, model = pruned(schema, model)
    fields = (
        f'"{key}": {json.dumps(value)}'
        for key, value in _record(schema, method, notes, model).items()
    )
    text = "{\n" + ",\n".join(fields) + "\n}\n"
    with replacing(path, schema.origin) as draft:
        draft.write_text(text, "ascii")


def _record(
    schema: Schema, method: str, notes: tuple[str, ...], model: Structure
) -> dict[str, Any]:
    if isinstance(model, RuleList):
        kind, tally = "rules", model.tally
        arrays = dict(zip(("attribute", "low", "high"), model.boxes.tests.T, strict=True))
        arrays = {"n_conditions": model.boxes.lengths, **arrays}
        arrays |= {} if model.votes is None else {"votes": model.votes}
        arrays |= {f"parameter {name}": numbers for name, numbers in model.parameters.items()}
    else:
        kind, nodes, tally = "tree", model, model.tally
        arrays = {"n_children": np.diff(nodes.children), "attribute": nodes.attribute}
        arrays |= {"low": nodes.low, "high": nodes.high}
    arrays |= {"n_classes": np.diff(tally.starts), "class": tally.decisions, "count": tally.counts}
    return {
        "format": FORMAT,
        "version": VERSION,
        "kind": kind,
        "method": method,
        "notes": notes,
        "decision": schema.decision,
        "classes": list(map(encode, schema.classes)),
        "class_counts": schema.class_counts.tolist(),
        "attributes": [encoder.to_record() for encoder in schema.encoders],
        "concepts": [[*map(int, test), name] for test, name in schema.concepts.items()],
    } | {name: array.tolist() for name, array in arrays.items()}


def read_model(path: str | os.PathLike[str]) -> tuple[Schema, str, tuple[str, ...], Structure]:
    """Read and check what `save` wrote."""
    if not isinstance(path, str | os.PathLike):
        raise PawlakError("load takes the path of a saved model.")
    try:
        record = json.loads(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise PawlakError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (ValueError, RuntimeError):
        record = None
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise PawlakError(
            f"{path} is not a pawlak model, or is damaged. "
            "Make one with `pawlak rules FILE -o model.json` or model.save()."
        )
    if type(version := record.get("version")) is int and version > VERSION:
        raise PawlakError(
            f"{path} has format version {version}, and this pawlak reads up to {VERSION}. "
            "Upgrade pawlak."
        )
    try:
        require(version in range(1, VERSION + 1), "its version is wrong")
        return _model(record)
    except (LookupError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise PawlakError(f"{path} is damaged: {reason}. Save the model again.") from error


def _ints(record: Any, key: str, least: int, below: int, length: Any = None) -> Ints:
    """Kernels trust their indices, so every one is checked here."""
    require(set(map(type, typed(record[key], list))) <= {int}, f"{key} is not whole numbers")
    numbers = np.array(record[key], np.int64)
    require((least <= numbers) & (numbers < below), f"{key} is out of range")
    require(length is None or len(numbers) == length, f"{key} has the wrong length")
    return numbers


def _weights(record: Any, key: str, length: Any) -> Weights:
    require(set(map(type, typed(record[key], list))) <= {int, float}, f"{key} is not numbers")
    is_whole = float not in map(type, record[key])
    numbers = np.array(record[key], np.int64 if is_whole else np.float64)
    require((numbers > 0) & (numbers < MOST_WEIGHT), f"{key} is out of range")
    require(len(numbers) == length, f"{key} has the wrong length")
    return numbers


def _model(record: Any) -> tuple[Schema, str, tuple[str, ...], Structure]:
    classes = tuple(map(decode, typed(record["classes"], list)))
    require(0 < len(classes) == len(set(classes)), "its classes are not distinct")
    schema = Schema(
        tuple(Encoder.from_record(a, record["version"]) for a in typed(record["attributes"], list)),
        tuple(typed(name, str, int) for name in typed(record["decision"], list)),
        classes,
        _weights(record, "class_counts", len(classes)),
        {(a, low, high): typed(name, str) for a, low, high, name in record["concepts"]},
    )
    require(
        len({bool(each.unknown) for each in schema.encoders}) < 2, "only some cells may be unknown"
    )
    starts = starts_of(_ints(record, "n_classes", 1, len(classes) + 1))
    decisions = _ints(record, "class", 0, len(classes), starts[-1])
    require(np.diff(owners_of(starts) * len(classes) + decisions) > 0, "class is out of order")
    tally = DecisionCounts(starts, decisions, _weights(record, "count", starts[-1]))
    notes = tuple(typed(note, str) for note in typed(record["notes"], list))
    common = (schema, typed(record["method"], str), notes)
    if record["kind"] == "tree":
        require(not schema.has_wildcards, "a tree has unknown cells")
        return *common, _nodes(record, schema, tally)
    require(record["kind"] == "rules", "it is neither rules nor a tree")
    firsts = starts_of(_ints(record, "n_conditions", 0, MOST_CODES, len(tally)))
    attribute = _ints(record, "attribute", 0, len(schema.encoders), firsts[-1])
    low, high = (_ints(record, end, 0, MOST_CODES, firsts[-1]) for end in ("low", "high"))
    _require_ranges(schema, attribute, low, high)
    votes = _weights(record, "votes", starts[-1]) if "votes" in record else None
    tests = np.column_stack([attribute, low, high]).astype(np.int32)
    return *common, RuleList(Boxes(firsts, tests), tally, votes, _parameters(record))


def _parameters(record: Any) -> dict[str, Any]:
    keys = (key for key in record if key.startswith("parameter "))
    parameters = {key.removeprefix("parameter "): np.array(record[key], np.float64) for key in keys}
    for name, numbers in parameters.items():
        require(numbers.ndim == 1 and np.isfinite(numbers), f"{name} is not a list of numbers")
    return parameters


def _nodes(record: Any, schema: Schema, tally: DecisionCounts) -> Nodes:
    count = len(tally)
    fan_outs = _ints(record, "n_children", 0, count, count)
    attribute = _ints(record, "attribute", NONE, len(schema.encoders), count)
    low, high = (_ints(record, end, NONE, MOST_CODES, count) for end in ("low", "high"))
    nodes = Nodes(attribute, starts_of(fan_outs) + 1, low, high, tally)
    require(nodes.children[-1] == count, "its nodes are not a tree")
    require(nodes.parent < np.arange(count), "its nodes are not a tree")
    require((attribute == NONE) == (fan_outs == 0), "a leaf has an attribute or a node has none")
    parent, low, high = nodes.parent[1:], low[1:], high[1:]
    require((high[:-1] < low[1:]) | (parent[:-1] != parent[1:]), "its branches overlap")
    other = low == NONE
    require((high[other] == NONE) & (fan_outs[parent[other]] == 2), "a branch has no condition")
    _require_ranges(schema, attribute[parent[~other]], low[~other], high[~other])
    return nodes


def _require_ranges(schema: Schema, attribute: Ints, low: Ints, high: Ints) -> None:
    sizes = np.array([len(each.values) for each in schema.encoders], np.int64)
    require((low <= high) & (high < sizes[attribute]), "a condition names no value")
    wide = (low < high) & (high >= np.array(schema.n_bins, np.int64)[attribute])
    require(not np.array(schema.n_bins, np.int64)[attribute[wide]].any(), "a range is out of order")
