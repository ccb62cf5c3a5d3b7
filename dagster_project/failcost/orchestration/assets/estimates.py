"""The estimates: rates and recall, then the lists, the trends and the plan.

They are one step because every table comes from the same fit to the marts.
"""

from collections.abc import Callable

import pandas as pd

from failcost.estimates import agreement, lists, plan, rates, recall, trends, weights
from failcost.estimates.estimates import Estimates
from failcost.estimates.study import Study
from failcost.orchestration.assets import frames
from failcost.orchestration.steps import Asset, Results, Step, StepRun, published_table
from failcost.sampling.frames import sample_rate

STUDY_MARTS = ("traffic_counts", "pool_counts", "reads", "read_modes", "mode_months", *frames.TABLES)
_KINDS = ("pandas", "scipy")

# Each table's group, its function, and the tables that the function takes after the estimates.
_TABLES: dict[str, tuple[str, Callable[..., pd.DataFrame], list[str]]] = {
    "sample_checks": ("estimates", weights.sample_checks, []),
    "sample_issues": ("estimates", weights.sample_issues, []),
    "strata": ("estimates", weights.strata, []),
    "mode_cases": ("estimates", weights.mode_cases, []),
    "reviewer_agreement": ("estimates", agreement.reviewer_agreement, ["int_second_reads"]),
    "design_weights": ("estimates", weights.design_weights, []),
    "monthly_summary": ("estimates", rates.monthly_summary, []),
    "mode_projection": ("estimates", rates.mode_projection, []),
    "mode_rates": ("estimates", rates.mode_rates, []),
    "surface_recall": ("estimates", recall.surface_recall, ["surface_counts"]),
    "mode_recall": ("estimates", recall.mode_recall, ["surface_recall"]),
    "cost_ranking": ("decisions", lists.cost_ranking, ["mode_rates"]),
    "ordinal_list": ("decisions", lists.ordinal_list, []),
    "constraint_list": ("decisions", lists.constraint_list, []),
    "quarter_ranking": ("decisions", lists.quarter_ranking, []),
    "run_rates": ("decisions", lists.run_rates, []),
    "mode_trends": ("decisions", trends.mode_trends, []),
    "fix_checks": ("decisions", trends.fix_checks, []),
    "reading_plan": ("decisions", plan.reading_plan, []),
}
_UNPUBLISHED = {
    "sample_checks": "Whether each month's samples could be random, and how much of it they reach.",
    "sample_issues": "Reads that are not used as their sheet suggests.",
}


def _estimate(run: StepRun) -> Results:
    run.say("Estimating rates and costs")
    settings, marts = run.build.workspace.settings, {name: run.read(name) for name in STUDY_MARTS}
    marts["traffic_counts"] = marts["traffic_counts"].assign(sample_rate=sample_rate(run.connection, settings))
    estimates = Estimates(Study(**marts, settings=settings))
    for name in run.wanted:
        _, table, others = _TABLES[name]
        yield run.write(name, table(estimates, *map(run.read, others)))


def _asset(name: str, group: str, parents: list[str]) -> Asset:
    if name in _UNPUBLISHED:
        return Asset(name, parents, _UNPUBLISHED[name], group, _KINDS)
    return published_table(name, parents, group, _KINDS)


STEP = Step(
    "estimates",
    [_asset(name, group, [*STUDY_MARTS, *others]) for name, (group, _, others) in _TABLES.items()],
    _estimate,
)
