"""Counts that are brought up to date equal counts made from nothing."""

from contextlib import closing

import pandas as pd

from failcost import pipeline
from failcost.workspace.warehouse import connect
from tests.benchmarks.traffic import write_months


def counts(space):
    with closing(connect(space.root / ".failcost/build/warehouse.duckdb")) as connection:
        recounted = connection.execute("from build.unchanged_rows limit 1").fetchall()
        tables = [connection.execute(f"from {name} order by all").df() for name in ("int_traffic_cells", "reads")]
    return bool(recounted), tables


def test_added_edited_and_overlapping_files(space):
    write_months(space.root, range(10), 2000)
    january = pd.read_csv(space.root / "inputs/conversations/2000-01.csv")
    tickets = pd.DataFrame({"ticket_id": range(40), "created_at": "2000-01-31", "updated_at": "2000-02-01"})
    space.write("handoffs/desk 1.csv", tickets.assign(conversation_id=january["conversation_id"].array[1500:1540]))
    space.run()
    tickets["ticket_id"] *= 1.0  # as pandas saves a column that has a blank
    relinked = tickets.assign(conversation_id=january["conversation_id"].array[1600:1640], updated_at="2000-02-02")
    space.write("handoffs/desk 2.csv", relinked)
    may = pd.read_csv(space.root / "inputs/conversations/2000-05.csv")
    handed_off = pd.read_csv(space.root / "inputs/handoffs/2000-03.csv")

    write_months(space.root, [10], 2000)
    space.write("conversations/2000-05.csv", may.iloc[::2])
    space.write("conversations/earlier.csv", may.iloc[:300].assign(started_at="2000-02-10", intent="moved"))
    space.write("flags/late.csv", january[["conversation_id"]].iloc[:500].assign(surface="late"))
    space.write("handoffs/0.csv", january[["conversation_id"]].iloc[100:900])
    space.write("audit/more.csv", january[["conversation_id"]].iloc[1000:1010].assign(verdict="pass"))
    space.write("handoffs/corrected.csv", handed_off.iloc[:20].assign(handed_off=False))
    pipeline.run(space.root, missing_rows="withdraw")
    recounted, updated = counts(space)
    assert recounted

    pipeline.run(space.root, force=True)
    recounted, fresh = counts(space)
    assert not recounted
    for ours, expected in zip(updated, fresh, strict=True):
        pd.testing.assert_frame_equal(ours, expected)

    space.configure('time_zone = "Asia/Tokyo"')
    assert not counts(space.run())[0]


def test_labels_are_joined_without_counting_again(space):
    def built():
        with closing(connect(space.root / ".failcost/build/warehouse.duckdb")) as connection:
            return connection.execute("select count(*), sum(failed) from reads").fetchone()

    def rebuilt(table):
        """A table that is built again loses its comment."""
        with closing(connect(space.root / ".failcost/build/warehouse.duckdb")) as connection:
            query = "select comment from duckdb_tables() where table_name = ?"
            (comment,) = connection.execute(query, [table.split(".")[-1]]).fetchone()
            connection.execute(f"comment on table {table} is 'seen'")
        return comment is None

    write_months(space.root, [0], 2000)
    space.run()
    (reads, failed), tables = built(), ("int_traffic_cells", "build.unchanged_rows")
    assert list(map(rebuilt, tables)) == [True, True]
    log = pd.read_csv(space.root / "inputs/conversations/2000-01.csv")
    read = pd.concat(map(pd.read_csv, space.root.glob("inputs/[ac][uo]d*/*")))["conversation_id"]
    unread = log.loc[~log["conversation_id"].isin(read), ["conversation_id"]]
    for rows, verdict, is_gathered in ((2, "pass", True), (2, "fail", False), (3, "fail", True)):
        space.write("audit/more.csv", unread[:rows].assign(verdict=verdict))
        space.run()
        assert built() == (reads + rows, failed + rows * (verdict == "fail"))
        assert list(map(rebuilt, tables)) == [False, is_gathered]
