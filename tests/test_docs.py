"""The manual's examples run, and print what the manual says."""

import doctest
import re
import shlex
import shutil

import pytest

from tests.samples import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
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
