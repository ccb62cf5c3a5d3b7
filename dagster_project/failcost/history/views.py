"""Presents an input's landed files as the view `raw.<input>`."""

from collections import defaultdict
from collections.abc import Sequence

from failcost.errors import InputError
from failcost.history.catalog import Catalog, Landed
from failcost.inputs.declaration import InputSchema
from failcost.inputs.formats.names import copy_number, without_copy_mark
from failcost.inputs.formats.parquet import read_parquet
from failcost.inputs.kinds import KINDS
from failcost.inputs.schemas import MESSAGES
from failcost.inputs.surfaces import SURFACE_COLUMN
from failcost.text.sql import literal
from failcost.workspace.warehouse import Connection

# Copying a folder gives its files times that are moments apart, in no useful order.
_SAME_MOMENT_SECONDS = 60


def landed_columns(schema: InputSchema) -> list[tuple[str, str]]:
    """Names and SQL types of what is stored of an input."""
    columns = [(c.name, KINDS[c.kind].sql_type) for c in schema.columns if c.landed]
    if schema is MESSAGES:
        columns.append(SURFACE_COLUMN)
    return columns if schema.role == "log" else [*columns, ("source_row", "bigint")]


def downloads(entries: Sequence[Landed]) -> list[list[Landed]]:
    """Groups of files such as `audit.csv` and `audit (1).csv`, each from the oldest to the newest."""
    groups = defaultdict(list)
    for entry in entries:
        if not entry.kept:
            groups[without_copy_mark(entry.source).lower()].append(entry)
    return [
        sorted(group, key=lambda entry: entry.modified_at + _SAME_MOMENT_SECONDS * copy_number(entry.source))
        for group in groups.values()
        if len(group) > 1
    ]


def _of_file(values: Sequence[str]) -> str:
    return values[0] if len(set(values)) == 1 else f"[{', '.join(values)}][file_index::bigint + 1]"


def _without_older_downloads(schema: InputSchema, rows: str) -> str:
    if schema.role == "label":
        is_read = "verdict is not null"
        newest = (
            f"max(download) filter ({is_read}) over (partition by original, conversation_id, lower(reviewer), part)"
        )
        return f"from ({rows}) qualify not {is_read} or download = {newest} or labelled_at is not null"
    # Two equal losses in one file are two losses, and the same two in its copy are not two more.
    values = ", ".join(column.name for column in schema.columns if column.landed)
    counted = f"select *, row_number() over (partition by source_file, {values}) as nth from ({rows})"
    return f"from ({counted}) qualify download = max(download) over (partition by original, nth, {values})"


def _rolled_up(rows: str) -> str:
    """A reviewer's newest word on each part counts, and a conversation fails when any part does."""
    newest = "coalesce(labelled_at, source_modified_at), source_file, source_row"
    return f"""
        with all_rows as ({rows}),
        parts as (
            from all_rows where part is not null and verdict is not null
            qualify row_number() over (partition by conversation_id, reviewer, part order by ({newest}) desc) = 1
        )
        from all_rows where part is null
        union all by name
        select conversation_id, reviewer, min(verdict) as verdict,
            list_sort(list_distinct(flatten(list(modes)))) as modes,
            max(labelled_at) as labelled_at, max(source_modified_at) as source_modified_at,
            max_by(source_file, ({newest})) as source_file, max_by(source_row, ({newest})) as source_row
        from parts
        group by conversation_id, reviewer
    """


def create_view(connection: Connection, catalog: Catalog, schema: InputSchema) -> None:
    """An absent input is an empty table."""
    typed = [*landed_columns(schema), ("source_file", "varchar"), ("source_modified_at", "timestamp")]
    entries = [entry for entry in catalog.inputs.get(schema.name, []) if entry.rows]
    rows = f"select {', '.join(f'null::{kind} as {name}' for name, kind in typed)} where false"
    if entries:
        groups = [] if schema.role == "log" else downloads(entries)
        places = {entry.file: (group[0].file, i) for group in groups for i, entry in enumerate(group)}
        origin = {
            "source_file": [literal(entry.source) for entry in entries],
            "source_modified_at": [f"make_timestamp({int(entry.modified_at * 1e6)})" for entry in entries],
        }
        if groups:
            origin["original"] = [literal(places.get(entry.file, (entry.file, 0))[0]) for entry in entries]
            origin["download"] = [str(places.get(entry.file, (entry.file, 0))[1]) for entry in entries]
        added = ", ".join(f"{_of_file(values)} as {name}" for name, values in origin.items())
        rows = f"select *, {added} from {read_parquet(catalog.path(entry.file) for entry in entries)}"
        if groups:
            rows = _without_older_downloads(schema, rows)
        if any(entry.in_parts for entry in entries):
            rows = _rolled_up(rows)
    names = ", ".join(name for name, _ in typed)
    connection.execute(
        f"create schema if not exists raw; create or replace view raw.{schema.name} as select {names} from ({rows})"
    )


def check_constraints(connection: Connection, schema: InputSchema) -> None:
    for constraint in schema.constraints:
        for file, row, problem in connection.execute(f"from ({constraint.violations}) order by all limit 1").fetchall():
            raise InputError(file, problem, row=row, column=constraint.column)
