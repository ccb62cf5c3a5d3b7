"""The record of what has been delivered. It names environment variables and never holds their values."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from failcost.settings.delivery import Notifications
from failcost.workspace.folder import Workspace, write_atomically


class DeliveryError(Exception):
    """Why a delivery failed, in words that hold no secret."""


class FailedRun(BaseModel):
    cause: str
    at: str
    sent_to: set[str] = set()
    over: bool = False


class Ledger(BaseModel):
    mirrored: str | None = None
    sent: dict[str, set[str]] = {}  # alerts, by target
    failed_runs: list[FailedRun] = []
    notifications: Notifications = Notifications()  # for a run that fails because its settings cannot be read
    owed: bool = False


def read_ledger(workspace: Workspace) -> Ledger:
    """A damaged record is started again: an alert sent twice does less harm than one never sent."""
    try:
        return Ledger.model_validate_json((workspace.private / "delivered.json").read_bytes())
    except (FileNotFoundError, ValidationError):
        return Ledger()


def save_ledger(workspace: Workspace, ledger: Ledger) -> None:
    if ledger != read_ledger(workspace):
        write_atomically(workspace.private / "delivered.json", ledger.model_dump_json())


@contextmanager
def open_ledger(workspace: Workspace) -> Iterator[Ledger]:
    """It has its own lock, because the daemon reports a failed run while the next may hold the workspace."""
    with FileLock(workspace.private / "delivery.lock"):
        ledger = read_ledger(workspace)
        try:
            yield ledger
        finally:
            save_ledger(workspace, ledger)
