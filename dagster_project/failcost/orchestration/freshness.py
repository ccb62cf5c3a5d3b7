"""Whether a run would publish the same as the last one did, so that it can be skipped."""

import hashlib
import json
from datetime import date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from failcost.inputs.files import all_options, configured_files, files_under
from failcost.workspace.bundled import code_digest
from failcost.workspace.folder import Workspace, write_atomically
from failcost.workspace.published import report_path


def today(workspace: Workspace) -> date:
    return datetime.now(ZoneInfo(workspace.settings.time_zone)).date()


def files_state(paths: list[Path]) -> str:
    files = sorted(path for path in paths if path.is_file())
    states = [(str(path), (s := path.stat()).st_size, s.st_mtime_ns, s.st_ctime_ns) for path in files]
    return hashlib.sha256(repr(states).encode()).hexdigest()


def input_files(workspace: Workspace) -> list[Path]:
    return [*files_under(workspace.inputs), *configured_files(workspace), workspace.settings_file]


def has_remote_sources(workspace: Workspace) -> bool:
    return any(options.is_remote for options in all_options(workspace))


def inputs_state(workspace: Workspace) -> str:
    """A digest of everything that the inputs are landed from, failcost's own code included."""
    return code_digest() + files_state([*input_files(workspace), *workspace.private.glob("draws/*.json")])


def suites_state(workspace: Workspace) -> str:
    return files_state(files_under(workspace.suites))


def outputs_state(workspace: Workspace) -> str:
    published = [workspace.publication, Path(f"{workspace.publication}.wal")]
    return files_state([*published, workspace.catalog, *workspace.landed.glob("*/*")])


def mark_published(workspace: Workspace, inputs: str, day: date, suites: str, last_month: date | None) -> None:
    """`inputs` and `suites` are the states from which the run worked, so an edit made during it is not missed."""
    # Alerts depend on the date until the last month's grace period is over.
    grace = timedelta(days=32 + workspace.settings.thresholds.audit_grace_days)
    only_on = day.isoformat() if last_month and day <= last_month + grace else None
    mark = {"inputs": inputs + suites, "outputs": outputs_state(workspace), "only_on": only_on}
    write_atomically(workspace.published_mark, json.dumps(mark))


def is_current(workspace: Workspace) -> bool:
    """Whether a run would change nothing.

    Never with a database or a URL among the sources: only fetching tells whether it changed.
    """
    path = workspace.published_mark
    if not (path.exists() and report_path(workspace).exists()) or has_remote_sources(workspace):
        return False
    try:
        mark = json.loads(path.read_bytes())
    except ValueError:
        return False
    same = mark["inputs"] == inputs_state(workspace) + suites_state(workspace) and mark["outputs"] == outputs_state(
        workspace
    )
    return same and mark["only_on"] in (None, today(workspace).isoformat())
