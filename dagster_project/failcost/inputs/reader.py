"""Turns a source into checked, typed rows, or into an error that names the cell."""

import gzip
import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import duckdb

from failcost.errors import InputError
from failcost.inputs import checking
from failcost.inputs.context import Context
from failcost.inputs.declaration import Column, InputSchema
from failcost.inputs.exports import shape
from failcost.inputs.exports.export import ExportRows
from failcost.inputs.formats.limits import MAX_CELL_BYTES, MAX_DOCUMENT_BYTES, MB
from failcost.inputs.formats.opening import Care, open_file
from failcost.inputs.formats.table import TextTable
from failcost.inputs.kinds import KINDS, Conventions
from failcost.inputs.layouts import layout_of
from failcost.inputs.layouts.columns import Layout, spare_cells
from failcost.inputs.layouts.labels import PART
from failcost.inputs.layouts.tickets import user_key
from failcost.inputs.shortcuts import with_common_names
from failcost.inputs.source import Source
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import Connection

T = TypeVar("T")

_SMALL_BYTES = 4 * MB  # Python's reader takes this in a moment, and numbers rows as an editor does
_AFFORDABLE_BYTES = 100 * MB
_WORKSHEET = ("conversation_id", "verdict", "modes", "mode_2", "mode_3", "notes")


@dataclass(frozen=True)
class Reading:
    rows: str  # SQL; running it raises at a bad cell
    links: str | None
    columns: dict[str, str]  # the input's column -> where it came from
    unused: list[str]
    skipped: list[tuple[str, str]]  # why, and SQL that counts those rows
    is_increment: bool = False  # it holds only what is new, so a row that it lacks has not been deleted


@dataclass(frozen=True)
class _Sheet:
    shaped: ExportRows
    layout: Layout
    conventions: Conventions


def read_columns(schema: InputSchema) -> list[Column]:
    """What a reading yields: the stored columns, and a message's role and text."""
    columns = [column for column in schema.columns if column.landed or column.required]
    return [*columns, PART] if schema.role == "label" else columns


def _size(source: Source) -> int:
    return source.path.stat().st_size if source.path else 0


def _sheet(context: Context, source: Source, table: TextTable) -> _Sheet:
    options, settings = source.options, context.settings
    if source.schema.role == "label" and all(table.named(header) for header in _WORKSHEET):
        # A drawn worksheet lies among the team's own files, whose settings do not describe it.
        options = options.model_copy(update={"format": None, "columns": {}, "keep": {}, "drop": {}})
    name = f"{source.name}, sheet {table.sheet}" if table.sheet else source.name
    shaped = shape(context, replace(source, name=name, options=options), table)
    zone = shaped.source.options.time_zone or settings.time_zone
    conventions = Conventions(zone, settings.currency, options.date_order, options.decimal or table.decimal)
    layout = layout_of(context, shaped.source, shaped.table)
    is_big = _size(source) > _SMALL_BYTES
    return _Sheet(shaped, with_common_names(context.connection, layout) if is_big else layout, conventions)


def _reading(context: Context, schema: InputSchema, sheets: Sequence[_Sheet]) -> Reading:
    columns = read_columns(schema)
    numbered = schema.role != "log"
    names = ", ".join([*(column.name for column in columns), *["source_row"] * numbered])
    nothing = [f"null::{KINDS[c.kind].sql_type} as {c.name}" for c in columns] + ["0::bigint as source_row"] * numbered
    parts, links, unused = [], [], []
    skipped: list[tuple[str, str]] = []
    understood: dict[str, str] = {}
    for sheet in sheets:
        shaped, layout = sheet.shaped, sheet.layout
        rows = layout.finish(checking.checked(shaped.source, layout, sheet.conventions))
        if shaped.names_traces:
            named = f"key in (select lower(conversation_id) from ({rows}))"
            traces = f"(select key, min(conversation_id) as linked from {context.links} where {named} group by key)"
            linked = "coalesce(linked, conversation_id) as conversation_id"
            rows = f"select * replace ({linked}) from ({rows}) left join {traces} on key = lower(conversation_id)"
        parts.append(f"select {names} from ({rows})")
        found = {each.column.name: each.cell.header for each in layout.fields if each.cell}
        if "user_id" in found:
            links.append(
                f"select {user_key('user_id')} as key, conversation_id, {schema.time_column} as seen_at "
                f"from ({rows}) where user_id is not null"
            )
        links += [shaped.links] if shaped.links else []
        understood |= found | layout.understood | shaped.understood
        unused += [cell.header for cell in spare_cells(shaped.source, layout.table, layout.fields)]
        skipped += layout.table.skipped.items()
    return Reading(
        " union all ".join(parts) or f"select {', '.join(nothing)} limit 0",
        " union all ".join(links) or None,
        {column.name: understood[column.name] for column in schema.columns if column.name in understood},
        unused,
        skipped,
    )


