"""The pieces that terminal output is made of."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from rich.console import RenderableType
from rich.padding import Padding
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from pawlak.views.wording import counted

Blocks: TypeAlias = Iterator[RenderableType]

BLANK = Text()


def labelled(*lines: tuple[str, str]) -> Table:
    """Lines of text, each wrapped beside its bold label."""
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", min_width=8, no_wrap=True)
    table.add_column(overflow="fold")
    for label, text in lines:
        table.add_row(Text(label), Text(text))
    return table


def grid(header: Sequence[str], rows: Iterable[Sequence[RenderableType]], align: str) -> Padding:
    """An indented table. `align` has an "l" or an "r" for each column."""
    table = Table(box=None, pad_edge=False, header_style="dim")
    for name, side in zip(header, align, strict=True):
        table.add_column(Text(name), justify="right" if side == "r" else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(cell) if isinstance(cell, str) else cell for cell in row))
    return Padding(table, (0, 0, 0, 2), expand=False)


def bar(share: float) -> ProgressBar:
    """A bar that is 20 characters long at 1."""
    return ProgressBar(1, share, 20, style="conceal", complete_style="cyan", finished_style="cyan")


def footnote(text: str) -> Padding:
    """A quiet, indented remark."""
    return Padding(Text(text, "dim"), (0, 0, 0, 2), expand=False)


def left_out(total: int, listed: int, noun: str) -> Blocks:
    """A line for what a long list left out."""
    if total > listed:
        yield footnote(f"... and {counted(total - listed, f'more {noun}')}; --json lists them all.")
