"""Models as JSON. Version 1 must stay readable, so nothing here depends on a class's name."""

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

from pawlak.data.attribute import Attribute, bins_of
from pawlak.data.parsing.numbers import UNIT_NAME
from pawlak.data.parsing.values import Kind
from pawlak.data.roles.principles import AS_IS
from pawlak.errors import PawlakError
from pawlak.formats.output import replacing
from pawlak.kernels.partition.columns import Ints
from pawlak.kernels.trees.grid import Boxes, Tally, owners_of, starts_of
from pawlak.kernels.trees.nodes import NONE, Nodes
from pawlak.models.model import Model, Schema
from pawlak.models.rules import Rules
from pawlak.models.tree import Tree

FORMAT = "pawlak-model"
VERSION = 1
MOST_ROWS = 2**31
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


def save(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a model, with a line for each top-level key."""
    fields = (f'"{key}": {json.dumps(value)}' for key, value in _record(model).items())
    text = "{\n" + ",\n".join(fields) + "\n}\n"
    with replacing(path, model.schema.origin) as draft:
        draft.write_text(text, "ascii")


def _record(model: Model) -> dict[str, Any]:
    schema = model.schema
    if isinstance(model, Rules):
        kind, tally = "rules", model.tally
        arrays = dict(zip(("attribute", "low", "high"), model.boxes.tests.T, strict=True))
        arrays = {"n_conditions": model.boxes.lengths, **arrays}
        arrays |= {} if model.votes is None else {"votes": model.votes}
    else:
        assert isinstance(model, Tree)
        kind, nodes, tally = "tree", model.nodes, model.nodes.tally
        arrays = {"n_children": np.diff(nodes.children), "attribute": nodes.attribute}
        arrays |= {"low": nodes.low, "high": nodes.high}
    arrays |= {"n_classes": np.diff(tally.starts), "class": tally.decisions, "count": tally.counts}
    return {
        "format": FORMAT,
        "version": VERSION,
        "kind": kind,
        "method": model.method,
        "notes": model.notes,
        "decision": schema.decision,
        "classes": list(map(_encode, schema.classes)),
        "class_counts": schema.class_counts.tolist(),
        "attributes": list(map(_attribute_record, schema.attributes)),
        "concepts": [[*map(int, test), name] for test, name in schema.concepts.items()],
    } | {name: array.tolist() for name, array in arrays.items()}


def _attribute_record(attribute: Attribute) -> dict[str, Any]:
    record = {
        "name": attribute.name,
        "kind": attribute.kind,
        "as_is": attribute.as_is,
        "cleaned": attribute.cleaned,
        "decimal": attribute.decimal,
        "date_format": attribute.date_format,
    }
    if attribute.role == "continuous":
        record |= {"unit": attribute.unit} if attribute.unit else {}
        return record | {"cuts": attribute.cuts, "missing": attribute.values[-1] is None}
    values = list(map(_encode, attribute.values))
    return record | {"values": values, "spellings": dict(attribute.spellings)}


def load(path: str | os.PathLike[str]) -> Rules | Tree:
    """Read a model that `save` wrote. The file is only data: loading it runs nothing."""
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
        _require(version == VERSION, "its version is wrong")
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


def _attribute(record: Any) -> Attribute:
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
    return Attribute(
        _typed(record["name"], str, int),
        "continuous" if "cuts" in record else "category",
        AS_IS.reason if _typed(record["as_is"], bool) else "as the model was saved",
        kind,
        values,
        cuts,
        _typed(record["cleaned"], bool),
        spellings,
        record["decimal"],
        _typed(record["date_format"], str, type(None)),
        unit,
    )


def _model(record: Any) -> Rules | Tree:
    classes = tuple(map(_decode, _typed(record["classes"], list)))
    _require(0 < len(classes) == len(set(classes)), "its classes are not distinct")
    schema = Schema(
        tuple(map(_attribute, _typed(record["attributes"], list))),
        tuple(_typed(name, str, int) for name in _typed(record["decision"], list)),
        classes,
        _ints(record, "class_counts", 1, MOST_ROWS, len(classes)),
        {(a, low, high): _typed(name, str) for a, low, high, name in record["concepts"]},
    )
    starts = starts_of(_ints(record, "n_classes", 1, len(classes) + 1))
    decisions = _ints(record, "class", 0, len(classes), starts[-1])
    _require(np.diff(owners_of(starts) * len(classes) + decisions) > 0, "class is out of order")
    tally = Tally(starts, decisions, _ints(record, "count", 1, MOST_ROWS, starts[-1]))
    notes = tuple(_typed(note, str) for note in _typed(record["notes"], list))
    common = (schema, _typed(record["method"], str), notes)
    if record["kind"] == "tree":
        return Tree(*common, _nodes(record, schema, tally))
    _require(record["kind"] == "rules", "it is neither rules nor a tree")
    firsts = starts_of(_ints(record, "n_conditions", 0, len(schema.attributes) + 1, len(tally)))
    attribute = _ints(record, "attribute", 0, len(schema.attributes), firsts[-1])
    low, high = (_ints(record, end, 0, MOST_ROWS, firsts[-1]) for end in ("low", "high"))
    _require_ranges(schema, attribute, low, high)
    votes = _ints(record, "votes", 1, 1 << 40, starts[-1]) if "votes" in record else None
    tests = np.column_stack([attribute, low, high]).astype(np.int32)
    return Rules(*common, Boxes(firsts, tests), tally, votes)


def _nodes(record: Any, schema: Schema, tally: Tally) -> Nodes:
    count = len(tally)
    fan_outs = _ints(record, "n_children", 0, count, count)
    attribute = _ints(record, "attribute", NONE, len(schema.attributes), count)
    low, high = (_ints(record, end, NONE, MOST_ROWS, count) for end in ("low", "high"))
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
    sizes = np.array([len(each.values) for each in schema.attributes], np.int64)
    _require((low <= high) & (high < sizes[attribute]), "a condition names no value")
    wide = (low < high) & (high >= np.array(schema.n_bins, np.int64)[attribute])
    named = set(zip(*(part[wide].tolist() for part in (attribute, low, high)), strict=True))
    _require(named <= set(schema.concepts), "a condition names no concept")
    _require(not any(schema.n_bins[a] for a, _, _ in named), "a bin is named as a concept")
