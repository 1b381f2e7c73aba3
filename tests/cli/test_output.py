"""Every command checks `-o` before it reads its table."""

import pytest
import typer

from pawlak.cli.main import app

COMMANDS = typer.main.get_command(app).commands
WRITING = [
    name
    for name, command in COMMANDS.items()
    if name != "predict" and any(each.name == "output" for each in command.params)
]
ANY_ENDING = ["reducts", "report"]


@pytest.mark.parametrize("command", WRITING)
def test_a_bad_output_is_refused_before_any_work(run, saved, tmp_path, command):
    # Reading this file would give another error.
    empty = saved("")
    assert "There is no folder" in run(command, empty, "-o", tmp_path / "no" / "a.csv").stderr
    assert "is the input" in run(command, empty, "-o", empty).stderr
    said = run(command, empty, "-o", tmp_path / "a.unknown").stderr
    assert ("Cannot tell which format" in said) == (command not in ANY_ENDING)
    assert list(tmp_path.iterdir()) == [empty]


@pytest.mark.parametrize(
    ("command", "flag"), [("compare", []), ("rules", ["--hierarchy"]), ("report", ["--test"])]
)
def test_a_second_input_is_never_overwritten(run, saved, command, flag):
    other = saved("a,d\n1,2\n", "other.csv")
    assert "is the input" in run(command, saved(""), *flag, other, "-o", other).stderr
