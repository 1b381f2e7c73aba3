"""A model's answers for a table as columns, a part of the rows at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from pawlak.analysis.naming import unused_suffix
from pawlak.data.source import Name, Source
from pawlak.models.model import Model
from pawlak.models.predictions import prediction_notes


@dataclass
class Labelling:
    """Iterating gives each part's new columns, which are named unlike the table's own."""

    model: Model
    source: Source
    probabilities: bool
    explain: bool
    _n_unseen: int = 0
    _n_unmatched: int = 0
    _unseen_in: dict[Name, None] = field(default_factory=dict)

    def __iter__(self) -> Iterator[pa.Table]:
        for part in self.source.parts():
            columns = self._columns(part)
            suffix = unused_suffix(columns, self.source.names)
            yield pa.table({name + suffix: cells for name, cells in columns.items()})

    @property
    def notes(self) -> tuple[str, ...]:
        """How many of the rows so far had unseen values or matched no rule."""
        counts = self.source.n_rows, self._n_unseen, self._n_unmatched
        return prediction_notes(*counts, self._unseen_in)

    def _columns(self, part: Source) -> dict[str, pa.Array]:
        from pawlak.views.model_text import label_array, label_text

        model, found = self.model, self.model.predict_details(part)
        self._n_unseen += int(found.unseen.sum())
        self._n_unmatched += int(found.unmatched.sum())
        self._unseen_in |= dict.fromkeys(found.unseen_by_column)
        columns = {"predicted": label_array(list(model.classes)).take(found.places)}
        if self.probabilities:
            shares = zip(model.classes, model.predict_proba(part).T, strict=True)
            columns |= {f"probability {label_text(label)}": pa.array(p) for label, p in shares}
        if self.explain:
            numbers, inverse = np.unique(found.deciders, return_inverse=True)
            texts = ["no rule matched" if n < 0 else repr(model.rule(n)) for n in numbers.tolist()]
            columns["rule"] = pa.array(texts, pa.string()).take(inverse)
        return columns
