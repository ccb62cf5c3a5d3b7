"""Keeps the traffic's counts between runs, so that a run counts only the conversations that changed."""

from dataclasses import dataclass
from functools import cached_property

from failcost.history.catalog import Catalog
from failcost.inputs.formats.parquet import read_parquet
from failcost.text.sql import literal
from failcost.workspace.warehouse import Connection

LOG_COLUMNS = {
    "conversations": "conversation_id, started_at, intent",
    "messages": "conversation_id, sent_at, intent, surface",
    "flags": "conversation_id, surface",
    "handoffs": "conversation_id, source_file",
}
_CELLS, _FILES = "traffic_cells", "counted_files"

File = tuple[str, str, str, int]  # log, landed file, source, rows


@dataclass(frozen=True)
class Recount:
    connection: Connection
    catalog: Catalog
    rules: str  # counts made under other models or another time zone are of no use

    @cached_property
    def _now(self) -> set[File]:
        return {(log, e.file, e.source, e.rows) for log in LOG_COLUMNS for e in self.catalog.inputs[log] if e.rows}

    def _kept_table(self, name: str) -> str | None:
        file = self.catalog.history.get(name)
        return read_parquet([self.catalog.path(file)]) if file and self.catalog.path(file).exists() else None

    @cached_property
    def _counted(self) -> set[File]:
        """The files behind the kept counts, or none if those counts cannot be brought up to date."""
        if not (self._kept_table(_CELLS) and (files := self._kept_table(_FILES))):
            return set()
        query = f"select log, file, source, rows from {files} where rules = {literal(self.rules)}"
        counted = set(self.connection.execute(query).fetchall())
        return counted if all(self.catalog.path(file).exists() for _, file, _, _ in counted) else set()

    def _rows(self, log: str, files: set[File]) -> str:
        own = sorted((file, source) for name, file, source, _ in files if name == log)
        if not own:
            return f"select {LOG_COLUMNS[log]} from raw.{log} where false"
        source = f"[{', '.join(literal(source) for _, source in own)}][file_index::bigint + 1] as source_file"
        rows = read_parquet(self.catalog.path(file) for file, _ in own)
        return f"select {LOG_COLUMNS[log].replace('source_file', source)} from {rows}"

    def prepare(self) -> bool:
        """Make the schemas that the models read under `recount`. False when counting everything is quicker.

        Both hold every row of the changed and the sampled conversations: as they were counted, and as they are now.
        """
        same, changed = self._counted & self._now, self._counted ^ self._now
        if sum(file[-1] for file in changed) >= sum(file[-1] for file in same) / 2:
            return False
        named = [f"({self._rows(log, changed)})" for log in LOG_COLUMNS] + ["raw.audit", "raw.coding", "raw.draws"]
        # Hashes join faster than ids. A conversation that comes along by collision is taken out and put back.
        wanted = " union all ".join(f"select hash(conversation_id) from {rows}" for rows in named)
        unchanged = " union all by name ".join(
            f"select '{log}' as log, * from ({self._rows(log, same)})" for log in LOG_COLUMNS
        )
        statements = [
            "create schema recount_before; create schema recount_after",
            f"create table recount_before.unchanged as from ({unchanged}) where hash(conversation_id) in ({wanted})",
            f"create view recount_before.{_CELLS} as from {self._kept_table(_CELLS)}",
        ]
        for schema, files in (("recount_before", self._counted - same), ("recount_after", self._now - same)):
            statements += [
                f"create view {schema}.{log} as {self._rows(log, files)} "
                f"union all select {columns} from recount_before.unchanged where log = '{log}'"
                for log, columns in LOG_COLUMNS.items()
            ]
        self.connection.execute("; ".join(["begin", *statements, "commit"]))
        return True

    def keep(self) -> None:
        """The catalog commits the new counts together with the files that they count."""
        values = ", ".join(f"({', '.join(map(literal, file[:3]))}, {file[3]})" for file in sorted(self._now))
        if values:
            files = f"select *, {literal(self.rules)} as rules from (values {values}) as each(log, file, source, rows)"
            for name, query in ((_CELLS, "from int_traffic_cells"), (_FILES, files)):
                self.catalog.history[name] = self.catalog.store(self.connection, "counts", query)[0]
