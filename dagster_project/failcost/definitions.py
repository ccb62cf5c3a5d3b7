"""The Dagster definitions of a workspace. The CLI, the schedule and the tests all run this one job."""

from collections.abc import Iterator
from pathlib import Path

import dagster as dg

from failcost.assets.alerts import alerts
from failcost.assets.build import Build, RunOptions, start_build
from failcost.assets.dbt import dbt_models
from failcost.assets.estimates import decisions, rates_and_recall
from failcost.assets.history import HISTORY_ASSETS
from failcost.assets.publication import publication
from failcost.assets.raw import raw_inputs
from failcost.assets.routing import ROUTING_ASSETS
from failcost.transform.project import DbtProject
from failcost.workspace import Workspace

JOB = "failcost_monthly"


def build_definitions(folder: str | Path, options: RunOptions | None = None) -> dg.Definitions:
    workspace = Workspace.open(folder)

    @dg.resource
    def build() -> Iterator[Build]:
        with start_build(workspace, options or RunOptions()) as started:
            yield started

    models = dbt_models(DbtProject.prepare(workspace))
    assets = [raw_inputs, models, rates_and_recall, decisions, *ROUTING_ASSETS, alerts, *HISTORY_ASSETS, publication]
    # DuckDB has one writer, so the steps share a process.
    job = dg.define_asset_job(JOB, assets, executor_def=dg.in_process_executor)
    schedule = dg.ScheduleDefinition(
        name="failcost_each_month",
        job=job,
        cron_schedule="0 6 1 * *",
        execution_timezone=workspace.settings.time_zone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    return dg.Definitions(assets=assets, jobs=[job], schedules=[schedule], resources={"build": build})
