"""Tells each target, once, of each alert and each failed run."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from failcost.errors import FailcostError
from failcost.publish.delivery.ledger import DeliveryError, FailedRun, Ledger, open_ledger, read_ledger, save_ledger
from failcost.publish.delivery.messages import Message, send
from failcost.settings.delivery import Secret
from failcost.text.formatting import plural
from failcost.workspace.folder import Workspace
from failcost.workspace.published import open_publication, rows

_SEVERITIES = ("info", "warning", "error")
_ALERTS_IN_A_MESSAGE = 20
_FAILED_RUNS_KEPT = 20
RETRY = "The next run will try again."


def _identity(alert: Any) -> str:
    """Not the message, whose figures move from run to run."""
    return json.dumps([alert.month, alert.code, alert.subject, alert.severity], default=str)


def _alerts_message(workspace: Workspace, alerts: list[Any]) -> Message:
    lines = [
        f"{alert.severity} {alert.code}{f' ({alert.month:%B %Y})' if alert.month else ''}: {alert.message}"
        for alert in alerts
    ]
    if url := workspace.settings.notifications.report_url:
        lines.append(f"Report: {url}")
    title = f"failcost, {workspace.root.name}: {plural(len(alerts), 'new alert')}"
    return Message(title, "\n\n".join(lines), alerts[0].severity.replace("error", "failure"))


def _send_failed_runs(workspace: Workspace, ledger: Ledger, target: Secret) -> None:
    for run in ledger.failed_runs:
        if target not in run.sent_to:
            outcome = "A later run has succeeded." if run.over else "The last publication stands."
            body = f"A run failed at {run.at} UTC. {outcome}\n\n{run.cause}"
            send(target, Message(f"failcost, {workspace.root.name}: a run failed", body, "failure"))
            run.sent_to.add(target)


def _send_alerts(workspace: Workspace, ledger: Ledger, target: Secret, alerts: list[Any]) -> int:
    sent = ledger.sent.setdefault(target, set())
    new = [alert for alert in alerts if _identity(alert) not in sent]
    for start in range(0, len(new), _ALERTS_IN_A_MESSAGE):
        batch = new[start : start + _ALERTS_IN_A_MESSAGE]
        send(target, _alerts_message(workspace, batch))
        sent.update(map(_identity, batch))
        save_ledger(workspace, ledger)
    return len(new)


def notify_of_publication(workspace: Workspace, ledger: Ledger) -> Iterator[tuple[bool, str]]:
    """For each target that was owed something: whether it arrived, and a line that says so."""
    settings = ledger.notifications = workspace.settings.notifications
    for run in ledger.failed_runs:
        run.over = True
    if settings.urls:
        with open_publication(workspace) as connection:
            alerts = rows(connection, "from alerts order by severity != 'error', severity = 'info', month desc, code")
        alerts = [each for each in alerts if each.severity in _SEVERITIES[_SEVERITIES.index(settings.min_severity) :]]
    for target in settings.urls:
        try:
            _send_failed_runs(workspace, ledger, target)
            if count := _send_alerts(workspace, ledger, target, alerts):
                yield True, f"Sent {plural(count, 'alert')} to {target}"
        except DeliveryError as error:
            yield False, f"Could not notify {target}: {error}. {RETRY}"
    ledger.failed_runs = [run for run in ledger.failed_runs if not run.sent_to.issuperset(settings.urls)]


def notify_of_failure(workspace: Workspace, cause: str) -> list[str]:
    """Once for each cause, until a run succeeds. Returns what could not be delivered."""
    settings = read_ledger(workspace).notifications
    with suppress(FailcostError):
        settings = workspace.settings.notifications
    if not settings.urls:
        return []
    problems = []
    with open_ledger(workspace) as ledger:
        ledger.notifications = settings
        if not any(run.cause == cause and not run.over for run in ledger.failed_runs):
            new = FailedRun(cause=cause, at=f"{datetime.now(UTC):%Y-%m-%d %H:%M}")
            ledger.failed_runs = [*ledger.failed_runs, new][-_FAILED_RUNS_KEPT:]
        for target in settings.urls:
            try:
                _send_failed_runs(workspace, ledger, target)
            except DeliveryError as error:
                problems.append(f"Could not tell {target} of the failure: {error}. {RETRY}")
        ledger.owed |= bool(problems)
    return problems
