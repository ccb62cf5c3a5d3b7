"""Runs the rules as Great Expectations suites, and turns what was unexpected into alerts."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from failcost.quality import audit, labels, money, routing, surfaces
from failcost.quality.rules import Facts, Measure, Rule

RULES: tuple[Rule, ...] = (*audit.RULES, *labels.RULES, *surfaces.RULES, *money.RULES, *routing.RULES)

_ALERT_TYPES = {"month": "datetime64[us]", "code": "str", "subject": "str", "severity": "str", "message": "str"}


@dataclass(frozen=True)
class Validation:
    alerts: pd.DataFrame
    suite_results: list[Any]


def _values(measures: dict[Rule, Measure]) -> pd.DataFrame:
    """One column per rule, padded with the nulls that expectations skip."""
    for rule, measure in measures.items():
        if measure.rows["value"].isna().any():
            raise RuntimeError(f"{rule.code} measured a null, which its expectation would pass in silence")
    return pd.DataFrame({rule.code: pd.Series(m.rows["value"].to_numpy(float)) for rule, m in measures.items()})


def _alerts(rule: Rule, measure: Measure, result: Any) -> list[tuple[Any, ...]]:
    if "unexpected_index_list" not in result.result and not result.success:
        raise RuntimeError(f"the expectation behind {rule.code} crashed: {result.exception_info}")
    rows = measure.rows.iloc[result.result.get("unexpected_index_list") or []]
    return [
        (
            row.month,
            rule.code,
            getattr(row, "subject", rule.suite),
            getattr(row, "severity", rule.severity),
            measure.message(row),
        )
        for row in rows.itertuples()
    ]


def validate(facts: Facts, rules: Sequence[Rule] = RULES) -> Validation:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    source = context.data_sources.add_pandas("failcost")
    alerts, results = [], []
    for name in dict.fromkeys(rule.suite for rule in rules):
        measures = {rule: rule.measure(facts) for rule in rules if rule.suite == name}
        expectations = [
            gx.expectations.ExpectColumnValuesToBeBetween(
                column=rule.code, min_value=measure.at_least, max_value=measure.at_most, notes=rule.description
            )
            for rule, measure in measures.items()
        ]
        definition = source.add_dataframe_asset(name).add_batch_definition_whole_dataframe(name)
        batch = definition.get_batch({"dataframe": _values(measures)})
        outcome = batch.validate(gx.ExpectationSuite(name, expectations), result_format="COMPLETE")
        by_code = {result.expectation_config.kwargs["column"]: result for result in outcome.results}
        for rule, measure in measures.items():
            alerts += _alerts(rule, measure, by_code[rule.code])
        results.append(outcome)
    return Validation(pd.DataFrame(alerts, columns=list(_ALERT_TYPES)).astype(_ALERT_TYPES), results)
