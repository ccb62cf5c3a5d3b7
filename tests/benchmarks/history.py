"""A year of a 30-day export that is overwritten every day: python -m tests.benchmarks.history [ROWS_A_DAY]

The first and the last three days are whole runs of the command. The days between are landed without publishing.
"""

import statistics
import sys
import tempfile
from pathlib import Path

import duckdb

from tests.benchmarks.harness import Timing, failcost, report, time_process
from tests.landing import land, stored_catalog

WINDOW_DAYS, DAYS = 30, 365


def export(root, first_day, last_day, rows_a_day):
    """The window opens and closes at noon."""
    rows = f"""
        select md5(n::varchar)::uuid as conversation_id, 'intent_' || hash(n) % 20 as intent,
            timestamp '2025-01-01 12:00' + to_seconds(n * 86400 // {rows_a_day}) as started_at
        from range({first_day * rows_a_day}, {last_day * rows_a_day}) as each(n)
    """
    (root / "inputs").mkdir(parents=True, exist_ok=True)
    flags = f"select conversation_id, started_at as flagged_at from ({rows}) where hash(conversation_id) % 14 = 0"
    for name, query in (("conversations", rows), ("flags", flags)):
        duckdb.execute(f"copy ({query}) to '{root}/inputs/{name}.csv'")


def megabytes(*folders):
    return sum(path.stat().st_size for folder in folders for path in [folder, *folder.rglob("*")]) / 1e6


def stored(root):
    return megabytes(root / ".failcost/landed", root / ".failcost/catalog.json")


def main(scratch, rows_a_day):
    root, seconds = scratch / "rolling", []
    for day in range(WINDOW_DAYS, DAYS + 1):
        export(root, day - WINDOW_DAYS, day, rows_a_day)
        if day < WINDOW_DAYS + 4 or day > DAYS - 4:
            seconds.append(time_process(failcost("run", root)).seconds)
        else:
            land(root)
    # The very first run parses the dbt project, and the first after the gap has no counts to start from.
    first, last = (Timing(statistics.median(runs)) for runs in (seconds[1:4], seconds[-3:]))
    report("the last day of a year of rolling exports", last, "the first", first, "1.5")

    export(once := scratch / "once", 0, DAYS, rows_a_day)
    time_process(failcost("run", once))
    counts = "select month, conversations, nominated from monthly_summary order by month"
    ours, whole = (duckdb.connect(each / "failcost.duckdb", True).execute(counts).fetchall() for each in (root, once))
    assert ours == whole
    print(
        f"| its history on disk | {stored(root):.1f} MB | the year landed once: {stored(once):.1f} MB, "
        f"as CSV: {megabytes(once / 'inputs'):.1f} MB | {stored(root) / stored(once):.2f} | 2 |"
    )
    versions = stored_catalog(root).last_number
    report(f"`history`, {versions} versions", time_process(failcost("history", root), 3))
    for name, version in (("the last", versions), ("the second", 3)):
        report(f"`undo` of {name} day", time_process(failcost("undo", root, version, "--missing-rows", "keep")))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 2000)
