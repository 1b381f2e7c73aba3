"""Models as JSON. Every version must stay readable, so nothing here depends on a class's name.

Version 2 adds optional keys to an attribute, and allows fractional counts.
"""

import datetime as dt
import json
import math
import os
import re
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any, get_args

import numpy as np

from pawlak.data.encoder import Encoder, bins_of
from pawlak.data.parsing.numbers import UNIT_NAME
from pawlak.data.parsing.values import Kind
from pawlak.errors import PawlakError
from pawlak.formats.output import replacing
from pawlak.kernels.partition.columns import Ints, Weights
from pawlak.kernels.trees.grid import Boxes, Tally, owners_of, starts_of
from pawlak.kernels.trees.nodes import NONE, Nodes
from pawlak.models.schema import RuleList, Schema, Structure

FORMAT = "pawlak-model"
VERSION = 2
MOST_CODES, MOST_WEIGHT = 2**31, 2**53
MICROSECOND = dt.timedelta(microseconds=1)

# A value that JSON lacks is {tag: its form}. A datetime is also a date, so it comes first.
TAGGED: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "float": (float, str, float),
    "datetime": (dt.datetime, dt.datetime.isoformat, dt.datetime.fromisoformat),
    "date": (dt.date, dt.date.isoformat, dt.date.fromisoformat),
    "time": (dt.time, dt.time.isoformat, dt.time.fromisoformat),
    "microseconds": (dt.timedelta, lambda span: span // MICROSECOND, lambda n: n * MICROSECOND),
    "decimal": (Decimal, str, Decimal),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "tuple": (tuple, lambda parts: list(map(_encode, parts)), lambda p: tuple(map(_decode, p))),
}


def _encode(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, str | int | None) or (isinstance(value, float) and math.isfinite(value)):
        return value
    for tag, (kind, write, _) in TAGGED.items():
        if isinstance(value, kind):
            return {tag: write(value)}
    raise PawlakError(f"Cannot save {value!r}, a {type(value).__name__}. Turn it into text first.")


def _decode(value: Any) -> Any:
    if not isinstance(value, dict | list):
        return value
    ((tag, form),) = _typed(value, dict).items()
    return TAGGED[tag][2](form)


def save(
    path: str | os.PathLike[str],
    schema: Schema,
    method: str,
    notes: tuple[str, ...],
    model: Structure,
) -> None:
    """Write a model, with a line for each top-level key."""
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
        "classes": list(map(_encode, schema.classes)),
        "class_counts": schema.class_counts.tolist(),
        "attributes": list(map(_attribute_record, schema.encoders)),
        "concepts": [[*map(int, test), name] for test, name in schema.concepts.items()],
    } | {name: array.tolist() for name, array in arrays.items()}


