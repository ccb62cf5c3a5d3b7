"""Lands many small logs with one query. DuckDB takes longer to plan a file's checks than to run them."""

from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from failcost.history.keys import landed_columns, own_time
from failcost.history.records import LandedFile
from failcost.history.store import LandedFiles
from failcost.inputs.declaration import InputSchema
from failcost.inputs.formats.grid import scratch_table
from failcost.inputs.formats.table import Scan
from failcost.inputs.reader import Reading
from failcost.inputs.schemas import CONVERSATIONS, FLAGS
from failcost.inputs.source import Source

_SMALL_BYTES = 2**20
_FEWEST_FILES, _MOST_FILES = 10, 500
_CELLS = "failcost_batch"


def in_batches(sources: list[Source]) -> list[list[Source]]:
    """Those in which no row's meaning depends on another row, as a message's or a ticket's does."""
    small = [
        each
        for each in sources
        if each.schema in (CONVERSATIONS, FLAGS) and not each.options.format
        if each.path and each.path.stat().st_size < _SMALL_BYTES
    ]
    starts = range(0, len(small), _MOST_FILES) if len(small) >= _FEWEST_FILES else ()
    return [small[start : start + _MOST_FILES] for start in starts]


@dataclass
class Batch:
    files: LandedFiles
    schema: InputSchema
    # By the SQL that checks their cells, and by their scan: each file's path by its number.
    _alike: dict[tuple[str, Scan], dict[int, Path]] = field(default_factory=dict)

    def add(self, number: int, reading: Reading) -> None:
        if (scan := reading.scan) and not reading.links:
            self._alike.setdefault((reading.rows.replace(scan.numbered, _CELLS), scan), {})[number] = scan.path

    def write(self) -> dict[int, LandedFile]:
        """By number. A fault leaves out all the files that are alike: only a file's own reading names the row."""
        landed: dict[int, LandedFile] = {}
        columns = ", ".join(name for name, _ in landed_columns(self.schema))
        for (query, scan), paths in self._alike.items():
            cells = f"select *, {list(paths)}[file_index::bigint + 1] as source_row from {scan.of(paths.values())}"
            rows = f"with {_CELLS} as ({cells}) select source_row as part, {columns} from ({query})"
            try:
                table = scratch_table(self.files.connection, rows)
            except duckdb.Error:
                continue
            landed |= self.files.write_parts(self.schema.name, table, own_time(self.schema))
        return landed
