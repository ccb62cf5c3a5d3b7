"""What a user would write to dedupe, join and count: python -m tests.benchmarks.by_hand pandas|duckdb INPUTS"""

import sys
from pathlib import Path


def with_pandas(inputs):
    import pandas as pd

    def read(name, **options):
        return pd.concat(pd.read_csv(path, **options) for path in (inputs / name).iterdir())

    logged = read("conversations", usecols=["conversation_id", "started_at", "intent"])
    logged["started_at"] = pd.to_datetime(logged.started_at, utc=True).dt.tz_localize(None)
    logged = logged.sort_values("started_at").drop_duplicates("conversation_id")
    logged["month"] = logged.started_at.dt.to_period("M")
    flags = read("flags").drop_duplicates()
    for name, ids in (("flagged", flags), ("handed_off", read("handoffs"))):
        logged = logged.merge(ids[["conversation_id"]].drop_duplicates().assign(**{name: True}), how="left")
    print(logged.groupby(["month", "intent", "flagged", "handed_off"], dropna=False).size())
    print(flags.merge(logged).groupby(["month", "surface"]).size())


def with_duckdb(inputs):
    import duckdb

    duckdb.execute(f"""
        set TimeZone = 'UTC';
        create table logged as
        select conversation_id, date_trunc('month', min(started_at)::timestamp) as month,
            arg_min(intent, started_at) as intent
        from '{inputs}/conversations/*.csv' group by conversation_id;
        create table flags as select distinct * from '{inputs}/flags/*.csv'
    """)
    flagged = "conversation_id in (select conversation_id from flags)"
    handed_off = f"conversation_id in (select conversation_id from '{inputs}/handoffs/*.csv')"
    for query in (
        f"select month, intent, {flagged}, {handed_off}, count(*) from logged group by all",
        "select month, surface, count(*) from flags join logged using (conversation_id) group by all",
    ):
        print(duckdb.execute(query).fetchall())


if __name__ == "__main__":
    {"pandas": with_pandas, "duckdb": with_duckdb}[sys.argv[1]](Path(sys.argv[2]))