def _attribute_record(attribute: Encoder) -> dict[str, Any]:
    record = {
        "name": attribute.name,
        "kind": attribute.kind,
        "as_is": attribute.as_is,
        "cleaned": attribute.cleaned,
        "decimal": attribute.decimal,
        "date_format": attribute.date_format,
    }
    record |= {
        key: value for key in ("unit", "ordered", "unknown") if (value := getattr(attribute, key))
    }
    if attribute.binned:
        return record | {"cuts": attribute.cuts, "missing": attribute.values[-1] is None}
    values = list(map(_encode, attribute.values))
    return record | {"values": values, "spellings": dict(attribute.spellings)}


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
        _require(version in range(1, VERSION + 1), "its version is wrong")
        return _model(record)
    except (LookupError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise PawlakError(f"{path} is damaged: {reason}. Save the model again.") from error


def _require(condition: Any, otherwise: str) -> None:
    if not np.all(condition):
        raise ValueError(otherwise)


def _typed(value: Any, *types: type) -> Any:
    _require(type(value) in types, f"it has a {type(value).__name__} for a {types[0].__name__}")
    return value


def _ints(record: Any, key: str, least: int, below: int, length: Any = None) -> Ints:
    """Kernels trust their indices, so every one is checked here."""
    _require(set(map(type, _typed(record[key], list))) <= {int}, f"{key} is not whole numbers")
    numbers = np.array(record[key], np.int64)
    _require((least <= numbers) & (numbers < below), f"{key} is out of range")
    _require(length is None or len(numbers) == length, f"{key} has the wrong length")
    return numbers


def _weights(record: Any, key: str, length: Any) -> Weights:
    _require(set(map(type, _typed(record[key], list))) <= {int, float}, f"{key} is not numbers")
    is_whole = float not in map(type, record[key])
    numbers = np.array(record[key], np.int64 if is_whole else np.float64)
    _require((numbers > 0) & (numbers < MOST_WEIGHT), f"{key} is out of range")
    _require(len(numbers) == length, f"{key} has the wrong length")
    return numbers


def _attribute(record: Any) -> Encoder:
    kind, spellings, cuts = record["kind"], {}, tuple(map(float, record.get("cuts", ())))
    kinds = [each for literal in get_args(Kind) for each in get_args(literal)]
    _require(kind in kinds and record["decimal"] in (".", ","), "an attribute is of no known kind")
    unit = _typed(record.get("unit", ""), str)
    _require(not unit or bool(re.fullmatch(UNIT_NAME, unit)), "a unit is no word")
    if "cuts" in record:
        _require(kind != "symbol" and np.isfinite(cuts).all(), "a cut is not a number")
        _require(list(cuts) == sorted(set(cuts)), "cuts are out of order")
        values = [*bins_of(cuts, kind), *[None] * _typed(record["missing"], bool)]
    else:
        values = list(map(_decode, _typed(record["values"], list)))
        spellings = _typed(record["spellings"], dict)
        _ints({"a spelling": list(spellings.values())}, "a spelling", 0, len(values))
        types = {
            "symbol": str if record["cleaned"] else object,
            "number": int | float | Decimal,
            "duration": dt.timedelta,
        }
        _require(values.count(None) < 2, "two values are missing")
        own: Any = types.get(kind) or TAGGED[kind][0]
        _require([v is None or isinstance(v, own) for v in values], f"a value is no {kind}")
    _require(record.get("unknown") in (None, "any", "lost"), "a missing cell has no known meaning")
    ordered = _typed(record.get("ordered", False), bool)
    _require(not ordered or None not in values[:-1], "a missing value is among the levels")
    return Encoder(
        _typed(record["name"], str, int),
        kind,
        values,
        cuts if "cuts" in record else None,
        ordered,
        _typed(record["as_is"], bool),
        _typed(record["cleaned"], bool),
        spellings,
        record["decimal"],
        _typed(record["date_format"], str, type(None)),
        unit,
        record.get("unknown"),
    )


def _model(record: Any) -> tuple[Schema, str, tuple[str, ...], Structure]:
    classes = tuple(map(_decode, _typed(record["classes"], list)))
    _require(0 < len(classes) == len(set(classes)), "its classes are not distinct")
    schema = Schema(
        tuple(map(_attribute, _typed(record["attributes"], list))),
        tuple(_typed(name, str, int) for name in _typed(record["decision"], list)),
        classes,
        _weights(record, "class_counts", len(classes)),
        {(a, low, high): _typed(name, str) for a, low, high, name in record["concepts"]},
    )
    _require(
        len({bool(each.unknown) for each in schema.encoders}) < 2, "only some cells may be unknown"
    )
    starts = starts_of(_ints(record, "n_classes", 1, len(classes) + 1))
    decisions = _ints(record, "class", 0, len(classes), starts[-1])
    _require(np.diff(owners_of(starts) * len(classes) + decisions) > 0, "class is out of order")
    tally = Tally(starts, decisions, _weights(record, "count", starts[-1]))
    notes = tuple(_typed(note, str) for note in _typed(record["notes"], list))
    common = (schema, _typed(record["method"], str), notes)
    if record["kind"] == "tree":
        _require(not schema.has_wildcards, "a tree has unknown cells")
        return *common, _nodes(record, schema, tally)
    _require(record["kind"] == "rules", "it is neither rules nor a tree")
    firsts = starts_of(_ints(record, "n_conditions", 0, len(schema.encoders) + 1, len(tally)))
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
        _require(numbers.ndim == 1 and np.isfinite(numbers), f"{name} is not a list of numbers")
    return parameters


def _nodes(record: Any, schema: Schema, tally: Tally) -> Nodes:
    count = len(tally)
    fan_outs = _ints(record, "n_children", 0, count, count)
    attribute = _ints(record, "attribute", NONE, len(schema.encoders), count)
    low, high = (_ints(record, end, NONE, MOST_CODES, count) for end in ("low", "high"))
    nodes = Nodes(attribute, starts_of(fan_outs) + 1, low, high, tally)
    _require(nodes.children[-1] == count, "its nodes are not a tree")
    _require(nodes.parent < np.arange(count), "its nodes are not a tree")
    _require((attribute == NONE) == (fan_outs == 0), "a leaf has an attribute or a node has none")
    parent, low, high = nodes.parent[1:], low[1:], high[1:]
    _require((high[:-1] < low[1:]) | (parent[:-1] != parent[1:]), "its branches overlap")
    other = low == NONE
    _require((high[other] == NONE) & (fan_outs[parent[other]] == 2), "a branch has no condition")
    _require_ranges(schema, attribute[parent[~other]], low[~other], high[~other])
    return nodes


def _require_ranges(schema: Schema, attribute: Ints, low: Ints, high: Ints) -> None:
    sizes = np.array([len(each.values) for each in schema.encoders], np.int64)
    _require((low <= high) & (high < sizes[attribute]), "a condition names no value")
    wide = (low < high) & (high >= np.array(schema.n_bins, np.int64)[attribute])
    _require(
        not np.array(schema.n_bins, np.int64)[attribute[wide]].any(), "a range is out of order"
    )
