"""Alerts on the surfaces and on the traffic."""

from typing import Any

import pandas as pd

from failcost.alerts.conditions import known, value
from failcost.alerts.rules import Alert, Expect, Expectations, Facts, rule
from failcost.text.formatting import percent, plural


@rule()
def blind_spot(facts: Facts) -> Expectations:
    """The surfaces catch one mode significantly less often than they catch other failures."""

    def alert(row: Any) -> Alert:
        caught = f"The surfaces caught {row.caught:.0f} of {plural(row.audit_cases, 'audit case')} of {row.mode}."
        return Alert(row.month, row.mode, f"{caught} Only the audit sees the rest: add a surface for them.")

    return [
        Expect("mode_recall", "blind_spot_p_value")
        .at_least(facts.settings.thresholds.blind_spot_p_value)
        .where(value("surface", "==", "any"), value("audit_cases", ">", 0))
        .otherwise_each(alert)
    ]


@rule()
def surface_silent(facts: Facts) -> Expectations:
    """A surface that fired in the month before has flagged nothing."""

    def alert(row: Any) -> Alert:
        return Alert(
            row.month,
            row.surface,
            f"{row.surface} flagged nothing, after {row.previously_flagged:,} in {row.previous_month:%Y-%m}. "
            "Check that it still runs and that its flags were exported.",
        )

    return [
        Expect("surface_checks", "flagged").at_least(1).where(value("previously_flagged", ">", 0)).otherwise_each(alert)
    ]


@rule()
def surface_unread(facts: Facts) -> Expectations:
    """A coding sheet that failcost did not draw cannot be a random sample of the whole pool: its surfaces or its dates
    do not fit. It is used only for the part that it does fit."""

    def alert(row: Any) -> Alert:
        return Alert(
            row.month,
            "coding",
            f"By its surfaces and dates, the coding sheet is no sample of {percent(row.unfitting_share_of_pool)} "
            "of the pool. Only the audit measures that part, so the bands are wider. For a sample of the whole pool, "
            f"run `failcost draw coding --month {row.month:%Y-%m}`.",
        )

    return [Expect("sample_checks", "unfitting_share_of_pool").at_most(0).otherwise_each(alert)]


@rule()
def volume_jump(facts: Facts) -> Expectations:
    """Traffic halved or doubled from the month before, or some days have none. Missing days are only `info` while
    the month is still running."""
    this_month = facts.today.replace(day=1).isoformat()

    def jumped(row: Any) -> Alert:
        change = f"Traffic went from {row.previous_conversations:,.0f} to {row.conversations:,} conversations."
        return Alert(row.month, "conversations", f"{change} Check both exports.")

    def has_gaps(row: Any) -> Alert:
        days = row.days
        return Alert(
            row.month,
            "days",
            f"The logs cover {days - row.days_without_traffic} of the month's {days} days, "
            f"and so do its counts and costs. Add the other {row.days_without_traffic} if they had traffic.",
            "warning" if row.month < pd.Timestamp(this_month) else "info",
        )

    return [
        Expect("month_checks", "traffic_change_factor")
        .below(facts.settings.thresholds.volume_jump_factor)
        .where(known("previous_conversations"), value("month", "<", this_month))
        .otherwise_each(jumped),
        Expect("month_checks", "days_without_traffic").at_most(0).otherwise_each(has_gaps),
    ]


RULES = (blind_spot, surface_silent, surface_unread, volume_jump)
