"""The workspace's own Dagster instance, which holds the history of its runs."""

import json
import re
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from failcost.workspace.folder import Workspace, write_atomically


def _write_settings(home: Path) -> Path:
    off = {"enabled": False}
    settings = {
        "telemetry": off,
        "nux": off,
        "event_log_storage": {
            "module": "dagster.core.storage.event_log",
            "class": "ConsolidatedSqliteEventLogStorage",
            "config": {"base_dir": str(home)},
        },
        # The workspace lock puts runs in order. Dagster's queue would count a killed command as running for ever.
        "run_coordinator": {"module": "dagster.core.run_coordinator", "class": "DefaultRunCoordinator"},
        # What the terminal is told can quote a conversation, so it is not captured.
        "compute_logs": {"module": "dagster.core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"},
    }
    write_atomically(home / "dagster.yaml", json.dumps(settings, ensure_ascii=False))
    return home


@contextmanager
def dagster_home(workspace: Workspace) -> Iterator[Path]:
    """Its settings hold a path, so they are written each time."""
    home = workspace.private / "dagster"
    workspace.make_private_folder()
    home.mkdir(exist_ok=True)
    if not re.search(r"[*?\[#%]", str(home)):
        yield _write_settings(home)
        return
    # Dagster reads its path as a pattern and as part of a URL. Finding no settings, it would turn telemetry on.
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder, "dagster")
        link.symlink_to(home, target_is_directory=True)
        yield _write_settings(link)


@contextmanager
def writing_quickly(home: Path) -> Iterator[None]:
    """Dagster connects anew for each of a run's hundreds of events.

    SQLite would wait for the disk each time, and rewrite its file whenever the last connection closes. This way a power
    cut can lose the last events, and cannot damage the file.
    """
    from sqlalchemy import event
    from sqlalchemy.pool import Pool

    def relax(connection: object, _: object) -> None:
        if isinstance(connection, sqlite3.Connection):
            _, _, file = connection.execute("pragma database_list").fetchone()
            if Path(file) == event_log:
                connection.execute("pragma synchronous = normal")

    event_log = home.resolve() / "event_log.db"
    with ExitStack() as stack:
        for path in home.glob("*.db"):
            stack.enter_context(closing(sqlite3.connect(path))).execute("select count(*) from sqlite_master").fetchall()
        event.listen(Pool, "connect", relax)
        stack.callback(event.remove, Pool, "connect", relax)
        yield
