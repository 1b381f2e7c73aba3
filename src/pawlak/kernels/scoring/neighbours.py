"""Sums over the similarities between voting rows and held-out rows.

`similarity[r, i]` is the weight of row r's vote on held-out row i. Rows are sorted by class, and
`starts` says where each class begins. The distance between two places on a column is their
difference, up to 1. Each result has two layers: the sum over the held-out row's own class, and the
sum over all the classes. Inner loops run across held-out rows or columns, and so are vectorised.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Ints
from pawlak.kernels.runtime.bits import independent, lesser
from pawlak.kernels.runtime.compile import kernel, step
from pawlak.kernels.runtime.whole_arrays import append_if, for_inner_loop, where

Floats: TypeAlias = NDArray[np.float32]

ZERO, ONE = np.float32(0), np.float32(1)
# Smaller floats are slow to multiply.
LEAST_SIMILARITY = np.float32(1e-25)


@kernel
def weaken(
    similarity: Floats,
    starts: Ints,
    labels: Ints,
    places: Floats,
    held_places: Floats,
    strength: float,
    scale: Floats,
) -> Floats:
    """Multiply each vote by `scale * (1 - strength * distance)`, in place, and sum the votes."""
    n_held, slope = len(labels), np.float32(strength)
    sums, part = np.zeros((2, n_held), np.float32), np.zeros(n_held, np.float32)
    for label in range(len(starts) - 1):
        for row in range(starts[label], starts[label + 1]):
            votes, place = similarity[row], places[row]
            for i in independent(n_held):
                distance = lesser(abs(place - held_places[i]), ONE)
                vote = votes[i] * scale[i] * (ONE - slope * distance)
                vote = where(vote > LEAST_SIMILARITY, vote, ZERO)
                votes[i] = vote
                part[i] += vote
        _close_class(part, labels, label, sums[0], sums[1])
    return sums


@step
def _close_class(part: Floats, labels: Ints, label: int, own: Floats, every: Floats) -> None:
    for i in independent(len(part)):
        own[i] = where(labels[i] == label, part[i], own[i])
        every[i] += part[i]
        part[i] = 0


@kernel
def distance_sums(
    similarity: Floats, starts: Ints, labels: Ints, places: Floats, held_places: Floats
) -> Floats:
    """The sums of vote times distance, for each of a few columns (the lines of `places`)."""
    n_columns, n_held = held_places.shape
    sums = np.zeros((2, n_columns, n_held), np.float32)
    parts = np.zeros((n_columns, n_held), np.float32)
    for label in range(len(starts) - 1):
        for row in range(starts[label], starts[label + 1]):
            votes = similarity[row]
            for column in independent(n_columns):
                place = for_inner_loop(places[column, row])
                for i in independent(n_held):
                    parts[column, i] += votes[i] * lesser(abs(place - held_places[column, i]), ONE)
        for column in range(n_columns):
            _close_class(parts[column], labels, label, sums[0, column], sums[1, column])
    return sums


@kernel
def sampled_distance_sums(
    similarity: Floats,
    row_labels: Ints,
    held_rows: Ints,
    places_by_row: Floats,
    strides: Floats,
    offsets: Floats,
) -> Floats:
    """Estimates of `distance_sums` for every column, from a systematic sample of the votes.

    A voter is drawn each time that the running sum of votes passes a multiple of the stride, less
    an offset from 0 to 1. The two layers of `strides` are for the own class and for the others.
    """
    n_held, n_columns = len(held_rows), places_by_row.shape[1]
    sums = np.zeros((2, n_held, n_columns), np.float32)
    labels = row_labels[held_rows]
    stride, due = strides[1].copy(), strides[1] * offsets
    other_due, current = due.copy(), -1
    numbers, drawing = np.arange(n_held), np.empty(n_held + 1, np.int64)
    for row in range(len(row_labels)):
        if row_labels[row] != current:
            for i in range(n_held):
                if labels[i] == current:
                    stride[i], due[i] = strides[1, i], other_due[i]
                elif labels[i] == row_labels[row]:
                    other_due[i] = due[i]
                    stride[i], due[i] = strides[0, i], strides[0, i] * offsets[i]
            current = row_labels[row]
        votes, voter = similarity[row], places_by_row[row]
        for i in independent(n_held):
            due[i] -= votes[i]
        n_drawing = 0
        for i in independent(n_held):
            n_drawing = append_if(drawing, n_drawing, numbers[i], due[i] < ZERO)
        for turn in independent(n_drawing):
            i = drawing[turn]
            share = np.ceil(-due[i] / stride[i]) * stride[i]
            due[i] += share
            layer, held, share = (
                where(labels[i] == current, 0, 1),
                held_rows[i],
                for_inner_loop(share),
            )
            for column in independent(n_columns):
                distance = lesser(abs(voter[column] - places_by_row[held, column]), ONE)
                sums[layer, i, column] += share * distance
    # Adding whole arrays here would take seconds to compile.
    for i in independent(n_held):
        for column in independent(n_columns):
            sums[1, i, column] += sums[0, i, column]
    return sums


@kernel
def first_distance_sums(
    codes: NDArray[np.uint8], scales: Floats, row_labels: Ints, weights: Floats, held_rows: Ints
) -> Floats:
    """`distance_sums` from counts, while each row's vote is just its weight.

    A place is a code times its column's scale.
    """
    n_classes = row_labels[-1] + 1
    sums = np.zeros((2, len(codes), len(held_rows)), np.float32)
    counts, away = np.zeros((256, n_classes + 1)), np.zeros((256, n_classes + 1))
    for column in range(len(codes)):
        for row, code in enumerate(codes[column]):
            counts[code, row_labels[row]] += weights[row]
            counts[code, n_classes] += weights[row]
        present = np.flatnonzero(counts[:, n_classes])
        for code in present:
            for other in present:
                distance = min(abs(code - other) * scales[column], 1.0)
                for label in range(n_classes + 1):
                    away[code, label] += distance * counts[other, label]
        for i, row in enumerate(held_rows):
            sums[0, column, i] = away[codes[column, row], row_labels[row]]
            sums[1, column, i] = away[codes[column, row], n_classes]
        for code in present:
            counts[code] = away[code] = 0
    return sums
