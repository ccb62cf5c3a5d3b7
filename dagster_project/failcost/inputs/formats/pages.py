"""Whether a reply from an API is its last page, and how to ask for the next."""

from dataclasses import dataclass
from typing import Any

_LINKS = ("next_page", "after_url", "next", "links.next", "paging.next", "pages.next", "next_url", "@odata.nextLink")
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
    says_more = True in has_more or reply.get("end_of_stream") is False or any(_at(reply, path) for path in _LINKS)
    return NextPage() if says_more else None
