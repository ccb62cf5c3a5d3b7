"""The alerts table, with one asset check for each alert code and for each of the user's own suites."""

import json

import dagster as dg
import pandas as pd

from failcost.alerts.own_suites import validate_own
from failcost.alerts.results import Findings
from failcost.alerts.rules import Facts
from failcost.alerts.suite_files import own_suites, suite_code
from failcost.alerts.suites import validate
from failcost.inputs.files import files_under
from failcost.orchestration import freshness
from failcost.orchestration.assets.restatements import publication_time
from failcost.orchestration.rules import RULES, TABLES_QUOTED
from failcost.orchestration.stamps import digest
from failcost.orchestration.steps import Check, Checked, Results, Step, StepRun, published_table
from failcost.publish.database import as_published
from failcost.publish.tables import TABLES
from failcost.workspace.folder import Workspace
from failcost.workspace.published import staged, validations_path

_MESSAGES_SHOWN = 20


def _checked(code: str, findings: Findings, alerts: pd.DataFrame) -> Checked:
    raised, metadata = alerts[alerts["code"] == code], dict(findings.measured[code])
    if len(raised):
        metadata["months"] = ", ".join(raised["month"].dropna().dt.strftime("%Y-%m").unique())
        metadata["messages"] = "\n".join(raised["message"].tail(_MESSAGES_SHOWN))
    severity = dg.AssetCheckSeverity.ERROR if (raised["severity"] == "error").any() else dg.AssetCheckSeverity.WARN
    return Checked("alerts", code, bool((raised["severity"] == "info").all()), metadata, severity=severity)


def _validate(run: StepRun) -> Results:
    run.say("Checking the evidence")
    workspace, helper = run.build.workspace, run.build.terminal.helpers.suites
    state = freshness.suites_state(workspace)
    today, suites = freshness.today(workspace), own_suites(workspace, TABLES)
    findings = validate(Facts(run.read, workspace.settings, today), RULES, helper)
    if suites:
        run.build.warehouse.write("alerts", findings.alerts)  # a suite on this table sees the built-in alerts
        now = publication_time(run)
        validate_own(
            suites, lambda name: run.connection.execute(as_published(TABLES[name], now)).df(), findings, helper
        )
    staged(workspace, validations_path).write_text(json.dumps(findings.suite_results), encoding="utf-8")
    run.build.save(run.build.draft.model_copy(update={"alerts_of": (today, state)}))
    alerts = findings.alerts
    yield run.write("alerts", alerts, digest(today, suites))
    yield from (_checked(code, findings, alerts) for code in findings.measured)


def step(workspace: Workspace) -> Step:
    # A suite of the user's may be added at any time, on any published table.
    parents = {*TABLES, *TABLES_QUOTED, *(table for rule in RULES for table in rule.tables)} - {"alerts"}
    own = {suite_code(path): f"Your suite {path.name}." for path in files_under(workspace.suites)}
    checks = {rule.code: rule.description for rule in RULES} | own
    asset = published_table("alerts", sorted(parents), "publication", ["greatexpectations"])
    return Step("alerts", [asset], _validate, [Check("alerts", code, text) for code, text in checks.items()])
