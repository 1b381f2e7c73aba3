import pytest

from pawlak.kernels.runtime import memory


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("0::/slurm/job/step", "{}/memory.max"),
        ("4:memory:/slurm/job/step", "memory/{}/memory.limit_in_bytes"),
    ],
)
def test_the_least_limit_above_the_processs_own_group_counts(tmp_path, monkeypatch, line, name):
    for group, limit in {".": 9000, "slurm/job": 5000, "slurm/job/step": "max", "other": 7}.items():
        (path := tmp_path / name.format(group)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{limit}\n")
    (tmp_path / "own").write_text(f"3:cpu:/other\n{line}\n")
    monkeypatch.setattr(memory, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(memory, "resident_memory", lambda: 1000)
    assert memory.available_memory() == 4000
