"""Turns a source into checked, typed rows, or into an error that names the cell or asks what it means."""

import gzip
import re
import tempfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import duckdb

from failcost.errors import InputError
from failcost.inputs import checking, overlaps
from failcost.inputs.context import Context
from failcost.inputs.declaration import Column, InputSchema
from failcost.inputs.exports import shape
from failcost.inputs.exports.export import ExportRows
from failcost.inputs.fetching import Opener, fetch
from failcost.inputs.filters import refuse_no_rows
from failcost.inputs.formats.grid import scratch_table
from failcost.inputs.formats.headers import is_name
from failcost.inputs.formats.opening import unreadable
from failcost.inputs.formats.table import Scan, TextTable
from failcost.inputs.functions import register_functions
from failcost.inputs.kinds import KINDS, Conventions
from failcost.inputs.layouts import layout_of
from failcost.inputs.layouts.columns import Layout, spare_cells
from failcost.inputs.layouts.labels import PART, is_worksheet
from failcost.inputs.layouts.tickets import user_key
from failcost.inputs.questions import AmbiguousInputError
from failcost.inputs.remote.periods import new_from
from failcost.inputs.schemas import CONVERSATIONS, FLAGS, MESSAGES, TRAFFIC
from failcost.inputs.segments import SEGMENTS, declared, packed
from failcost.inputs.shortcuts import with_common_names
from failcost.inputs.source import Source, with_options
from failcost.text.formatting import plural

T = TypeVar("T")

_MOST_ROUNDS = 10
_FILE_ERRORS = (UnicodeError, EOFError, zlib.error, gzip.BadGzipFile)


@dataclass(frozen=True)
class Reading:
    rows: str  # SQL; running it raises at a bad cell
    links: str | None
    columns: dict[str, str]  # the input's column -> where it came from
    unused: list[str]
    skipped: list[tuple[str, str]]  # why, and SQL that counts those rows
    details: list[str]  # the score or the segments that its rows record
    is_increment: bool = False  # it holds only what is new, so a row that it lacks has not been deleted
    earlier_messages: str | None = None  # SQL for those that were pulled only to be compared with
    scan: Scan | None = None  # see TextTable
    listed: str | None = None  # SQL for a log of lists: like `rows`, with the turns that a row repeats


@dataclass(frozen=True)
class _Sheet:
    shaped: ExportRows
    layout: Layout
    conventions: Conventions


def read_columns(schema: InputSchema) -> list[Column]:
    """What a reading yields: the stored columns, and a message's role and text."""
    columns = [column for column in schema.columns if column.landed or column.required]
    return columns + [PART] * (schema.role == "label") + [SEGMENTS] * (schema in TRAFFIC)


def _sheet(context: Context, source: Source, table: TextTable) -> _Sheet:
    options, settings = source.options, context.settings
    if source.schema.role == "label" and is_worksheet(table):
        # A drawn worksheet lies among the team's own files, whose settings do not describe it.
        added = {  # columns that were added to it, and are listed with its own
            name: headers
            for name, own in (("modes", "mode_3"), ("verdict", "verdict"))
            if own in (headers := options.columns.get(name, ())) and any(table.named(h) for h in headers if h != own)
            if all(map(table.named, headers)) or options.combine.get(name) == "first_filled"
        }
        source = with_options(source, format=None, columns=added, keep={}, drop={})
    name = f"{source.name}, sheet {table.sheet}" if table.sheet else source.name
    shaped = shape(context, replace(source, name=name, editor_row=table.editor_row), table)
    zone = shaped.source.options.time_zone or settings.time_zone
    conventions = Conventions(zone, settings.currency, options.date_order, options.decimal or table.decimal)
    layout = layout_of(context, shaped.source, shaped.table)
    if source.schema is MESSAGES and layout.table is not shaped.table:
        refuse_no_rows(context, shaped.source, table, layout.table)
    return _Sheet(shaped, layout if context.is_batch else with_common_names(context.connection, layout), conventions)


