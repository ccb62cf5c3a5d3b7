"""Reads the sources that changed, and records a version of each. An unchanged file costs a stat.

Nothing is judged here: `retention` decides what a version means for the rows in force.
"""

import hashlib
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from failcost.errors import InputError
from failcost.history.batches import Batch, in_batches
from failcost.history.catalog import Catalog, utc_now
from failcost.history.details import fill_in
from failcost.history.differences import Difference, are_equal, difference
from failcost.history.integrity import damaged, restore_piece
from failcost.history.keys import landed_columns, own_time
from failcost.history.links import lacks_links, links_digest, replace_links, traffic_links
from failcost.history.records import InputHistory, LandedFile, Piece, SourceRecord, Stat, Version
from failcost.history.segment_limits import refuse_absent_segments, refuse_unfit_months, refuse_unfit_start
from failcost.history.split_conversations import marked_together, sources_in, split_conversations
from failcost.history.store import LandedFiles
from failcost.inputs.context import NO_LINKS, Context
from failcost.inputs.declaration import InputSchema
from failcost.inputs.files import files_at, sources_of
from failcost.inputs.formats.grid import drop_scratch_tables
from failcost.inputs.reader import Reading, read, read_in, rows_where
from failcost.inputs.schemas import MESSAGES, TRAFFIC
from failcost.inputs.source import Source
from failcost.inputs.surfaces import with_surfaces
from failcost.workspace.bundled import code_digest

LandElsewhere = Callable[[list[Source]], dict[str, Path]]

_NOT_ABOUT_READING = {
    "path",
    "sources",
    "url",
    "database",
    "query",
    "headers",
    "storage_options",
    "lookback_days",
    "complete",
    "missing_rows",
    "rows_are",
    "judged_all",
    "sample_rate",
    "segments",
}
_KNOWN_MODES = """
    select unnest(list_append(aliases, mode)) from raw.modes
    union select mode from raw.costs union select mode from raw.adjustments order by 1
"""


@dataclass(frozen=True)
class Snapshot:
    """All that a source holds now."""

    rows: LandedFile
    links: LandedFile | None
    is_increment: bool
    described: dict[str, Any]  # fields of its SourceRecord


def _stat(source: Source) -> Stat | None:
    if stored := source.stored:
        return Stat(size_bytes=stored.size_bytes, modified_ns=stored.modified_ns, changed_ns=stored.checksum)
    if not source.path:
        return None
    status = source.path.stat()
    return Stat(size_bytes=status.st_size, modified_ns=status.st_mtime_ns, changed_ns=status.st_ctime_ns)


