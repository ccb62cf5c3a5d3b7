"""Runs the traffic-sized dbt models on Spark. The executors read the landed Parquet where it lies."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow.parquet
from pyspark.sql import SparkSession

from failcost.orchestration.dbt_project import DbtProject
from failcost.orchestration.recount import LOG_COLUMNS


def exact_location(path: Path) -> str:
    """Hadoop reads a path as a pattern, and one with no scheme from the cluster's own file system."""
    return "file:" + re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", str(path))


def _parquet(files: Sequence[Path]) -> str:
    """Files of one folder, under names that failcost chose."""
    pattern = f"{exact_location(files[0].parent)}/{{{','.join(file.name for file in files)}}}"
    return f"parquet.`{pattern.replace('`', '``')}`"


def _text(value: str) -> str:
    return f"cast(X'{value.encode().hex()}' as string)"


def _rows(files: Sequence[tuple[str, str, int]]) -> str:
    sources = ", ".join(f"'{Path(file).name}', {_text(source)}" for file, source, _ in files)
    runs = ", ".join(f"'{Path(file).name}', {run}" for file, _, run in files)
    origin = f"map({sources})[_metadata.file_name] as source_file, map({runs})[_metadata.file_name] as arrived_in_run"
    return f"select *, {origin} from {_parquet([Path(file) for file, _, _ in files])}"


def count_traffic(
    session: SparkSession,
    logs: Mapping[str, Sequence[tuple[str, str, int]]],
    new: Sequence[str],
    small: Mapping[str, str],
    project: str,
    variables: Mapping[str, object],
    models: Sequence[str],
) -> None:
    """`logs` has each file with its source and the run in which it arrived. Only those in `new` are counted whole."""
    counted_whole = set(new)
    for schema in ("raw", "recount", "build", "main"):
        session.sql(f"create schema {schema}")
    for name, file in small.items():
        session.sql(f"create view {name} as select * from {_parquet([Path(file)])}")
    for log, files in logs.items():
        session.sql(f"create view raw.{log} as {_rows(files)}")
        columns, own = LOG_COLUMNS[log], [each for each in files if each[0] in counted_whole]
        added = f"union all select {columns}, 1 from ({_rows(own)})" if own else ""
        session.sql(f"create view recount.{log} as select {columns}, sign from build.{log} {added}")

    for result in DbtProject(Path(project).name, Path(project)).run_on(
        "spark", ["run", "--select", "tag:traffic"], variables
    ):
        if result.status == "error":
            raise RuntimeError(f"dbt could not build {result.name}: {result.message}")
    for name in models:
        pyarrow.parquet.write_table(session.table(f"main.{name}").toArrow(), f"{name}.parquet")
