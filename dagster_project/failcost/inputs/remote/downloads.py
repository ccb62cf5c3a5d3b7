"""A file at a URL, or every page of a reply."""

import json
from contextlib import suppress
from pathlib import Path, PurePosixPath
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

import requests

from failcost.inputs.formats.limits import MAX_DOCUMENT_BYTES, MAX_DOWNLOAD_BYTES, MB
from failcost.inputs.formats.names import SUFFIXES, format_suffix
from failcost.inputs.formats.opening import unpacked
from failcost.inputs.formats.pages import NextPage, next_page
from failcost.inputs.formats.text import head
from failcost.inputs.remote.web import Client, with_client
from failcost.inputs.source import Source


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


def _next_page(response: requests.Response, page: Path) -> NextPage | None:
    if link := response.links.get("next"):
        return NextPage(link=link["url"])
    if "json" in page.suffix and head(page, 200).lstrip().startswith(b"{") and page.stat().st_size < MAX_DOCUMENT_BYTES:
        with suppress(ValueError, RecursionError):  # the reader says what is wrong with it
            return next_page(json.loads(page.read_bytes()))
    return None


def _next_address(source: Source, client: Client, address: str, following: NextPage) -> str:
    if following.parameter:
        parts = urlsplit(address)
        others = [pair for pair in parse_qsl(parts.query, keep_blank_values=True) if pair[0] != following.parameter[0]]
        return parts._replace(query=urlencode([*others, following.parameter])).geturl()
    if not following.link:
        raise source.error("the reply says that there is more, but not how to ask for it. Ask for all rows in one.")
    if client.is_elsewhere(link := urljoin(address, following.link)):
        raise source.error("the reply's next page is on another server, which failcost does not call.")
    return link


def download(source: Source, folder: Path) -> list[Path]:
    def follow(client: Client) -> list[Path]:
        address, saved_bytes = client.address, 0
        pages: dict[str, Path] = {}
        while address not in pages:
            with client.fetch(address, stream=True) as response:
                path = folder / f"page-{len(pages)}{_suffix(client.address, response)}"
                pages[address] = _save(source, response, path, saved_bytes)
            saved_bytes += path.stat().st_size
            if not (following := _next_page(response, path)):
                return list(pages.values())
            address = _next_address(source, client, address, following)
        raise source.error("the reply leads back to a page that it has given, so its end cannot be reached.")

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
