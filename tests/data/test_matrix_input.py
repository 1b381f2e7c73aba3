"""A NumPy matrix as a table, with or without labels beside it."""

import numpy as np
import pandas as pd
import pytest

import pawlak

X = np.array([[0, 0, 5], [0, 1, 5], [1, 0, 5], [1, 1, 5]])
Y = ["no", "yes", "yes", "no"]


@pytest.mark.parametrize("labels", [Y, np.array(Y), np.array(Y)[:, None], pd.Series(Y, name="d")])
@pytest.mark.parametrize("matrix", [X, X / 2, X.astype(str), X.astype(object), pd.DataFrame(X)])
def test_labels_may_be_given_apart(matrix, labels):
    for table in (pawlak.DecisionTable(matrix, labels), pawlak.DecisionTable(matrix, y=labels)):
        assert pawlak.reduct(table).attributes == (0, 1)
        assert pawlak.rules(table).predict(matrix).tolist() == Y


def test_without_labels_the_last_column_decides():
    matrix = np.column_stack([X, X[:, 0] ^ X[:, 1]])
    assert pawlak.reduct(pawlak.DecisionTable(matrix)).attributes == (0, 1)
    assert pawlak.DecisionTable(matrix, 0).decision == (0,)
    assert pawlak.DecisionTable(matrix[:2], [0, 3]).decision == (0, 3)


def test_masked_and_structured_arrays():
    assert pawlak.DecisionTable(np.ma.masked_equal(X, 0), Y).value(0, 0) is None
    records = pd.DataFrame(X, columns=[*"abd"]).to_records(index=False)
    assert pawlak.DecisionTable(records).conditions == ("a", "b")


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ([X[0]], {}, r"shape \(3,\) is not a table"),
        ([X], {"y": Y[:3]}, "4 rows but 3 values of y"),
        ([X, 0], {"y": Y}, "Both decision and y"),
        ([X], {"y": X}, "not a list of values"),
    ],
)
def test_bad_shapes(arguments, options, message):
    with pytest.raises(pawlak.PawlakError, match=message):
        pawlak.DecisionTable(*arguments, **options)
