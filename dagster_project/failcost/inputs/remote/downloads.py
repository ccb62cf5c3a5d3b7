"""A file at a URL, or every page of a reply."""

import json
import re
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

import requests

from failcost.inputs.formats.limits import MAX_DOCUMENT_BYTES, MAX_DOWNLOAD_BYTES, MB
from failcost.inputs.formats.names import SUFFIXES, format_suffix
from failcost.inputs.formats.opening import unpacked
from failcost.inputs.formats.pages import NextPage, after, as_reply, could_be_a_page, next_page, stated_rows
from failcost.inputs.formats.text import head
from failcost.inputs.remote.web import Client, with_client
from failcost.inputs.source import Source

_REMEDY = "Ask for all rows in one reply, or save every page as a file of this input and set complete = true."


def _suffix(address: str, response: requests.Response) -> str:
    named = format_suffix(PurePosixPath(urlsplit(address).path))
    return named if named in SUFFIXES else ".json" if "json" in response.headers.get("Content-Type", "") else ".csv"


def _save(source: Source, response: requests.Response, path: Path, saved_bytes: int) -> Path:
    too_big = source.error(f"it is over the limit of {MAX_DOWNLOAD_BYTES // MB:,} MB for a download.")
    if saved_bytes + (response.raw.length_remaining or 0) > MAX_DOWNLOAD_BYTES:
        raise too_big
    with path.open("wb") as file:
        for block in response.iter_content(MB):
            if saved_bytes + file.tell() + file.write(block) > MAX_DOWNLOAD_BYTES:
                raise too_big
    if response.raw.length_remaining:
        raise requests.exceptions.ChunkedEncodingError
    page = unpacked(path, path.parent).replace(path)
    if head(page, 200).lstrip().lower().startswith((b"<!doctype", b"<html")):
        raise source.error("it is a web page, such as a sign-in form. Use a link that downloads the sheet as CSV.")
    return page


def _parsed(page: Path) -> Any:
    if "json" in page.suffix and page.stat().st_size < MAX_DOCUMENT_BYTES:
        with suppress(ValueError, RecursionError):  # the reader says what is wrong with it
            return json.loads(page.read_bytes())
    return None


def _rows_in(reply: Any, depth: int = 0) -> int | None:
    """The length of its longest list, if it has one."""
    if isinstance(reply, dict) and depth < 4:
        lengths = (_rows_in(value, depth + 1) for value in reply.values())
        return max((length for length in lengths if length is not None), default=None)
    return len(reply) if isinstance(reply, list) else None


def _is_failure(reply: Any) -> bool:
    """Some servers answer 200 whatever happens. Others leave an empty list out of a last page."""
    if not (isinstance(reply, dict) and reply):
        return False
    return bool(reply.get("error") or reply.get("errors")) or reply.get("ok") is False or _rows_in(reply) is None


def _next_page(source: Source, response: requests.Response, reply: Any, received: int | None) -> NextPage | None:
    """`received` counts the rows of this page and those before it, where they can be counted."""
    if link := response.links.get("next"):
        return NextPage(link=link["url"])
    body, headers = reply if isinstance(reply, dict) else {}, as_reply(response.headers)
    if following := next_page(body) or next_page(headers):
        return following
    span = re.fullmatch(r"(?:\w+ )?(\d+)-(\d+)/(\d+)", response.headers.get("Content-Range", ""))
    stated = stated_rows(body) if source.schema.role != "table" else 0  # the total of a table may be money
    total = max(stated, stated_rows(headers))
    is_short = (received is not None and received < total) or (span and int(span[2]) + 1 < int(span[3]))
    return after(body, _rows_in(body) or 0) if is_short and not source.options.complete else None


def _refuse_a_round_number(source: Source, response: requests.Response, reply: Any) -> None:
    """For a reply that came as one page."""
    said = as_reply(response.headers) | (reply if isinstance(reply, dict) else {})
    is_settled = source.options.complete or response.links or "Content-Range" in response.headers
    if not is_settled and could_be_a_page(said, rows := _rows_in(reply) or 0):
        raise source.error(
            f"the reply has exactly {rows:,} rows, as a first page would, and does not say that they are all. "
            f"If they are, set complete = true. If not: {_REMEDY}"
        )


def _next_address(source: Source, client: Client, address: str, following: NextPage) -> str:
    if following.parameter:
        parts = urlsplit(address)
        others = [pair for pair in parse_qsl(parts.query, keep_blank_values=True) if pair[0] != following.parameter[0]]
        return parts._replace(query=urlencode([*others, following.parameter])).geturl()
    if not following.link:
        raise source.error(f"the reply says that there is more, but not how to ask for it. {_REMEDY}")
    if client.is_elsewhere(link := urljoin(address, following.link)):
        raise source.error("the reply's next page is on another server, which failcost does not call.")
    return link


def download(source: Source, folder: Path) -> list[Path]:
    def follow(client: Client) -> list[Path]:
        address, saved_bytes, received = client.address, 0, 0
        pages: dict[str, Path] = {}
        while address not in pages:
            with client.fetch(address, stream=True) as response:
                path = folder / f"page-{len(pages)}{_suffix(client.address, response)}"
                pages[address] = _save(source, response, path, saved_bytes)
            saved_bytes += path.stat().st_size
            reply = _parsed(path)
            if len(pages) > 1 and _is_failure(reply):
                raise source.error(
                    f"page {len(pages)} of the reply has an error in place of its rows. Try again later."
                )
            received += _rows_in(reply) or 0
            if not (following := _next_page(source, response, reply, None if reply is None else received)):
                if len(pages) == 1:
                    _refuse_a_round_number(source, response, reply)
                return list(pages.values())
            address = _next_address(source, client, address, following)
        raise source.error(f"the reply leads back to a page that it has given, so its end cannot be reached. {_REMEDY}")

    pages = with_client(source, {}, follow)
    if len(pages) == 1 or "json" not in pages[0].suffix:
        return pages
    # A trace or a ticket's versions may lie on several pages, so they are read as one file.
    whole = folder / "pages.jsonl"
    with whole.open("w", encoding="utf-8") as file:
        for page in pages:
            try:
                reply = json.loads(page.read_bytes())
            except (ValueError, RecursionError):
                return pages
            file.writelines(json.dumps(each) + "\n" for each in (reply if isinstance(reply, list) else [reply]))
    return [whole]
