"""Runs the monthly job in this process."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, Literal

from failcost.orchestration.failures import cause_to_store, explained
from failcost.orchestration.freshness import is_current
from failcost.orchestration.helpers import Helpers
from failcost.orchestration.instance import dagster_home, writing_quickly
from failcost.publish.delivery.notifications import notify_of_failure
from failcost.publish.delivery.outbox import deliver
from failcost.workspace.folder import Workspace


@contextmanager
def _reporting_failure(workspace: Workspace, say: Callable[[str], None]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        in_words = explained(error, workspace)
        with suppress(OSError):  # the run's own error is the one to show
            for problem in notify_of_failure(workspace, cause_to_store(in_words)):
                say(f"Warning: {problem}")
        if in_words is error:
            raise
        raise in_words from error


def _execute(workspace: Workspace, options: dict[str, Any], say: Callable[[str], None], helpers: Helpers) -> None:
    from failcost.orchestration.dbt_project import load_dbt

    if helpers.dbt:
        helpers.dbt.submit(load_dbt, workspace.root)
    # These take seconds to import, which a run with nothing new never pays.
    import dagster as dg

    from failcost.orchestration.build import Terminal
    from failcost.orchestration.deployment import Deployment
    from failcost.orchestration.graph import workspace_definitions

    helpers.load_suites()
    deployment, terminal = Deployment(), Terminal(say, helpers)
    job = workspace_definitions(workspace.root, deployment, terminal).resolve_job_def(deployment.job)
    run_config = {
        "loggers": {"console": {"config": {"log_level": "DEBUG" if options["verbose"] else "CRITICAL"}}},
        "resources": {deployment.resource_key: {"config": {k: v for k, v in options.items() if v is not None}}},
    }
    with (
        dagster_home(workspace) as home,
        dg.DagsterInstance.from_config(str(home)) as instance,
        writing_quickly(home),
        suppress(dg.Failure),
    ):
        result = job.execute_in_process(run_config=run_config, instance=instance)
    if terminal.failure:
        raise terminal.failure
    if not result.asset_materializations_for_node(f"{deployment.name}_publication"):
        raise RuntimeError("the run ended without publishing")


def run(
    folder: str | Path = ".",
    *,
    force: bool = False,
    verbose: bool = False,
    engine: str | None = None,
    spark_master: str | None = None,
    missing_rows: Literal["keep", "withdraw"] | None = None,
    undo: int | None = None,
    forget_month: str | None = None,
    forget_file: str | None = None,
    say: Callable[[str], None] = lambda line: None,
    start_helpers: Callable[[], AbstractContextManager[Helpers]] | None = None,
) -> bool:
    """Bring every month up to date and publish. Returns False when there was nothing new.

    `engine` and `spark_master` default to the settings. `missing_rows` answers what the run would ask about rows that
    a file no longer holds. Raises FailcostError, with nothing changed, on bad input or an open question.
    """
    workspace = Workspace.open(folder)
    actions = {"undo": undo, "forget_month": forget_month, "forget_file": forget_file}
    with workspace.lock(), _reporting_failure(workspace, say):
        if not force and all(each is None for each in actions.values()) and is_current(workspace):
            say("Nothing is new since the last run")
            deliver(workspace, say)
            return False
        say(f"Running {workspace.root}")
        options = {"force": force, "verbose": verbose, "spark_master": spark_master, "missing_rows": missing_rows}
        with start_helpers() if start_helpers else nullcontext(Helpers()) as helpers:
            _execute(workspace, {**options, **actions, "engine": engine or workspace.settings.engine}, say, helpers)
        return True
