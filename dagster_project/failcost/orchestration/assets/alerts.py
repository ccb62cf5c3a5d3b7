"""The alerts table, with one asset check for each alert code."""

import json
from functools import cache

import dagster as dg
import pandas as pd

from failcost.alerts.rules import Facts
from failcost.alerts.suites import validate
from failcost.orchestration.assets.build import BuildParam, Results
from failcost.orchestration.rules import RULES
from failcost.publish.tables import TABLES
from failcost.sampling.records import recorded_draws
from failcost.workspace.published import staged, validations_path

_MESSAGES_SHOWN = 20


def _check(code: str, raised: pd.DataFrame) -> dg.AssetCheckResult:
    is_error = (raised["severity"] == "error").any()
    return dg.AssetCheckResult(
        check_name=code,
        passed=bool((raised["severity"] == "info").all()),
        severity=dg.AssetCheckSeverity.ERROR if is_error else dg.AssetCheckSeverity.WARN,
        metadata={
            "months": ", ".join(raised["month"].dropna().dt.strftime("%Y-%m").unique()),
            "messages": "\n".join(raised["message"].tail(_MESSAGES_SHOWN)),
        },
    )


@dg.asset(
    deps=["label_issues", "audit_checks", *(name for name in TABLES if name not in ("alerts", "restatements"))],
    check_specs=[dg.AssetCheckSpec(rule.code, asset="alerts", description=rule.description) for rule in RULES],
    description=TABLES["alerts"].comment,
    group_name="publication",
)
def alerts(build: BuildParam) -> Results:
    build.options.say("Checking the evidence")
    facts = Facts(cache(build.warehouse.read), build.workspace.settings, build.today, recorded_draws(build.workspace))
    validation = validate(facts, RULES, helper=build.options.helper)
    raised = validation.alerts
    staged(build.workspace, validations_path).write_text(json.dumps(validation.suite_results), encoding="utf-8")
    yield build.write("alerts", raised)
    yield from (_check(rule.code, raised[raised["code"] == rule.code]) for rule in RULES)
