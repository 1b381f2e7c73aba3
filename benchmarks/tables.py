"""The tables that benchmarks run on, as frames of integers with the decision last."""

from pathlib import Path

import numpy as np
import pandas as pd


def public(folder, name):
    """A table from a folder of NAME.csv.gz files, each distinct cell numbered."""
    text = pd.read_csv(Path(folder) / f"{name}.csv.gz", dtype=str, keep_default_na=False)
    return pd.DataFrame({column: pd.factorize(text[column])[0] for column in text})


def frame_of(columns, decision):
    return pd.DataFrame({f"a{j}": column for j, column in enumerate(columns)} | {"d": decision})


def planted_columns(n_columns, count=8):
    """The columns that a generated decision depends on."""
    return np.linspace(0, n_columns - 1, count).astype(int).tolist()


def generated(n_rows, n_columns, kind="uniform", *, noise=0.05, classes=3, seed=0):
    """A table whose decision is a thresholded sum of effects of 8 columns, with label noise.

    `kind` is "uniform" (4 values a column), "mixed" (2 to 50 values), "skewed" (8 values with
    Zipf shares) or "correlated" (4 values; each column copies the last in 70% of the rows).
    """
    rng = np.random.default_rng(seed)
    columns = []
    for _ in range(n_columns):
        if kind == "skewed":
            shares = 1 / np.arange(1, 9) ** 1.5
            column = rng.choice(8, n_rows, p=shares / shares.sum())
        else:
            size = rng.choice([2, 2, 3, 3, 4, 5, 8, 12, 50]) if kind == "mixed" else 4
            column = rng.integers(0, size, n_rows)
        if kind == "correlated" and columns:
            column = np.where(rng.random(n_rows) < 0.7, columns[-1], column)
        columns.append(column)

    score = np.zeros(n_rows)
    for j in planted_columns(n_columns):
        effects = rng.normal(size=columns[j].max() + 1)
        score += ((effects - effects.mean()) / effects.std())[columns[j]]
    decision = np.searchsorted(np.quantile(score, np.arange(1, classes) / classes), score)
    noisy = rng.random(n_rows) < noise
    return frame_of(columns, np.where(noisy, rng.integers(0, classes, n_rows), decision))
