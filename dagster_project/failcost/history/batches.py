"""Lands many small logs with one query. DuckDB takes longer to plan a file's checks than to run them."""

from contextlib import suppress
from dataclasses import dataclass, field

import duckdb

from failcost.history.keys import landed_columns, own_time
from failcost.history.records import LandedFile
from failcost.history.store import LandedFiles
from failcost.inputs.declaration import InputSchema
from failcost.inputs.formats.grid import scratch_table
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
    _cells: dict[str, str] = field(default_factory=dict)  # by the SQL that reads them: a table of several files' cells

    def add(self, number: int, reading: Reading) -> None:
        if not reading.scan or reading.links:
            return
        query, rows = reading.rows.replace(reading.scan, _CELLS), f"select * replace ({number} as source_row) from "
        if query in self._cells:
            with suppress(duckdb.BinderException):  # it has more or fewer columns that are not read
                self.files.connection.execute(f"insert into {self._cells[query]} {rows}{reading.scan}")
        else:
            self._cells[query] = scratch_table(self.files.connection, rows + reading.scan)

    def write(self) -> dict[int, LandedFile]:
        """By number. A fault leaves out all the files that are alike: only a file's own reading names the row."""
        landed: dict[int, LandedFile] = {}
        columns = ", ".join(name for name, _ in landed_columns(self.schema))
        for query, cells in self._cells.items():
            rows = f"with {_CELLS} as (from {cells}) select source_row as part, {columns} from ({query})"
            with suppress(duckdb.InvalidInputException, duckdb.CatalogException):
                table = scratch_table(self.files.connection, rows)
                landed |= self.files.write_parts(self.schema.name, table, own_time(self.schema))
        return landed
