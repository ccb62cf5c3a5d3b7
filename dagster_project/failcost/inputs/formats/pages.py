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
    r"(?i)(has_?)?next_?(page_?)?(token|cursor|key|link|ur[li]|offset|page)?|continuation(_?token)?|locator"
    r"|last_?evaluated_?key|(is_?)?truncated|has_?more|more"
)
_TOTAL = re.compile(r"(?i)total_?(count|size|items|results|records|rows|entries|elements)?|num_?found|nb_?hits")
_COUNT = re.compile(r"(?i)(@odata\.)?count")  # of all pages, or of this one
_IS_LAST = re.compile(r"(?i)end_of_stream|done|(is_?)?last(_?page)?")
_HEADER = re.compile(r"(?:x-(?:wp-|ms-|pagination-)?|sforce-)(.*)")
_PAGE_SIZES = {10, 15, 20, 25, 30, 50, 250, *range(100, 10_001, 100)}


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
    values = (each.get("value") if isinstance(each, dict) else each for each in _under(keys, reply))  # Elasticsearch
    return {value for value in values if type(value) is int}


def _step(parameter: str, places: set[int], size: int) -> NextPage:
    """Where a reply gives itself two places, going on from the wrong one would skip pages."""
    return NextPage(parameter=(parameter, str(min(places) + size))) if len(places) == 1 else NextPage()


def as_reply(headers: Mapping[str, str]) -> dict[str, Any]:
    """What headers such as `X-Next-Cursor` and `X-Total-Count` say, as a reply's own keys would."""
    named = ((_HEADER.fullmatch(name.lower()), value) for name, value in headers.items())
    return {
        name[1].replace("-", "_"): int(value) if value.isdecimal() and "cursor" not in name[1] else value
        for name, value in named
        if name and value.lower() not in ("false", "null")
    }


def stated_rows(reply: dict[str, Any]) -> int:
    """How many rows the reply says that all its pages have, or 0."""
    return max(_numbers(_TOTAL, reply) | _numbers(_COUNT, reply), default=0)


def could_be_a_page(reply: dict[str, Any], rows: int) -> bool:
    """Of a reply that names no next page. No list has every way to name one, so a round number of rows is doubted."""
    has_no_next = bool(list(_under(_MORE, reply))) or any(key in reply for key in (*_LINKS, *_CURSORS))
    is_last = any(value is True for value in _under(_IS_LAST, reply))
    is_last |= bool(_numbers(_PAGES, reply) & {1, *_numbers(_PAGE, reply)})
    return rows in _PAGE_SIZES and not (has_no_next or is_last or rows in _numbers(_TOTAL, reply))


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
    says_more = any(value is False for value in _under(_IS_LAST, reply))
    says_more |= any(_at(reply, path) for path in _LINKS)
    says_more |= any(_under(_MORE, reply))
    return NextPage() if says_more else None
