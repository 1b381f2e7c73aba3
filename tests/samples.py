"""Tables for the tests: typed out, drawn by Hypothesis, or generated from a seed."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import strategies as st

import pawlak

ROOT = Path(__file__).parents[1]
PUBLIC_DATA = ROOT.parent / "shared" / "data"
needs_public_data = pytest.mark.skipif(not PUBLIC_DATA.exists(), reason="no public tables here")


class Sample(NamedTuple):
    """Rows of conditions and their decisions. The columns are named 0, 1, ... and "d"."""

    rows: list
    decisions: list

    @property
    def frame(self):
        return dict(enumerate(map(list, zip(*self.rows, strict=True)))) | {"d": self.decisions}

    def table(self):
        return pawlak.DecisionTable(self.frame, as_is=True)


def typed(text):
    """A sample from words such as "010p": a character a cell, the decision last."""
    return Sample([tuple(word[:-1]) for word in text.split()], [word[-1] for word in text.split()])


@st.composite
def samples(draw, max_rows=16, max_columns=6):
    sizes = draw(st.lists(st.integers(1, 4), min_size=1, max_size=max_columns))
    n_rows, seed = draw(st.integers(1, max_rows)), draw(st.integers(0, 2**32))
    sample = random_sample(n_rows, sizes, draw(st.integers(1, 4)), seed)
    # Repeats with another decision make the inconsistent classes that the meanings differ on.
    for row in draw(st.lists(st.sampled_from(sample.rows), max_size=5)):
        sample.rows.append(row)
        sample.decisions.append(draw(st.integers(0, 2)))
    return sample


def random_sample(n_rows, sizes, n_decisions, seed=0):
    rng = np.random.default_rng(seed)
    rows = list(map(tuple, rng.integers(0, sizes, (n_rows, len(sizes))).tolist()))
    return Sample(rows, rng.integers(0, n_decisions, n_rows).tolist())


# A reconstruction of the SEGMENT-SIG paper's example; the columns are C1 to C5.
SEGMENT_PAPER = typed(
    "110000 110000 001110 100010 001010 110001 001101 100101 011111 121111 111111"
)
