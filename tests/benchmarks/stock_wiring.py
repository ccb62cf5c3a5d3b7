"""Our own steps as Dagster and dbt wire them by default: python -m tests.benchmarks.stock_wiring DIR

Each step has a process, events go to Dagster's own SQLite log, and dbt is a subprocess that parses the project and
writes its logs and artifacts. DbtCliResource would also ask a package index for dbt's version; that is left out.
"""

import os
import pickle
import shutil
import subprocess
import sys
from contextlib import closing
from datetime import date, datetime
from pathlib import Path

import dagster as dg
from dagster_dbt import dbt_assets

from failcost.definitions import build_definitions
from failcost.history.catalog import Catalog
from failcost.orchestration.assets.build import Build, RunOptions
from failcost.orchestration.dbt_project import DbtProject
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import Warehouse


def stock_job(folder):
    workspace = Workspace.open(folder)
    project, passed_on = DbtProject.prepare(workspace), workspace.build / "catalog.pickle"

    @dg.resource
    def build():
        catalog = pickle.loads(passed_on.read_bytes()) if passed_on.exists() else Catalog.load(workspace)
        with closing(Warehouse(workspace.warehouse)) as warehouse:
            yield Build(workspace, RunOptions(), warehouse, catalog, "", datetime.now(), date.today())
        passed_on.write_bytes(pickle.dumps(catalog))

    @dbt_assets(manifest=project.manifest)
    def models(context):
        command = [Path(sys.executable).with_name("dbt"), "build", "--log-format", "json"]
        options = ["--exclude-resource-type", "unit_test", "--target-path", workspace.build / "target"]
        environment = os.environ | {"FAILCOST_WAREHOUSE": str(workspace.warehouse)}
        subprocess.run([*command, *options], cwd=project.folder, env=environment, check=True)
        in_order = dg.Definitions([models]).resolve_asset_graph().toposorted_asset_keys
        yield from (dg.MaterializeResult(asset_key=key) for key in in_order if key in context.selected_asset_keys)
        for key in context.selected_asset_check_keys:
            yield dg.AssetCheckResult(passed=True, asset_key=key.asset_key, check_name=key.name)

    ours = [step for step in build_definitions(folder).assets if "dbt" not in step.op.name]
    one_writer = dg.multiprocess_executor.configured({"max_concurrent": 1})
    job = dg.define_asset_job("stock", executor_def=one_writer)
    return dg.Definitions([*ours, models], jobs=[job], resources={"failcost_build": build}).resolve_job_def("stock")


if __name__ == "__main__":
    scratch = Workspace.open(sys.argv[1]).build
    shutil.rmtree(scratch, ignore_errors=True)
    (scratch / "home").mkdir(parents=True)
    (scratch / "home" / "dagster.yaml").write_text("telemetry: {enabled: false}")
    job = dg.build_reconstructable_job("tests.benchmarks.stock_wiring", "stock_job", (sys.argv[1],))
    with dg.DagsterInstance.from_config(str(scratch / "home")) as instance:
        sys.exit(not dg.execute_job(job, instance).success)
