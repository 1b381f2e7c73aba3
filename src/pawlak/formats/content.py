"""A file's bytes and text, wherever they come from and however they are packed."""

import io
import lzma
import re
import sys
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, dropwhile, islice
from json import JSONDecodeError
from pathlib import Path
from typing import IO, Self
from zipfile import BadZipFile, ZipFile

import pyarrow as pa

from pawlak.data.storage import Budget
from pawlak.errors import PawlakError
from pawlak.formats.limits import MAX_ROW_LENGTH

CODECS = {
    rb"\x1f\x8b": "gzip",
    rb"BZh\d1AY": "bz2",
    rb"\x28\xb5\x2f\xfd": "zstd",
    rb"\x04\x22\x4d\x18": "lz4",
}
GZIP, ZIP, XZ = b"\x1f\x8b", b"PK\x03\x04", b"\xfd7zXZ"
BEST_DEFLATE_RATIO = 1032
# Reading and cleaning a cell copy it about this often.
COPIES_OF_A_CELL = 12
# What Windows and spreadsheets save text in. With rarer candidates, short files are misjudged.
ENCODINGS = (
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5", "cp932", "cp949", "cp874"),
    *(f"cp{page}" for page in range(1250, 1258)),
)
SAMPLE_BYTES, SAMPLE_BLOCKS = 1 << 16, 32
# Zip archives with a password or a rare method raise RuntimeError.
DAMAGE = (
    *(OSError, EOFError, UnicodeError, RuntimeError, JSONDecodeError),
    *(pa.ArrowException, BadZipFile, lzma.LZMAError, zlib.error),
)


@contextmanager
def reporting_damage(title: str) -> Iterator[None]:
    """Turn what the libraries raise on a broken or locked file into one message."""
    try:
        yield
    except MemoryError:
        raise
    except DAMAGE as error:
        raise PawlakError(
            f"Cannot read {title}: {error}. Check that it is a whole table."
        ) from error


@dataclass(frozen=True)
class Content:
    """Bytes that can be read any number of times. What came down a pipe is held in `piped`."""

    path: Path | None
    budget: Budget
    piped: bytes | None = None
    encoding: str = "utf-8"

    @classmethod
    def at(cls, path: Path, budget: Budget) -> Self:
        """A file, a pipe, or standard input for `-`."""
        if str(path) == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise PawlakError("Nothing is piped to standard input. Name a file instead.")
            return cls(None, budget, sys.stdin.buffer.read())
        if not path.exists():
            raise PawlakError(f"There is no file {path}. Check the name and the folder.")
        if path.is_char_device():
            raise PawlakError(f"{path} is a device. Name a file, or pipe a table in.")
        return cls(path, budget, None if path.is_file() or path.is_dir() else path.read_bytes())

    @property
    def title(self) -> str:
        """What messages call it."""
        return str(self.path or "standard input")

    def packed(self) -> pa.NativeFile:
        """The bytes as they are stored."""
        return (
            pa.OSFile(bytes(self.path or Path()))
            if self.piped is None
            else pa.BufferReader(self.piped)
        )

    def magic(self) -> bytes:
        """The first stored bytes, by which binary formats are known."""
        with self.packed() as stream:
            return bytes(stream.read(8))

    def largest_size(self) -> int:
        """The most bytes that unpacking can give."""
        with self.packed() as stream:
            size, magic = int(stream.size()), self.magic()
        if magic.startswith((GZIP, ZIP)):
            return size * BEST_DEFLATE_RATIO
        # The other methods can pack any amount into next to nothing.
        is_packed = magic.startswith(XZ) or any(re.match(pattern, magic) for pattern in CODECS)
        return sys.maxsize if is_packed else size

    def members(self) -> list[str]:
        """The files in a zip archive, hidden ones aside. Any other file has none."""
        if not self.magic().startswith(ZIP):
            return []
        with self.packed() as stream, ZipFile(stream) as archive:
            return [name for name in archive.namelist() if not re.search(r"/$|(^|/)\.", name)]

    def open(self) -> pa.NativeFile | IO[bytes]:
        """The bytes, unpacked."""
        stream, magic = self.packed(), self.magic()
        for pattern, codec in CODECS.items():
            if re.match(pattern, magic):
                return pa.CompressedInputStream(stream, codec)
        if magic.startswith(XZ):
            return lzma.open(stream)
        if not magic.startswith(ZIP):
            return stream
        if len(names := self.members()) != 1:
            raise PawlakError(f"{self.title} holds {len(names)} files. Unpack it and name one.")
        return ZipFile(stream).open(names[0])

    def lines(self) -> Generator[str, None, None]:
        """The text, a line at a time, with its line ends."""
        longest = min(MAX_ROW_LENGTH, max(self.budget.spare // COPIES_OF_A_CELL, 1 << 20))
        with io.TextIOWrapper(self.open(), self.encoding, newline="") as text:
            line = text.readline(longest + 1).removeprefix("\ufeff")
            if line.count("\0") * 4 > len(line):
                raise UnicodeError("it is full of zero bytes")
            while line:
                if len(line) > longest:
                    limit = "limit" if longest == MAX_ROW_LENGTH else "most that the memory allows"
                    raise PawlakError(
                        f"{self.title} has a line of over {longest:,} characters, which is "
                        f"the {limit}. Check that it is a table."
                    )
                yield line
                line = text.readline(longest + 1)

    def detect_encoding(self) -> str | None:
        """The encoding of text that is not UTF-8, or None if it is not text."""
        import chardet

        with self.open() as stream:
            blocks = iter(lambda: stream.read(SAMPLE_BYTES), b"")
            sample = next(blocks, b"")
            if b"\0" not in sample:
                # The bytes that tell may come late, and a few words said over and over mislead.
                telling = dropwhile(bytes.isascii, chain([sample], blocks))
                cells = re.split(rb"[,;\t\r\n]", b"".join(islice(telling, SAMPLE_BLOCKS)))
                sample = b"\n".join(cell for cell in dict.fromkeys(cells) if not cell.isascii())
        return chardet.detect(sample, include_encodings=ENCODINGS)["encoding"]