def _unused(source: Source, layout: Layout) -> list[str]:
    """These are stored, and a key of JSON or a long header may be what somebody said."""
    headers = [cell.header for cell in spare_cells(source, layout.table, layout.fields)] + list(layout.unused)
    names = [
        h for h in headers if is_name(h) and (re.fullmatch(r"[\w.@$-]+", h, re.ASCII) or not layout.table.has_free_keys)
    ]
    return names + [plural(len(headers) - len(names), "other column")] * (len(names) < len(headers))


def _reading(context: Context, source: Source, sheets: Sequence[_Sheet]) -> Reading:
    schema = source.schema
    columns = read_columns(schema)
    numbered = schema.role != "log" or schema in (CONVERSATIONS, FLAGS)  # a batch tells its files apart by the number
    names = ", ".join([*(column.name for column in columns), *["source_row"] * numbered])
    nothing = [f"null::{KINDS[c.kind].sql_type} as {c.name}" for c in columns] + ["0::bigint as source_row"] * numbered
    parts, links, unused, listed = [], [], [], []
    skipped: list[tuple[str, str]] = []
    understood: dict[str, str] = {}
    recorded: dict[str, Column] = {}
    for sheet in sheets:
        shaped, layout = sheet.shaped, sheet.layout
        rows = layout.finish(checking.checked(context, shaped.source, layout, sheet.conventions))
        if layout.review:
            layout.review(rows)
        if shaped.names_traces:
            named = f"key in (select lower(conversation_id) from ({rows}))"
            traces = f"(select key, min(conversation_id) as linked from {context.links} where {named} group by key)"
            linked = "coalesce(linked, conversation_id) as conversation_id"
            rows = f"select * replace ({linked}) from ({rows}) left join {traces} on key = lower(conversation_id)"
        found = {each.column.name: each.cell.header for each in layout.fields if each.cell}
        if schema in TRAFFIC:
            recorded |= (own := {name: each for name, each in declared(source).items() if each.name in found})
            rows = f"select *, {packed(own)} as segments from ({rows})"
        turns = once = f"select {names} from ({rows})"
        if layout.has_lists:
            in_lists = f"select {', '.join([names, *overlaps.LIST_COLUMNS])} from ({rows})"
            turns, once = overlaps.of_one_file(context.connection, shaped.source, in_lists)
        listed.append(turns)
        parts.append(f"select {names} from ({once})" if layout.has_lists else once)
        if "user_id" in found:
            links.append(
                f"select {user_key('user_id')} as key, conversation_id, {schema.time_column} as seen_at "
                f"from ({rows}) where user_id is not null"
            )
        links += [shaped.links] if shaped.links else []
        understood |= found | layout.understood | shaped.understood
        unused += _unused(shaped.source, layout)
        skipped += layout.table.skipped.items()
    rows, earlier = " union all ".join(parts) or f"select {', '.join(nothing)} limit 0", None
    if source.options.server and schema is MESSAGES and not context.periods:
        is_new = f"sent_at >= '{new_from(context, source)}'"
        rows, earlier = f"from ({rows}) where {is_new}", f"from ({rows}) where not {is_new}"
    return Reading(
        rows,
        " union all ".join(links) or None,
        {column.name: understood[column.name] for column in schema.columns if column.name in understood}
        | {name: understood[column.name] for name, column in recorded.items()},
        unused,
        skipped,
        ["score"] if schema is FLAGS else sorted(recorded),
        is_increment=bool(source.options.server) and source.name in context.landed_until,
        earlier_messages=earlier,
        scan=sheets[0].layout.table.scan if len(sheets) == 1 else None,
        listed=" union all by name ".join(listed) if any(sheet.layout.has_lists for sheet in sheets) else None,
    )


