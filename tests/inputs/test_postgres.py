from dataclasses import replace
from datetime import datetime

import pytest

from failcost import pipeline
from tests.postgres import postgres  # noqa: F401
from tests.support import cli

pytestmark = pytest.mark.services


@pytest.fixture(scope="module")
def server(postgres):  # noqa: F811
    postgres.execute("""
        create table chats as
        select 9000000000000000000 + n as id, timestamptz '2026-06-01 00:00+00' + n * interval '1 minute' as opened,
            jsonb_build_object('intent', 'Order Status') as meta
        from generate_series(1, 25000) as n
    """)
    postgres.execute("alter database postgres set timezone = 'Pacific/Auckland'")
    return postgres


def settings(server, query, name="conversations"):
    address = f"postgres://{server.user}:${{CHATS_PASSWORD}}@{server.host}:{server.port}/{server.database}"
    return f'[inputs.{name}]\ndatabase = "{address}"\nquery = """{query}"""\n'


@pytest.fixture(autouse=True)
def password(server, monkeypatch):
    monkeypatch.setenv("CHATS_PASSWORD", server.password)


def test_types_survive(intake, server):
    intake.configure(
        settings(server, "select * from chats where meta::text like '%Order%' and ':a' = ':a';")
        + 'columns = { started_at = "opened", intent = "meta.intent" }\n'
        + settings(
            server,
            "select 'Asks Again' as mode, 1.234::numeric as per_occurrence, date '2026-06-01' as valid_from",
            "costs",
        )
        + settings(server, "select min(id) as id, true as failed, array['a', 'b'] as modes from chats", "audit")
    )
    first = "count(*), min(conversation_id), min(started_at), min(intent), min(source_file)"
    assert intake.load().rows("conversations", first) == [
        (25_000, "9000000000000000001", datetime(2026, 6, 1, 0, 1), "order_status", "database:conversations")
    ]
    assert intake.rows("costs", "mode, per_occurrence, valid_from::varchar") == [("asks_again", 1.234, "2026-06-01")]
    assert intake.rows("audit", "verdict, modes") == [("fail", ["a", "b"])]


def test_a_query_cannot_write(intake, server):
    server.execute("create sequence tally")
    intake.configure(settings(server, "select nextval('tally') as id, now() as started_at"))
    assert "read-only" in str(intake.refusal())


def test_a_failing_source_changes_nothing_and_shows_no_secret(space, server, monkeypatch):
    def conversations():
        return space.row("monthly_summary", month="2026-06").conversations

    def fails(cause):
        before = [(space.root / name).read_bytes() for name in ("failcost.duckdb", ".failcost/catalog.json")]
        result = cli("run", space.root, "--verbose")
        assert (result.exit_code, cause in result.output) == (1, True), result.output
        assert server.password[5:] not in result.output
        assert before == [(space.root / name).read_bytes() for name in ("failcost.duckdb", ".failcost/catalog.json")]

    query = "select id, opened as started_at from chats"
    space.configure(settings(server, query))
    assert space.run() and conversations() == 25_000
    server.execute("insert into chats values (1, '2026-06-30')")
    assert pipeline.run(space.root) and conversations() == 25_001

    # The server drops the connection after two batches have arrived.
    space.configure(settings(server, f"{query} where id % 100000 != 24000 or pg_terminate_backend(pg_backend_pid())"))
    fails("database:conversations: it could not be fetched")
    space.configure(settings(server, query))
    monkeypatch.setenv("CHATS_PASSWORD", f"wrong{server.password}")
    fails("password authentication failed")
    server.stop()
    try:
        fails("refused")
    finally:
        server.start()
    secret = server.password[5:].encode()
    assert not [file for file in space.root.rglob("*") if file.is_file() and secret in file.read_bytes()]


def test_a_database_in_sql_ascii(intake, server):
    server.execute("create database legacy encoding 'SQL_ASCII' template template0")
    legacy = replace(server, database="legacy")
    intake.configure(settings(legacy, "select 'c1' as id, '2026-06-01' as started_at, 'réclamation' as intent"))
    assert intake.load().rows("conversations", "intent") == ["réclamation"]
    intake.configure(settings(legacy, "select 'c1' as id, '2026-06-01' as started_at, chr(233) as intent"))
    assert "invalid byte sequence" in str(intake.refusal())
