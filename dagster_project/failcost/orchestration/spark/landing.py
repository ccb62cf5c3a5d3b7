"""Lands large Parquet logs on the executors, so that their rows never pass through the driver.

Only a file that the common reader would take as it stands is landed here. Any other is left to that reader,
which knows every spelling and names the cell at fault.
"""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pyarrow
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as f

from failcost.inputs.cells.words import as_category
from failcost.inputs.checking import LONGEST_LABEL_BYTES
from failcost.inputs.formats.table import plain
from failcost.inputs.kinds import FIRST_YEAR, LAST_YEAR
from failcost.orchestration.spark.counting import exact_location
from failcost.workspace.warehouse import connect

_PLAIN_ID = r"\A(?!undefined\z)(\d+|[0-9A-Za-z][\w:-]{3,}[0-9A-Za-z])\z"
_FILES_AT_ONCE = 64
_MOST_INTENTS = 5000


def _intent_names(session: SparkSession, written: list[str]) -> DataFrame:
    """The few distinct intents come to the driver, where the common reader's own SQL names them."""
    with closing(connect()) as connection:
        connection.register("intents", pyarrow.table({"written": pyarrow.array(written, pyarrow.string())}))
        names = connection.execute(f"select written, {as_category('written')} from intents").fetchall()
    pairs = [f.struct(f.lit(was).alias("written"), f.lit(name).cast("string").alias("intent")) for was, name in names]
    return session.range(1).select(f.inline(f.array(*pairs)))


def _land(session: SparkSession, source: Path, folder: Path, zone: str) -> Path | None:
    log = session.read.parquet(exact_location(source))
    types = dict(log.dtypes)
    instants = ("timestamp", "timestamp_ntz") if zone == "UTC" else ("timestamp",)
    if types.get("conversation_id") not in ("string", "bigint") or types.get("started_at") not in instants:
        return None
    if "intent" not in map(plain, types):
        log = log.withColumn("intent", f.lit(None).cast("string"))
    elif types.get("intent") != "string":
        return None
    rows = log.select(
        f.col("conversation_id").cast("string"),
        f.col("started_at").cast("timestamp_ntz"),
        f.col("intent").alias("written"),
    )
    is_plain = f.col("conversation_id").rlike(_PLAIN_ID) & f.year("started_at").between(FIRST_YEAR, LAST_YEAR)
    found = (
        rows.groupBy("written").agg(f.bool_and(f.coalesce(is_plain, f.lit(False)))).limit(_MOST_INTENTS + 1).collect()
    )
    if not found or len(found) > _MOST_INTENTS or not all(fits for _, fits in found):
        return None
    if any(len((written or "").encode()) > LONGEST_LABEL_BYTES for written, _ in found):  # it may be a sentence
        return None
    named = rows.join(
        f.broadcast(_intent_names(session, [written or "" for written, _ in found])).distinct(), "written", "left"
    )
    # The catalog holds one file for a source, so executors share the work by file.
    landed = named.select("conversation_id", "started_at", "intent", f.lit(None).cast("string").alias("segments"))
    landed.coalesce(1).write.parquet(f"file:{folder}")
    return next(folder.glob("part-*.parquet"))


def land_logs(session: SparkSession, zones: Mapping[str, str]) -> dict[str, str]:
    """`zones` has each file's time zone. Returns where each file that could be landed now is."""

    def land(number: int, source: str) -> Path | None:
        return _land(session, Path(source), Path.cwd() / f"landed-{number}", zones[source])

    with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
        landed = dict(zip(zones, pool.map(land, range(len(zones)), zones), strict=True))
    return {source: str(path) for source, path in landed.items() if path}