def _use(context: Context, source: Source, tables: list[TextTable], use: Callable[[Reading], T]) -> T:
    if source.schema.role == "table" and not any(table.cells for table in tables):
        raise source.error("it is empty, with no header. Save it again, or delete it.")
    source = replace(source, is_alone=source.is_alone and len(tables) == 1)
    sheets = [_sheet(context, source, table) for table in tables if table.cells]
    while True:
        try:
            return use(_reading(context, source, sheets))
        except duckdb.InvalidInputException:
            known = [
                replace(s, conventions=checking.with_proven_conventions(context.connection, s.layout, s.conventions))
                for s in sheets
            ]
            if known == sheets:
                faults = (checking.first_fault(context, s.shaped.source, s.layout, s.conventions) for s in sheets)
                if fault := next(filter(None, faults), None):
                    raise fault from None
                raise
            sheets = known


def _is_the_sources_fault(source: Source, error: Exception) -> bool:
    """And not that of our SQL, or of the disk that is being written."""
    if isinstance(error, duckdb.IOException):
        return str(source.path) in str(error)
    return type(error) in (duckdb.Error, duckdb.InvalidInputException, duckdb.ConversionException)


def _attempt(context: Context, source: Source, open_tables: Opener, use: Callable[[Reading], T]) -> T:
    tables: list[TextTable] = []
    try:
        tables = open_tables(source)
        return _use(context, source, tables, use)
    except duckdb.CatalogException:
        # Registering them imports NumPy, which most logs can do without.
        if not register_functions(context.connection):
            raise
        return _attempt(context, source, open_tables, use)
    except _FILE_ERRORS as error:
        fault = unreadable(source, error)
    except duckdb.Error as error:
        if not _is_the_sources_fault(source, error):
            raise
        fault = unreadable(source, error)
        with suppress(duckdb.Error):
            uneven = (table.uneven_row(replace(source, editor_row=table.editor_row)) for table in tables)
            fault = next(filter(None, uneven), fault)
    raise fault


def _with_follow_ups(context: Context, source: Source, open_tables: Opener, first: AmbiguousInputError) -> InputError:
    """Supposes an answer to each question to see what else is open, so that all is asked in one round."""
    found, latest, also, asked_of = list(first.ambiguities), first.ambiguities, None, source
    for _ in range(_MOST_ROUNDS):
        for ambiguity in latest:
            source = ambiguity.answers[0].applied_to(source)
        try:
            _attempt(
                context, source, open_tables, lambda reading: context.rows(f"select count(*) from ({reading.rows})")
            )
        except AmbiguousInputError as error:
            asked = {(each.question, each.column) for each in found}
            if latest := [each for each in error.ambiguities if (each.question, each.column) not in asked]:
                found += [replace(each, is_follow_up=True) for each in latest]
                continue
        except InputError as error:
            also = error
        break
    return AmbiguousInputError(asked_of, found, also)


def read_in(folder: Path, context: Context, source: Source, use: Callable[[Reading], T]) -> T:
    """Like `read`. Any copies of the source that its SQL needs are left in `folder`."""
    source = replace(
        source, is_alone=source.is_alone and not (source.options.server and source.name in context.landed_until)
    )
    try:
        open_tables = fetch(context, source, folder)
    except _FILE_ERRORS as error:
        raise unreadable(source, error) from None
    try:
        return _attempt(context, source, open_tables, use)
    except AmbiguousInputError as error:
        raise _with_follow_ups(context, source, open_tables, error) from None


def read(context: Context, source: Source, use: Callable[[Reading], T]) -> T:
    """Call `use`, which must run the reading's SQL to its end. It is called again if a first reading fails."""
    with tempfile.TemporaryDirectory(prefix="failcost-") as folder:
        return read_in(Path(folder), context, source, use)


def rows_where(context: Context, source: Source, condition: str) -> str:
    """A temporary table of some of a source's checked rows, with a message's `role` and `text`.

    Lists keep the turns that they repeat, for `overlaps.of_files` to find.
    """

    def keep(reading: Reading) -> str:
        return scratch_table(context.connection, f"from ({reading.listed or reading.rows}) where {condition}")

    return read(context, replace(source, is_alone=False), keep)
