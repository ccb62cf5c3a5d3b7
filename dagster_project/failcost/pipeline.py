"""Runs the monthly job in this process."""

import glob
import json
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from failcost.errors import FailcostError
from failcost.orchestration.freshness import is_current
from failcost.publish.delivery.notifications import notify_of_failure, unexpected
from failcost.publish.delivery.outbox import deliver
from failcost.workspace.folder import Workspace, write_atomically


@contextmanager
def dagster_home(workspace: Workspace) -> Iterator[Path]:
    """The folder of the workspace's Dagster instance. Its settings hold a path, so they are written each time."""
    home = workspace.private / "dagster"
    home.mkdir(parents=True, exist_ok=True)
    event_log = {
        "module": "failcost.orchestration.run_history",
        "class": "PooledEventLog",
        "config": {"base_dir": str(home)},
    }
    # The workspace lock puts runs in order. Dagster's queue would count a killed command as running for ever.
    unqueued = {"module": "dagster.core.run_coordinator", "class": "DefaultRunCoordinator"}
    off = {"enabled": False}
    settings: dict[str, object] = {
        "telemetry": off,
        "nux": off,
        "event_log_storage": event_log,
        "run_coordinator": unqueued,
    }
    # Capturing the terminal would send progress and errors through a file, which a full disk loses.
    settings["compute_logs"] = {
        "module": "dagster.core.storage.noop_compute_log_manager",
        "class": "NoOpComputeLogManager",
    }
    write_atomically(home / "dagster.yaml", json.dumps(settings, ensure_ascii=False))
    if glob.escape(str(home)) == str(home):
        yield home
        return
    # Dagster reads its settings' path as a pattern. Finding no file, it would turn telemetry on.
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder, "dagster")
        link.symlink_to(home, target_is_directory=True)
        yield link


def _shortage(error: Exception, workspace: Workspace) -> str | None:
    """DuckDB, dbt, SQLite and Python each have their own error for a full disk."""
    if any(sign in str(error) for sign in ("disk I/O error", "disk is full", "No space left", "File too large")):
        return f"Could not write in {workspace.root}. Is the disk full?"
    if "Out of Memory Error" in str(error):
        return "The run needs more memory. Raise resources.memory_limit_gb in failcost.toml, or use a larger machine."
    return None


@contextmanager
def _reporting_failure(workspace: Workspace, say: Callable[[str], None]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        shortage = _shortage(error, workspace)
        cause = shortage or (str(error) if isinstance(error, FailcostError) else unexpected(type(error).__name__))
        with suppress(OSError):  # the run's own error is the one to show
            for problem in notify_of_failure(workspace, cause):
                say(f"Warning: {problem}")
        if shortage:
            raise FailcostError(shortage) from error
        raise


def run(
    folder: str | Path = ".",
    *,
    force: bool = False,
    verbose: bool = False,
    engine: str | None = None,
    spark_master: str | None = None,
    say: Callable[[str], None] = lambda line: None,
    start_helper: Callable[[], AbstractContextManager[Executor | None]] = nullcontext,
) -> bool:
    """Bring every month up to date and publish. Returns False when there was nothing new.

    `engine` and `spark_master` default to the settings. Raises FailcostError, with nothing changed, on bad input.
    """
    workspace = Workspace.open(folder)
    with workspace.lock(), _reporting_failure(workspace, say):
        if not force and is_current(workspace):
            say("Nothing is new since the last run")
            deliver(workspace, say)
            return False
        say(f"Running {workspace.root}")
        with start_helper() as helper:
            # These take seconds to import, which a run with nothing new never pays.
            import dagster as dg

            from failcost.definitions import JOB, NAME, build_definitions
            from failcost.orchestration.assets.build import RunOptions

            options = RunOptions(
                say=say,
                verbose=verbose,
                helper=helper,
                # Reading the settings here reports a fault in them before Dagster can wrap it.
                engine=engine or workspace.settings.engine,
                spark_master=spark_master,
                force=force,
            )
            job = build_definitions(workspace.root, options).resolve_job_def(JOB)
            logging = {"loggers": {"console": {"config": {"log_level": "DEBUG" if verbose else "CRITICAL"}}}}
            with dagster_home(workspace) as home, dg.DagsterInstance.from_config(str(home)) as instance:
                result = job.execute_in_process(run_config=logging, instance=instance)
        if not result.asset_materializations_for_node(f"{NAME}_publication"):
            raise RuntimeError("the run ended without publishing")
        return True
