"""What each page shows. A function here takes the query, and returns its template and the template's values."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from failcost.errors import FailcostError
from failcost.review import browsing
from failcost.review.actions import corrections
from failcost.review.chat import bubbles, preview
from failcost.review.desk import Desk
from failcost.review.modes import OfferedMode
from failcost.review.store import RULING, Entry, Journal, Place
from failcost.review.turns import Progress

Query = Mapping[str, str]
Page = tuple[str, dict[str, Any]]
_ROWS_ON_A_PAGE = 100


def address(path: str, **query: object) -> str:
    """From the page's own folder, which is the secret."""
    given = {name: value for name, value in query.items() if value}
    return f"{path}?{urlencode(given)}" if given else path


def _chat(desk: Desk, conversation_id: str, with_it: Iterable[str]) -> dict[str, Any]:
    workspace, fault, said = desk.workspace, None, []
    try:
        said = desk.transcripts.of(workspace, conversation_id, with_it)
    except FailcostError as error:
        fault = str(error)
    link = workspace.settings.trace_link(conversation_id)
    return {"conversation_id": conversation_id, "bubbles": bubbles(said), "trace": link, "chat_fault": fault}


def _form(desk: Desk, month: str, journal: Journal, conversation_id: str, signer: str, like: Any) -> dict[str, Any]:
    """`like` has the modes to tick. A note outlives an undo, so that it need not be typed again."""
    newest, names = journal.newest(conversation_id, signer), desk.sheet_votes().mode_of_name
    typed = (each for each in reversed(journal.entries) if each.key == (conversation_id, signer.lower()))
    noted: Entry | None = newest or next((each for each in typed if not each.event.mode), None)
    put_off = newest.event.ticked if newest else None
    ticked = {names.get(mode, mode) for mode in put_off or (like.modes if like else ())}
    modes: list[OfferedMode] = desk.modes(month)
    modes += [replace(each, key="") for each in desk.modes() if each.name in ticked - {m.name for m in modes}]
    return {"modes": modes, "ticked": ticked, "newest": newest, "notes": noted.notes if noted else ""}


def home(desk: Desk, reviewer: str, query: Query) -> Page:
    return "home.html", {"draws": desk.progress(reviewer), "faults": desk.sheet_votes().faults, "folder": desk.root}


def _neighbours(progress: Progress, conversation_id: str | None) -> tuple[str | None, str | None]:
    visited = progress.visited
    at = visited.index(conversation_id) if conversation_id in visited else len(visited)
    return visited[at - 1] if at else None, visited[at + 1] if at + 1 < len(visited) else None


def read(desk: Desk, reviewer: str, query: Query) -> Page:
    """It shows no flag, no judge's score and nobody else's label."""
    place, only = Place(query.get("arm", ""), query.get("month", "")), query.get("only")
    progress = desk.progress_of(place, reviewer)
    conversation_id: str | None = query.get("id")
    # One that was read out of turn would make skipped rows of all those before it.
    if not any(each.key == (conversation_id, reviewer.lower()) for each in progress.journal.entries):
        conversation_id = progress.next(desk.claims.of_others(reviewer), only_second=only == "second")
    here = {"arm": place.arm, "month": place.month, "only": only}
    before, after = _neighbours(progress, conversation_id)
    values = {
        "progress": progress,
        "faults": progress.votes.faults,
        "back": before and address("read", **here, id=before),
        "forward": conversation_id in progress.visited and address("read", **here, id=after),
        "then": address("read", **here),
        "undo": progress.last_action,
    }
    if conversation_id is None:
        return "finished.html", values | {
            "others": [each for each in desk.progress(reviewer) if each.due and each.place != place]
        }
    if conversation_id in progress.due:
        desk.claims.claim(reviewer, conversation_id)
    # Only a label in this draw is ticked: on one that seems new, the mode's key would untick it.
    own = progress.journal.labels.get((conversation_id, reviewer.lower()))
    other_arm = Place("coding" if place.arm == "audit" else "audit", place.month)
    twin = desk.store.journal(other_arm).labels.get((conversation_id, reviewer.lower()))
    values |= _form(desk, place.month, progress.journal, conversation_id, reviewer, own)
    values |= _chat(desk, conversation_id, progress.draw.conversation_ids)
    return "read.html", values | {"own": own, "twin": twin}


