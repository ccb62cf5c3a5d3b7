"""Landing a log, beside a bare DuckDB read of the same columns: python -m tests.benchmarks.loading [ROWS]"""

import shutil
import sys
import tempfile
from pathlib import Path

import duckdb

from tests.benchmarks.harness import report, time_process

LAND = "import sys, tests.landing; tests.landing.land(sys.argv[1], ['conversations'])"
COLUMNS = "conversation_id, started_at, intent"
BARE = {
    "read into a DuckDB file": "attach '{out}.duckdb' as kept; create table kept.log as select {columns} from {log}",
    "read into memory": "create table log as select {columns} from {log}",
}
CLEAN = "strftime(started_at, '%xT%XZ') as started_at, intent"
UNTIDY = "epoch_ms(started_at) as started_at, upper(replace(intent, '_', ' ')) as intent"
LOGS = [
    ("csv", "CSV", CLEAN),
    ("jsonl", "JSONL", CLEAN),
    ("parquet", "Parquet", "started_at, intent"),
    ("csv", "CSV with epochs and `ORDER STATUS`", UNTIDY),
]


def traffic(rows, days):
    return f"""(
        select 'c-' || hash(n) as conversation_id, ['order_status', 'returns', 'promotions'][n % 3 + 1] as intent,
            timestamp '2026-06-01' + to_seconds(n * 86400 * {days} // {rows}) as started_at, n % 7 as turns
        from range({rows}) as numbers(n)
    )"""


def landing(root, fresh=True):
    def reset():
        if fresh:
            shutil.rmtree(root / ".failcost", ignore_errors=True)

    return time_process([sys.executable, "-c", LAND, root], 3, reset)


def bare(root, log, statement):
    query = statement.format(out=root / "bare", columns=COLUMNS, log=f"'{log}'")
    command = [sys.executable, "-c", "import duckdb, sys; duckdb.execute(sys.argv[1])", query]
    return time_process(command, 3, lambda: (root / "bare.duckdb").unlink(missing_ok=True))


def main(rows=10_000_000):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "inputs").mkdir()
        for suffix, title, columns in LOGS:
            log = root / f"inputs/conversations.{suffix}"
            duckdb.execute(f"copy (select conversation_id, {columns}, turns from {traffic(rows, 30)}) to '{log}'")
            ours = landing(root)
            for name, statement in BARE.items():
                report(f"Land {rows:,} rows of {title}", ours, name, bare(root, log, statement))
            log.unlink()

        days = root / "inputs/conversations"
        daily = f"select conversation_id, {CLEAN}, started_at::date as day from {traffic(365_000, 365)}"
        duckdb.execute(f"copy ({daily}) to '{days}' (format csv, partition_by day)")
        report(
            "Land 365 daily files", landing(root), *(name := next(iter(BARE)), bare(root, days / "*/*.csv", BARE[name]))
        )
        report("Find 365 landed files unchanged", landing(root, fresh=False))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
