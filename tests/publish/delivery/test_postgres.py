import os
from dataclasses import replace

import duckdb
import psycopg
import pytest

from failcost.publish.delivery.outbox import deliver
from failcost.publish.tables import TABLES
from failcost.workspace.folder import Workspace
from tests.months import Months
from tests.postgres import postgres  # noqa: F401
from tests.publish.delivery.queries import documented_queries
from tests.support import cli

pytestmark = pytest.mark.services

SETTINGS = '[postgres]\ndatabase = "${BI_DATABASE}"\n'


@pytest.fixture
def server(postgres, monkeypatch):  # noqa: F811
    postgres.execute("drop schema if exists failcost cascade")
    monkeypatch.setenv("BI_DATABASE", postgres.url)
    return postgres


def mirrored(space, change=None):
    space.configure(SETTINGS)
    if change:
        with duckdb.connect(space.root / "failcost.duckdb") as connection:
            connection.execute(change)
    return deliver(Workspace.open(space.root), lambda line: None)["postgres_mirror"]


def test_every_row_and_comment_arrives_and_the_documented_queries_run(published, server):
    awkward = ["", None, "\\.", "é'\"; drop table x; %s \\N,\nnext"]
    with duckdb.connect(published.root / "failcost.duckdb") as connection:
        connection.execute("insert into alerts select null, 'c', 's', 'info', unnest(?)", [awkward])
        expected = {name: connection.execute(f"from {name}").fetchall() for name in TABLES}
    assert mirrored(published) == []
    for name, rows in expected.items():
        assert server.execute(f"select * from failcost.{name}") == rows
    comments = """
        select count(*) from pg_description join pg_class on oid = objoid where relnamespace = 'failcost'::regnamespace
    """
    assert server.execute(comments) == [(sum(len(table.fields) + 1 for table in TABLES.values()),)]
    with psycopg.connect(server.url, options="-c search_path=failcost") as connection:
        assert all(connection.execute(query).fetchall() for query in documented_queries())


def test_an_open_reader_and_a_view_neither_block_nor_break(published, server):
    mirrored(published)
    server.execute("create view failcost.mine as select count(*) as months from failcost.monthly_summary")
    with psycopg.connect(server.url) as reader:
        reader.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        assert reader.execute("select * from failcost.mine").fetchall() == [(5,)]
        assert mirrored(published, "delete from monthly_summary where month = '2026-06-01'") == []
        assert reader.execute("select * from failcost.mine").fetchall() == [(5,)]
    assert server.execute("select * from failcost.mine") == [(4,)]


def test_a_failure_at_a_late_table_leaves_every_table_as_it_was(published, server):
    mirrored(published)
    server.execute("alter table failcost.alerts add constraint refused check (false) not valid")
    (problem,) = mirrored(published, "delete from monthly_summary")
    assert "refused" in problem
    assert server.execute("select count(*) from failcost.monthly_summary") == [(5,)]


def test_a_new_column_is_added_and_a_table_of_yours_is_left_alone(published, server):
    mirrored(published)
    server.execute("alter table failcost.mode_rates drop fragile")
    assert mirrored(published, "update mode_rates set fragile = true") == []
    assert server.execute("select distinct fragile from failcost.mode_rates") == [(True,)]
    server.execute("drop table failcost.alerts; create table failcost.alerts as select 1 as mine")
    assert "is not failcost's table" in mirrored(published, "delete from alerts")[0]
    assert server.execute("select * from failcost.alerts") == [(1,)]


def test_a_wrong_address_is_explained_without_its_password(published, server, monkeypatch):
    for url, said in (
        (replace(server, password="s3cret").url, "password authentication failed"),
        ("s3cret", "does not hold an address"),
        ("", "is not set"),
    ):
        monkeypatch.setenv("BI_DATABASE", url)
        (problem,) = mirrored(published)
        assert said in problem
        assert "s3cret" not in problem


def test_a_run_publishes_while_the_server_is_down_and_the_next_catches_up(space, server):
    space.configure(SETTINGS)
    Months().add("2026-01", 31).write(space)
    server.stop()
    try:
        first = cli("run", space.root)
    finally:
        server.start()
    assert first.exit_code == 0
    assert "Could not copy the tables to PostgreSQL" in first.stderr
    second = cli("run", space.root).stderr
    assert "Nothing is new" in second
    assert server.execute("select conversations from failcost.monthly_summary") == [(31,)]
    assert "PostgreSQL" not in cli("run", space.root).stderr
    secret = os.fsencode(server.password[-16:])
    assert not [path for path in space.root.rglob("*") if path.is_file() and secret in path.read_bytes()]
