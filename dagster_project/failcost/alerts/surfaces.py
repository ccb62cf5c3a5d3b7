"""Alerts on the surfaces and on the traffic."""

from typing import Any

import pandas as pd

from failcost.alerts.conditions import known, value
from failcost.alerts.rules import Alert, Expect, Expectations, Facts, rule
from failcost.text.formatting import percent, plural

# Below this many conversations a day, a day with none is chance.
_BUSY_DAY_CONVERSATIONS = 10


@rule()
def blind_spot(facts: Facts) -> Expectations:
    """The surfaces catch one mode significantly less often than they catch other failures."""

    def alert(row: Any) -> Alert:
        caught = f"The surfaces caught {row.caught:.0f} of {plural(row.audit_cases, 'audit case')} of {row.mode}."
        return Alert(row.month, row.mode, f"{caught} Only the audit sees it: add a surface that does.")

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


@rule("error")
def surface_unread(facts: Facts) -> Expectations:
    """No coding read comes from the part of the pool that one surface alone flags, and chance cannot explain it."""

    def alert(row: Any) -> Alert:
        return Alert(
            row.month,
            row.surface,
            f"{percent(row.alone_share_of_pool)} of the pool is flagged by {row.surface} alone, and none of the "
            f"{plural(row.coded_reads, 'coding read')} is. They stand for conversations that they were not drawn from. "
            "Draw the coding sample again, or leave that surface out (built-in ones: built_in_surfaces = false).",
        )

    return [
        Expect("surface_checks", "chance_of_no_coded_read")
        .at_least(facts.settings.thresholds.audit_random_p_value)
        # A sheet of failures rightly has nothing from a surface that flags only passes.
        .where(value("coded_reads_alone", "==", 0), value("pass_share_of_coded_reads", ">=", 0.1))
        .otherwise_each(alert)
    ]


@rule()
def volume_jump(facts: Facts) -> Expectations:
    """Traffic halved or doubled from the month before, or some days have none. Missing days are only `info` while
    the month is still running."""
    this_month = facts.today.replace(day=1).isoformat()

    def jumped(row: Any) -> Alert:
        change = f"Traffic went from {row.previous_conversations:,.0f} to {row.conversations:,} conversations."
        return Alert(row.month, "conversations", f"{change} Check both exports.")

    def has_gaps(row: Any) -> Alert:
        days = row.month.days_in_month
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
        Expect("month_checks", "days_without_traffic")
        .at_most(0)
        .where(value("conversations_per_day", ">=", _BUSY_DAY_CONVERSATIONS))
        .otherwise_each(has_gaps),
    ]


RULES = (blind_spot, surface_silent, surface_unread, volume_jump)
