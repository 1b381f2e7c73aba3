"""Each option that a message offers is pasted into a shell after the command, and must work."""

import io
import re
import subprocess
import sys

import numpy as np
import pytest
from scipy.io import savemat
from xlsxwriter import Workbook

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")

WORD = r"""(?:'[^']*'|"[^"]*"|[^\s'"])+"""
FLAGS = "header|no-header|as-is|verbatim|json"
REMEDY = re.compile(rf"(?<!\S)(?:--(?:{FLAGS})\S*|(?:--[a-z-]+|-[do]) {WORD})")
NAMES = ["size", "floor area", "it's $HOME `x`", "a,b=c", "-x", "tab\there", "温度"]


def table(name, cells, decisions=None, separator=","):
    labels = decisions or ["yes", "no", "no"] * len(cells)
    rows = zip([name, *cells], ["group", *"xy" * len(cells)], ["d", *labels], strict=False)
    return "".join(separator.join(f'"{cell}"' for cell in row) + "\n" for row in rows)


def workbook():
    with Workbook(packed := io.BytesIO()) as book:
        for name in ("May", "June & July"):
            sheet = book.add_worksheet(name)
            for number, row in enumerate([["size", "d"], [1, "p"], [2, "q"]]):
                sheet.write_row(number, 0, row)
    return packed.getvalue()


def matlab():
    savemat(packed := io.BytesIO(), {"a": np.eye(3), "b": np.eye(4), "y": [1, 1, 2, 2]})
    return packed.getvalue()


AMOUNTS = [f"{n}.5" for n in range(-9, 31)]
CASES = {
    "a totals row": "item,size,d\nx,1,p\ny,2,q\nx,3,q\nTotal,6,\n",
    "a short row": "item,size,d\nx,1,p\ny,2\nx,3,q\n",
    "a long row": "item,size,d\nx,1,p\ny,2,q,r\nx,3,q\n",
    "a preamble": "n=2,m=4,k=1\n0.1,0.5,0,1,1\n0.2,0.4,1,1,2\n",
    "a doubtful header": "0,1,2\n" + "0,1,1\n1,2,0\n2,0,2\n" * 9,
    "no header": "".join(f"{n % 3},{n}.5,{n * 7}.1\n" for n in range(30)),
    "a short ARFF row": "@attribute a {x}\n@attribute d {p}\n@data\nx,p\nx\n",
    "a decimal mark": table("size", [f"{n}.250" for n in range(1, 30)], separator=";"),
    "day or month": table("day", [f"0{n}/02/2024 10:00" for n in range(1, 9)]),
    "a century": table("day", [f"25/03/{n}" for n in range(45, 99)]),
    "a stray date": table("day", [*(f"2024-03-{n:02}" for n in range(1, 29)), "soon"]),
    "spellings": table("size", ["Big", "BIG", "small"] * 4),
    "an encoding": table("size", ["très élevé", "à côté"] * 4).encode("cp1252"),
    "sheets": workbook(),
    "matrices": matlab(),
    **{f"a stray in {name}": table(name, [*AMOUNTS, "n.d"]) for name in NAMES},
    **{f"a row number {name}": table(name, range(1, 41), "p" * 20 + "q" * 20) for name in NAMES},
    **{
        f"a continuous {name}": f'"{name}.",x,"{name}"\n'
        + "".join(f"{'pq'[n % 2]},{n % 3},{amount}\n" for n, amount in enumerate(AMOUNTS))
        for name in NAMES
    },
}


def pasted(remedy):
    printed = subprocess.check_output(["sh", "-c", rf"printf '%s\0' {remedy}"], text=True)
    return printed.split("\0")[:-1]


def follow(run, words, depth=2):
    """Try every remedy that the command offers, and the remedies that those lead to."""
    remedies = REMEDY.findall(run(*words).output)
    # A remedy that names a column has settled what the columns are called.
    remedies = [each for each in remedies if each != "--header" or "-d" not in words]
    for remedy in remedies:
        result = run(*words, *pasted(remedy))
        is_new_question = set(REMEDY.findall(result.output)) - set(remedies)
        assert result.exit_code == 0 or (result.exit_code == 1 and is_new_question), result.output
        if is_new_question and depth:
            follow(run, [*words, *pasted(remedy)], depth - 1)
    return remedies


@pytest.mark.parametrize("content", CASES.values(), ids=CASES)
def test_remedies_for_a_table(run, saved, content):
    assert follow(run, ["core", saved(content)])


@pytest.mark.parametrize(
    "words",
    [
        ["core", "--memory", "1MB"],
        ["reduce", "--require", "row name"],
        ["rules", "--top", "1"],
        ["reduce", "-o", "out.csv"],
        ["report"],
    ],
)
def test_remedies_for_an_option(run, saved, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved("not ours", "report.html")
    path = saved(table("row name", [f"n{n}" for n in range(12)], ["=p", "q"] * 6))
    assert follow(run, [words[0], path, *words[1:]])
