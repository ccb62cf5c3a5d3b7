"""Whether a reply from an API is its last page, and how to ask for the next."""

import re
from dataclasses import dataclass
from typing import Any

_LINKS = (
    "next_page", "after_url", "next", "links.next", "paging.next", "pages.next", "next_url", "@odata.nextLink",
    "nextRecordsUrl",
)  # fmt: skip
# Where a cursor lies, and the parameter that takes it.
_CURSORS = {
    "next_cursor": "cursor",
    "nextCursor": "cursor",
    "meta.cursor": "cursor",
    "meta.next_cursor": "cursor",
    "cursors.next": "cursor",
    "cursor": "cursor",
    "after_cursor": "cursor",
    "meta.after_cursor": "page[after]",
    "pages.next.starting_after": "starting_after",
    "nextPageToken": "pageToken",
    "next_page_token": "page_token",
}
_NUMBERS = (("meta.page", "meta.totalPages"), ("pages.page", "pages.total_pages"), ("page", "total_pages"))
# These decide only whether to refuse a reply, so they are wider than the styles that are followed.
_MORE = re.compile(
    r"(?i)(has_?)?next_?(page_?)?(token|cursor|key|link|ur[li]|offset|page)?|continuation_?token"
    r"|last_?evaluated_?key|(is_?)?truncated|has_?more|more"
)
_TOTAL = re.compile(r"(?i)total_?(count|size|items|results|records|rows|entries|elements)?|(@odata\.)?count")
_PAGING = re.compile(r"(?i).*(meta|pag(e|ing|ination)).*")


@dataclass(frozen=True)
class NextPage:
    """With neither a link nor a parameter, the reply says only that there is more."""

    link: str | None = None
    parameter: tuple[str, str] | None = None


def _at(reply: dict[str, Any], path: str) -> Any:
    nested: Any = reply
    for key in path.split("."):
        nested = nested.get(key) if isinstance(nested, dict) else None
    return reply.get(path, nested)


def _about_paging(reply: dict[str, Any]) -> list[tuple[str, Any]]:
    inner = (value for key, value in reply.items() if isinstance(value, dict) and _PAGING.fullmatch(key))
    return [pair for part in (reply, *inner) for pair in part.items()]


def stated_rows(reply: dict[str, Any]) -> int:
    """How many rows the reply says that all its pages have, or 0."""
    return max((n for key, n in _about_paging(reply) if _TOTAL.fullmatch(key) and isinstance(n, int)), default=0)


def next_page(reply: dict[str, Any]) -> NextPage | None:
    has_more = [_at(reply, path) for path in ("has_more", "hasMore", "meta.has_more")]
    if reply.get("end_of_stream") is True or False in has_more:  # such a reply may still have a cursor, to poll with
        return None
    for link in (_at(reply, path) for path in _LINKS):
        if isinstance(link, str) and link.startswith(("http", "/", "?")):
            return NextPage(link=link)
    for path, parameter in _CURSORS.items():
        if (cursor := _at(reply, path)) and isinstance(cursor, str | int):
            return NextPage(parameter=(parameter, str(cursor)))
    for page, pages in ((_at(reply, path), _at(reply, total)) for path, total in _NUMBERS):
        if isinstance(page, int) and isinstance(pages, int) and page < pages:
            return NextPage(parameter=("page", str(page + 1)))
    if isinstance(offset := reply.get("offset"), str) and offset and not offset.isdecimal():  # Airtable's cursor
        return NextPage(parameter=("offset", offset))
    says_more = any(reply.get(key) is False for key in ("end_of_stream", "done"))
    says_more |= any(_at(reply, path) for path in _LINKS)
    says_more |= any(value for key, value in _about_paging(reply) if _MORE.fullmatch(key))
    return NextPage() if says_more else None
