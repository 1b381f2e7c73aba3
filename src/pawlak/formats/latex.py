"""Columns of text as a LaTeX table."""

from collections.abc import Iterable, Mapping, Sequence

ESCAPES = {special: f"\\{special}" for special in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "∅": r"$\emptyset$",
    # At the start of a line, these two would be read as part of the line break before them.
    "[": "{[}",
    "*": "{*}",
}


def tabular(columns: Mapping[str, Sequence[str | None]]) -> str:
    """A `tabular` with rules after the header and the first column. None becomes a dash."""
    return "\n".join(
        [
            rf"\begin{{tabular}}{{l|{'l' * (len(columns) - 1)}}}",
            _line(columns) + r" \hline",
            *map(_line, zip(*columns.values(), strict=True)),
            "\\end{tabular}\n",
        ]
    )


def _line(cells: Iterable[str | None]) -> str:
    return " & ".join("---" if cell is None else _escaped(cell) for cell in cells) + r" \\"


def _escaped(text: str) -> str:
    return "".join(ESCAPES.get(each, each) if each.isprintable() else " " for each in text)
