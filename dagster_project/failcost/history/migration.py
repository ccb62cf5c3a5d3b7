"""Reads the catalog of an older format as one of today's.

It only adds files, so a kill leaves the old workspace whole. The change takes effect when a run commits the catalog.
"""

from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

from failcost.history.catalog import Catalog
from failcost.history.integrity import damaged, lost
from failcost.history.keys import landed_columns, own_time
from failcost.history.records import Judgement, LandedFile, Piece, SourceRecord, Stat, Version
from failcost.history.replacing import original_name
from failcost.history.store import LandedFiles
from failcost.inputs.declaration import InputSchema
from failcost.inputs.formats.names import copy_number
from failcost.inputs.formats.parquet import is_whole
from failcost.workspace.folder import FORMAT_VERSION, START_AGAIN

Entry = dict[str, Any]

# Format 1 stored only the flags and tickets that were true.
_FILLED = {"flagged": "true", "handed_off": "true"}
_KEPT_TABLES = ("figures", "restatements")


def _as_it_is(files: LandedFiles, file: str) -> LandedFile | None:
    """None if it is lost or cut short."""
    landed = LandedFile(file=file, rows=0, size_bytes=0)
    path = files.path(landed)
    if not is_whole(path):
        return None
    landed.size_bytes = path.stat().st_size
    landed.rows = files.connection.execute(f"select count(*) from {files.read([landed])}").fetchall()[0][0]
    return landed


def _with_todays_columns(files: LandedFiles, schema: InputSchema, landed: LandedFile, *, always: bool) -> LandedFile:
    had = [row[0] for row in files.connection.execute(f"describe from {files.read([landed])}").fetchall()]
    wanted = landed_columns(schema)
    if had == [name for name, _ in wanted] and not always:
        return landed
    columns = ", ".join(name if name in had else f"{_FILLED.get(name, 'null')}::{t} as {name}" for name, t in wanted)
    return files.write(schema.name, f"select {columns} from {files.read([landed])}", own_time(schema))


def _arrival_runs(entries: list[Entry]) -> dict[str, int]:
    """Format 1 ordered the downloads of a sheet by their times. That order is kept as the order of their arrival."""
    groups = defaultdict(list)
    for entry in (entry for entry in entries if not entry["kept"]):
        groups[original_name(entry["source"])].append(entry)
    return {
        entry["source"]: run
        for group in groups.values()
        for run, entry in enumerate(sorted(group, key=lambda e: e["modified_at"] + 60 * copy_number(e["source"])), 1)
    }


def _add_input(files: LandedFiles, catalog: Catalog, schema: InputSchema, entries: list[Entry]) -> None:
    history, runs = catalog.history(schema.name), _arrival_runs(entries)
    versions: dict[str, Version] = {}
    for entry in sorted(entries, key=lambda entry: entry["kept"]):
        name, is_kept = entry["source"], entry["kept"]
        landed, links = (entry[key] and _as_it_is(files, entry[key]) for key in ("file", "links"))
        if not landed or (entry["links"] and not links):
            if is_kept:
                file = LandedFile(file=entry["links" if landed else "file"], rows=0, size_bytes=0)
                raise lost(files, file, f"rows that are no longer in {name}", START_AGAIN)
            continue  # its source is read again
        if name not in versions:
            number = catalog.next_number()
            history.sources[number] = SourceRecord(id=number, source=name, is_present=not is_kept)
            history.versions[number] = versions[name] = Version(
                number=number,
                source_id=number,
                source=name,
                run=runs.get(name, 1),
                recorded_at=datetime.fromtimestamp(entry["modified_at"], UTC).replace(tzinfo=None),
                change="removed" if is_kept else "added",
                modified_at=entry["modified_at"],
            )
        version = versions[name]
        record, count = history.sources[version.number], "kept" if is_kept else "added"
        version.counts[count] = version.counts.get(count, 0) + landed.rows
        catalog.run = max(catalog.run, version.run)
        if is_kept:
            record.earlier_links += filter(None, [links])
        else:
            record.rows, record.links = landed.rows, links
            if ":" in entry["state"]:
                size, modified, changed = map(int, entry["state"].replace(":", " ").split())
                record.stat = Stat(size_bytes=size, modified_ns=modified, changed_ns=changed)
        if landed.rows:
            # No version holds a kept piece, and its judgement comes before every run, so no undo can reach it.
            state = Judgement(
                run=version.run * (not is_kept), state="kept" if is_kept else "present", version=record.id
            )
            place = {"source_id": record.id, "since": record.id, "until": record.id if is_kept else None}
            rows = _with_todays_columns(files, schema, landed, always=True)
            history.pieces.append(Piece.model_validate({**dict(rows), **place, "judgements": [state]}))


def from_format_1(files: LandedFiles, stored: dict[str, Any], schemas: dict[str, InputSchema]) -> Catalog:
    catalog = Catalog(run=1, is_migrated=True)
    for name, entries in stored["inputs"].items():
        _add_input(files, catalog, schemas[name], entries)
    for name in (name for name in _KEPT_TABLES if name in stored["history"]):
        file = stored["history"][name]
        if not (landed := _as_it_is(files, file)):
            raise lost(files, LandedFile(file=file, rows=0, size_bytes=0), f"the table {name}", START_AGAIN)
        catalog.tables[name] = landed
    return catalog


def from_format_2(files: LandedFiles, stored: dict[str, Any], schemas: dict[str, InputSchema]) -> Catalog:
    """Its rows have no score, segments or judge. Landing fills in those that their files still hold."""
    catalog = Catalog.model_validate(stored | {"format": FORMAT_VERSION, "is_migrated": True})
    for name, history in catalog.inputs.items():
        history.pieces = [
            piece
            if damaged(files, [piece])
            else piece.model_copy(update=dict(_with_todays_columns(files, schemas[name], piece, always=False)))
            for piece in history.pieces
        ]
    return catalog
