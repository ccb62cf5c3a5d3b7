"""Our own steps as Dagster wires them by default: python -m tests.benchmarks.stock_wiring DIR

Each step has a process of its own, and events go to Dagster's default SQLite log.
"""

import sys
import tempfile
from pathlib import Path

import dagster as dg

from failcost.definitions import build_definitions


def stock_job(folder):
    job = dg.Definitions(jobs=[dg.define_asset_job("stock")])
    return dg.Definitions.merge(build_definitions(folder), job).resolve_job_def("stock")


def execute(folder):
    job = dg.build_reconstructable_job(
        "tests.benchmarks.stock_wiring",
        "stock_job",
        (str(folder),),
        reconstructor_working_directory=str(Path(__file__).parents[2]),
    )
    with tempfile.TemporaryDirectory() as home:
        Path(home, "dagster.yaml").write_text("telemetry: {enabled: false}")
        with dg.DagsterInstance.from_config(home) as instance:
            return dg.execute_job(job, instance).success


if __name__ == "__main__":
    sys.exit(not execute(sys.argv[1]))
