"""What has been read, narrowed by month, mode, segment, judge or words in the notes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import duckdb
from pydantic import BaseModel

from failcost.errors import FailcostError
from failcost.review.desk import Desk
from failcost.review.notes import Note
from failcost.review.store import RULING
from failcost.review.votes import Votes
from failcost.workspace.folder import Workspace
from failcost.workspace.published import open_publication, rows

NO_MODE = "unclassified"


class Filters(BaseModel):
    """An empty one lets everything through."""

    month: str = ""
    verdict: str = ""
    mode: str = ""
    segment: str = ""  # NAME=VALUE
    judge: str = ""  # as `Published.misjudged` words it
    words: str = ""
    unblind: bool = False
    page: int = 1


@dataclass(frozen=True)
class Published:
    """By conversation, what only a run can know of it."""

    segments: dict[str, list[str]] = field(default_factory=dict)
    misjudged: dict[str, list[str]] = field(default_factory=dict)
    agreement: list[Any] = field(default_factory=list)
    fault: str | None = None


def read_published(workspace: Workspace) -> Published:
    segments, judged = defaultdict(list), defaultdict(list)
    try:
        with open_publication(workspace) as connection:
            for row in rows(connection, "from read_segments order by segment"):
                segments[row.conversation_id].append(f"{row.segment}={row.value}")
            for row in rows(connection, "from judge_reads where outcome in ('miss', 'false alarm') order by judge"):
                against = f" ({row.mode})" * (row.mode != row.judge)
                judged[row.conversation_id].append(f"{row.outcome} by {row.judge}{against}")
            agreement = rows(connection, "from reviewer_agreement order by month desc, mode != 'any', mode")
    except (FailcostError, duckdb.CatalogException):
        return Published(fault="Segments, judges and agreement appear once you publish.")
    except duckdb.IOException:
        return Published(
            fault="Segments, judges and agreement are missing, as another program has failcost.duckdb open."
        )
    return Published(dict(segments), dict(judged), agreement)


@dataclass(frozen=True)
class ReadConversation:
    conversation_id: str
    month: str
    verdict: str  # pass, fail or disputed
    modes: list[str]
    votes: list[Any]
    notes: list[Note]
    segments: list[str]
    misjudged: list[str]

    @property
    def is_ruled(self) -> bool:
        return self.verdict != "disputed" and any(vote.voter == RULING for vote in self.votes)

    @property
    def listed_modes(self) -> list[str]:
        return self.modes or [NO_MODE] * (self.verdict != "pass")


def _verdict(votes: Votes, conversation_id: str) -> str:
    if conversation_id in votes.disputed:
        return "disputed"
    return "fail" if votes.outcomes[conversation_id][0].failed else "pass"


def read_conversations(desk: Desk, published: Published) -> list[ReadConversation]:
    """Newest month first. One that is in no log counts for nothing, and is left out."""
    votes, months, notes = desk.votes(), desk.months(), desk.notes()
    ids = sorted((each for each in sorted(votes.outcomes) if each in months), key=months.__getitem__, reverse=True)
    return [
        ReadConversation(
            each,
            months[each],
            _verdict(votes, each),
            sorted({mode for outcome in votes.outcomes[each] for mode in outcome.modes}),
            votes.by_conversation[each],
            notes.get(each, []),
            published.segments.get(each, []),
            published.misjudged.get(each, []),
        )
        for each in ids
    ]


_FACETS: dict[str, Callable[[ReadConversation], Iterable[str]]] = {
    "month": lambda read: [read.month],
    "verdict": lambda read: [read.verdict],
    "mode": lambda read: read.listed_modes,
    "segment": lambda read: read.segments,
    "judge": lambda read: read.misjudged,
}


def narrowed(reads: list[ReadConversation], filters: Filters, but: str = "") -> list[ReadConversation]:
    for name, values in _FACETS.items():
        if name != but and (wanted := getattr(filters, name)):
            reads = [read for read in reads if wanted in values(read)]
    for word in filters.words.casefold().split():
        reads = [
            r for r in reads if word == r.conversation_id.casefold() or any(word in n.text.casefold() for n in r.notes)
        ]
    return reads


def choices(reads: list[ReadConversation], filters: Filters) -> dict[str, list[tuple[str, int]]]:
    """Each filter's values, with how many conversations each would show."""
    found = {}
    for name, values in _FACETS.items():
        counts = Counter({chosen: 0} if (chosen := getattr(filters, name)) else {})
        counts.update(value for read in narrowed(reads, filters, but=name) for value in values(read))
        found[name] = sorted(counts.items(), reverse=name == "month")
    return found
