"""Alerts on the surfaces and on the traffic."""

from typing import Any

import numpy as np
import pandas as pd

from failcost.alerts.rules import Facts, Measure, rule
from failcost.text.formatting import percent, plural

# Below this many conversations a day, a day with none is chance.
_BUSY_DAY_CONVERSATIONS = 10


@rule("surface")
def blind_spot(facts: Facts) -> Measure:
    """The pool catches a mode significantly less often than it catches other failures."""
    recall = facts.table("mode_recall")
    rows = recall[(recall["surface"] == "any") & (recall["audit_cases"] > 0)]
    return Measure(
        rows.assign(subject=rows["mode"], value=rows["blind_spot_p_value"]),
        lambda row: (
            f"The surfaces caught {row.caught:.0f} of {plural(row.audit_cases, 'audit case')} of {row.mode}. "
            "Only the audit sees it: add a surface that does."
        ),
        at_least=facts.settings.thresholds.blind_spot_p_value,
    )


@rule("surface")
def surface_silent(facts: Facts) -> Measure:
    """A surface that fired in the month before flagged nothing."""
    months, counts = facts.table("traffic_counts")[["month"]], facts.table("surface_counts")
    before = counts[counts["surface"] != "any"].rename(columns={"month": "previous", "flagged": "flagged_before"})
    rows = months.assign(previous=months["month"].shift()).merge(before, on="previous")
    rows = rows.merge(counts, how="left", on=["month", "surface"])
    return Measure(
        rows.assign(subject=rows["surface"], value=rows["flagged"].fillna(0)),
        lambda row: (
            f"{row.surface} flagged nothing, after {row.flagged_before:,} in {row.previous:%Y-%m}. "
            "Check that it still runs and that its flags were exported."
        ),
        at_least=1,
    )


@rule("surface", "error")
def surface_unread(facts: Facts) -> Measure:
    """No coding read comes from the part of the pool that one surface alone flags, and chance cannot explain it."""
    reads, months = facts.table("reads"), facts.table("monthly_summary")
    # A sheet of failures rightly has nothing from a surface that flags only passes.
    months = months.loc[months["coding_sheet"] == "all_reads", ["month", "nominated", "coded_reads"]]
    coded = reads[reads["coding_failed"].notna()].rename(columns={"surfaces": "surface"})
    seen = coded.groupby(["month", "surface"], as_index=False).size()
    rows = facts.table("surface_counts").merge(months, on="month").merge(seen, how="left", on=["month", "surface"])
    rows = rows.assign(share=rows["flagged_alone"] / rows["nominated"])[rows["size"].isna()]
    return Measure(
        rows.assign(subject=rows["surface"], value=(1 - rows["share"]) ** rows["coded_reads"]),
        lambda row: (
            f"{percent(row.share)} of the pool is flagged by {row.surface} alone, and none of the "
            f"{plural(row.coded_reads, 'coding read')} is. They stand for conversations that they were not drawn from. "
            "Draw the coding sample again, or leave that surface out (built-in ones: built_in_surfaces = false)."
        ),
        at_least=facts.settings.thresholds.audit_random_p_value,
    )


@rule("surface")
def volume_jump(facts: Facts) -> Measure:
    """Traffic halved or doubled from the month before, or days have none. Only `info` in a month not yet over."""
    months, today = facts.table("traffic_counts"), pd.Timestamp(facts.today)
    days, before = months["month"].dt.days_in_month, months["conversations"].shift()
    over = months["month"] + pd.offsets.MonthBegin() <= today
    jump = np.maximum(months["conversations"] / before, before / months["conversations"])
    jumped = (jump >= facts.settings.thresholds.volume_jump_factor) & over
    busy = months["conversations"] >= _BUSY_DAY_CONVERSATIONS * months["days_with_traffic"]
    months = months.assign(before=before, days=days, severity=np.where(over, "warning", "info"))
    rows = pd.concat(
        [
            months.assign(subject="conversations", value=jumped.astype(int)),
            months.assign(subject="days", value=(days - months["days_with_traffic"]) * busy),
        ]
    )

    def message(row: Any) -> str:
        if row.subject == "days":
            return (
                f"The logs cover {row.days_with_traffic} of the month's {row.days} days, "
                f"and so do its counts and costs. Add the other {row.value:.0f} if they had traffic."
            )
        return f"Traffic went from {row.before:,.0f} to {row.conversations:,} conversations. Check both exports."

    return Measure(rows, message, at_most=0)


RULES = (blind_spot, surface_silent, surface_unread, volume_jump)
