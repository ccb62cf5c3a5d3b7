"""Joins each sample's frame to the traffic as it is now, and counts it. Traffic-sized rows stay in SQL.

A draw recorded its own frame. A sheet that failcost did not draw gets one when its rows first match the logs.
"""

import secrets
from dataclasses import dataclass

import duckdb
import pandas as pd

from failcost.errors import InputError
from failcost.inputs.formats.parquet import read_parquet
from failcost.inputs.schemas import TRAFFIC
from failcost.sampling.records import (
    ID_HASH,
    PLAIN,
    SHEET_FRAMES,
    Draw,
    digest_of,
    folder,
    place,
    recorded_draws,
    refuse_lost_frames,
)
from failcost.sampling.segments import with_segments
from failcost.settings import Settings
from failcost.text.sql import literal
from failcost.workspace.folder import Workspace, commit_file
from failcost.workspace.warehouse import Connection

DRAW_TABLES = {
    "draw_steps": "month date, arm varchar, step bigint, frame varchar, population bigint, after_reads bigint, "
    "kind varchar, segment varchar, value varchar",
    "draw_rows": "month date, arm varchar, conversation_id varchar, position bigint, step bigint, "
    "read_before boolean, on_earlier_sheet boolean, seed varchar, place double",
    "draw_cutoffs": "month date, arm varchar, step bigint, stratum varchar, cutoff double",
}
_SHEET_COLUMNS = "month date, arm varchar, step bigint, frame varchar"
# These stay in the warehouse, and only a month whose state has changed is counted again.
COUNTED_TABLES = {
    "frame_states": "month date, state varchar",
    "frame_cells": "month date, cell bigint, signature bigint, day bigint, surfaces varchar, intent varchar, "
    "conversations bigint, handoffs bigint",
    "frame_strata": "month date, signature bigint, arm varchar, step bigint, drawn boolean, stratum varchar, "
    "cutoff double",
    "frame_segments": "month date, signature bigint, segment varchar, value varchar, conversations bigint",
    "read_cells": "month date, conversation_id varchar, cell bigint",
}
_STALE = "month in (select month from stale_months)"
_CELL_STATE = digest_of("intent", "segments", "surfaces", "handoff_file", numbers="started_on, conversations")
_MOST_OPEN_FILES = 50  # past about a hundred, DuckDB starts further files for a partition unless its rows are sorted


def _rows_of(draw: Draw) -> list[tuple[object, ...]]:
    """An id's step is the one that chose it, and 0 is from before frames were recorded."""
    ends = [draw.unframed, *(step.size for step in draw.steps)]
    read_before = [set(), *(set(step.read_before) for step in draw.steps)]
    earlier = read_before[1] if draw.steps and not draw.unframed else set()
    rows: list[tuple[object, ...]] = [
        (each, position, step, each in read_before[step], each in earlier)
        for step, (start, end) in enumerate(zip([0, *ends], ends, strict=False))
        for position, each in enumerate(draw.conversation_ids[start:end], start)
    ]
    return rows + [(each, None, None, True, True) for each in sorted(earlier - set(draw.conversation_ids))]


def _signed(members: str) -> str:
    """A signature stands for the frames that hold a conversation, and its stratum in each."""
    return f"select month, id_hash, (bit_xor(mark) >> 1)::bigint as signature from {members} group by month, id_hash"


