"""Parquet, as a source and as the format of landed files."""

from collections.abc import Iterable
from pathlib import Path

from failcost.inputs.formats.table import Cell, TextTable
from failcost.text.sql import exact_path, identifier
from failcost.workspace.warehouse import Connection


def is_whole(path: Path) -> bool:
    """Whether the file is there, and ends as Parquet does."""
    if not path.exists() or path.stat().st_size < 12:
        return False
    with path.open("rb") as stream:
        stream.seek(-4, 2)
        return stream.read() == b"PAR1"


def read_parquet(paths: Iterable[Path]) -> str:
    return f"read_parquet([{', '.join(map(exact_path, paths))}], hive_partitioning = false)"


def open_parquet(connection: Connection, path: Path) -> TextTable:
    rows = read_parquet([path])
    columns = [row[:2] for row in connection.execute(f"describe from {rows}").fetchall()]
    cells = []
    for i, (name, sql_type) in enumerate(columns):
        if sql_type.endswith(("]", ")")) and not sql_type.startswith(("DECIMAL", "ENUM")):
            cells.append(Cell(name, f"cast(to_json(c{i}) as varchar)", nested=f"to_json(c{i})"))
        else:
            cells.append(Cell(name, f"cast(c{i} as varchar)", typed=(f"c{i}", sql_type)))
    renamed = ", ".join(f"{identifier(name)} as c{i}" for i, (name, _) in enumerate(columns))
    return TextTable(f"(select {renamed}, file_row_number + 1 as source_row from {rows})", tuple(cells), decimal=".")
