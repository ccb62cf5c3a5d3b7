"""Looks into an input's landed files, and writes trimmed copies of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from failcost.history.catalog import Catalog, Landed
from failcost.inputs.cells.times import to_local
from failcost.inputs.declaration import InputSchema
from failcost.inputs.formats.grid import scratch_table
from failcost.inputs.formats.parquet import exact_path, read_parquet
from failcost.workspace.warehouse import Connection

TRAFFIC_TIMES = """(
    select conversation_id, started_at from raw.conversations
    union all select conversation_id, sent_at from raw.messages
)"""


@dataclass(frozen=True)
class Clock:
    """Dates landed rows, in local time."""

    time: str
    join: str = ""


@dataclass(frozen=True)
class Pieces:
    connection: Connection
    catalog: Catalog
    schema: InputSchema

    def files(self, entries: Sequence[Landed]) -> str:
        return read_parquet(self.catalog.path(entry.file) for entry in entries)

    def with_span(self, entry: Landed) -> Landed:
        """Parquet's own statistics give it, so no row is read."""
        time = self.schema.time_column
        if not time or not entry.rows:
            return entry
        statistics = f"parquet_metadata({exact_path(self.catalog.path(entry.file))})"
        span = f"""
            select min(stats_min_value::timestamp), max(stats_max_value::timestamp)
            from {statistics} where path_in_schema = '{time}' having sum(stats_null_count) = 0
        """
        for first, last in self.connection.execute(span).fetchall():
            return replace(entry, first=first.isoformat(), last=last.isoformat())
        return entry

    def same(self, one: Landed, other: Landed, columns: str = "*") -> bool:
        """Whether two files hold the same rows."""
        if (one.rows, one.first, one.last) != (other.rows, other.first, other.last):
            return False
        digests = [f"(select sum(hash(row(*columns({columns})))) from {self.files([e])})" for e in (one, other)]
        return bool(self.connection.execute(f"select {digests[0]} is not distinct from {digests[1]}").fetchall()[0][0])

    def by_conversation(self, entries: Sequence[Landed]) -> Clock:
        """Each row takes the time at which its conversation started."""
        ids = f"conversation_id in (select conversation_id from {self.files(entries)})"
        starts = f"select conversation_id, min(started_at) as began from {TRAFFIC_TIMES} where {ids} group by all"
        join = f"left join {scratch_table(self.connection, starts)} using (conversation_id)"
        return Clock(to_local("began", self.catalog.workspace.settings.time_zone), join)

    def clock(self, entries: Sequence[Landed]) -> Clock:
        """The rows' own times if they all have one."""
        if self.schema.time_column and all(entry.first for entry in entries):
            return Clock(to_local(self.schema.time_column, self.catalog.workspace.settings.time_zone))
        return self.by_conversation(entries)

    def dated(self, entries: Sequence[Landed], clock: Clock) -> str:
        """SQL for the rows, with `piece`, their file's position, and `happened`."""
        rows = f"(select *, file_index as piece from {self.files(entries)}) as landed"
        return f"(select landed.*, {clock.time} as happened from {rows} {clock.join}) as dated"

    def trimmed(self, entries: Sequence[Landed], clock: Clock, keep: str) -> list[Landed]:
        """The entries as kept ones, with only the rows for which `keep` holds. A file that loses none stays."""
        if not entries:
            return []
        counts = f"select piece, count(*) from {self.dated(entries, clock)} where {keep} group by piece order by piece"
        kept = []
        for piece, rows in self.connection.execute(counts).fetchall():
            entry = replace(entries[piece], kept=True)
            if rows < entry.rows:
                query = f"select * exclude (piece, happened) from {self.dated([entry], clock)} where {keep}"
                file, _ = self.catalog.store(self.connection, self.schema.name, query)
                entry = self._with_own_links(self.with_span(replace(entry, file=file, rows=rows)))
            kept.append(entry)
        return kept

    def _with_own_links(self, entry: Landed) -> Landed:
        if not entry.links:
            return entry
        links = read_parquet([self.catalog.path(entry.links)])
        query = f"from {links} semi join {self.files([entry])} using (conversation_id)"
        return replace(entry, links=self.catalog.store(self.connection, "links", query)[0])
