"""Runs the traffic-sized dbt models on Spark. The executors read the landed Parquet where it lies."""

import re
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow.parquet
from pyspark.sql import SparkSession

from failcost.orchestration.dbt_project import DbtProject
from failcost.orchestration.spark.driver import COUNTED, SAMPLED_IDS


def exact_location(path: Path) -> str:
    """Hadoop reads a path as a pattern, and one with no scheme from the cluster's own file system."""
    return "file:" + re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", str(path))


def _parquet(files: Sequence[Path]) -> str:
    """Files of one folder, under names that failcost chose."""
    pattern = f"{exact_location(files[0].parent)}/{{{','.join(file.name for file in files)}}}"
    return f"parquet.`{pattern.replace('`', '``')}`"


def _text(value: str) -> str:
    return f"cast(X'{value.encode().hex()}' as string)"


def count_traffic(
    session: SparkSession,
    logs: Mapping[str, Sequence[tuple[str, str]]],
    sampled: str,
    project: str,
    warehouse: str,
    variables: Mapping[str, object],
) -> dict[str, float]:
    session.sql("create schema raw")
    session.sql("create schema main")
    session.sql(f"create view main.{SAMPLED_IDS} as select * from {_parquet([Path(sampled)])}")
    for log, files in logs.items():
        sources = ", ".join(f"'{Path(file).name}', {_text(source)}" for file, source in files)
        rows = _parquet([Path(file) for file, _ in files])
        session.sql(
            f"create view raw.{log} as select *, map({sources})[_metadata.file_name] as source_file from {rows}"
        )

    results = DbtProject(Path(project), Path(warehouse)).run_on("spark", ["run", "--select", "tag:traffic"], variables)
    for result in results:
        if str(result.status) == "error":
            raise RuntimeError(f"dbt could not build {result.node.name}: {result.message}")
    seconds = {}
    for name in COUNTED:
        start = time.perf_counter()
        pyarrow.parquet.write_table(session.table(f"main.{name}").toArrow(), f"{name}.parquet")
        seconds[name] = time.perf_counter() - start
    return seconds
