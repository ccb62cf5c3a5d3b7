"""`failcost serve`."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import click

from failcost.cli.options import say, workspace_argument
from failcost.errors import FailcostError

_LOOPBACK = "127.0.0.1"
_LAST_RUN_SECONDS = 60


def _refuse_a_busy_port(port: int) -> None:
    try:
        socket.create_server((_LOOPBACK, port)).close()
    except OSError as error:
        raise FailcostError(f"Port {port} cannot be used ({os.strerror(error.errno or 0)}). Try --port.") from None


def _end_group(leader: int) -> None:
    """Dagster leaves a run in progress behind. Killing one that is slow to end loses no data."""
    with suppress(ProcessLookupError, PermissionError):
        for waited in range(_LAST_RUN_SECONDS):
            os.killpg(leader, 0)
            if waited == 3:
                say(f"Waiting up to {_LAST_RUN_SECONDS} seconds for the run in progress")
            time.sleep(1)
        os.killpg(leader, signal.SIGKILL)


def _supervise(command: list[str], home: Path) -> bool:
    """Run Dagster until a signal stops it. Returns False if it stopped by itself."""
    asked: list[int] = []
    # Set before Dagster starts: in a background job it would inherit an ignored SIGINT, and then ignore SIGTERM too.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: asked.append(received))
    environment = os.environ | {"DAGSTER_HOME": str(home), "PYTHONWARNINGS": "ignore"}
    # In a session of its own, it hears one request to stop and ends its processes in order.
    with subprocess.Popen(command, cwd=home, env=environment, start_new_session=True) as dagster:
        while not asked and dagster.poll() is None:
            time.sleep(0.1)
        dagster.terminate()
    _end_group(dagster.pid)
    return bool(asked)


@click.command()
@workspace_argument
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
@click.option("--verbose", is_flag=True, help="Show Dagster's logs.")
def serve(folder: Path, port: int, verbose: bool) -> None:
    """Run Dagster's UI and daemon until stopped. The UI listens on this machine only."""
    from filelock import FileLock, Timeout

    from failcost.orchestration.automation import SERVED_SINCE, monthly_schedule
    from failcost.orchestration.instance import dagster_home
    from failcost.workspace.folder import Workspace, write_atomically

    workspace = Workspace.open(folder)
    monthly_schedule(workspace.settings, "check", "check")
    home = click.get_current_context().with_resource(dagster_home(workspace))
    try:
        with FileLock(home / "serve.lock", blocking=False):
            _refuse_a_busy_port(port)
            location = {"python_module": {"module_name": "failcost.cli.code_location", "location_name": "failcost"}}
            write_atomically(home / "workspace.yaml", json.dumps({"load_from": [location]}))
            level = "info" if verbose else "warning"
            os.environ |= {"FAILCOST_WORKSPACE": str(workspace.root), "FAILCOST_VERBOSE": "1" * verbose}
            os.environ |= {SERVED_SINCE: str(int(time.time())), "DAGSTER_DISABLE_TELEMETRY": "1"}
            command = [sys.executable, "-m", "dagster", "dev", "--host", _LOOPBACK, "--port", str(port)]
            say(f"Starting Dagster at http://{_LOOPBACK}:{port} for {workspace.root}. Ctrl-C stops it.")
            if not _supervise([*command, "--log-level", level, "--code-server-log-level", level], home):
                raise FailcostError("Dagster stopped by itself. Its messages are above.")
    except Timeout:
        raise FailcostError(f"{workspace.root} is already being served.") from None
    say("Stopped")
