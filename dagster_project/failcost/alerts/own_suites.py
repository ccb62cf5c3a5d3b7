"""Runs the user's own suites on the published tables, and words what fails as alerts."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from datetime import datetime

import pandas as pd

from failcost.alerts.results import Findings, describe_values
from failcost.alerts.rules import Alert, Severity
from failcost.alerts.running import Json, crash, run_suites
from failcost.alerts.suite_files import OwnSuite, SuiteError
from failcost.text.formatting import plural, some_of

_SEVERITIES: dict[str, Severity] = {"critical": "error", "warning": "warning", "info": "info"}
_COLUMN_ARGUMENTS = ("column", "column_A", "column_B")
_ROWS_NAMED = 10


def _as_time(bound: object) -> object:
    """Great Expectations reads "2026-06-01" as a date, which pandas will not compare with a column of times."""
    try:
        return datetime.fromisoformat(bound) if isinstance(bound, str) else bound
    except ValueError:
        return bound


def _configuration(suite: OwnSuite, rows: pd.DataFrame) -> Json:
    expectations = []
    for number, each in enumerate(suite.expectations, 1):
        # The rows that fail are needed whatever format the suite asks for.
        kwargs = {name: value for name, value in each["kwargs"].items() if name != "result_format"}
        if kwargs.get("column") in list(rows.select_dtypes("datetime")):
            kwargs |= {name: _as_time(kwargs[name]) for name in ("min_value", "max_value") if name in kwargs}
        meta = {"code": suite.code, "number": number}
        expectations.append({**{name: each[name] for name in each if name != "id"}, "kwargs": kwargs, "meta": meta})
    return {"name": suite.file, "expectations": expectations}


def _rule_in_words(written: Json) -> str:
    arguments = ", ".join(f"{name} = {value}" for name, value in written["kwargs"].items() if value is not None)
    return str(written.get("description") or f"{written['type']} ({arguments})").rstrip(".")


def _shown(value: object) -> str:
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d}"
    return (
        "NULL"
        if value is None or value is pd.NA or value != value
        else f"{value:,.6g}"
        if isinstance(value, float)
        else str(value)
    )


def _alerts(suite: OwnSuite, number: int, result: Json, rows: pd.DataFrame) -> Iterator[Alert]:
    written = suite.expectations[number - 1]
    columns = [written["kwargs"][name] for name in _COLUMN_ARGUMENTS if name in written["kwargs"]]
    subject, start = f"{number}: {' '.join(columns) or suite.table.name}", f"Not met: {_rule_in_words(written)}."
    failed = rows.loc[[index for index in result.get("unexpected_index_list") or [] if isinstance(index, int)]]
    if failed.empty:
        yield Alert(None, subject, f"{start} It found {_shown(result.get('observed_value'))} ({suite.file}).")
        return
    keys = [column.name for column in suite.table.key if column.name not in ("month", "published_at", *columns)]
    months = failed["month"] if "month" in failed else pd.Series(pd.NaT, failed.index)
    for month, own in failed.groupby(months, dropna=False):
        named = [" ".join(map(_shown, row)) for row in own[[*keys, *columns]].astype(object).to_numpy()]
        examples = f": {some_of(named, _ROWS_NAMED)}" if keys or columns else ""
        yield Alert(month, subject, f"{start} It fails on {plural(len(own), 'row')}{examples} ({suite.file}).")


def validate_own(
    suites: Sequence[OwnSuite], table: Callable[[str], pd.DataFrame], findings: Findings, helper: Executor | None = None
) -> None:
    """Adds to `findings`. A suite that cannot be run is refused: passing it would hide what it was meant to catch."""
    frames = [table(suite.table.name) for suite in suites]
    results = run_suites(list(zip(map(_configuration, suites, frames), frames, strict=True)), helper)
    for suite, rows, result in zip(suites, frames, results, strict=True):
        if "refusal" in result:
            raise SuiteError(suite.file, f"Great Expectations cannot read this suite: {result['refusal']}")
        findings.suite_results.append(result)
        measured = findings.measured.setdefault(suite.code, {})
        for outcome in sorted(result["results"], key=lambda each: each["expectation_config"]["meta"]["number"]):
            number, found = outcome["expectation_config"]["meta"]["number"], outcome["result"]
            if problem := crash(outcome):
                raise SuiteError(suite.file, f"expectation {number} cannot be run on {suite.table.name}: {problem}")
            column = suite.expectations[number - 1]["kwargs"].get("column")
            measured[f"{number}: {column or suite.table.name}"] = (
                _shown(found["observed_value"])
                if "observed_value" in found
                else describe_values(rows[column])
                if column
                else f"{found.get('unexpected_count', 0):,} of {plural(len(rows), 'row')} unexpected"
            )
            for alert in () if outcome["success"] else _alerts(suite, number, found, rows):
                findings.add(suite.code, _SEVERITIES[outcome["expectation_config"].get("severity", "critical")], alert)
