"""Gathers the built-in rules into one suite for each table, and turns the rows that fail into alerts."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Executor

import pandas as pd

from failcost.alerts import audit, judges, labels, money, surfaces
from failcost.alerts.results import Findings, describe_values
from failcost.alerts.rules import Expectation, Facts, Rule
from failcost.alerts.running import Json, crash, run_suites

MONTHLY_RULES: tuple[Rule, ...] = (*audit.RULES, *labels.RULES, *surfaces.RULES, *judges.RULES, *money.RULES)


def _judged(expectation: Expectation, rows: pd.DataFrame) -> pd.Series:
    for condition in expectation.conditions:
        rows = rows[condition.holds(rows).fillna(False)]
    return rows[expectation.column]


def _suite(table: str, members: Sequence[tuple[Rule, Expectation]]) -> Json:
    expectations = [
        expectation.configuration() | {"notes": rule.description, "meta": {"code": rule.code, "number": number}}
        for number, (rule, expectation) in enumerate(members)
    ]
    return {"name": table, "expectations": expectations}


def validate(facts: Facts, rules: Sequence[Rule], helper: Executor | None = None) -> Findings:
    findings, by_table = Findings(), defaultdict(list)
    for rule in rules:
        for expectation in rule.expectations(facts):
            values = _judged(expectation, facts.table(expectation.table))
            measured = findings.measured.setdefault(rule.code, {})
            measured[f"{expectation.table}.{expectation.column}"] = describe_values(values)
            if values.isna().any() and not expectation.type.endswith("not_be_null"):
                raise RuntimeError(f"{rule.code} judges a null, which its expectation would pass in silence")
            by_table[expectation.table].append((rule, expectation))
    tables = [table for table in by_table if len(facts.table(table))]
    findings.suite_results = run_suites([(_suite(t, by_table[t]), facts.table(t)) for t in tables], helper)
    for table, result in zip(tables, findings.suite_results, strict=True):
        if "refusal" in result:
            raise RuntimeError(f"the suite of {table} is malformed: {result['refusal']}")
        for outcome in sorted(result["results"], key=lambda each: each["expectation_config"]["meta"]["number"]):
            rule, expectation = by_table[table][outcome["expectation_config"]["meta"]["number"]]
            if problem := crash(outcome):
                raise RuntimeError(f"the expectation behind {rule.code} crashed: {problem}")
            if unexpected := outcome["result"].get("unexpected_index_list"):
                for alert in expectation.wording(facts.table(table).loc[unexpected]):
                    findings.add(rule.code, rule.severity, alert)
    return findings
