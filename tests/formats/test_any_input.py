"""Whatever the bytes, reading gives a table or a PawlakError, promptly."""

import gzip
import time

import pytest
from hypothesis import given, strategies as st

import pawlak
from pawlak.formats.reading import read_source
from pawlak.formats.writing import write_table
from tests.formats.declared_samples import SAMPLES

TEXTS = SAMPLES | {"csv": 'Title\n\nname,size,d\nfig,1,p\n"a,\nb",2,q\nyew,3,q\nTotal,6,\n'}
PIECES = st.sampled_from(
    [*",;|\t \n\r\"'\\{}%#?@:-.01a\0é\x85", "Total", "sep=", "1e999", "\n\n", '""', "@data\n"]
).map(str.encode) | st.binary(max_size=2)
NOISE = st.lists(PIECES, max_size=40).map(b"".join)
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 12), st.lists(PIECES, max_size=3)), max_size=4
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("any")


def read_or_refuse(folder, data, **options):
    (path := folder / "table.tab").write_bytes(data)
    start = time.process_time()
    try:
        source = read_source(path, **options)
        lengths = {len(source.fetch(place)) for place in range(min(len(source.names), 50))}
    except pawlak.PawlakError:
        pass
    else:
        assert lengths == {source.n_rows}
        assert not source.n_rows or source.row_number(source.n_rows - 1) >= source.n_rows
    assert time.process_time() - start < 10


def edited(data, edits):
    for where, length, pieces in edits:
        at = int(where * len(data))
        data = data[:at] + b"".join(pieces) + data[at + length :]
    return data


@given(NOISE, st.none() | st.booleans(), st.none() | st.integers(1, 4))
def test_noise(folder, data, header, skip):
    read_or_refuse(folder, data, header=header, skip_rows=skip)


@pytest.mark.parametrize("kind", TEXTS)
@given(EDITS)
def test_damaged_text(folder, kind, edits):
    read_or_refuse(folder, edited(TEXTS[kind].encode(), edits))


@pytest.fixture(scope="module", params=["xlsx", "parquet", "csv.gz"])
def binary(folder, request):
    write_table({"a": [1, 2], "d": ["p", "q"]}, path := folder / f"whole.{request.param}")
    return path.read_bytes()


@given(EDITS)
def test_damaged_binary_files(folder, binary, edits):
    in_place = [(where, len(b"".join(pieces)), pieces) for where, _, pieces in edits]
    read_or_refuse(folder, edited(binary, in_place))


@pytest.mark.parametrize("kind", TEXTS)
def test_long_runs_take_no_quadratic_time(folder, kind):
    lines = TEXTS[kind].splitlines(keepends=True)
    for run in (" ", "'", '"', " '", "\\", "1", "'\\", " \\'"):
        for place in (2, len(lines) - 2):
            line = lines[place][:-3] + run * 100_000 + "x\n"
            text = "".join([*lines[:place], line, *lines[place + 1 :]])
            read_or_refuse(folder, gzip.compress(text.encode(), 1))
