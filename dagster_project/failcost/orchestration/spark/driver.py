"""Hands work to a Spark driver in a process of its own, so that its JVM and its logs stay out of this one."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from failcost.errors import FailcostError
from failcost.inputs.formats.parquet import read_parquet
from failcost.inputs.schemas import CONVERSATIONS
from failcost.inputs.source import Source
from failcost.orchestration.dbt_project import DbtProject
from failcost.orchestration.recount import KEPT_COUNTS, LOG_COLUMNS, LogFile, rows_beside_new_files
from failcost.text.sql import literal
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import Connection

SAMPLED_IDS = "int_sampled_ids"
COUNTED = ("int_traffic_cells", "int_cleared_cells", "int_read_facts", "int_read_flags", "int_handoff_files")
_WORTH_A_JOB_BYTES = 32_000_000


@dataclass(frozen=True)
class Spark:
    workspace: Workspace
    master: str
    verbose: bool

    @classmethod
    def find(cls, workspace: Workspace, master: str, verbose: bool) -> "Spark":
        if not (find_spec("pyspark") and find_spec("dbt.adapters.spark")):
            raise FailcostError("The Spark engine needs the spark extra. In failcost's folder: pip install '.[spark]'")
        java_home = os.environ.get("JAVA_HOME")
        if not shutil.which("java", path=java_home and Path(java_home, "bin")):
            raise FailcostError("The Spark engine needs Java 17 or later. Install it, or point JAVA_HOME at it.")
        return cls(workspace, master, verbose)

    @property
    def folder(self) -> Path:
        folder = self.workspace.build / "spark"
        folder.mkdir(exist_ok=True)
        return folder

    def _run(self, task: str, **arguments: object) -> Any:
        answer, log = self.folder / f"{task}.json", self.folder / "driver.log"
        answer.unlink(missing_ok=True)
        conf = {**self.workspace.settings.spark.conf, "spark.master": self.master}
        order = json.dumps({"task": task, "conf": conf, "answer": answer, "arguments": arguments}, default=str)
        with (
            log.open("ab") as output,
            subprocess.Popen(
                [sys.executable, "-m", "failcost.orchestration.spark.job"],
                cwd=self.folder,
                stdin=subprocess.PIPE,
                stdout=sys.stderr if self.verbose else output,
                stderr=subprocess.STDOUT,
            ) as job,
        ):
            # The pipe stays open: the job ends when it closes, so a killed run leaves no driver behind.
            assert job.stdin
            job.stdin.write(order.encode() + b"\n")
            job.stdin.flush()
            job.wait()
        outcome = json.loads(answer.read_bytes()) if answer.exists() else {"error": "its driver ended early"}
        if "error" in outcome:
            raise FailcostError(f"The Spark job failed, and nothing was changed: {outcome['error']}\nIts log is {log}")
        return outcome["result"]

    def land(self, sources: Sequence[Source]) -> dict[str, Path]:
        """Have the executors land those sources that they can. Returns the landed file for each of their names."""
        settings = self.workspace.settings
        plain = {
            str(source.path): source
            for source in sources
            if source.schema is CONVERSATIONS
            and not settings.input(CONVERSATIONS.name).segments
            and str(source.path).endswith(".parquet")
            and source.options.model_dump(exclude_defaults=True).keys()
            <= {"path", "sources", "time_zone", "missing_rows"}
        }
        if sum(Path(path).stat().st_size for path in plain) < _WORTH_A_JOB_BYTES:
            return {}
        zones = {path: source.options.time_zone or settings.time_zone for path, source in plain.items()}
        shutil.rmtree(self.folder)  # Spark will not write where an earlier job did
        return {plain[path].name: Path(landed) for path, landed in self._run("land", zones=zones).items()}

    def count(
        self,
        connection: Connection,
        files: set[LogFile],
        new: set[LogFile],
        project: DbtProject,
        variables: Mapping[str, object],
        models: Sequence[str],
    ) -> None:
        """Build traffic-sized models on Spark, and bring their few rows into DuckDB. `new` are the files to count."""

        def copied(name: str, query: str) -> Path:
            connection.execute(f"copy ({query}) to {literal(path := self.folder / f'{name}.parquet')}")
            return path

        logs = {}
        for log in LOG_COLUMNS:
            # An empty file tells Spark the columns of an absent log.
            columns = f"select * exclude (source_file, source_modified_at, arrived_in_run) from raw.{log} limit 0"
            own = [(file.path, file.source, file.arrived_in_run) for file in sorted(files) if file.log == log]
            logs[log] = own or [(str(copied(log, columns)), "", 0)]
        small = {
            f"main.{SAMPLED_IDS}": copied(SAMPLED_IDS, f"from {SAMPLED_IDS}"),
            **{f"recount.{name}": copied(f"kept_{name}", f"from recount.{name}") for name in KEPT_COUNTS},
            **{f"build.{log}": copied(f"beside_{log}", rows_beside_new_files(log)) for log in LOG_COLUMNS},
        }
        variables = {**variables, "engine": "spark"}
        self._run(
            "count",
            logs=logs,
            new=[file.path for file in new],
            small=small,
            project=project.folder,
            variables=variables,
            models=models,
        )
        for name in models:
            rows = read_parquet([self.folder / f"{name}.parquet"])
            connection.execute(f"create or replace table {name} as from {rows}")
