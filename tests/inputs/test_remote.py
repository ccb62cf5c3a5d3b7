"""A SQLite file and a web server that the tests start."""

import sqlite3
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

SHEET = b"conversation_id,verdict\nc1,pass\nc2,fail\n"
TOKEN = "s3cret-token"


class Sheets(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.path.split("?")[0]
        body = b"<!DOCTYPE html><title>Sign in</title>" if page == "/private" else SHEET
        self.send_response(404 if page == "/gone" else 200, f"no such sheet {self.path}")
        self.send_header("Content-Length", str(len(body) + {"/cut": 8, "/huge": 2**40}.get(page, 0)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def address():
    with HTTPServer(("127.0.0.1", 0), Sheets) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def fetch(intake, address, monkeypatch):
    monkeypatch.setenv("SHEET_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return lambda page: intake.configure(f'[inputs.audit]\nurl = "{address}/{page}?key=${{SHEET_TOKEN}}"')


def test_a_shared_sheet(intake, fetch):
    fetch("export")
    assert intake.load().rows("audit", "source_file, verdict") == [("url:audit", "fail"), ("url:audit", "pass")]
    landed = intake.pieces("audit")[0].file
    assert intake.load().pieces("audit")[0].file == landed


@pytest.mark.parametrize(
    ("page", "cause"), [("gone", "404"), ("cut", "broke off"), ("private", "a web page"), ("huge", "over the limit")]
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