@dataclass(frozen=True)
class FrameJoin:
    connection: Connection
    workspace: Workspace

    def _fill(self, table: str, rows: list[tuple[object, ...]]) -> None:
        if rows:
            self.connection.register("new_rows", pd.DataFrame(rows, dtype=object))
            self.connection.execute(f"insert into {table} from new_rows")
            self.connection.unregister("new_rows")

    def _load_draws(self) -> None:
        steps: list[tuple[object, ...]] = []
        rows: list[tuple[object, ...]] = []
        cutoffs: list[tuple[object, ...]] = []
        for draw in recorded_draws(self.workspace):
            key = f"{draw.month}-01", draw.arm
            steps += [(*key, 0, "", draw.population, 0, *PLAIN)] * bool(draw.unframed)
            rows += [(*key, *row, str(draw.seed), None) for row in _rows_of(draw)]
            for number, step in enumerate(draw.steps, 1):
                steps.append((*key, number, step.frame, draw.population, step.after_reads, *step.series))
                cutoffs += [(*key, number, *each) for each in step.cutoffs.items()]
        for (table, columns), content in zip(DRAW_TABLES.items(), (steps, rows, cutoffs), strict=True):
            self.connection.execute(f"create or replace table {table} ({columns})")
            self._fill(table, content)
        self.connection.execute(f"update draw_rows set place = {place('seed', 'arm')}")

    def _list_sheet_rows(self) -> None:
        """`sheet_rows` are the reads that may need a frame of their own. A sheet that has gone loses its frame."""
        self.connection.execute(f"""
            create or replace temp table sheet_rows as
            with labelled as (
                select month, 'audit' as arm, conversation_id from reads where audit_failed is not null
                union all
                select month, 'coding', conversation_id from reads
                where coding_failed is not null and surfaces is not null
            ),
            drawn as (select month, arm, count(*) as size from draw_rows where step > 0 group by all)
            select month, arm, {ID_HASH} as id_hash
            from labelled
            left join (from draw_rows where step > 0 and not read_before) using (month, arm, conversation_id)
            left join drawn using (month, arm)
            qualify step is null or 2 * count(step) over (partition by month, arm) < size;

            delete from sheet_frames where (month, arm) not in (
                select (month, 'audit') from reads where audit_failed is not null
                union all select (month, 'coding') from reads where coding_failed is not null
            );

        """)

    def _find_stale_months(self) -> None:
        self.connection.execute(f"""
            create or replace temp table states as
            with parts as (
                select month, {_CELL_STATE} as part from int_traffic_cells
                union all select month, {digest_of("conversation_id", "intent", "surfaces")} from reads
                union all select month, {digest_of("conversation_id", "segment", "value")} from read_segments
                union all select month, {digest_of("arm", numbers="id_hash")} from sheet_rows
                union all select month, {digest_of("arm", "frame", numbers="step")}
                from (from sheet_frames union all by name from draw_steps)
                union all select month, {digest_of("arm", "stratum", numbers="step, cutoff")} from draw_cutoffs
            )
            select month, '{duckdb.__version__} ' || sum(part) as state
            from parts where month in (select month from reads) group by month;

            create or replace temp table stale_months as
            select month from states anti join frame_states using (month, state)
            union select month from frame_cells anti join states using (month)
            union select month from frame_states anti join states using (month)
        """)

    def _members(self, table: str) -> str:
        """SQL for each row of the stale months' frames that `table` names, with a `mark` of step and stratum."""
        named = f"(select month, arm, step, frame from {table} where {_STALE} and step > 0)"
        paths = sorted({folder(self.workspace) / row[-1] for row in self.connection.execute(named).fetchall()})
        if not paths:
            nothing = "0::ubigint as id_hash, '' as stratum, 0::ubigint as mark"
            return f"select month, arm, step, {nothing} from {named} where false"
        files = f"select [{', '.join(literal(path.name) for path in paths)}] as names"
        numbered = f"select unnest(names) as frame, generate_subscripts(names, 1) - 1 as file from ({files})"
        # Each part of the mark is worked out where its values are few.
        of_step = digest_of(literal(table), "arm", numbers="month, step")
        rows = f"select file_index::bigint as file, id_hash, stratum, {digest_of('stratum')} as of_stratum"
        return f"""
            select month, arm, step, id_hash, stratum, {digest_of(numbers="of_step, of_stratum")} as mark
            from (select *, {of_step} as of_step from {named}) join ({numbered}) using (frame)
            join ({rows} from {read_parquet(paths)}) using (file)
        """

    def _fix_new_frames(self) -> None:
        """Rows outside a sheet's frame show that it was chosen from more, so what has arrived since is a new layer."""
        held = self._members("sheet_frames")
        self.connection.execute(f"""
            create or replace temp table outgrown as
            select distinct month, arm from sheet_rows anti join ({held}) using (month, arm, id_hash) where {_STALE}
        """)
        layers = self.connection.execute(
            "select month, arm, coalesce(max(step), 0) + 1 from outgrown left join sheet_frames using (month, arm) "
            "group by all"
        ).fetchall()
        if not layers:
            return
        staging = self.workspace.build / f"frames-{secrets.token_hex(8)}"
        self.connection.execute(f"""
            copy (
                select month, arm, id_hash, if(arm = 'coding', intent, '') as stratum
                from traffic_now
                join (from kinds join outgrown using (month) where arm = 'audit' or surfaces is not null)
                    using (month, kind)
                anti join ({held}) using (month, arm, id_hash)
                {"order by month, arm" * (len(layers) > _MOST_OPEN_FILES)}
            ) to {literal(staging)} (format parquet, compression uncompressed, partition_by (month, arm))
        """)
        folder(self.workspace).mkdir(exist_ok=True)
        added: list[tuple[object, ...]] = []
        for month, arm, step in layers:
            for file in (staging / f"month={month}" / f"arm={arm}").iterdir():
                name = f"{arm}-{month:%Y-%m}-sheet-{secrets.token_hex(8)}.parquet"
                commit_file(file, folder(self.workspace) / name)
                added.append((str(month), arm, step, name))
        self._fill("sheet_frames", added)

    def _all_members(self) -> str:
        return (
            f"(select *, true as drawn from ({self._members('draw_steps')}) "
            f"union all select *, false from ({self._members('sheet_frames')}))"
        )

    def _group_alike(self) -> None:
        """The conversations of one kind that the same frames hold. A new layer takes all of such a group, or none."""
        self.connection.execute(f"""
            create or replace temp table alike as
            with named as (select month, conversation_id, {ID_HASH} as id_hash from reads)
            select month, kind, conversation_id, count(*) as conversations, min(id_hash) as id_hash
            from traffic_now
            left join ({_signed(self._all_members())}) using (month, id_hash)
            left join named using (month, id_hash)
            group by month, kind, signature, conversation_id
        """)

    def _count(self) -> None:
        """One conversation of each group shows which frames hold the group."""
        cell = digest_of("surfaces", "pool_intent", numbers="started_on, signed.signature")
        by_segment = with_segments("segment_cells")
        self.connection.execute(f"""
            create or replace temp table members as from {self._all_members()} semi join alike using (month, id_hash);

            create or replace temp table placed as
            select * replace (coalesce(signed.signature, 0) as signature),
                if(surfaces is null, null, intent) as pool_intent,
                ({cell} >> 1)::bigint as cell
            from alike join kinds using (month, kind) left join ({_signed("members")}) as signed using (month, id_hash);

            insert into frame_cells
            select month, cell, signature, day(started_on), surfaces, pool_intent, sum(conversations),
                sum(if(handed_off, conversations, 0))
            from placed group by all;

            insert into frame_segments
            with segment_cells as materialized (
                select month, signature, started_on, intent, segments, sum(conversations) as conversations
                from placed group by all
            )
            select month, signature, segment, value, sum(conversations) from {by_segment} group by all;

            insert into frame_strata
            select members.month, signature, members.arm, members.step, drawn, members.stratum, cutoff
            from members
            join (select month, signature, min(id_hash) as id_hash from placed group by all) using (month, id_hash)
            left join draw_cutoffs as cutoffs
                on drawn and (members.month, members.arm, members.step, members.stratum)
                    = (cutoffs.month, cutoffs.arm, cutoffs.step, cutoffs.stratum);

            insert into read_cells select month, conversation_id, cell from placed where conversation_id is not null;

            drop table placed; drop table members; drop table alike; drop table kinds; drop table traffic_now
        """)

    def _facts(self) -> str:
        """The quicker of two views that hold the stale months' conversations. A day each side allows for time zones."""
        ((is_small_part,),) = self.connection.execute("""
            set variable facts_from = (select min(month) - interval 1 day from stale_months);
            set variable facts_to = (select max(month) + interval 32 day from stale_months);
            select sum(conversations) > 4 * sum(conversations)
                filter (started_on between getvariable('facts_from') and getvariable('facts_to'))
            from int_traffic_cells
        """).fetchall()
        return "int_period_facts" if is_small_part else "int_conversation_facts"

    def _list_traffic(self) -> None:
        """Conversations that are alike in all but their id are of one `kind`, which keeps the traffic's rows narrow."""
        alike = ("month", "started_on", "intent", "segments", "surfaces", "handed_off")
        handed_off = "*, handoff_file is not null as handed_off"
        self.connection.execute(f"""
            create or replace temp table kinds as
            select *, row_number() over () as kind
            from (select distinct {", ".join(alike)} from (select {handed_off} from int_traffic_cells where {_STALE}));

            create or replace temp table traffic_now as
            select kinds.month, {ID_HASH} as id_hash, kind
            from (select {handed_off} from {self._facts()}) as facts
            join kinds on {" and ".join(f"facts.{name} is not distinct from kinds.{name}" for name in alike)}
        """)

    def _sweep(self) -> None:
        """Frames of sheets that the last publication does not name were left by a run that failed, or are outdated."""
        named = {frame for (frame,) in self.connection.execute("select frame from sheet_frames").fetchall()}
        for path in folder(self.workspace).glob("*-sheet-*.parquet"):
            if path.name not in named:
                path.unlink()

    def run(self, published_frames: str | None, *, from_nothing: bool) -> None:
        """Write every table that this module names. `published_frames` is SQL for `SHEET_FRAMES` as last published."""
        create = "create or replace table" if from_nothing else "create table if not exists"
        self.connection.execute("; ".join(f"{create} {name} ({columns})" for name, columns in COUNTED_TABLES.items()))
        self.connection.execute(f"create or replace table {SHEET_FRAMES} ({_SHEET_COLUMNS})")
        if published_frames:
            self.connection.execute(f"insert into {SHEET_FRAMES} by name from {published_frames}")
        self._sweep()
        self._load_draws()
        self._list_sheet_rows()
        frames = "select frame from draw_steps where step > 0 union select frame from sheet_frames"
        refuse_lost_frames(self.workspace, (frame for (frame,) in self.connection.execute(frames).fetchall()))
        self._find_stale_months()
        self.connection.execute("; ".join(f"delete from {table} where {_STALE}" for table in COUNTED_TABLES))
        if self.connection.execute(f"from states where {_STALE} limit 1").fetchall():
            self._list_traffic()
            self._group_alike()  # before the new layers, which then need not be joined to the traffic
            self._fix_new_frames()
            self._count()
            self._find_stale_months()  # a new frame is part of its month's state
            self.connection.execute(f"insert into frame_states from states where {_STALE}")


def sample_rate(connection: Connection, settings: Settings) -> float:
    """The share of all traffic that the logs hold. With two logs it is that of the fuller one."""
    logs = [log.name for log in TRAFFIC if connection.execute(f"from stg_{log.name} limit 1").fetchall()]
    unset = [name for name in logs if "sample_rate" not in settings.input(name).model_fields_set]
    if unset and any(settings.input(log.name).sample_rate < 1 for log in TRAFFIC):
        problem = f"inputs.{unset[0]}.sample_rate: say what share of the traffic this log holds. 1 is all of it."
        raise InputError("failcost.toml", problem)
    return max((settings.input(name).sample_rate for name in logs), default=1.0)
