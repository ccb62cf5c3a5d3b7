"""Turns a file's bytes into the UTF-8 that DuckDB reads."""

import shutil
import tempfile
from pathlib import Path

from failcost.inputs.source import Source

HEAD_BYTES = 2**17
_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp932", "gb18030", "cp949", "big5",
)  # fmt: skip
UTF8 = ("ascii", "utf-8", "utf-8-sig", None)


def head(path: Path, size: int = HEAD_BYTES) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def encoding_of(source: Source, sample: bytes) -> str | None:
    if source.options.encoding or (sample.isascii() and b"\0" not in sample):
        return source.options.encoding
    import chardet

    return chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"]


def as_utf8(path: Path, encoding: str | None, folder: Path) -> Path:
    """A copy in UTF-8, with one kind of line end."""
    copy = Path(tempfile.mkdtemp(dir=folder), "utf-8")
    with path.open(encoding=encoding or "utf-8") as text, copy.open("w", encoding="utf-8", newline="\n") as file:
        shutil.copyfileobj(text, file)
    return copy
