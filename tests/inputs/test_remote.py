"""A SQLite file and a web server that the tests start."""

import gzip
import sqlite3
from contextlib import closing

import pytest

from tests.inputs.servers import Reply, serving

SHEET = b"conversation_id,verdict\nc1,pass\nc2,fail\n"
ROWS = [{"conversation_id": "c1", "verdict": "pass"}, {"conversation_id": "c2", "verdict": "fail"}]
TOKEN = "s3cret-token"


def sheets(request):
    is_second = bool({"cursor", "page"} & set(request.query))
    rows, link = [ROWS[is_second]], None if is_second else f"{request.path}?page=2"
    return {
        "/gone": Reply(b"no such sheet", 404),
        "/busy": Reply(b"", 429),
        "/cut": Reply(SHEET, headers={"Content-Length": len(SHEET) + 8}),
        "/huge": Reply(SHEET, headers={"Content-Length": 2**40}),
        "/private": Reply(b"<!DOCTYPE html><title>Sign in</title>"),
        "/encoded": Reply(gzip.compress(SHEET), headers={"Content-Encoding": "gzip"}),
        "/sheet.csv.gz": Reply(gzip.compress(SHEET)),
        "/cursor": Reply({"data": rows, "next_cursor": link and "2"}),
        "/link": Reply({"results": rows, "next": link}),
        "/header": Reply(rows, headers={"Link": f'<{link}>; rel="next"'} if link else {}),
        "/circle": Reply({"data": rows, "next_cursor": "2"}),
        "/endless": Reply({"data": rows, "has_more": True}),
        "/second-fails": Reply(b"", 404) if is_second else Reply({"data": rows, "next_cursor": "2"}),
    }.get(request.path, Reply(SHEET))


@pytest.fixture
def server():
    with serving(sheets) as server:
        yield server


@pytest.fixture
def fetch(intake, server, monkeypatch):
    monkeypatch.setenv("SHEET_TOKEN", TOKEN)
    settings = '[inputs.audit]\nurl = "{}/{}?key=${{SHEET_TOKEN}}"\nheaders.X-Key = "${{SHEET_TOKEN}}"'
    return lambda page: intake.configure(settings.format(server.address, page))


@pytest.mark.parametrize("page", ["export", "encoded", "sheet.csv.gz", "cursor", "link", "header"])
def test_a_shared_sheet_or_every_page_of_a_reply(intake, server, fetch, page):
    fetch(page)
    server.refusals = [429, 503]
    assert intake.load().rows("audit", "source_file, verdict") == [("url:audit", "fail"), ("url:audit", "pass")]
    assert {request.headers["X-Key"] for request in server.received} == {TOKEN}
    landed = intake.pieces("audit")
    assert intake.load().pieces("audit") == landed


def test_headers_go_to_no_other_server(intake, server, fetch):
    with serving(sheets) as other:
        server.answer = lambda _: Reply(b"", 302, {"Location": f"{other.address}/export"})
        fetch("moved")
        assert intake.load().rows("audit", "verdict") == ["fail", "pass"]
        server.answer = lambda _: Reply({"data": ROWS, "next": f"{other.address}/link"})
        assert "on another server" in str(intake.refusal())
    assert [request.headers["X-Key"] for request in other.received] == [None]


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        *[
            ("gone", "404"),
            ("busy", "429"),
            ("cut", "broke off"),
            ("private", "a web page"),
            ("huge", "over the limit"),
        ],
        *[("circle", "leads back"), ("endless", "there is more"), ("second-fails", "404")],
    ],
)
def test_a_failed_download_is_named_and_its_token_is_not(intake, fetch, page, cause):
    fetch(page)
    error = intake.refusal()
    assert (cause in str(error), TOKEN in str(error), error.__context__) == (True, False, None)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('url = "${FAILCOST_NO_SUCH_VARIABLE}"', "FAILCOST_NO_SUCH_VARIABLE is not set"),
        ('url = "sheets/audit.csv"', "must start with https://"),
        ('database = "not a url"\nquery = "select 1"', "could not be fetched"),
        ('database = "sqlite:///absent.db"\nquery = "select 1"', "unable to open"),
    ],
)
def test_a_bad_address(intake, settings, cause):
    intake.configure(f"[inputs.audit]\n{settings}")
    assert cause in str(intake.refusal())
    assert not (intake.root / "absent.db").exists()


def test_a_query_over_a_moving_window_keeps_earlier_days(intake):
    with closing(sqlite3.connect(intake.root / "chats.db")) as database:
        database.executescript("create table chats as values ('007', '2026-06-01'), ('008', '2026-06-02')")
    for day in ("01", "02"):
        query = f"select column1 as id, column2 as started_at from chats where column2 like '%{day}'"
        intake.configure(f'[inputs.conversations]\ndatabase = "sqlite:///chats.db"\nquery = "{query}"')
        intake.load()
    assert intake.rows("conversations", "conversation_id") == ["007", "008"]
