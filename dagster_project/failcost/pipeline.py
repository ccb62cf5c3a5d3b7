"""Runs the monthly job in this process."""

from collections.abc import Callable
from pathlib import Path

from failcost import freshness
from failcost.workspace import Workspace, write_atomically

_INSTANCE_SETTINGS = "telemetry:\n  enabled: false\n"


def dagster_home(workspace: Workspace) -> Path:
    home = workspace.private / "dagster"
    if not (home / "dagster.yaml").exists():
        home.mkdir(parents=True, exist_ok=True)
        write_atomically(home / "dagster.yaml", _INSTANCE_SETTINGS)
    return home


def run(
    folder: str | Path = ".",
    *,
    force: bool = False,
    verbose: bool = False,
    say: Callable[[str], None] = lambda line: None,
) -> bool:
    """Bring every month up to date and publish. Returns False when there was nothing new.

    Raises FailcostError, with nothing changed, on bad input.
    """
    workspace = Workspace.open(folder)
    with workspace.lock():
        if not force and freshness.is_up_to_date(workspace):
            say("Nothing is new since the last run")
            return False
        say(f"Running {workspace.root}")
        # These take seconds to import, which a run with nothing new never pays.
        import dagster as dg

        from failcost.assets.build import RunOptions
        from failcost.definitions import JOB, build_definitions

        job = build_definitions(workspace.root, RunOptions(say, verbose)).resolve_job_def(JOB)
        logging = {"loggers": {"console": {"config": {"log_level": "DEBUG" if verbose else "CRITICAL"}}}}
        with dg.DagsterInstance.from_config(str(dagster_home(workspace))) as instance:
            result = job.execute_in_process(run_config=logging, instance=instance)
        if not result.asset_materializations_for_node("publication"):
            raise RuntimeError("the run ended without publishing")
        return True
