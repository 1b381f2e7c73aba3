"""The manual's examples print what it says, and its reference leaves nothing out."""

import doctest
import inspect
import re
import shlex
import shutil

import pytest
import typer.main

import pawlak
import pawlak.sklearn
from pawlak.cli.main import app
from tests.samples import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (pawlak, pawlak.plots, pawlak.sklearn)
    for name in module.__all__
    if name != "plots"
}
# Users call the functions and these classes. The other classes are results or errors.
CALLED = [
    name
    for name, each in PUBLIC.items()
    if inspect.isfunction(each) or each is pawlak.DecisionTable or ".sklearn." in name
]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
EXAMPLE = re.compile(r"^```(pycon|console)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_and_links(page, run, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    for language, block in EXAMPLE.findall(text):
        if language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs
            continue
        for example in re.split(r"^\$ pawlak ", block, flags=re.MULTILINE)[1:]:
            command, expected = example.split("\n", 1)
            result = run(*shlex.split(command, comments=True))
            assert result.exit_code == expected.startswith("Error:"), result.output
            printed = result.stderr if result.exit_code else result.stdout
            assert doctest.OutputChecker().check_output(expected or "...", printed, FLAGS), printed
    for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / link).exists()


def test_the_api_reference_has_every_public_name():
    text = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs/api").glob("*.rst"))
    assert not set(PUBLIC) - set(re.findall(r"^\.\. auto\w+:: (\S+)", text, re.MULTILINE))


@pytest.mark.parametrize("name", CALLED)
def test_a_docstring_describes_every_parameter(name):
    section = re.search(r"^Parameters\n-+\n(.*?)\n\n", inspect.getdoc(PUBLIC[name]), re.M | re.S)
    entries = re.findall(r"^\**(\w[\w, ]*?)(?: :|$)", section[1], re.MULTILINE)
    described = {each for entry in entries for each in entry.split(", ")}
    assert described == set(inspect.signature(PUBLIC[name]).parameters)


def test_the_reference_lists_every_command():
    text = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    last_cells = "".join(re.findall(r"\|[^|]*\|$", text, re.MULTILINE))
    assert set(re.findall(r"`([\w-]+)`", last_cells)) == set(typer.main.get_command(app).commands)
