"""Judges the rows that a version no longer holds, and that no newer row replaces.

Each row gets a label, which is its state or `ask`. The numbers here choose between going on and asking.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from failcost.history.keys import KEYS, counts_as_row, own_time
from failcost.history.records import Piece, Version
from failcost.history.store import LandedFiles
from failcost.inputs.cells.times import to_local
from failcost.inputs.declaration import InputSchema
from failcost.inputs.formats.grid import scratch_table

TRAFFIC_TIMES = """(
    select conversation_id, started_at from raw.conversations
    union all select conversation_id, sent_at from raw.messages
)"""
# In a sparse file one deleted row can be a whole day's. At either end, the file may instead have been cut short.
_A_FEW_ROWS = 3


def _span(pieces: Sequence[Piece]) -> tuple[datetime, datetime] | None:
    times = [time for piece in pieces for time in (piece.first, piece.last)]
    return (min(filter(None, times)), max(filter(None, times))) if times and all(times) else None


@dataclass(frozen=True)
class MissingRows:
    files: LandedFiles
    schema: InputSchema
    version: Version
    missing: Sequence[Piece]
    before: Sequence[Piece]  # what the source held
    now: Sequence[Piece]  # what it holds
    elsewhere: Sequence[Piece]  # what other sources have in force

    @cached_property
    def _gained(self) -> list[Piece]:
        held = {piece.file for piece in self.before}
        return [piece for piece in self.now if piece.file not in held]

    @property
    def all_stay(self) -> bool:
        """Whether that is plain without reading a row: a rotated log, a pull, or a window that has moved on."""
        if self.schema.role == "label":
            return self.version.change == "pulled"
        if self.version.change == "pulled" or not self.now:
            return True
        missing, before, now, gained = map(_span, (self.missing, self.before, self.now, self._gained))
        return bool(missing and before and now and gained and missing[1] < now[0] and gained[0] > before[1])

    @cached_property
    def _has_own_times(self) -> bool:
        return _span([*self.before, *self.now]) is not None

    @cached_property
    def _starts(self) -> str:
        pieces = [*self.before, *self.now, *(self.elsewhere if self.version.change == "removed" else ())]
        ids = f"select conversation_id from {self.files.read(pieces)}"
        starts = f"select conversation_id, min(started_at) as began from {TRAFFIC_TIMES}"
        return scratch_table(self.files.connection, f"{starts} where conversation_id in ({ids}) group by all")

    def _dated(self, pieces: Sequence[Piece]) -> str:
        """SQL for numbered rows with their `month`, their `period`, and the `moment` by which a file rolls on."""
        own, is_log = own_time(self.schema), self.schema.role == "log"
        by_own_time = is_log and self._has_own_times
        local = to_local(f"{own}" if by_own_time else "began", self.files.workspace.settings.time_zone)
        return f"""(
            select rows.*, strftime({local}, '%Y-%m') as month,
                date_trunc('{"day" if by_own_time else "month"}', {local}) as period,
                {own if self._has_own_times else "began" if is_log else "null::timestamp"} as moment,
                {counts_as_row(self.schema, "rows")} as is_row
            from {self.files.numbered(pieces or self.missing)} as rows
            {"" if by_own_time else f"left join {self._starts} using (conversation_id)"}
            where {bool(pieces)}
        )"""

    def _of_removed_sheet(self) -> str:
        drawn = f"select conversation_id from raw.draws where arm = '{self.schema.name}'"
        return f"""
            select piece, position, month, case
                when not is_row then 'unread'
                -- A tracing tool's scores come in files that rotate, as logs do.
                when conversation_id in ({drawn}) or part is not null then 'kept'
                when month is null then 'waiting'
                when month in (select month from {self._dated(self.elsewhere)} where is_row) then 'ask'
                else 'kept'
            end as label, is_row
            from {self._dated(self.missing)}
        """

    def _of_edited_file(self) -> str:
        span = _span(self.before)
        corrected = KEYS[self.schema.name].corrected.format(until=f"timestamp '{span[1]}'" if span else "null")
        gained = f"(from {self._dated(self._gained)} where is_row)"
        return f"""
            with before as (
                select month, period, count(*) as rows, max(moment) as last from {self._dated(self.before)}
                where is_row group by all
            ),
            now as (
                select month, count(*) as rows, min(moment) as first, max(moment) as last
                from {self._dated(self.now)} group by all
            ),
            missing as (
                select piece, position, month, period, is_row,
                    exists (
                        from {gained} as new where old.conversation_id = new.conversation_id and {corrected}
                    ) as is_corrected,
                    coalesce(moment < (select min(first) from now), false) as is_earlier,
                    coalesce(moment > (select max(last) from now), false) as is_later,
                    -- Rows that no log dates yet are taken to be later, as their log has still to come.
                    coalesce((select max(last) from now) > (select max(last) from before), false)
                        or ({self.schema.role == "log"} and exists (from {gained} where month is null)) as has_moved_on
                from {self._dated(self.missing)} as old
            ),
            explained as (
                select *, case
                    when not is_row then 'unread'
                    -- A window's edge can cut a conversation in two, which is no correction of its time.
                    when has_moved_on and is_earlier and bool_or(is_earlier and not is_corrected) over () then 'rolled'
                    when is_corrected then 'changed'
                    when month is null then 'waiting'
                    when not exists (from now where now.month = missing.month) then 'kept'
                end as reason
                from missing
            ),
            counted as (
                select explained.*,
                    count(*) filter (reason is null) over (partition by explained.period) as of_period,
                    count(*) filter (reason is null) over (partition by explained.month) as of_month,
                    before.rows as period_rows,
                    (select sum(rows) from before where before.month = explained.month) as month_rows
                from explained left join before using (period)
            )
            select piece, position, month, case
                -- Without times of their own, rows are known to have rolled only if no other row is missing.
                when reason = 'rolled' then if({self._has_own_times} or of_month = 0, 'kept', 'ask')
                when reason is not null then reason
                when 2 * of_period < period_rows then 'withdrawn'
                when of_month <= {_A_FEW_ROWS} and 2 * of_month < month_rows and not (is_earlier or is_later)
                    then 'withdrawn'
                else 'ask'
            end as label, is_row and reason is distinct from 'changed' as is_row
            from counted
        """

    def labelled(self) -> str:
        """A table of `piece`, `position`, `month`, `label`, and `is_row` for those that an answer would cover."""
        query = self._of_removed_sheet() if self.version.change == "removed" else self._of_edited_file()
        return scratch_table(self.files.connection, query)

    def rows_by_month(self, pieces: Sequence[Piece]) -> dict[str, int]:
        query = f"select month, count(*) from {self._dated(pieces)} where is_row group by month"
        return dict(self.files.connection.execute(query).fetchall())
