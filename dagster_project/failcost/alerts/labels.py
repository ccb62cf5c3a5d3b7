"""Alerts on the coding sample, and on label rows that do not fit."""

import math
from typing import Any

import pandas as pd

from failcost.alerts.rules import Facts, Measure, rule
from failcost.text.formatting import percent, plural, some_of


def _issues(facts: Facts, code: str, problem: str, remedy: str) -> Measure:
    issues = facts.table("label_issues")
    rows = (
        issues[issues["code"] == code]
        .groupby(["month", "arm"], as_index=False, dropna=False)
        .agg(value=("code", "size"), ids=("conversation_id", list), files=("files", lambda files: sorted(set(files))))
    )
    return Measure(
        rows.assign(subject=rows["arm"]),
        lambda row: (
            f"{plural(row.value, 'conversation')} {problem}: {some_of(row.ids)} ({some_of(row.files)}). {remedy}"
        ),
        at_most=0,
    )


@rule("audit")
def audit_not_coded(facts: Facts) -> Measure:
    """An audit failure has no mode."""
    return _issues(facts, "audit_not_coded", "failed with no mode", "Give each a mode to turn floors into estimates.")


@rule("coding")
def unknown_conversation(facts: Facts) -> Measure:
    """A label's id is in no log. If most are not, the run fails instead."""
    return _issues(facts, "unknown_conversation", "labelled but in no log, so left out", "Fix the ids or add the log.")


@rule("coding")
def coding_outside_pool(facts: Facts) -> Measure:
    """A coded conversation has no flag, so it stands for nothing in the pool."""
    return _issues(
        facts, "coding_outside_pool", "coded but not flagged, so left out", "Check that the flags are complete."
    )


@rule("coding")
def reviewers_disagree(facts: Facts) -> Measure:
    """Reviewers, or the two sheets, differ on a conversation."""
    return _issues(
        facts,
        "reviewers_disagree",
        "with labels that differ",
        "The majority counts and a tie is a failure; settle them.",
    )


@rule("coding")
def mode_on_pass(facts: Facts) -> Measure:
    """A row has a mode and the verdict `pass`."""
    return _issues(facts, "mode_on_pass", "passed with a mode, so counted as failed", "Clear the mode or the verdict.")


@rule("coding")
def unknown_mode(facts: Facts) -> Measure:
    """A label or a price names a mode that `modes` does not. It is counted under that name."""
    modes = facts.table("mode_months")
    found = facts.table("read_modes").merge(facts.table("reads"), on="conversation_id")
    seen = found.groupby(["month", "mode"], as_index=False).size()
    rows = modes.merge(seen, how="left", on=["month", "mode"]).fillna({"size": 0})
    in_use = (rows["size"] > 0) | rows["per_occurrence"].notna() | rows["per_handoff"].notna()
    rows = rows[in_use & bool(modes["declared"].any()) & (rows["mode"] != "unclassified")]
    return Measure(
        rows.assign(subject=rows["mode"], value=rows["declared"].astype(int)),
        lambda row: (
            f"{row.mode} ({plural(row.size, 'labelled conversation')}) is not in the modes input. "
            "Add it there, or list it as an alias if it is another name for a mode."
        ),
        at_least=1,
    )


@rule("coding")
def coding_too_small(facts: Facts) -> Measure:
    """A month with rates has too few coded failures, and unread conversations remain in its pool."""
    months, needed = facts.table("monthly_summary"), facts.settings.thresholds.coding_min_failures
    unread = (months["coded_reads"] < months["nominated"]) & (months["audit_size"] < months["conversations"])
    months = months[months["method"].notna() & unread]

    def message(row: Any) -> str:
        reads_per_failure = max(row.coded_reads, 1) / max(row.value, 1)
        more = min(math.ceil((needed - row.value) * reads_per_failure), row.nominated - row.coded_reads)
        return (
            f"The coding sheet has {plural(row.value, 'failure')}; it needs {needed}. "
            f"Read about {more:,.0f} more conversations from the pool."
        )

    return Measure(months.assign(value=months["coded_failures"]), message, at_least=needed)


@rule("coding")
def intent_unread(facts: Facts) -> Measure:
    """Intents with no coding read hold too much of the pool."""
    intents = facts.table("design_weights").sort_values("pool_size", ascending=False, kind="stable")
    totals = intents.groupby("month")[["pool_size", "reads"]].transform("sum")
    unread = intents.assign(share=intents["pool_size"] / totals["pool_size"])[
        (intents["reads"] == 0) & (totals["reads"] > 0)
    ]
    rows: pd.DataFrame = unread.groupby("month", as_index=False).agg(value=("share", "sum"), intents=("intent", list))
    return Measure(
        rows,
        lambda row: (
            f"{percent(row.value)} of the pool is in {plural(len(row.intents), 'intent')} with no coding read: "
            f"{some_of(row.intents)}. Read at least one conversation of each; "
            "until then they are taken to be like the rest."
        ),
        at_most=facts.settings.thresholds.pool_max_unread_share,
    )


RULES = (
    audit_not_coded,
    coding_too_small,
    intent_unread,
    unknown_conversation,
    coding_outside_pool,
    reviewers_disagree,
    unknown_mode,
    mode_on_pass,
)
