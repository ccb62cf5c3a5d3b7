"""When Dagster's daemon starts a run, and what it does when one fails."""

import os
import time
from pathlib import Path

import dagster as dg

from failcost.errors import FailcostError, InputError
from failcost.orchestration import freshness
from failcost.orchestration.deployment import NOTIFIES
from failcost.orchestration.failures import unexpected
from failcost.orchestration.freshness import is_current
from failcost.orchestration.stamps import digest
from failcost.publish.delivery.ledger import read_ledger
from failcost.publish.delivery.notifications import notify_of_failure
from failcost.settings import Settings
from failcost.workspace.folder import Workspace

SERVED_SINCE = "FAILCOST_SERVED_SINCE"
_RETRY_SECONDS = 3600


def monthly_schedule(settings: Settings, name: str, job_name: str) -> dg.ScheduleDefinition:
    try:
        return dg.ScheduleDefinition(
            name=f"{name}_each_month",
            job_name=job_name,
            cron_schedule=settings.service.schedule,
            execution_timezone=settings.time_zone,
            default_status=dg.DefaultScheduleStatus.RUNNING,
        )
    except dg.DagsterInvalidDefinitionError:
        raise InputError("failcost.toml", "service.schedule: this is not a cron line such as '0 6 1 * *'") from None


def _due(workspace: Workspace) -> tuple[str, str] | None:
    """The state of the inputs, and the period within which they are tried only once. None when nothing is due."""
    try:
        owed = read_ledger(workspace).owed
        if is_current(workspace) and not owed:
            return None
        period = str(int(time.time() // _RETRY_SECONDS) if owed else freshness.today(workspace))
        return digest(freshness.inputs_state(workspace), freshness.suites_state(workspace)), period
    except FailcostError as error:
        # The run will meet the same error, and report it.
        return digest(str(error)), "once"


def inputs_sensor(root: Path, settings: Settings, name: str, job_name: str) -> dg.SensorDefinition:
    @dg.sensor(
        name=f"{name}_inputs_changed",
        job_name=job_name,
        minimum_interval_seconds=settings.service.poll_seconds,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def inputs_changed(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Runs the job when labels, logs or settings have changed and then held still."""
        if (due := _due(Workspace(root))) is None:
            return dg.SkipReason("Nothing is new.")
        state, period = due
        if context.cursor != state:
            context.update_cursor(state)
            return dg.SkipReason("The inputs changed. Waiting one tick, in case a file is still being written.")
        # Dagster never repeats a run key, so a failing input cannot loop. A restart of `serve` tries again.
        return dg.RunRequest(run_key=f"{period}-{state[:16]}{os.environ.get(SERVED_SINCE, '')}")

    return inputs_changed


def _cause(context: dg.RunFailureSensorContext, name: str) -> str | None:
    """None for another job's run, and for a refusal that only the person who asked needs to see."""
    for event in context.get_step_failure_events():
        failure = getattr(event.event_specific_data, "user_failure_data", None)
        if failure and NOTIFIES in failure.metadata:
            return failure.description if failure.metadata[NOTIFIES].value == name else None
    return unexpected("a fault outside its steps") if context.dagster_run.job_name == f"{name}_monthly" else None


def failure_sensor(root: Path, settings: Settings, name: str) -> dg.SensorDefinition:
    @dg.run_failure_sensor(
        name=f"{name}_run_failed",
        minimum_interval_seconds=settings.service.poll_seconds,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def run_failed(context: dg.RunFailureSensorContext) -> None:
        """Tells the notification targets, once for each cause."""
        if cause := _cause(context, name):
            for problem in notify_of_failure(Workspace(root), cause):
                context.log.warning(problem)

    return run_failed
