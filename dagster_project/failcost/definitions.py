"""The Dagster definitions of a workspace. The CLI, the schedule and the tests all run this one job."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import dagster as dg

from failcost.errors import FailcostError
from failcost.orchestration.assets.alerts import alerts
from failcost.orchestration.assets.build import Build, RunOptions, start_build
from failcost.orchestration.assets.dbt import dbt_models
from failcost.orchestration.assets.estimates import decisions, rates_and_recall
from failcost.orchestration.assets.history import restatements
from failcost.orchestration.assets.placing import place
from failcost.orchestration.assets.publication import deliveries, publication, report
from failcost.orchestration.assets.raw import raw_inputs
from failcost.orchestration.assets.routing import routing_study
from failcost.orchestration.automation import PartialRunError, failure_sensor, inputs_sensor, monthly_schedule
from failcost.orchestration.dbt_project import DbtProject
from failcost.settings import Settings
from failcost.workspace.folder import Workspace

NAME = "failcost"
JOB = f"{NAME}_monthly"
_MATERIALIZE_BUTTON = "__ASSET_JOB"
_LOCK_WAIT_SECONDS = 3600


def _refuse_part(run: dg.DagsterRun, assets: Sequence[dg.AssetsDefinition], job: str, job_names: set[str]) -> None:
    """A run starts from an empty warehouse, which has one writer: only every step, in one process, can work."""
    keys, steps = {key for each in assets for key in each.keys}, {each.op.name for each in assets}
    only_checks = run.asset_check_selection and not run.asset_selection
    chosen_steps = run.step_keys_to_execute or run.resolved_op_selection or steps
    if run.job_name not in job_names or only_checks or keys - (run.asset_selection or keys) or steps - {*chosen_steps}:
        raise PartialRunError(f"failcost builds all its assets together. Launch the whole job {job}. Nothing changed.")


def _wait_for_lock(stack: ExitStack, workspace: Workspace) -> None:
    """The schedule, the sensor and a person can all start a run at once."""
    for _ in range(_LOCK_WAIT_SECONDS):
        with suppress(FailcostError):
            return stack.enter_context(workspace.lock())
        time.sleep(1)


def build_definitions(
    folder: str | Path,
    options: RunOptions | None = None,
    *,
    name: str = NAME,
    key_prefix: str | None = None,
    owns_location: bool = False,
) -> dg.Definitions:
    """The assets, job, schedule, sensors and resource of a workspace.

    `name` starts the name of every op, job, schedule, sensor and resource, and `key_prefix` every asset key.
    `owns_location` says that the code location has Dagster's own logger and runs all its jobs in one process, so
    that "Materialize all" can work.
    """
    workspace, job_name = Workspace.open(folder), f"{name}_monthly"
    job_names = {job_name, _MATERIALIZE_BUTTON} if owns_location else {job_name}
    steps = [raw_inputs, dbt_models(DbtProject.prepare(workspace)), rates_and_recall, decisions, routing_study]
    steps += [alerts, restatements, report, publication, deliveries]
    assets = [place(step, name, [key_prefix] if key_prefix else []) for step in steps]

    @dg.resource
    def build(context: dg.InitResourceContext) -> Iterator[Build]:
        if context.run:
            _refuse_part(context.run, assets, job_name, job_names)
        with ExitStack() as stack:
            _wait_for_lock(stack, workspace)
            yield stack.enter_context(start_build(workspace, options or RunOptions()))

    try:
        settings = workspace.settings
    except FailcostError:
        settings = Settings()  # the definitions must load, so that a run can report the fault
    level = "DEBUG" if options and options.verbose else "WARNING"
    config = {"loggers": {"console": {"config": {"log_level": level}}}} if owns_location else None
    return dg.Definitions(
        assets=assets,
        jobs=[dg.define_asset_job(job_name, assets, config=config, executor_def=dg.in_process_executor)],
        schedules=[monthly_schedule(settings, name, job_name)],
        sensors=[
            inputs_sensor(workspace.root, settings, name, job_name),
            failure_sensor(workspace.root, settings, name, job_names),
        ],
        resources={f"{name}_build": build},
    )
