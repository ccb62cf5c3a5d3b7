"""Opens a file, gzipped or not, as bytes or as text."""

import glob
import gzip
import io
from pathlib import Path
from typing import IO, TextIO, cast

from failcost.inputs.formats.names import is_gzipped
from failcost.text.sql import literal

HEAD_BYTES = 2**17
_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp932", "gb18030", "cp949", "big5",
)  # fmt: skip


def open_bytes(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if is_gzipped(path) else path.open("rb")


def head(path: Path, size: int = HEAD_BYTES) -> bytes:
    with open_bytes(path) as file:
        return file.read(size)


def file_arguments(path: Path) -> str:
    """For DuckDB's text readers, which would take [ and * in a path as a pattern, and a=b as a column."""
    compression = "gzip" if is_gzipped(path) else "none"
    return f"{literal(glob.escape(str(path)))}, compression = '{compression}', hive_partitioning = false"


def _telling_lines(path: Path) -> bytes:
    """The start of a file and its later lines that are not ASCII."""
    with open_bytes(path) as file:
        sample = bytearray(file.read(1024) + file.readline(HEAD_BYTES))
        while len(sample) < HEAD_BYTES and (block := file.read(HEAD_BYTES) + file.readline(HEAD_BYTES)):
            if not block.isascii():
                sample += b"".join(line for line in block.splitlines(keepends=True) if not line.isascii())
    return bytes(sample)


def open_text(path: Path, encoding: str | None) -> TextIO:
    import chardet

    encoding = encoding or chardet.detect(_telling_lines(path), include_encodings=_ENCODINGS)["encoding"]
    return io.TextIOWrapper(
        open_bytes(path), "utf-8-sig" if encoding in (None, "ascii", "utf-8") else encoding, newline=""
    )
