"""Access to an input's bytes and text: a file, a pipe or standard input, maybe compressed."""

import codecs
import io
import lzma
import re
import sys
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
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
BLOCK_BYTES, SAMPLE_BLOCKS = 1 << 18, 8
MOST_UNPACKED = 1 << 30
# Zip archives with a password or a rare method raise RuntimeError.
READ_ERRORS = (
    *(OSError, EOFError, UnicodeError, RuntimeError, JSONDecodeError),
    *(pa.ArrowException, BadZipFile, lzma.LZMAError, zlib.error),
)


@contextmanager
def reporting_read_errors(title: str) -> Iterator[None]:
    """Turn what the libraries raise on a broken or locked file into one message."""
    try:
        yield
    except MemoryError:
        raise
    except READ_ERRORS as error:
        raise PawlakError(
            f"Cannot read {title}: {error}. Check that it is a whole table."
        ) from error


@dataclass(frozen=True)
class Content:
    """An input that can be read any number of times.

    `in_memory` holds the bytes of a pipe, or of a compressed file once it is unpacked.
    """

    path: Path | None
    budget: Budget
    in_memory: bytes | None = None
    encoding: str = "utf-8"

    @classmethod
    def at(cls, path: Path, budget: Budget) -> Self:
        """Open a file, a named pipe, or standard input if the path is `-`."""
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
        """The input's name in messages."""
        return str(self.path or "standard input")

    def packed(self) -> pa.NativeFile:
        """Open the bytes as they are stored, without unpacking them."""
        if self.in_memory is not None:
            return pa.BufferReader(self.in_memory)
        return pa.OSFile(bytes(self.path or Path()))

    def magic(self) -> bytes:
        """The first 8 stored bytes, which identify binary formats."""
        with self.packed() as stream:
            return bytes(stream.read(8))

    def is_compressed(self) -> bool:
        """Whether the stored bytes are compressed or are a zip archive."""
        magic = self.magic()
        return magic.startswith((XZ, ZIP)) or any(re.match(pattern, magic) for pattern in CODECS)

    def largest_size(self) -> int:
        """An upper bound on the number of bytes after unpacking."""
        with self.packed() as stream:
            size = int(stream.size())
        if self.magic().startswith((GZIP, ZIP)):
            return size * BEST_DEFLATE_RATIO
        # The other compression methods have no limit on their ratio.
        return sys.maxsize if self.is_compressed() else size

    def members(self) -> list[str]:
        """The names of a zip archive's files, except hidden ones. Empty for any other input."""
        if not self.magic().startswith(ZIP):
            return []
        with self.packed() as stream, ZipFile(stream) as archive:
            return [name for name in archive.namelist() if not re.search(r"/$|(^|/)\.", name)]

    def open(self) -> pa.NativeFile | IO[bytes]:
        """Open the bytes, unpacking them if they are compressed."""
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
        """Yield the decoded lines with their line ends. Raise UnicodeError if they are not text."""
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

    def unpacked_if_small(self) -> Self:
        """Hold compressed data unpacked if memory allows, so that it is unpacked only once."""
        if not self.is_compressed():
            return self
        most = min(self.largest_size(), max(self.budget.spare // 16, 0), MOST_UNPACKED)
        with self.open() as stream:
            data = stream.read(most)
            return self if stream.read(1) else replace(self, in_memory=data)

    def detect_encoding(self) -> str:
        """The text's encoding, judged from where its first non-ASCII byte is, however late."""
        with self.open() as stream:
            blocks = iter(lambda: stream.read(BLOCK_BYTES), b"")
            sample = next(blocks, b"")
            # UTF-16 and UTF-32 have zero bytes, and may have none outside ASCII.
            is_wide = sample.count(0) * 8 > len(sample)
            if not is_wide:
                from_non_ascii = dropwhile(bytes.isascii, chain([sample], blocks))
                sample = b"".join(islice(from_non_ascii, SAMPLE_BLOCKS))
            text, length = codecs.utf_8_decode(sample, "ignore", not stream.read(1))
        # Loading chardet takes longer than reading most tables.
        if not is_wide and len(text.encode()) == length:
            return "utf-8"
        import chardet

        if b"\0" not in sample:
            # ASCII cells and repeated words would mislead chardet's letter statistics.
            cells = dict.fromkeys(re.split(rb"[,;\t\r\n]", sample))
            sample = b"\n".join(cell for cell in cells if not cell.isascii())
        return chardet.detect(sample, include_encodings=ENCODINGS)["encoding"] or "utf-8"
