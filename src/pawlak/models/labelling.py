"""A table with a model's answers added as columns."""

from typing import Any

import numpy as np
import pyarrow as pa

from pawlak.data.source import Source
from pawlak.models.model import Model


def prediction_columns(
    model: Model, source: Source, *, probabilities: bool, explain: bool
) -> tuple[dict[str, Any], int]:
    """The columns that label a table, named unlike its own; and how many rows met no rule."""
    parts, unmatched = [], 0
    for part in source.parts():
        labelled_part, count = _predictions(model, part, probabilities, explain)
        parts.append(source.storage.keep_table(labelled_part))
        unmatched += count
    added, taken, suffix = pa.concat_tables(parts), set(map(str, source.names)), ""
    while any(name + suffix in taken for name in added.column_names):
        suffix += "_"
    return {name + suffix: added[name] for name in added.column_names}, unmatched


def _predictions(
    model: Model, source: Source, probabilities: bool, explain: bool
) -> tuple[pa.Table, int]:
    from pawlak.views.model_text import label_array, label_text

    decisions, deciders = model.decide(source)
    columns = {"predicted": label_array(list(model.classes)).take(decisions)}
    if probabilities:
        shares = zip(model.classes, model.predict_proba(source).T, strict=True)
        columns |= {f"probability {label_text(label)}": pa.array(p) for label, p in shares}
    if explain:
        numbers, inverse = np.unique(deciders, return_inverse=True)
        texts = ["no rule matched" if n < 0 else repr(model.rule(n)) for n in numbers.tolist()]
        columns["rule"] = pa.array(texts).take(inverse)
    return pa.table(columns), int((deciders < 0).sum())
