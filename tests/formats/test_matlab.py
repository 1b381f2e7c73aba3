import struct
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

import pawlak
from pawlak.formats.reading import read_source
from tests.samples import PUBLIC_DATA, needs_public_data

X = np.array([[0, 0, 5], [0, 1, 5], [1, 0, 5], [1, 1, 5], [1, 1, 6]], float)
Y = np.array([1, 2, 2, 1, 1], float)
WORDS = np.array(["no", "yes", "yes", "no", "no"])


@pytest.fixture
def mat(tmp_path):
    def save(variables, **options):
        savemat(path := tmp_path / "table.mat", variables, **options)
        return path

    return save


@pytest.mark.parametrize(
    ("variables", "decision", "classes"),
    [
        ({"data": np.column_stack([X, Y])}, "column 4", [1, 2]),
        ({"fea": X, "gnd": Y[:, None]}, "gnd", [1, 2]),
        ({"labels": Y, "X": X, "seed": 7, "about": "boats"}, "labels", [1, 2]),
        ({"X": X.T, "Y": Y}, "Y", [1, 2]),
        ({"X": sparse.csr_matrix(X), "Y": Y}, "Y", [1, 2]),
        ({"X": X, "Y": WORDS}, "Y", ["no", "yes"]),
        (
            {"X": X, "Y": WORDS.astype(object), "names": np.array([*"abc"], object)},
            "Y",
            ["no", "yes"],
        ),
        ({"s": {"X": X, "Y": Y}}, "s.Y", [1, 2]),
    ],
)
def test_a_matrix_with_or_without_labels(mat, variables, decision, classes):
    table = pawlak.read(mat(variables, do_compression=True))
    assert (table.decision, repr(table.decision_values)) == ((decision,), repr(classes))
    assert pawlak.reduct(table).attributes == ("column 1", "column 2")


def test_version_4_and_the_command(mat):
    command = [sys.executable, "-m", "pawlak", "core", mat({"X": X, "Y": Y}, format="4")]
    assert "column 1, column 2 (2 in every" in subprocess.check_output(command, text=True)


def test_several_tables_get_a_question(mat):
    path = mat({"train": X, "y": Y, "test": X[:4, :2], "answers": Y[:4]})
    with pytest.raises(pawlak.PawlakError, match="--variables train,y or --variables test,answers"):
        read_source(path)
    assert read_source(path, variables=["test", "answers"]).names[1:] == ("column 2", "answers")
    for variables, message in [("train,answers", "differ in their number"), ("z", "no matrix 'z'")]:
        with pytest.raises(pawlak.PawlakError, match=message):
            read_source(path, variables=variables)


def test_files_that_cannot_be_read(mat, saved):
    whole = mat({"X": X, "Y": Y}).read_bytes()
    for data, message in [
        (whole[:200], "whole MATLAB file"),
        (whole[:124] + b"\0\2IM" + bytes(400), "-v7"),
        (mat({"n": 1}).read_bytes(), "no matrix"),
    ]:
        with pytest.raises(pawlak.PawlakError, match=message):
            read_source(saved(data))


@needs_public_data
@pytest.mark.parametrize(
    ("name", "shape"), [("colon", (62, 2001, 2)), ("credit", (690, 15, 2)), ("wine", (178, 14, 3))]
)
def test_files_from_the_field(name, shape):
    table = pawlak.read(PUBLIC_DATA / "formats" / "matlab" / f"{name}.mat")
    assert (table.n_rows, len(table.source.names), table.data.decision.size) == shape


def test_an_unknown_data_type_does_not_crash_python(tmp_path):
    savemat(path := tmp_path / "table.mat", {"X": np.eye(3)})
    doubles = struct.pack("<II", 9, 72)
    path.write_bytes(path.read_bytes().replace(doubles, struct.pack("<II", 1 << 15, 72)))
    with pytest.raises(pawlak.PawlakError, match="whole MATLAB file"):
        pawlak.read(path)


def test_a_sparse_matrix_with_a_row_out_of_range(tmp_path):
    savemat(path := tmp_path / "table.mat", {"X": sparse.csc_array(np.eye(3))})
    rows = struct.pack("<5I", 5, 12, 0, 1, 2)
    path.write_bytes(path.read_bytes().replace(rows, struct.pack("<5I", 5, 12, 0, 1, 1 << 30)))
    with pytest.raises(pawlak.PawlakError, match="Cannot read"):
        pawlak.read(path)
