"""Opens a file as a table of text cells. Nothing is typed by guesswork."""

import csv
import glob
from dataclasses import dataclass
from pathlib import Path

from failcost.sql import identifier, literal
from failcost.warehouse import Connection


@dataclass(frozen=True)
class TextTable:
    relation: str  # SQL
    cells: dict[str, str]  # header -> SQL for that cell as text
    first_row: int  # the number that a person would give the first data row


def open_table(connection: Connection, path: Path) -> TextTable:
    file = literal(glob.escape(str(path)))
    if path.suffix.lower() == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as text:
            headers = next(csv.reader(text), [])
        columns = ", ".join(f"'c{i}': 'varchar'" for i in range(len(headers)))
        dialect = "auto_detect = false, header = true, delim = ',', quote = '\"', escape = '\"'"
        relation = f"read_csv({file}, {dialect}, columns = {{{columns}}})"
        return TextTable(relation, {header: f"c{i}" for i, header in enumerate(headers)}, 2)
    if path.suffix.lower() == ".jsonl":
        relation = f"read_ndjson_objects({file})"
        keys = connection.execute(f"select distinct unnest(json_keys(json)) from {relation}").fetchall()
        pointers = {k: "/" + k.replace("~", "~0").replace("/", "~1") for (k,) in keys}
        return TextTable(relation, {k: f"(json ->> {literal(p)})" for k, p in pointers.items()}, 1)
    relation = f"read_parquet({file}, hive_partitioning = false)"
    names = [row[0] for row in connection.execute(f"describe from {relation}").fetchall()]
    return TextTable(relation, {name: f"cast({identifier(name)} as varchar)" for name in names}, 1)
