"""Where the page keeps its labels: a JSONL file for each arm and month in inputs/, which a run reads like any sheet.

Lines are only ever added. Each save writes the longer file beside the old one and renames it, so that neither a run
nor a restart after power loss can meet half a line.
"""

import json
import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from filelock import FileLock, Timeout
from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from failcost.errors import FailcostError, InputError
from failcost.inputs.files import display_name
from failcost.inputs.formats.names import REVIEW_SUFFIX
from failcost.inputs.layouts.labels import PART_HEADER
from failcost.workspace.folder import Workspace, commit_file

ARMS = ("audit", "coding")
RULING = "ruling"
WITHDRAWN = "(withdrawn)"  # the part that int_sheet_rows takes for a withdrawal
_LOCK_WAIT_SECONDS = 10

Verdict = Literal["pass", "fail"]


def new_action() -> str:
    return uuid.uuid4().hex[:12]


class Event(BaseModel):
    """What the page did. The lines of one action are undone together."""

    kind: Literal["label", "put off", "new mode", "undo"] = "label"
    action: str = Field(default_factory=new_action)
    by: str | None = None  # who made a ruling
    undoes: str | None = None
    mode: str | None = None
    description: str | None = None
    ticked: list[str] | None = None  # on one that is put off. Under `modes` they would make it a failure


class Entry(BaseModel, validate_by_name=True, serialize_by_alias=True):
    conversation_id: str
    verdict: Verdict | None = None
    modes: list[str] = []
    reviewer: str
    labelled_at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    notes: str = ""
    part: str | None = Field(None, alias=PART_HEADER)
    event: Event = Field(default_factory=Event, alias="failcost event")

    @property
    def key(self) -> tuple[str, str]:
        return self.conversation_id, self.reviewer.lower()

    def line(self) -> bytes:
        # A file needs its verdict column even when nothing in it has been read yet.
        fields = {"conversation_id": "", "verdict": None} | self.model_dump(mode="json", exclude_none=True)
        return json.dumps(fields, ensure_ascii=False).encode() + b"\n"


class Place(NamedTuple):
    arm: str
    month: str  # YYYY-MM


@dataclass(frozen=True)
class Journal:
    """One file's entries, oldest first."""

    content: bytes = b""
    entries: Sequence[Entry] = ()

    @cached_property
    def standing(self) -> list[Entry]:
        """Those that have not been undone."""
        undone = {each.event.undoes for each in self.entries}
        return [each for each in self.entries if each.event.kind != "undo" and each.event.action not in undone]

    @cached_property
    def labels(self) -> dict[tuple[str, str], Entry]:
        """Each reviewer's newest, by conversation and reviewer."""
        return {each.key: each for each in self.standing if each.event.kind == "label"}

    def newest(self, conversation_id: str, reviewer: str) -> Entry | None:
        key = conversation_id, reviewer.lower()
        return next((each for each in reversed(self.standing) if each.key == key and not each.event.mode), None)

    def undoing(self, action: str) -> list[Entry]:
        """The lines that take an action back. Each says again what stood before it, or withdraws the label."""
        rest = Journal(entries=[each for each in self.standing if each.event.action != action])
        lines, event = [], Event(kind="undo", undoes=action)
        for each in (each for each in self.standing if each.event.action == action):
            if before := each.verdict and rest.labels.get(each.key):
                lines.append(before.model_copy(update={"event": event}))
            else:
                lines.append(each.model_copy(update={"event": event, "part": each.verdict and WITHDRAWN}))
        return lines


class LabelStore:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._read: dict[Place, Journal] = {}

    def path(self, place: Place) -> Path:
        return self._workspace.inputs / place.arm / f"{place.month}{REVIEW_SUFFIX}"

    def source_name(self, place: Place) -> str:
        return display_name(self._workspace, self.path(place))

    def places(self) -> list[Place]:
        files = ((arm, file) for arm in ARMS for file in (self._workspace.inputs / arm).glob(f"????-??{REVIEW_SUFFIX}"))
        return sorted(Place(arm, file.name.removesuffix(REVIEW_SUFFIX)) for arm, file in files)

    def _parsed(self, place: Place, lines: Iterable[bytes], first_row: int) -> Iterator[Entry]:
        for row, line in enumerate(lines, first_row):
            try:
                if line.strip():
                    yield Entry.model_validate_json(line)
            except ValidationError:
                problem = "this is not a line as the reading page writes them. Mend it or delete it."
                raise InputError(self.source_name(place), problem, row=row) from None

    def journal(self, place: Place) -> Journal:
        """As it is on disk now: another server may be writing to it too."""
        content = self.path(place).read_bytes() if self.path(place).exists() else b""
        known = self._read.get(place, Journal())
        if content != known.content:
            known = known if content.startswith(known.content) else Journal()
            added = self._parsed(place, content[len(known.content) :].split(b"\n"), known.content.count(b"\n") + 1)
            known = self._read[place] = Journal(content, [*known.entries, *added])
        return known

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Held from the check of what is stored until the save. It is not the lock that a run holds."""
        try:
            with FileLock(self._workspace.private / "review.lock", _LOCK_WAIT_SECONDS):
                yield
        except Timeout:
            raise FailcostError("Another reading page has held the labels for too long. Try again.") from None

    def append(self, place: Place, entries: Sequence[Entry]) -> None:
        """Call it while `writing`. When it returns, the lines are on disk."""
        journal, path = self.journal(place), self.path(place)
        # The newest label counts, so times must rise even if the clock is put back.
        after = [each.labelled_at + timedelta(microseconds=1) for each in journal.entries[-1:]]
        now = {"labelled_at": max([datetime.now(UTC), *after])}
        content = journal.content + b"\n" * (journal.content[-1:] not in (b"", b"\n"))
        path.parent.mkdir(exist_ok=True)
        staged = path.with_name(f".{path.name}.partial")
        try:
            staged.touch(0o600)  # a note may quote a customer
            staged.write_bytes(content + b"".join(each.model_copy(update=now).line() for each in entries))
            commit_file(staged, path)
        finally:
            staged.unlink(missing_ok=True)
        if os.name == "posix":  # the rename itself is durable only once its folder is
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
