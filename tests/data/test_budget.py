import gzip
import re
import subprocess
import sys
import tempfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import csv

import pawlak
from pawlak.data import storage as budget
from pawlak.data.storage import Budget
from pawlak.kernels.runtime import spill
from pawlak.kernels.runtime.spill import Spill, is_spilled
from pawlak.relations import equality

N_ROWS = 150_000
linux = pytest.mark.skipif(sys.platform != "linux", reason="measures memory as Linux does")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("large")
    columns = {f"a{j}": rng.integers(0, 2 + j % 4, N_ROWS) for j in range(14)}
    columns["word"] = pa.array(["x", "y y", None]).take(rng.integers(0, 3, N_ROWS))
    columns["real"] = rng.normal(size=N_ROWS).round(3)
    decision = (columns["a1"] + columns["a6"] + columns["real"] > 2) ^ (rng.random(N_ROWS) < 0.02)
    table = pa.table(columns | {"d": pa.array(decision, mask=rng.random(N_ROWS) < 0.001)})
    pq.write_table(table, folder / "t.parquet", row_group_size=40_000)
    csv.write_csv(table, folder / "t.csv")
    return folder


@pytest.fixture
def tight(monkeypatch):
    """Read with so little to spare that everything goes to disk."""
    monkeypatch.setattr(budget, "resident_memory", lambda: 0)
    monkeypatch.setattr(equality, "FEWEST_SPILLED_ROWS", 0)
    monkeypatch.setattr(spill, "SMALLEST_MAPPING", 1 << 16)
    memory = budget.BASELINE + budget.BYTES_PER_ROW * N_ROWS
    return lambda path, **options: pawlak.read(path, memory=memory, **options)


@pytest.mark.parametrize("name", ["t.parquet", "t.csv"])
def test_a_budget_changes_no_answer(files, tight, tmp_path, name):
    def answers(table, output):
        reducts = [pawlak.reduct(table, method) for method in ("greedy", "segment-sig", "ordered")]
        reducts[0].write(tmp_path / output)
        verdict = pawlak.check(table, ["a1", "real"])
        boundary = pawlak.regions(table).boundary.tolist()
        found = [*reducts, reducts[0].significance, pawlak.core(table), verdict, boundary]
        return [*found, table.describe(), table.notes, (tmp_path / output).read_bytes()]

    free, bound = pawlak.read(files / name, memory="1TB"), tight(files / name)
    assert answers(bound, "bound.csv") == answers(free, "free.csv")
    assert is_spilled(bound.data.columns[0].codes)
    assert not is_spilled(free.data.columns[0].codes)


def test_a_budget_changes_no_model_and_no_prediction(files, tight, run, monkeypatch, tmp_path):
    free, bound = pawlak.read(files / "t.csv", memory="1TB"), tight(files / "t.csv")
    for make in (pawlak.tree, pawlak.rules):
        model, other = (make(table, attributes=["a1", "real", "word"]) for table in (bound, free))
        assert model.to_text() == other.to_text()
    model.save(tmp_path / "m.json")
    words = ["predict", tmp_path / "m.json", files / "t.csv", "--explain", "--memory"]
    assert run(*words, bound.source.budget.limit).stdout == run(*words, "1TB").stdout
    monkeypatch.setattr(budget, "resident_memory", lambda: bound.source.budget.limit)
    with pytest.raises(pawlak.PawlakError, match="The model needs over"):
        pawlak.tree(bound)


def test_a_budget_changes_no_cut(files, tight):
    options = {"bins": "md", "roles": {"a3": "continuous"}}
    free, bound = pawlak.read(files / "t.parquet", **options), tight(files / "t.parquet", **options)
    assert bound.describe() == free.describe()


def test_too_small_a_budget_names_one_that_works(files):
    with pytest.raises(pawlak.PawlakError, match="150,000 rows and needs") as refusal:
        pawlak.read(files / "t.parquet", memory="50MB")
    needed = re.search(r"--memory (\S+)", str(refusal.value))[1]
    assert pawlak.read(files / "t.parquet", memory=needed).n_rows > 149_000


def test_the_default_budget_respects_a_container(monkeypatch):
    limit = budget.resident_memory() + 10**9
    monkeypatch.setattr("pawlak.kernels.runtime.memory._cgroup_limits", lambda: [limit])
    assert limit - 10**9 < Budget.of(None).limit < limit


@linux
def test_temporary_files_have_no_name(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    stored = Spill().put(np.arange(1000))
    assert (stored.sum(), list(tmp_path.iterdir())) == (499_500, [])


def limited(*words, limit=""):
    """Run the command under a shell limit. Give the process and its peak memory in MB."""
    peak = "import resource as r; print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss // 977)"
    launcher = f"import subprocess, sys; code = subprocess.call(sys.argv[1:]); {peak}; exit(code)"
    command = ["sh", "-c", f'{limit}\nexec "$@"', "sh", sys.executable, "-m", "pawlak", *words]
    done = subprocess.run(
        [sys.executable, "-c", launcher, *command], capture_output=True, text=True
    )
    return done, int(done.stdout.split()[-1])


@pytest.fixture(scope="module")
def wide_file(tmp_path_factory):
    """It takes 1.2 GB as a frame of integers, and 300 MB as codes."""
    path = tmp_path_factory.mktemp("wide") / "t.parquet"
    cells = np.random.default_rng(0).integers(0, 4, 500_000 + 600, np.int8)
    pq.write_table(pa.table({f"a{j}": np.roll(cells, j * j)[:500_000] for j in range(600)}), path)
    return path


@linux
def test_the_whole_process_stays_within_its_budget(wide_file):
    done, peak = limited("reduce", wide_file, "--memory", "450MB")
    assert (done.returncode, peak <= 450) == (0, True), done.stderr


@linux
def test_a_full_disk_gives_one_error(wide_file):
    done, _ = limited("core", wide_file, "--memory", "450MB", limit="ulimit -f 20000")
    assert (done.returncode, done.stderr.count("Error:")) == (1, 1)
    assert "TMPDIR" in done.stderr


@linux
def test_a_highly_compressed_file_is_refused_within_the_budget(tmp_path):
    path = tmp_path / "t.csv.gz"
    path.write_bytes(gzip.compress(b"a,d\n") + gzip.compress(b"xx,p\nyy,q\n" * 10**6) * 500)
    done, peak = limited("core", path, "--memory", "500MB")
    assert (done.returncode, peak <= 500) == (1, True)
    assert "has at least" in done.stderr


@linux
def test_a_huge_cell_is_refused_within_the_budget(saved):
    path = saved("a,d\n" + "x,p\ny,q\n" * 1000 + "z" * 60_000_000 + ",p\n")
    done, peak = limited("core", path, "--memory", "500MB")
    assert (done.returncode, peak <= 500) == (1, True)
    assert "the memory allows" in done.stderr
