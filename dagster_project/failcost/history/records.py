"""What is recorded of an input: its sources, their versions, and the pieces that hold their rows.

Every row is stored once, in a piece. The rows of a piece came with the same version and left with the same version, so
a piece is split when only some of its rows leave. Which versions held a piece is a fact. Its states are a judgement,
which `undo` makes again.
"""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

_NO_EDIT = ("renamed", "reread")

Answer = Literal["keep", "withdraw"]
State = Literal[
    "present",  # its source holds it
    "kept",  # its source no longer does, and it still counts
    "waiting",  # it went missing, and cannot be judged until a log dates it
    "changed",  # a newer row has the same key
    "moved",  # another piece has the same row
    "withdrawn",
    "unread",  # it left with no verdict, so nothing was lost
]


class Judgement(BaseModel, frozen=True):
    run: int
    state: State
    version: int
    first_version: int | None = None  # for rows that came from another piece: the version that first brought them


class LandedFile(BaseModel):
    file: str  # relative to the landed folder; a name is never used twice
    rows: int
    size_bytes: int
    first: datetime | None = None  # in UTC, when all its rows have a time of their own
    last: datetime | None = None


class Piece(LandedFile):
    source_id: int
    since: int  # the first version that held it
    until: int | None = None  # the first that did not
    judgements: list[Judgement] = []

    @property
    def state(self) -> State | None:
        return self.judgements[-1].state if self.judgements else None

    def state_before(self, run: int) -> State | None:
        return next((each.state for each in reversed(self.judgements) if each.run < run), None)


def pieces_by_source(pieces: Iterable[Piece]) -> dict[int, list[Piece]]:
    by_source = defaultdict(list)
    for piece in pieces:
        by_source[piece.source_id].append(piece)
    return by_source


class Version(BaseModel):
    number: int
    source_id: int
    source: str  # its name at the time
    run: int
    recorded_at: datetime  # UTC
    change: Literal["added", "edited", "renamed", "reread", "pulled", "removed"]
    modified_at: float
    answers: dict[str, Answer] = {}  # about its missing rows, by month
    counts: dict[str, int] = {}  # rows added, changed, withdrawn and kept


class Stat(BaseModel, frozen=True):
    size_bytes: int
    modified_ns: int
    changed_ns: int

    def is_same_content(self, other: "Stat | None") -> bool:
        """A rename or a change of owner keeps the size and the modification time."""
        return other is not None and (self.size_bytes, self.modified_ns) == (other.size_bytes, other.modified_ns)


class SourceRecord(BaseModel):
    """A source as it was last read. It keeps its id when it is renamed."""

    id: int
    source: str  # relative to the workspace
    is_present: bool = True
    rows: int = 0
    stat: Stat | None = None  # None for a remote source
    read_with: str = ""  # a digest of the reader and the settings
    links: LandedFile | None = None  # the traces, spans and users that lead to its conversations
    earlier_links: list[LandedFile] = []
    linked_until: datetime | None = None  # the time of its last ticket or score: later traffic cannot bear on it
    linked_with: str | None = None  # a digest of the links that it was read with
    in_parts: bool = False  # label rows that each judge a part of a conversation
    columns: dict[str, str] = {}
    details: list[str] = []  # the score or the segments that its rows record
    unused: list[str] = []
    skipped: dict[str, int] = {}

    @property
    def all_links(self) -> list[LandedFile]:
        return [*self.earlier_links, *filter(None, [self.links])]


class InputHistory(BaseModel):
    sources: dict[int, SourceRecord] = {}
    versions: dict[int, Version] = {}
    pieces: list[Piece] = []

    @property
    def present_sources(self) -> list[SourceRecord]:
        return sorted((each for each in self.sources.values() if each.is_present), key=lambda each: each.source)

    @property
    def in_force(self) -> list[Piece]:
        return self.in_state("present", "kept")

    def in_state(self, *states: State) -> list[Piece]:
        return [piece for piece in self.pieces if piece.state in states]

    def held_now(self, source_id: int) -> list[Piece]:
        return [piece for piece in self.pieces if piece.source_id == source_id and piece.until is None]

    def held_by(self, version: Version | None) -> list[Piece]:
        return self.held_by_each([version])[version.number] if version else []

    def held_by_each(self, versions: Iterable[Version]) -> dict[int, list[Piece]]:
        """By the version's number. A run may bring thousands, so the pieces are gone through once."""
        by_source = pieces_by_source(self.pieces)
        return {
            each.number: [p for p in by_source[each.source_id] if p.since <= each.number < (p.until or each.number + 1)]
            for each in versions
        }

    def source_of(self, piece: Piece) -> str:
        return self.sources[piece.source_id].source

    def arrival(self, piece: Piece) -> tuple[int, Version]:
        """The run in which a piece's rows came into force, and the version that brought them."""
        first = piece.judgements[0]
        version = self.versions[first.first_version or first.version]
        return version.run if first.first_version else first.run, version

    def last_edit(self, version: Version) -> Version:
        """The version that gave its file what it holds. A new name or a new reading does not."""
        if version.change not in _NO_EDIT:
            return version
        own = (each for each in self.versions.values() if each.source_id == version.source_id)
        edits = (each for each in own if each.number <= version.number and each.change not in _NO_EDIT)
        return max(edits, key=lambda each: each.number, default=version)


class Action(BaseModel):
    """An `undo` or a `forget`. It is numbered among the versions."""

    number: int
    run: int
    recorded_at: datetime  # UTC
    undoes: int | None = None
    forgot: str | None = None  # a month as YYYY-MM, or a source's name
    erased_rows: dict[str, int] = {}  # by input
