"""What a user would write to dedupe, join and count: python -m tests.benchmarks.by_hand SCRIPT INPUTS"""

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


def with_spark(inputs):
    import os

    import pyspark
    from pyspark.sql import SparkSession
    from pyspark.sql import functions as f

    os.environ |= {"SPARK_HOME": pyspark.__path__[0], "SPARK_SCALA_VERSION": "2.13", "SPARK_LOCAL_IP": "127.0.0.1"}
    settings = {"spark.ui.enabled": "false", "spark.driver.memory": "2g", "spark.sql.session.timeZone": "UTC"}
    with SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate() as spark:
        log, flags, handoffs = (spark.read.parquet(f"{inputs}/{n}") for n in ("conversations", "flags", "handoffs"))
        logged = log.groupBy("conversation_id").agg(
            f.date_trunc("month", f.min("started_at")).alias("month"), f.min_by("intent", "started_at").alias("intent")
        )
        surfaces = flags.groupBy("conversation_id").agg(f.array_sort(f.collect_set("surface")).alias("surfaces"))
        handed_off = handoffs.select("conversation_id").distinct().withColumn("handed_off", f.lit(True))
        facts = logged.join(surfaces, "conversation_id", "left").join(handed_off, "conversation_id", "left")
        print(facts.groupBy("month", "intent", "surfaces", "handed_off").count().collect())


def judges_in_duckdb(inputs):
    """How many conversations each judge saw and flagged, by week, intent and each segment."""
    import duckdb

    log, scores = (f"'{next((inputs / name).iterdir())}'" for name in ("conversations", "flags"))
    slices = [name for name in duckdb.sql(f"from {log}").columns if name.startswith(("intent", "segment"))]
    firsts = ", ".join(f"arg_min({name}, started_at) as {name}" for name in slices)
    logged = f"select conversation_id, date_trunc('week', min(started_at)) as week, {firsts} from {log} group by 1"
    sets = [f"intent, {name}" for name in ("week", *slices[1:])]
    if "surface" in duckdb.sql(f"from {scores}").columns:
        lowest = f"select conversation_id, surface, min(score) as score from {scores} group by all"
        counts, sets = "surface, count(score), count_if(score < 0.02)", [f"{each}, surface" for each in sets]
    else:
        lowest = f"select conversation_id, min(columns('judge_')) from {scores} group by 1"
        counts = "count(columns('judge_')), count_if(columns('judge_') < 0.02)"
    duckdb.execute(f"""
        select week, {", ".join(slices)}, count(*), {counts}
        from ({logged}) left join ({lowest}) using (conversation_id)
        group by grouping sets ({", ".join(f"({each})" for each in sets)})
    """).fetchall()


def retries_in_duckdb(inputs):
    """User turns that repeat, or share half their words with, one of the two turns before."""
    import duckdb

    close = "len(list_intersect(words, {0})) >= greatest(2, len(list_distinct(words || {0})) / 2)"
    duckdb.execute(rf"""
        with turns as (
            select conversation_id, sent_at, regexp_extract_all(lower(text), '[\pL\pM\pN]+') as words,
                lag(words) over turn as previous, lag(words, 2) over turn as earlier
            from '{inputs}/messages.csv' where role = 'user'
            window turn as (partition by conversation_id order by sent_at)
        ),
        conversations as (
            select min(sent_at) as started_at, bool_or(words = previous or words = earlier) as retry,
                bool_or({close.format("previous")} or {close.format("earlier")}) as rephrase
            from turns group by conversation_id
        )
        select date_trunc('month', started_at), retry, rephrase, count(*) from conversations group by all
    """).fetchall()


def retries_in_pandas(inputs):
    import pandas as pd

    turns = pd.read_csv(inputs / "messages.csv", parse_dates=["sent_at"]).query("role == 'user'")
    turns = turns.sort_values(["conversation_id", "sent_at"])
    turns["words"] = turns["text"].str.lower().str.findall(r"[^\W_]+")
    turns["retry"] = turns["rephrase"] = False
    for lag in (1, 2):
        pairs = list(zip(turns["words"], turns.groupby("conversation_id")["words"].shift(lag), strict=True))
        turns["retry"] |= pd.Series([now == then for now, then in pairs], turns.index)
        close = (isinstance(b, list) and len({*a} & {*b}) >= max(2, len({*a, *b}) / 2) for a, b in pairs)
        turns["rephrase"] |= pd.Series(close, turns.index)
    each = turns.groupby("conversation_id").agg({"sent_at": "min", "retry": "any", "rephrase": "any"})
    print(each.groupby([each["sent_at"].dt.to_period("M"), "retry", "rephrase"]).size())


if __name__ == "__main__":
    globals()[sys.argv[1]](Path(sys.argv[2]))
