"""Gathers the rules into suites, and turns what was unexpected into alerts."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import pandas as pd

from failcost.alerts import audit, labels, money, surfaces
from failcost.alerts.expectations import Bounded, run_suites
from failcost.alerts.rules import Facts, Measure, Rule

MONTHLY_RULES: tuple[Rule, ...] = (*audit.RULES, *labels.RULES, *surfaces.RULES, *money.RULES)

_ALERT_TYPES = {"month": "datetime64[us]", "code": "str", "subject": "str", "severity": "str", "message": "str"}


@dataclass(frozen=True)
class Validation:
    alerts: pd.DataFrame
    suite_results: list[dict[str, Any]]


def _bounded(rule: Rule, measure: Measure) -> Bounded:
    if measure.rows["value"].isna().any():
        raise RuntimeError(f"{rule.code} measured a null, which its expectation would pass in silence")
    values = measure.rows["value"].astype(float).tolist()
    return Bounded(rule.code, values, measure.at_least, measure.at_most, rule.description)


def _alerts(rule: Rule, measure: Measure, outcome: dict[str, Any]) -> Iterator[tuple[Any, ...]]:
    unexpected = outcome["result"].get("unexpected_index_list") or []
    if not unexpected and not outcome["success"]:
        raise RuntimeError(f"the expectation behind {rule.code} crashed: {outcome['exception_info']}")
    for row in measure.rows.iloc[unexpected].itertuples():
        subject, severity = getattr(row, "subject", rule.suite), getattr(row, "severity", rule.severity)
        yield row.month, rule.code, subject, severity, measure.message(row)


def validate(facts: Facts, rules: Sequence[Rule], helper: Executor | None = None) -> Validation:
    """`helper` runs the suites when it has Great Expectations loaded already."""
    measures = {rule: rule.measure(facts) for rule in rules}
    suites: dict[str, list[Bounded]] = {}
    for rule, measure in measures.items():
        suites.setdefault(rule.suite, []).append(_bounded(rule, measure))
    results = helper.submit(run_suites, suites).result() if helper else run_suites(suites)
    outcomes = {each["expectation_config"]["kwargs"]["column"]: each for suite in results for each in suite["results"]}
    alerts = [alert for rule, measure in measures.items() for alert in _alerts(rule, measure, outcomes[rule.code])]
    return Validation(pd.DataFrame(alerts, columns=list(_ALERT_TYPES)).astype(_ALERT_TYPES), results)
