"""Whether a reply from an API is its last page, and how to ask for the next."""

import re
from collections.abc import Iterator, Mapping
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
_PAGE = re.compile(r"(?i)(current_?)?page(_?number)?")
_PAGES = re.compile(r"(?i)((total|num)_?)?pages|page_?count|last_?page")
# These decide only whether to refuse a reply, so they are wider than the styles that are followed.
_MORE = re.compile(
    r"(?i)(has_?)?next_?(page_?)?(token|cursor|key|link|ur[li]|offset|page)?|continuation_?token"
    r"|last_?evaluated_?key|(is_?)?truncated|has_?more|more"
)
_TOTAL = re.compile(r"(?i)total_?(count|size|items|results|records|rows|entries|elements)?|(@odata\.)?count")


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


def _under(keys: re.Pattern[str], reply: dict[str, Any]) -> Iterator[Any]:
    """The values of such keys at any depth, outside the reply's lists."""
    for key, value in reply.items():
        if keys.fullmatch(key):
            yield value
        if isinstance(value, dict):
            yield from _under(keys, value)


def _numbers(keys: re.Pattern[str], reply: dict[str, Any]) -> set[int]:
    return {value for value in _under(keys, reply) if type(value) is int}


def _step(parameter: str, places: set[int], size: int) -> NextPage:
    """Where a reply gives itself two places, going on from the wrong one would skip pages."""
    return NextPage(parameter=(parameter, str(min(places) + size))) if len(places) == 1 else NextPage()


def as_reply(headers: Mapping[str, str]) -> dict[str, Any]:
    """What headers such as `X-Next-Cursor` and `X-Total-Count` say, as a reply's own keys would."""
    named = ((re.fullmatch(r"x-(?:wp-|pagination-)?(.*)", name.lower()), value) for name, value in headers.items())
    return {
        name[1].replace("-", "_"): int(value) if value.isdecimal() and "cursor" not in name[1] else value
        for name, value in named
        if name and value.lower() not in ("false", "null")
    }


def stated_rows(reply: dict[str, Any]) -> int:
    """How many rows the reply says that all its pages have, or 0."""
    return max(_numbers(_TOTAL, reply), default=0)


def after(reply: dict[str, Any], rows: int) -> NextPage:
    """What follows a page of so many rows, by the offset or the number that it gives itself."""
    for name, keys, step in (("offset", re.compile("offset"), rows), ("page", _PAGE, 1)):
        if rows and (places := _numbers(keys, reply)):
            return _step(name, places, step)
    return NextPage()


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
    if (places := _numbers(_PAGE, reply)) and min(places) < max(_numbers(_PAGES, reply), default=0):
        return _step("page", places, 1)
    if isinstance(offset := reply.get("offset"), str) and offset and not offset.isdecimal():  # Airtable's cursor
        return NextPage(parameter=("offset", offset))
    says_more = any(reply.get(key) is False for key in ("end_of_stream", "done"))
    says_more |= any(_at(reply, path) for path in _LINKS)
    says_more |= any(_under(_MORE, reply))
    return NextPage() if says_more else None
