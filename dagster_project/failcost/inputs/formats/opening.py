"""Opens a file of any supported format as tables of text cells."""

import gzip
import re
import shutil
import tempfile
from pathlib import Path

from failcost.errors import InputError
from failcost.inputs.formats import delimited
from failcost.inputs.formats.limits import MAX_CELL_BYTES, MAX_DOCUMENT_BYTES, MB
from failcost.inputs.formats.names import format_suffix
from failcost.inputs.formats.parquet import open_parquet
from failcost.inputs.formats.records import open_records
from failcost.inputs.formats.table import FAULT, TextTable
from failcost.inputs.formats.text import head
from failcost.inputs.source import Source
from failcost.workspace.warehouse import Connection


def unpacked(path: Path, folder: Path) -> Path:
    if head(path, 2) != b"\x1f\x8b":
        return path
    copy = Path(tempfile.mkdtemp(dir=folder), "unpacked")
    with gzip.open(path) as packed, copy.open("wb") as file:
        shutil.copyfileobj(packed, file, MB)
    return copy


def open_file(connection: Connection, source: Source, path: Path, folder: Path) -> list[TextTable]:
    """The tables may rest on copies in `folder`."""
    suffix, path = format_suffix(path), unpacked(path, folder)
    if suffix == ".parquet":
        return [open_parquet(connection, path)]
    if suffix in (".xlsx", ".xlsm") or head(path, 4) == b"PK\3\4":
        from failcost.inputs.formats.workbook import open_workbook

        return open_workbook(connection, source, path)
    return [(open_records if "json" in suffix else delimited.open_delimited)(connection, source, path, folder)]


def unreadable(source: Source, error: Exception) -> InputError:
    """A library's error about a file. Past its first line it may quote the file, so the rest is dropped."""
    if isinstance(error, UnicodeError):
        return source.error('its encoding cannot be told. Save it as UTF-8, or name it, as in encoding = "cp1252".')
    if explained := delimited.explain(source, error):
        return explained
    text = str(error).splitlines()[0]
    if FAULT in text:
        return source.error("it changed while it was being read. Run again.")
    if "maximum_object_size" in text:
        limits = f"{MAX_CELL_BYTES // MB} MB for a row, {MAX_DOCUMENT_BYTES // MB} MB for a file that is one object"
        return source.error(f"a JSON value is over the limit ({limits}).")
    line = re.search(r",? at byte \d+ in (?:line|record/value) (\d+)", text)
    text = text.replace(line[0], "") if line else text
    text = re.sub(r"""^[\w ]+ Error: | (in |of )?[fF]ile ["'].*["']""", "", text).strip(". ")
    problem = f"it cannot be read ({text}). If it is cut off, export it again."
    return InputError(source.name, problem, row=line and int(line[1]) - 1)  # DuckDB names the row after it
