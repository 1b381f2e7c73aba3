"""How a text file separates and quotes its cells, and splitting lines accordingly."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pawlak.formats.limits import MAX_COLUMNS, MAX_ROW_LENGTH
from pawlak.options import BLANKS

# Ties go to the first. The comma is last, since it also occurs inside numbers.
CANDIDATES = "\t;|,"


class UnclosedQuoteError(Exception):
    """A quote opens a cell, and no quote ends it."""


@dataclass(frozen=True)
class CsvDialect:
    """A separator, which may be runs of `BLANKS`, and a quote mark."""

    separator: str
    quote: str = '"'

    @cached_property
    def _patterns(self) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
        """Patterns for a quoted cell after its opening quote, a bare cell and an opening quote."""
        quote, marks = self.quote, " \t" if self.separator == BLANKS else re.escape(self.separator)
        end = f"(?:([{marks}]+(?!\\s*\\Z))|\\s*\\Z)" if self.separator == BLANKS else ""
        closing = end or f" *+(?:({marks})|[\r\n]*\\Z)"
        return (
            re.compile(f"((?:[^{quote}]++|{quote}{quote})*+)(?:({quote}){closing})?"),
            re.compile(f"([^{marks}\r\n]*+)" + (end or f"({marks})?")),
            re.compile(f" *+{quote}"),
        )

    def split(self, lines: Iterable[str]) -> Iterator[list[str]]:
        """Yield each row's cells. A quoted cell may span lines, and blanks round it are dropped."""
        lines = iter(lines)
        for line in lines:
            if self.quote in line:
                yield self._split_quoted(line, lines)
            elif self.separator == BLANKS:
                yield line.split(None, MAX_COLUMNS)
            else:
                yield line.rstrip("\r\n").split(self.separator, MAX_COLUMNS)

    def _split_quoted(self, line: str, lines: Iterator[str]) -> list[str]:
        quoted, bare, opening = self._patterns
        cells: list[str] = []
        at, more = len(line) - len(line.lstrip()) if self.separator == BLANKS else 0, True
        while more and len(cells) <= MAX_COLUMNS:
            if self.separator != BLANKS:
                # The cells before the next quote need no pattern.
                quote = line.find(self.quote, at)
                end = line.rfind(self.separator, at, None if quote < 0 else quote)
                if end >= 0:
                    cells += line[at:end].split(self.separator, MAX_COLUMNS)
                    at = end + 1
            if opened := opening.match(line, at):
                found, parts, length = _matched(quoted, line, opened.end()), [], 0
                while not found[2] and found.end() == len(line):
                    parts.append(found[1])
                    length, line = length + len(line), next(lines, "")
                    if not line or length > MAX_ROW_LENGTH:
                        raise UnclosedQuoteError
                    found = _matched(quoted, line, 0)
                if found[2]:
                    cells.append("".join([*parts, found[1]]).replace(self.quote * 2, self.quote))
                    at, more = found.end(), bool(found[3])
                    continue
                if parts:
                    raise UnclosedQuoteError
            found = _matched(bare, line, at)
            cells.append(found[1])
            at, more = found.end(), bool(found[2])
        return cells

    def is_plain(self, text: str) -> bool:
        """Whether a strict CSV parser reads this text as `split` does."""
        padded = f"(?:^|{re.escape(self.separator)}) ++{self.quote}"
        if self.separator == BLANKS:
            return not re.search(r"\t|  |^ | \r?$", text, re.MULTILINE)
        return f" {self.quote}" not in text or not re.search(padded, text, re.MULTILINE)


def _matched(pattern: re.Pattern[str], line: str, at: int) -> re.Match[str]:
    found = pattern.match(line, at)
    assert found, "the patterns match the empty text"
    return found


def find_dialect(lines: Sequence[str], separator: str | None) -> CsvDialect:
    """The dialect under which most of these lines have the same number of cells."""
    text = "".join(lines)
    cell_start, cell_end = r"(?<![^\s,;|])", r"(?![^\s,;|])"
    opened = len(re.findall(cell_start + "'", text)) if "'" in text else 0
    closed = opened and len(re.findall(f"{cell_start}'[^'\r\n]*+'{cell_end}", text))
    single = closed >= max(0.9 * opened, len(lines) / 2) and closed > text.count('"')
    quote = "'" if single else '"'
    if separator:
        return CsvDialect(separator, quote)

    # A quoted cell may hold separators and lines of prose, and may run on past these lines.
    quoted_cell = f"{cell_start}{quote}(?:[^{quote}]++|{quote}{quote})*+(?:{quote}|\\Z)"
    unquoted = re.sub(quoted_cell, "x", text) if quote in text else text
    filled = [line for line in unquoted.replace("\r", "\n").split("\n") if line.strip()]
    filled = [line for line in filled if not line.startswith("#")] or filled
    scores = {mark: _score(mark, filled) for mark in CANDIDATES if mark in text}
    best = max(scores, key=lambda mark: scores[mark], default=",")
    score = scores.get(best, 0)
    # Blanks also occur next to other separators and inside text, so they are the last choice.
    regular = score >= (1.2 if best == "\t" else 2) * len(filled)
    beside = (bool(re.search(r"[;|]|,(?!\d)|\D,", line)) for line in filled)
    has_no_other = not regular and sum(beside) * 2 < len(filled)
    if has_no_other and _score(BLANKS, filled) > max(score, len(filled)):
        return CsvDialect(BLANKS, quote)
    return CsvDialect(best if score else ",", quote)


def _score(separator: str, lines: Sequence[str]) -> int:
    """Rate a separator: one point a line that it splits, two if into the commonest width."""
    widths = Counter(
        len(line.split()) - 1 if separator == BLANKS else line.count(separator) for line in lines
    )
    del widths[0]
    return widths.total() + max(widths.values(), default=0)