def _unreadable(source: Source, error: Exception) -> InputError:
    """DuckDB's own words may quote a line of the file, so only the first is passed on."""
    text = str(error).splitlines()[0].replace(str(source.path), source.name)
    if "maximum_object_size" in text:
        limits = f"{MAX_CELL_BYTES // MB} MB for a row, {MAX_DOCUMENT_BYTES // MB} MB for a file that is one object"
        return source.error(f"a JSON value is over the limit ({limits}).")
    if isinstance(error, UnicodeError):
        return source.error("its encoding cannot be told. Save it as UTF-8, or name it.", setting='encoding = "cp1252"')
    line = re.search(r"in line (\d+)", text)
    text = re.sub(r"^[\w ]+ Error: | in file \".*\"", "", text).strip(". ")
    return source.error(f"it cannot be read ({text}). If it is cut off, export it again.", row=line and int(line[1]))


def _is_read_fault(source: Source, error: Exception) -> bool:
    """Whether the source is to blame, and not our SQL or the disk that is being written."""
    if isinstance(error, duckdb.IOException):
        return str(source.path) in str(error)
    is_bad_data = type(error) in (duckdb.Error, duckdb.InvalidInputException, duckdb.ConversionException)
    return is_bad_data or not isinstance(error, duckdb.Error)


def _attempt(context: Context, source: Source, tables: list[TextTable], use: Callable[[Reading], T]) -> T:
    if source.schema.role == "table" and not any(table.cells for table in tables):
        raise source.error("it is empty, with no header. Save it again, or delete it.")
    sheets = [_sheet(context, source, table) for table in tables if table.cells]
    while True:
        try:
            return use(_reading(context, source.schema, sheets))
        except duckdb.InvalidInputException as error:
            if checking.FAULT not in str(error):
                raise
        known = [
            replace(s, conventions=checking.with_proven_conventions(context.connection, s.layout, s.conventions))
            for s in sheets
        ]
        if known == sheets:
            faults = (
                checking.first_fault(context.connection, s.shaped.source, s.layout, s.conventions) for s in sheets
            )
            raise next(filter(None, faults), source.error("it changed while it was being read. Run again."))
        sheets = known


def _open(context: Context, source: Source, care: Care) -> list[TextTable]:
    if source.path:
        return open_file(context.connection, source, source.path, care)
    from failcost.inputs.remote import open_remote

    return open_remote(context, source)


def read(context: Context, source: Source, use: Callable[[Reading], T]) -> T:
    """Call `use`, which must run the reading's SQL to its end. It is called again if a first reading fails."""
    size, role = _size(source), source.schema.role
    care = Care.HASTY if role == "log" else Care.NUMBERED if role == "table" and size > _SMALL_BYTES else Care.FULL
    while True:
        tables: list[TextTable] = []
        try:
            tables = _open(context, source, care)
            return _attempt(context, source, tables, use)
        except InputError:
            if not any(table.hasty for table in tables) or (size > _AFFORDABLE_BYTES and care is Care.NUMBERED):
                raise
            care = Care.NUMBERED if size > _AFFORDABLE_BYTES else Care.FULL
        except (duckdb.Error, UnicodeError, EOFError, zlib.error, gzip.BadGzipFile) as error:
            if not _is_read_fault(source, error):
                raise
            if care is Care.FULL or not source.path or (tables and not tables[0].hasty):
                raise _unreadable(source, error) from None
            care = Care.FULL


def checked_rows(connection: Connection, workspace: Workspace, source: Source) -> str:
    """SQL for a source's checked, typed rows, with a message's `role` and `text`. It holds for `connection` only."""

    def run_through(reading: Reading) -> str:
        connection.execute(f"select count(*) from ({reading.rows})").fetchall()
        return reading.rows

    return read(Context(connection, workspace.settings), source, run_through)
