"""Lands each source once, as immutable Parquet with no conversation text. An unchanged file costs a stat."""

import hashlib
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from failcost.errors import InputError
from failcost.history import retention
from failcost.history.catalog import Catalog, Landed
from failcost.history.pieces import Pieces
from failcost.history.views import check_constraints, create_view, landed_columns
from failcost.inputs.context import NO_LINKS, Context
from failcost.inputs.declaration import InputSchema
from failcost.inputs.files import files_at, sources_of
from failcost.inputs.formats.grid import drop_scratch_tables
from failcost.inputs.formats.parquet import read_parquet
from failcost.inputs.reader import Reading, read
from failcost.inputs.schemas import MESSAGES, TRAFFIC
from failcost.inputs.source import Source
from failcost.inputs.surfaces import with_surfaces
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import Connection

# Raise it when reading gives other rows than it did, so that files which are still there are read again.
READER_VERSION = 1
NO_TRAFFIC = "There are no conversations. Put a log at inputs/conversations.csv or inputs/messages.csv."


def has_traffic(inputs: Mapping[str, Sequence[Landed]]) -> bool:
    return any(e.rows for name in ("conversations", "messages", "routing_predictions") for e in inputs.get(name, []))


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _known_modes(connection: Connection) -> tuple[str, ...]:
    names = """
        select unnest(list_append(aliases, mode)) from raw.modes
        union select mode from raw.costs union select mode from raw.adjustments order by 1
    """
    return tuple(name for (name,) in connection.execute(names).fetchall())


def _how(context: Context, source: Source) -> str:
    settings, schema = context.settings, source.schema
    options = source.options.model_dump(exclude_defaults=True, exclude={"path", "sources", "url", "database", "query"})
    currency = any(column.kind == "amount" for column in schema.columns) and settings.currency
    users = schema in TRAFFIC and context.links_users
    return _digest(
        READER_VERSION, landed_columns(schema), options, settings.time_zone, currency, users, context.known_modes
    )


def _traffic_links(catalog: Catalog) -> list[Landed]:
    return [entry for schema in TRAFFIC for entry in catalog.inputs.get(schema.name, []) if entry.links]


def _linked_with(catalog: Catalog, source: Source, entry: Landed) -> str | None:
    """A digest of the links that can bear on these rows. Traffic that starts after them cannot."""
    if source.schema in TRAFFIC or not entry.rows or not (source.options.format or source.options.link):
        return None
    until = entry.linked_until and (datetime.fromisoformat(entry.linked_until) + timedelta(days=1)).isoformat()
    return _digest([e.links for e in _traffic_links(catalog) if not (until and e.first and e.first > until)])


def _state(source: Source) -> tuple[str, float]:
    """Its size and modification time come first: a rename keeps them."""
    if not source.path:
        return _digest(time.time_ns()), time.time()
    status = source.path.stat()
    return f"{status.st_size}:{status.st_mtime_ns} {status.st_ctime_ns}", status.st_mtime


def _land(context: Context, pieces: Pieces, source: Source, seen: tuple[str, float], ready: Path | None) -> Landed:
    """`seen` is the source's state before anything read it. `ready` has its rows, if another engine wrote them."""
    connection, catalog, schema = context.connection, pieces.catalog, source.schema
    state, modified_at = seen

    def write(reading: Reading) -> Landed:
        rows = reading.rows
        if schema is MESSAGES:
            rows = f"select {', '.join(name for name, _ in landed_columns(schema))} from ({with_surfaces(rows)})"
        file, count = (
            catalog.adopt(connection, schema.name, ready) if ready else catalog.store(connection, schema.name, rows)
        )
        entry = Landed(source.name, file, count, modified_at, state, _how(context, source))
        skipped = {why: connection.execute(query).fetchall()[0][0] for why, query in reading.skipped}
        entry = pieces.with_span(entry)
        in_parts, until = False, entry.last
        if schema.role == "label":
            last = "if(count(labelled_at) = count(*), max(labelled_at)::varchar, null)"
            in_parts, until = connection.execute(
                f"select count(part) > 0, {last} from {pieces.files([entry])}"
            ).fetchall()[0]
        return replace(
            entry,
            linked_until=until,
            links=catalog.store(connection, "links", reading.links)[0] if reading.links else None,
            in_parts=in_parts,
            columns=reading.columns,
            unused=reading.unused,
            skipped={why: rows for why, rows in skipped.items() if rows},
        )

    try:
        entry = read(context, source, write)
    finally:
        drop_scratch_tables(connection)
    return replace(entry, linked_with=_linked_with(catalog, source, entry))


def _refuse(error: InputError) -> None:
    raise error


def _refuse_empty_paths(workspace: Workspace, schema: InputSchema) -> None:
    for options in workspace.settings.input(schema.name).all_sources:
        if options.path and not files_at(workspace, options.path):
            raise InputError("failcost.toml", f"inputs.{schema.name}: there is no file at path {options.path!r}.")


def load_input(
    connection: Connection,
    catalog: Catalog,
    schema: InputSchema,
    on_fault: Callable[[InputError], None] = _refuse,
    land_elsewhere: Callable[[list[Source]], dict[str, Path]] | None = None,
) -> list[Landed]:
    """Bring `raw.<input>` up to date. Inputs load in the order of INPUTS, and a source at fault stays as it was."""
    workspace, stored = catalog.workspace, catalog.inputs.get(schema.name, [])
    links = [catalog.path(entry.links) for entry in _traffic_links(catalog) if entry.links]
    modes = _known_modes(connection) if schema.role == "label" else ()
    context = Context(connection, workspace.settings, modes, read_parquet(links) if links else NO_LINKS)
    pieces = Pieces(connection, catalog, schema)
    if not stored:  # later on, a folder of logs may well be empty
        _refuse_empty_paths(workspace, schema)

    sources = sources_of(workspace, schema)
    states = {source.name: _state(source) for source in sources}
    entries = {entry.source: entry for entry in stored if not entry.kept}

    def is_landed(source: Source) -> bool:
        entry = entries.get(source.name)
        as_it_is = entry and (states[source.name][0], _how(context, source), _linked_with(catalog, source, entry))
        return entry is not None and as_it_is == (entry.state, entry.how, entry.linked_with)

    changed = [source for source in sources if not is_landed(source)]
    ready = land_elsewhere(changed) if land_elsewhere else {}
    for source in changed:
        try:
            entries[source.name] = _land(context, pieces, source, states[source.name], ready.get(source.name))
        except InputError as error:
            on_fault(error)
    now = [entries[source.name] for source in sources if source.name in entries]

    catalog.inputs[schema.name] = retention.settle(pieces, stored, now)
    drop_scratch_tables(connection)
    create_view(connection, catalog, schema)
    if now:
        check_constraints(connection, schema)
    return catalog.inputs[schema.name]