@dataclass(frozen=True)
class Landing:
    """Of one input. The traffic and the known modes must have been brought up to date before the other inputs."""

    files: LandedFiles
    catalog: Catalog
    schema: InputSchema

    @cached_property
    def history(self) -> InputHistory:
        return self.catalog.history(self.schema.name)

    @cached_property
    def context(self) -> Context:
        connection, is_label = self.files.connection, self.schema.role == "label"
        modes = tuple(name for (name,) in connection.execute(_KNOWN_MODES).fetchall()) if is_label else ()
        links = traffic_links(self.catalog)
        until: dict[str, datetime] = {}
        for piece in self.history.in_force:
            if piece.last and not damaged(self.files, [piece]):
                name = self.history.source_of(piece)
                until[name] = max(piece.last, until.get(name, piece.last))
        settings = self.files.workspace.settings
        return Context(connection, settings, modes, self.files.read(links) if links else NO_LINKS, until)

    def _read_with(self, source: Source) -> str:
        """A digest of all that can change the rows that a file gives, the reader's own code included."""
        settings = self.context.settings
        parts = (
            code_digest("inputs"),
            self.schema.columns,
            source.options.model_dump(exclude_defaults=True, exclude=_NOT_ABOUT_READING),
            settings.input(self.schema.name).segment_headers,
            settings.time_zone,
            any(column.kind == "amount" for column in self.schema.columns) and settings.currency,
            self.schema in TRAFFIC and self.context.links_users,
            self.context.known_modes,
        )
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]

    def _described(self, reading: Reading) -> dict[str, Any]:
        skipped = {why: rows for why, query in reading.skipped if (rows := self.context.value(query))}
        return {"columns": reading.columns, "details": reading.details, "unused": reading.unused, "skipped": skipped}

    def _snapshots_together(self, sources: list[Source]) -> dict[str, Snapshot]:
        """Of those that a batch can land. The others are then read one by one."""
        batch, described, context = Batch(self.files, self.schema), {}, replace(self.context, is_batch=True)

        def add(number: int, reading: Reading) -> None:
            described[number] = self._described(reading)
            batch.add(number, reading)

        with tempfile.TemporaryDirectory(prefix="failcost-") as folder:
            for number, source in enumerate(sources):
                with suppress(InputError):
                    read_in(Path(folder), context, source, partial(add, number))
            return {sources[n].name: Snapshot(rows, None, False, described[n]) for n, rows in batch.write().items()}

    def _snapshot(self, context: Context, source: Source, ready: Path | None = None) -> Snapshot:
        """`ready` has the source's rows, if another engine wrote them."""
        files, schema = self.files, self.schema

        def write(reading: Reading) -> Snapshot:
            refuse_unfit_start(context, source, reading)
            rows = f"({with_surfaces(reading.rows, reading.earlier_messages) if schema is MESSAGES else reading.rows})"
            query = f"select {', '.join(name for name, _ in landed_columns(schema))} from {rows}"
            time = own_time(schema)
            landed = (
                files.adopt(schema.name, ready, time)
                if ready
                else files.write(schema.name, query, time, in_order=schema.role != "log")
            )
            described = self._described(reading)
            if schema.role == "label":
                described["in_parts"] = context.value(f"select count(part) > 0 from {files.read([landed])}")
            links = files.write("links", reading.links) if reading.links else None
            if links:
                links.first = landed.first
            return Snapshot(landed, links, reading.is_increment, described)

        # A pull under new settings starts again from its first day.
        own = (record for record in self.history.sources.values() if record.source == source.name)
        if source.options.server and any(record.read_with != self._read_with(source) for record in own):
            context = replace(context, landed_until={})
        return read(context, source, write)

    def _linked_to_each_other(self, sources: Mapping[str, Source], now: dict[str, Snapshot]) -> Context:
        """Reads again the logs of words whose spans, in another file, have only now said whose they are."""
        links = [snapshot.links for snapshot in now.values() if snapshot.links and snapshot.links.rows]
        context = (
            replace(self.context, links=self.files.read([*traffic_links(self.catalog), *links]))
            if links
            else self.context
        )
        records = {record.source: record for record in self.history.present_sources}
        for name, source in sources.items() if links else ():
            described = now[name].described if name in now else dict(records.get(name, ()))
            until = now[name].rows.last if name in now else described.get("linked_until")
            bearing = [each for each in links if not (until and each.first and each.first > until + timedelta(days=1))]
            if lacks_links(source, described.get("skipped")) and bearing and len(sources) > 1:
                now[name] = self._snapshot(context, source)
        return context

    def _join_conversations(self, context: Context, sources: Mapping[str, Source], now: dict[str, Snapshot]) -> None:
        """A turn is a retry whichever file has the turn before it."""
        records = [record for record in self.history.present_sources if record.source in sources.keys() - now]
        held: dict[str, Sequence[LandedFile]] = {record.source: self.history.held_now(record.id) for record in records}

        def split() -> str | None:
            new = {name: [snapshot.rows] for name, snapshot in now.items() if name in sources}
            return split_conversations(self.files, held | new, list(new))

        if not (table := split()):
            return
        if later := [name for name in sources_in(self.files, table, "lacks_earlier") if name not in now]:
            now |= {name: self._snapshot(context, sources[name]) for name in later}
            table = split() or table
        landed = {name: snapshot.rows for name, snapshot in now.items()}
        marked = marked_together(
            self.files, table, landed, lambda name, where: rows_where(context, sources[name], where)
        )
        now |= {name: replace(now[name], rows=rows) for name, rows in marked.items()}

    def _renamed(self, gone: list[SourceRecord], stat: Stat | None, now: LandedFile) -> SourceRecord | None:
        """Only ids are compared, because a flags file's name can be its surface."""
        row = "*" if self.schema.role == "table" else "conversation_id"
        for record in (record for record in gone if stat and stat.is_same_content(record.stat)):
            held = self.history.held_now(record.id)
            if not damaged(self.files, held) and are_equal(self.files, held, now, row):
                gone.remove(record)
                return record
        return None

    def _add_version(self, record: SourceRecord, change: Any, found: Difference, modified_at: float) -> None:
        number = self.catalog.next_number()
        self.history.versions[number] = Version(
            number=number,
            source_id=record.id,
            source=record.source,
            run=self.catalog.this_run,
            recorded_at=utc_now(),
            change=change,
            modified_at=modified_at,
        )
        for piece in found.left:
            piece.until = number
        if found.added:
            self.history.pieces.append(Piece(**dict(found.added), source_id=record.id, since=number))

    def _record(
        self, source: Source, stat: Stat | None, now: Snapshot, record: SourceRecord | None, gone: list[SourceRecord]
    ) -> None:
        if record and record.is_present:
            is_reread = bool(stat and stat.is_same_content(record.stat) and self._is_read_anew(source, record))
            change = "reread" if is_reread else "pulled" if now.is_increment else "edited"
        elif renamed := self._renamed(gone, stat, now.rows):
            record, change = renamed, "renamed"
        else:
            record = record or SourceRecord(id=self.catalog.last_number + 1, source=source.name)
            change = "added"
        self.history.sources[record.id] = record
        held = self.history.held_now(record.id)
        lost = damaged(self.files, held)
        intact = [piece for piece in held if piece not in lost]
        if record.details != (details := now.described["details"]) and record.read_with != self._read_with(source):
            own = [piece for piece in self.history.pieces if piece.source_id == record.id]
            fill_in(
                self.files, self.schema, [each for each in own if not damaged(self.files, [each])], now.rows, details
            )
        found = difference(self.files, self.schema, self.history, intact, now.rows)
        if lost:
            restore_piece(self.files, self.history, lost, found)
            found = Difference(None, [])
        if record.links and damaged(self.files, [record.links]):
            record.links = None
        replace_links(self.files, record, now.links, change == "reread")
        current = {"source": source.name, "is_present": True, "stat": stat, "read_with": self._read_with(source)}
        current |= {"rows": now.rows.rows, "linked_until": now.rows.last}
        for name, value in (now.described | current).items():
            setattr(record, name, value)
        record.linked_with = links_digest(self.catalog, source, record)
        if found or change in ("added", "renamed"):
            self._add_version(record, change, found, stat.modified_ns / 1e9 if stat else time.time())

    def _is_read_anew(self, source: Source, record: SourceRecord) -> bool:
        now = self._read_with(source), links_digest(self.catalog, source, record)
        return now != (record.read_with, record.linked_with)

    def _refuse_empty_paths(self, sources: Sequence[Source]) -> None:
        stored = {source.options.path for source in sources if source.stored}
        for options in self.context.settings.input(self.schema.name).all_sources:
            if options.path and options.path not in stored and not files_at(self.files.workspace, options.path):
                problem = f"inputs.{self.schema.name}: there is no file at path {options.path!r}."
                raise InputError("failcost.toml", problem)

    def _refuse_unfit_segments(self, sources: Sequence[Source], now: dict[str, Snapshot], names: Iterable[str]) -> None:
        """The new files are counted with the rest of their months. If they are refused, they leave the disk at once."""
        new = [each.rows for each in now.values() if each.rows.rows]
        if not new:
            return
        others = [piece for piece in self.history.in_force if self.history.source_of(piece) not in now]
        try:
            source = next(source for source in sources if source.name in now)
            refuse_unfit_months(self.files, self.context, source, new, others, names)
        except InputError:
            for landed in new:
                self.files.path(landed).unlink()
            now.clear()
            raise

    def land(self, on_fault: Callable[[InputError], None], elsewhere: LandElsewhere | None = None) -> None:
        """A source at fault stays as it was."""
        sources = sources_of(self.files.workspace, self.schema)
        if not self.history.sources:  # later on, a folder of logs may well be empty
            self._refuse_empty_paths(sources)
        # Taken before anything is read, so that an edit made meanwhile is seen by the next run.
        stats = {source.name: _stat(source) for source in sources}
        by_presence = sorted(self.history.sources.values(), key=lambda record: record.is_present)
        records = {record.source: record for record in by_presence}
        gone = [record for record in self.history.present_sources if record.source not in stats]
        to_restore = {piece.source_id for piece in damaged(self.files, self.history.pieces)}

        def is_landed(source: Source) -> bool:
            record, stat = records.get(source.name), stats[source.name]
            if not (record and record.is_present and stat and stat == record.stat) or record.id in to_restore:
                return False
            return not (self._is_read_anew(source, record) or (record.links and damaged(self.files, [record.links])))

        changed = [source for source in sources if not is_landed(source)]
        ready = elsewhere(changed) if elsewhere and changed else {}
        now: dict[str, Snapshot] = {}

        @contextmanager
        def attempt(*, leaves_tables: bool = True) -> Iterator[None]:
            try:
                yield
            except InputError as error:
                on_fault(error)
            finally:
                if leaves_tables:
                    drop_scratch_tables(self.files.connection)

        for batch in in_batches(changed):
            with attempt():
                now |= self._snapshots_together(batch)
        for source in (source for source in changed if source.name not in now):
            with attempt():
                now[source.name] = self._snapshot(self.context, source, ready.get(source.name))
        if segments := self.context.settings.input(self.schema.name).segment_headers:
            with attempt():
                self._refuse_unfit_segments(sources, now, segments)
        if self.schema is MESSAGES and now:
            at_fault = {source.name for source in changed} - set(now)
            logs = {s.name: s for s in sources if not s.options.is_fetched and s.name not in at_fault}
            with attempt():
                self._join_conversations(self._linked_to_each_other(logs, now), logs, now)
        for source in (source for source in sources if source.name in now):
            with attempt(leaves_tables=bool(gone or source.name in records)):
                self._record(source, stats[source.name], now[source.name], records.get(source.name), gone)
        are_whole = all(source.name in now and not now[source.name].is_increment for source in changed)
        if changed and are_whole:
            with attempt():
                present = [record for record in self.history.present_sources if record not in gone]
                refuse_absent_segments(self.context.settings, self.schema, present)
        for record in gone:
            record.is_present, record.rows = False, 0
            self._add_version(record, "removed", Difference(None, self.history.held_now(record.id)), time.time())
