"""The estimates: rates and recall, then the lists, the trends and the plan.

They are one step because every table comes from the same fit to the marts.
"""

from collections.abc import Callable
from dataclasses import fields
from functools import cache

import pandas as pd

from failcost.estimates import agreement, judges, leads, lists, plan, rates, recall, segments, trends, weights
from failcost.estimates.estimates import Estimates
from failcost.estimates.slices import Slices
from failcost.estimates.study import Study
from failcost.orchestration.steps import Asset, Results, Step, StepRun, published_table
from failcost.publish.tables import TABLES
from failcost.sampling.frames import sample_rate

STUDY_MARTS = [field.name for field in fields(Study) if field.name != "settings"]
SLICE_MARTS = [field.name for field in fields(Slices)]
_SLICES, _JUDGES = "slices", "judges"  # each stands for all of those marts, as one argument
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
    "surface_recall": ("estimates", recall.surface_recall, ["surface_counts", "mode_judges"]),
    "mode_recall": ("estimates", recall.mode_recall, ["surface_recall"]),
    "judge_quality": ("estimates", judges.judge_quality, [_JUDGES]),
    "judge_reads": ("estimates", judges.judge_reads, [_JUDGES]),
    "judge_checks": ("estimates", judges.judge_checks, [_JUDGES, "judge_quality"]),
    "segment_rates": ("estimates", segments.segment_rates, [_SLICES]),
    "leads": ("decisions", leads.leads, [_SLICES, "segment_traffic"]),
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
    "judge_checks": "Each judge's coverage and accuracy against its earlier months.",
    "sample_issues": "Reads that are not used as their sheet suggests.",
}


def _estimate(run: StepRun) -> Results:
    run.say("Estimating rates and costs")
    settings, marts = run.build.workspace.settings, {name: run.read(name) for name in STUDY_MARTS}
    marts["traffic_counts"] = marts["traffic_counts"].assign(sample_rate=sample_rate(run.connection, settings))
    estimates = Estimates(Study(**marts, settings=settings))
    slices = cache(lambda: Slices(*map(run.read, SLICE_MARTS)))
    shared: dict[str, Callable[[], object]] = {
        _SLICES: slices,
        _JUDGES: cache(lambda: judges.Judges(estimates, slices())),
    }
    for name in run.wanted:
        _, table, others = _TABLES[name]
        frame = table(estimates, *(shared[other]() if other in shared else run.read(other) for other in others))
        # With nothing to say, a function need not know its table's columns.
        empty = not len(frame.columns)
        yield run.write(name, pd.DataFrame(columns=[each.name for each in TABLES[name].fields]) if empty else frame)


def _asset(name: str, group: str, others: list[str]) -> Asset:
    marts = [SLICE_MARTS if other in (_SLICES, _JUDGES) else [other] for other in others]
    parents = [*STUDY_MARTS, *(mart for each in marts for mart in each)]
    if name in _UNPUBLISHED:
        return Asset(name, parents, _UNPUBLISHED[name], group, _KINDS)
    return published_table(name, parents, group, _KINDS)


STEP = Step(
    "estimates",
    [_asset(name, group, others) for name, (group, _, others) in _TABLES.items()],
    _estimate,
)
