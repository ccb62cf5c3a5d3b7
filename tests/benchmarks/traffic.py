"""Generates months of logs and labels. Ids are random, so nothing can be skipped by their order."""

import shutil
from datetime import date

import duckdb

from failcost.text.sql import literal


def month_name(number):
    return f"{2000 + number // 12}-{number % 12 + 1:02}"


def write_months(root, months, rows, *, modes=8, intents=20, suffix="csv", text=False, one_file=False, segments=()):
    """`rows` conversations in each of `months` (numbers): 7% flagged, 3% handed off, 1% logged twice.

    One in 500 of a month's rows continues a conversation of the month before. `segments` says how many values each has.
    """
    months, inputs = list(months), root / "inputs"
    inputs.mkdir(parents=True, exist_ok=True)
    audit, coding = min(200, rows // 4), min(50, rows // 80)
    said = ", 'I would like to know what happened to the order that I placed, ' || n as text" if text else ""
    said += "".join(f", 'v' || hash(n, month, {k}) % {values} as segment_{k}" for k, values in enumerate(segments))
    time = "started_at" if suffix == "parquet" else "strftime(started_at, '%xT%XZ') as started_at"
    first_day = f"date '{date(2000, 1, 1)}' + to_months(month::int)"
    label = f"""
        conversation_id, case when failed then 'fail' else 'pass' end as verdict,
        case when failed then 'mode_' || hash(n, month, 'mode') % {modes} end as modes
    """
    files = {
        "conversations": f"""
            select conversation_id, {time}, intent {said} from traffic
            union all select conversation_id, {time}, intent {said} from traffic where n % 100 = 0
            union all select md5((month - 1) || '-' || n)::uuid::varchar, {time}, intent {said}
            from traffic where n % 500 = 1 and month > 0
        """,
        "flags": "select conversation_id, ['retry', 'judge', 'thumb'][n % 3 + 1] as surface from traffic where flagged",
        "handoffs": "select conversation_id from traffic where hash(n, month, 'handoff') % 100 < 3",
        "audit": f"select {label} from traffic where turn < {audit}",
        "coding": f"select {label} from traffic where flagged and turn between {audit} and {audit + coding * 14}",
    }
    with duckdb.connect() as connection:
        connection.execute("set enable_progress_bar = false")
        for batch in [months] if one_file else [[month] for month in months]:
            connection.execute(f"""
                create or replace view traffic as
                select *, hash(n, month, 'fail') % 100 < if(flagged, 60, 4) as failed,
                    n * 1299709 % {rows} as turn -- a prime, so that the reads are spread over the month
                from (
                    select n, month, md5(month || '-' || n)::uuid::varchar as conversation_id,
                        {first_day} + to_seconds(n * 86400 * day(last_day({first_day})) // {rows}) as started_at,
                        'intent_' || hash(n, month) % {intents} as intent, hash(n, month, 'flag') % 100 < 7 as flagged
                    from range({rows}) as each(n), range({batch[0]}, {batch[-1] + 1}) as months(month)
                )
            """)
            for name, query in files.items():
                (inputs / name).mkdir(parents=True, exist_ok=True)
                kind = "csv" if name in ("audit", "coding") else suffix
                connection.execute(f"copy ({query}) to {literal(inputs / name / f'{month_name(batch[0])}.{kind}')}")
    prices = "".join(f"mode_{n},{n * 5},6.5,Finance\n" for n in range(modes))
    (inputs / "costs.csv").write_text("mode,per_occurrence,per_handoff,source\n" + prices)


def write_scores(root, judges, *, is_long=False, share_judged=1, suffix="csv"):
    """Scores for the logged conversations in place of their flags. Each judge flags 2% of those that it sees."""
    shutil.rmtree(root / "inputs/flags")
    (root / "inputs/flags").mkdir()
    columns = ", ".join(
        f"if(hash(conversation_id, {n}, 'seen') % 1000 < {share_judged * 1000}, "
        f"hash(conversation_id, {n}) % 1000 / 1000, null) as judge_{n}"
        for n in range(judges)
    )
    with duckdb.connect() as connection:
        connection.execute("set enable_progress_bar = false")
        for log in (root / "inputs/conversations").iterdir():
            rows = f"select conversation_id, {columns} from {literal(log)}"
            rows = f"unpivot ({rows}) on columns('judge_') into name surface value score" if is_long else rows
            connection.execute(f"copy ({rows}) to {literal(root / 'inputs/flags' / f'{log.stem}.{suffix}')}")
    for sheet in root.glob("inputs/coding/*"):  # it was a sample of the old pool
        sheet.unlink()


def forget_runs(root):
    """As if the inputs had never been read. dbt's parse, which is once per install, is kept."""
    for path in (root / ".failcost").glob("*"):
        if path.name not in ("dbt", "dagster"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    (root / "failcost.duckdb").unlink(missing_ok=True)
