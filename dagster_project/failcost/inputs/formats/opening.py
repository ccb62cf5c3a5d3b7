"""Opens a file of any supported format as tables of text cells."""

import shutil
import tempfile
from dataclasses import replace
from enum import Enum
from pathlib import Path

from failcost.inputs.formats import delimited, records
from failcost.inputs.formats.grid import scratch_table
from failcost.inputs.formats.names import format_suffix, is_gzipped
from failcost.inputs.formats.parquet import open_parquet
from failcost.inputs.formats.table import TextTable
from failcost.inputs.formats.text import head, open_bytes
from failcost.inputs.source import Source
from failcost.workspace.warehouse import Connection


class Care(Enum):
    """A big file is first read hastily. Row numbers and loose layouts cost time, so a fault earns them."""

    HASTY = "hasty"
    NUMBERED = "numbered"
    FULL = "full"


def _gzipped_parquet(connection: Connection, path: Path) -> TextTable:
    with tempfile.TemporaryDirectory() as folder:
        unpacked = Path(folder) / "rows.parquet"
        with open_bytes(path) as packed, unpacked.open("wb") as file:
            shutil.copyfileobj(packed, file)
        table = open_parquet(connection, unpacked)
        return replace(table, relation=scratch_table(connection, f"from {table.relation}"))


def open_file(connection: Connection, source: Source, path: Path, care: Care) -> list[TextTable]:
    suffix, numbered = format_suffix(path), care is Care.NUMBERED
    if suffix == ".parquet":
        return [_gzipped_parquet(connection, path) if is_gzipped(path) else open_parquet(connection, path)]
    if suffix in (".xlsx", ".xlsm") or head(path, 4) == b"PK\3\4":
        from failcost.inputs.formats.workbook import open_workbook

        return open_workbook(connection, source, path)
    if "json" in suffix:
        hasty = None if care is Care.FULL else records.open_hastily(connection, source, path, numbered)
        return [hasty or records.open_carefully(connection, source, path)]
    hasty = None if care is Care.FULL else delimited.open_hastily(source, path, numbered)
    return [hasty or delimited.open_carefully(connection, source, path)]
