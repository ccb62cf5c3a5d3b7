"""The steps of a workspace in order, and the job, schedule and sensors around them."""

from pathlib import Path

import dagster as dg

from failcost.errors import FailcostError
from failcost.orchestration.assets import (
    alerts,
    dbt,
    estimates,
    frames,
    publication,
    raw,
    recount,
    restatements,
    routing,
)
from failcost.orchestration.automation import failure_sensor, inputs_sensor, monthly_schedule
from failcost.orchestration.build import Terminal
from failcost.orchestration.deployment import Deployment
from failcost.orchestration.steps import Step
from failcost.settings import Settings
from failcost.workspace.folder import Workspace


def steps(workspace: Workspace) -> list[Step]:
    return [
        raw.STEP,
        recount.STEP,
        dbt.step(workspace),
        frames.STEP,
        estimates.STEP,
        routing.STEP,
        restatements.STEP,
        alerts.step(workspace),
        *publication.STEPS,
    ]


def workspace_definitions(
    folder: str | Path, deployment: Deployment, terminal: Terminal, log_level: str | None = None
) -> dg.Definitions:
    """`log_level` is for a code location that has Dagster's own console logger."""
    workspace = Workspace.open(folder)
    try:
        settings = workspace.settings
    except FailcostError:
        settings = Settings()  # the definitions must load, so that a run can report the fault
    assets = [deployment.assets(step) for step in steps(workspace)]
    config = {"loggers": {"console": {"config": {"log_level": log_level}}}} if log_level else None
    return dg.Definitions(
        assets=assets,
        # The warehouse has one writer, so further processes would only wait for each other.
        jobs=[dg.define_asset_job(deployment.job, assets, config=config, executor_def=dg.in_process_executor)],
        schedules=[monthly_schedule(settings, deployment.name, deployment.job)],
        sensors=[
            inputs_sensor(workspace.root, settings, deployment.name, deployment.job),
            failure_sensor(workspace.root, settings, deployment.name),
        ],
        resources={deployment.resource_key: deployment.resource(workspace.root, terminal)},
    )