def _filters(query: Query) -> browsing.Filters:
    return browsing.Filters.model_validate(dict(query))


def _in_view(
    desk: Desk, reviewer: str, published: browsing.Published, unblind: bool
) -> tuple[list[browsing.ReadConversation], int]:
    """And how many are held back, because the reviewer may still have to read them without knowing the verdict."""
    reads = browsing.read_conversations(desk, published)
    due = set() if unblind else {each for progress in desk.progress(reviewer) for each in progress.due}
    shown = [
        each
        for each in reads
        if each.conversation_id not in due or any(v.voter == reviewer.lower() for v in each.votes)
    ]
    return shown, len(reads) - len(shown)


def _openings(desk: Desk, reads: Iterable[browsing.ReadConversation]) -> dict[str, str]:
    said = {each.conversation_id: desk.transcripts.at_hand(desk.workspace, each.conversation_id) for each in reads}
    return {name: preview(next((e.text for e in each if e.role == "user"), "")) for name, each in said.items()}


def browse(desk: Desk, reviewer: str, query: Query) -> Page:
    filters, published = _filters(query), browsing.read_published(desk.workspace)
    reads, held_back = _in_view(desk, reviewer, published, filters.unblind)
    found = browsing.narrowed(reads, filters)
    pages = max(math.ceil(len(found) / _ROWS_ON_A_PAGE), 1)
    page = min(max(filters.page, 1), pages)
    shown = found[(page - 1) * _ROWS_ON_A_PAGE : page * _ROWS_ON_A_PAGE]
    return "browse.html", {
        "filters": filters,
        "query": filters.model_dump(exclude={"page"}),
        "choices": browsing.choices(reads, filters),
        "found": len(found),
        "reads": shown,
        "openings": _openings(desk, shown),
        "held_back": held_back,
        "page": page,
        "pages": pages,
        "modes": desk.modes(),
        "published": published,
        "faults": desk.votes().faults,
    }


def disputes(desk: Desk, reviewer: str, query: Query) -> Page:
    published = browsing.read_published(desk.workspace)
    reads = browsing.read_conversations(desk, published)
    still_open = [each for each in reads if each.verdict == "disputed"]
    return "disputes.html", {
        "reads": still_open,
        "openings": _openings(desk, still_open),
        "published": published,
        "faults": desk.votes().faults,
    }


def conversation(desk: Desk, reviewer: str, query: Query) -> Page:
    """One that has been read, with every reading of it. The query's filters say which come before and after it."""
    conversation_id, filters = query.get("id", ""), _filters(query)
    published = browsing.read_published(desk.workspace)
    reads = browsing.read_conversations(desk, published)
    signer, places = corrections(desk.votes(), desk.months(), conversation_id, reviewer)
    found = next(each for each in reads if each.conversation_id == conversation_id)
    listed = browsing.narrowed(_in_view(desk, reviewer, published, filters.unblind)[0], filters)
    near = {each.conversation_id for each in listed} | {conversation_id}
    ids = [each.conversation_id for each in reads if each.conversation_id in near]
    at, kept = ids.index(conversation_id), filters.model_dump(exclude={"page"})
    back, forward = (
        address("conversation", **kept, id=ids[n]) if 0 <= n < len(ids) else None for n in (at - 1, at + 1)
    )
    is_settling = filters.verdict == "disputed"
    values = {
        "read": found,
        "is_ruling": signer == RULING,
        "faults": desk.votes().faults,
        "back": back,
        "forward": forward,
        "up": "disputes" if is_settling else address("browse", **kept),
        "then": (forward or "disputes") if is_settling else address("conversation", **kept, id=conversation_id),
    }
    like = None if found.verdict == "disputed" else found
    values |= _form(desk, found.month, desk.store.journal(places[0]), conversation_id, signer, like)
    same_month = (each.conversation_id for each in reads if each.month == found.month)
    return "conversation.html", values | _chat(desk, conversation_id, same_month)
