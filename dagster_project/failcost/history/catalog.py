"""The record of which landed Parquet file holds each source's rows."""

import json
import uuid
from dataclasses import asdict, dataclass, field
from pathlib import Path

from failcost.errors import FailcostError
from failcost.inputs.formats.parquet import read_parquet
from failcost.text.sql import literal
from failcost.workspace.folder import Workspace, commit_file, write_atomically
from failcost.workspace.warehouse import Connection


@dataclass(frozen=True)
class Landed:
    source: str  # relative to the workspace
    file: str  # relative to the landed folder; a name is never used twice
    rows: int
    modified_at: float
    state: str  # the source's size and times when it was read
    how: str  # a digest of the settings that it was read with
    first: str | None = None  # of a log whose rows all have a time, in UTC
    last: str | None = None
    kept: bool = False  # the source is gone, or no longer holds these rows
    links: str | None = None  # the file of traces, spans and users that lead to its conversations
    linked_until: str | None = None  # the time of its last ticket or score: later traffic cannot bear on it
    linked_with: str | None = None  # a digest of the links that it was read with
    in_parts: bool = False  # label rows that each judge a part of a conversation
    columns: dict[str, str] = field(default_factory=dict)
    unused: list[str] = field(default_factory=list)
    skipped: dict[str, int] = field(default_factory=dict)


@dataclass
class Catalog:
    """Changes stay in memory until `commit`, so a failed run leaves the record as it was."""

    workspace: Workspace
    inputs: dict[str, list[Landed]] = field(default_factory=dict)
    history: dict[str, str] = field(default_factory=dict)  # tables that outlive a run, and their files
    scratch: Path | None = None  # takes new files in place of the workspace, for a trial

    @classmethod
    def load(cls, workspace: Workspace, scratch: Path | None = None) -> "Catalog":
        path = workspace.private / "catalog.json"
        stored = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
        inputs = {name: [Landed(**entry) for entry in entries] for name, entries in stored.get("inputs", {}).items()}
        catalog = cls(workspace, inputs, stored.get("history", {}), scratch)
        catalog._drop_lost()
        return catalog

    def _drop_lost(self) -> None:
        """A source that is still there can be landed again, and counts recounted. Kept rows and history cannot."""
        there = {None, *(path.relative_to(self.folder).as_posix() for path in self.folder.glob("*/*"))}
        kept = {file for each in self.inputs.values() for e in each if e.kept for file in (e.file, e.links)}
        for file in (kept | {each for each in self.history.values() if each.startswith("history/")}) - there:
            raise FailcostError(
                f"{self.folder / str(file)} is missing. Restore .failcost/ from a backup, or delete "
                ".failcost/catalog.json to start again from the input files that are there."
            )
        self.inputs = {name: [e for e in each if {e.file, e.links} <= there] for name, each in self.inputs.items()}

    @property
    def folder(self) -> Path:
        return self.workspace.private / "landed"

    def path(self, file: str) -> Path:
        return self.scratch / file if self.scratch and (self.scratch / file).exists() else self.folder / file

    def landed_files(self, name: str) -> list[tuple[Path, str]]:
        """Each Parquet file in force for an input, with its `source_file`. A log's raw view is their union."""
        return [(self.path(entry.file), entry.source) for entry in self.inputs.get(name, []) if entry.rows]

    def _new_file(self, group: str) -> tuple[str, Path]:
        file = f"{group}/{uuid.uuid4().hex}.parquet"
        target = (self.scratch or self.folder) / file
        target.parent.mkdir(parents=True, exist_ok=True)
        return file, target

    def adopt(self, connection: Connection, group: str, written: Path) -> tuple[str, int]:
        """Like `store`, for a file that is written already."""
        file, target = self._new_file(group)
        commit_file(written, target)
        return file, int(connection.execute(f"select count(*) from {read_parquet([target])}").fetchall()[0][0])

    def store(self, connection: Connection, group: str, query: str) -> tuple[str, int]:
        """Write a new file, which means nothing until a committed record names it. Returns its name and rows."""
        file, target = self._new_file(group)
        staged = target.with_suffix(".partial")
        # Ids are most of a file and hardly compress, so compressing would double the writing time for little.
        options = "format parquet, compression uncompressed, write_bloom_filter false, use_tmp_file false"
        try:
            rows = connection.execute(f"copy ({query}) to {literal(staged)} ({options})").fetchall()[0][0]
            commit_file(staged, target)
        finally:
            staged.unlink(missing_ok=True)
        return file, int(rows)

    def sweep(self) -> None:
        """Delete files that the record does not name. Call it only when the record is the committed one."""
        entries = [entry for each in self.inputs.values() for entry in each]
        named = {*self.history.values(), *(e.file for e in entries), *(e.links for e in entries)}
        for path in list(self.folder.glob("*/*")):
            if path.relative_to(self.folder).as_posix() not in named:
                path.unlink()

    def commit(self) -> None:
        inputs = {name: [asdict(entry) for entry in entries] for name, entries in self.inputs.items()}
        record = json.dumps({"inputs": inputs, "history": self.history}, indent=1)
        write_atomically(self.workspace.private / "catalog.json", record)
        self.sweep()
