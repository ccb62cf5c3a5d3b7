"""Keeps the traffic's counts between runs, so that a run counts only the conversations that changed.

The dbt sources `recount.*` hold the last counts, and every row of the changed and the sampled conversations twice: with
`sign` -1 as they were counted, and with `sign` 1 as they are now. A full count starts from no counts and has only 1.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from failcost.history.catalog import Catalog
from failcost.history.keys import ticket
from failcost.history.store import LandedFiles
from failcost.history.views import of_file
from failcost.inputs.formats.parquet import read_parquet
from failcost.text.sql import literal
from failcost.workspace.warehouse import Connection

LOG_COLUMNS = {
    "conversations": "conversation_id, started_at, intent, segments",
    "messages": "conversation_id, sent_at, intent, segments, surface",
    "flags": "conversation_id, surface, flagged, score",
    "handoffs": "conversation_id, created_at, handed_off, ticket_id, updated_at, source_file, arrived_in_run",
}
# Each is a source `recount.NAME`, which holds the rows of the model `int_NAME` at the last count.
KEPT_COUNTS = {
    "traffic_cells": "month date, started_on date, intent varchar, segments varchar, surfaces varchar, "
    "handoff_file varchar, conversations bigint",
    "cleared_cells": "month date, segment varchar, value varchar, intent varchar, surface varchar, "
    "conversations bigint",
}
_FILE_COLUMNS = "log varchar, path varchar, source varchar, arrived_in_run bigint, rows bigint, rules varchar"


class LogFile(NamedTuple):
    log: str
    path: str
    source: str
    arrived_in_run: int
    rows: int


def log_files(files: LandedFiles, catalog: Catalog) -> set[LogFile]:
    return {
        LogFile(log, str(files.path(piece)), history.source_of(piece), history.arrival(piece)[0], piece.rows)
        for log in LOG_COLUMNS
        for history in [catalog.history(log)]
        for piece in history.in_force
    }


def rows_beside_new_files(log: str) -> str:
    """SQL for the few rows of `recount.<log>` that no new file holds."""
    unchanged = f"select {LOG_COLUMNS[log]}, 1 from build.unchanged_rows where log = '{log}'"
    return f"select *, -1 as sign from build.{log}_before union all {unchanged}"


def _rows(log: str, files: set[LogFile]) -> str:
    own = sorted(file for file in files if file.log == log)
    if not own:
        return f"select {LOG_COLUMNS[log]} from raw.{log} where false"
    source, run = of_file([literal(f.source) for f in own]), of_file([f"{f.arrived_in_run}::bigint" for f in own])
    rows = f"select *, {source} as source_file, {run} as arrived_in_run from {read_parquet(Path(f.path) for f in own)}"
    return f"select {LOG_COLUMNS[log]} from ({rows})"


@dataclass(frozen=True)
class Recount:
    connection: Connection
    rules: str  # counts made under another time zone or other surfaces are of no use

    def _counted(self) -> set[LogFile]:
        """The files behind the kept counts, or none if those counts cannot be brought up to date."""
        rows = self.connection.execute(
            "select * exclude (rules) from build.counted_files where rules = ?", [self.rules]
        )
        counted = {LogFile(*row) for row in rows.fetchall()}
        return counted if all(Path(file.path).exists() for file in counted) else set()

    def prepare(self, now: set[LogFile], sampled: list[str], *, from_nothing: bool) -> int:
        """Make the sources. `sampled` are tables of ids. Returns how many rows of the logs have to be counted."""
        self.connection.execute(f"""
            create schema if not exists recount;
            create table if not exists build.counted_files ({_FILE_COLUMNS});
            create table if not exists build.gathered_ids (conversation_id varchar)
        """)
        counted = set() if from_nothing else self._counted()
        same, changed = counted & now, counted ^ now
        is_full = sum(file.rows for file in changed) >= sum(file.rows for file in same) / 2
        if is_full:
            counted, same, changed = set(), set(), now
        # The null stands for the gathering itself, since there may be no ids.
        ids = "select null::varchar" + "".join(f" union all select conversation_id from {table}" for table in sampled)
        if not (is_full or changed or self.connection.execute(f"{ids} except from build.gathered_ids").fetchall()):
            return 0
        named = [f"({_rows(log, changed)})" for log in LOG_COLUMNS] + sampled
        # The versions of a ticket that was linked anew lie in several conversations, which must be counted together.
        tickets = f"({_rows('handoffs', counted | now)}) where ticket_id is not null"
        linked_to = f"count(distinct conversation_id) over (partition by {ticket('ticket_id')})"
        named.append(f"(from {tickets} qualify {linked_to} > 1)")
        # Hashes join faster than ids. A conversation that comes along by collision is taken out and put back.
        wanted = " union all ".join(f"select hash(conversation_id) from {rows}" for rows in named)
        unchanged = " union all by name ".join(
            f"select '{log}' as log, * from ({_rows(log, same)})" for log in LOG_COLUMNS
        )
        listed = ", ".join(f"({', '.join(map(literal, map(str, [*file, self.rules])))})" for file in sorted(now))
        statements = [
            f"create or replace table build.unchanged_rows as from ({unchanged}) "
            + ("where false" if is_full else f"where hash(conversation_id) in ({wanted})"),
            # Until a log changes, the sources serve any labels on these conversations.
            f"create or replace table build.gathered_ids as from ({ids}) where {not (changed or is_full)}",
            # Emptied counts are behind no file.
            *["delete from build.counted_files"] * is_full,
            *(
                f"create or replace table recount.{name} ({columns})"
                for name, columns in KEPT_COUNTS.items()
                if is_full
            ),
            f"create or replace table build.counting_files ({_FILE_COLUMNS})",
            *[f"insert into build.counting_files values {listed}"] * bool(now),
        ]
        for log, columns in LOG_COLUMNS.items():
            for side, files in (("before", counted - same), ("after", now - same)):
                statements.append(
                    f"create or replace view build.{log}_{side} as {_rows(log, files)} "
                    f"union all select {columns} from build.unchanged_rows where log = '{log}'"
                )
            statements.append(
                f"create or replace view recount.{log} as "
                f"select *, -1 as sign from build.{log}_before union all select *, 1 from build.{log}_after"
            )
        self.connection.execute("; ".join(["begin", *statements, "commit"]))
        return sum(file.rows for file in changed)

    def new_files(self) -> set[LogFile]:
        """Those whose rows are all to be counted, by the sources as they were last prepared."""
        query = "select * exclude (rules) from (from build.counting_files except from build.counted_files)"
        return {LogFile(*row) for row in self.connection.execute(query).fetchall()}

    def keep(self) -> None:
        """Call it once the models of KEPT_COUNTS are built. The sources then need none of the files that went."""
        statements = [
            "create or replace table build.counted_files as from build.counting_files",
            *(f"create or replace table recount.{name} as from int_{name}" for name in KEPT_COUNTS),
            *(f"create or replace view build.{log}_before as from build.{log}_after" for log in LOG_COLUMNS),
        ]
        self.connection.execute("; ".join(["begin", *statements, "commit"]))
