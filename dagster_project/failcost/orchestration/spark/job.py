"""The Spark driver's process: reads one order from standard input, and writes its answer as JSON."""

import json
import os
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession

from failcost.orchestration.spark.counting import count_traffic
from failcost.orchestration.spark.landing import land_logs

_TASKS: dict[str, Callable[..., object]] = {"land": land_logs, "count": count_traffic}
_DEFAULTS = {
    "spark.app.name": "failcost",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.pyspark.jvmStacktrace.enabled": "true",
    "spark.driver.memory": "2g",
}


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _session(conf: dict[str, str]) -> SparkSession:
    # A cluster on this machine starts its executors from these, and needs no other address.
    os.environ.setdefault("SPARK_HOME", str(Path(pyspark.__file__).parent))
    os.environ.setdefault("SPARK_SCALA_VERSION", "2.13")
    if conf["spark.master"].startswith("local"):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    fixed = {"spark.sql.session.timeZone": "UTC", "spark.sql.warehouse.dir": f"file:{Path.cwd() / 'tables'}"}
    return SparkSession.builder.config(map={**_DEFAULTS, **conf, **fixed}).getOrCreate()


def main() -> None:
    order = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_parent, daemon=True).start()
    outcome: dict[str, object]
    try:
        with _session(order["conf"]) as session:
            outcome = {"result": _TASKS[order["task"]](session, **order["arguments"])}
    except Exception as error:
        traceback.print_exc()
        lines = [line.strip() for line in str(error).splitlines() if line.strip() and not line.startswith("\tat ")]
        causes = [line.removeprefix("Caused by: ") for line in lines if line.startswith("Caused by: ")]
        outcome = {"error": (causes[-1] if causes else " ".join(lines[:2]))[:600]}
    Path(order["answer"]).write_text(json.dumps(outcome), encoding="utf-8")


if __name__ == "__main__":
    main()
