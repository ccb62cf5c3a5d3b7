"""Alerts on the audit."""

import math
from typing import Any

import pandas as pd

from failcost.alerts.conditions import below_column, known, value
from failcost.alerts.rules import Alert, Expect, Expectations, Facts, row_of, rule
from failcost.text.formatting import percent, plural, some_of


@rule("error")
def audit_missing(facts: Facts) -> Expectations:
    """A month has traffic but no audit, so it gets no rates. It is only `info` until the grace period is over."""

    def alert(row: Any) -> Alert:
        grace = pd.Timedelta(days=facts.settings.thresholds.audit_grace_days)
        is_overdue = row.month + pd.offsets.MonthBegin() + grace <= pd.Timestamp(facts.today)
        drawn = row_of(facts, "month_checks", row.month).audit_drawn
        remedy = (
            f"Read the {plural(drawn, 'conversation')} drawn into inputs/audit/."
            if drawn
            else f"Draw one with `failcost draw audit --month {row.month:%Y-%m}` and read it."
        )
        return Alert(row.month, "audit", f"No audit, so no rates. {remedy}", "error" if is_overdue else "info")

    return [Expect("monthly_summary", "audit_size").at_least(1).otherwise_each(alert)]


@rule("error")
def audit_not_random(facts: Facts) -> Expectations:
    """The audit cannot be a random sample, so the month gets no rates. Either far too many or too few of its reads
    are flagged or, in a month with no flags, it has ten reads or more and not one pass."""

    def alert(row: Any) -> Alert:
        month = row_of(facts, "monthly_summary", row.month)
        cause = (
            f"{percent(row.flagged_reads / month.audit_size)} of the audit's reads are flagged, against "
            f"{percent(month.nominated / month.conversations)} of all conversations"
            if month.nominated
            else f"All {month.audit_size:,.0f} audit reads are failures"
        )
        return Alert(
            row.month,
            "audit",
            f"{cause}, so it is not a random sample and gives no rates. If passes were left blank, mark them. "
            f"Otherwise replace it with `failcost draw audit --month {row.month:%Y-%m}`.",
        )

    least = facts.settings.thresholds.audit_random_p_value
    return [Expect("audit_checks", "flagged_share_p_value").at_least(least).otherwise_each(alert)]


@rule()
def audit_too_small(facts: Facts) -> Expectations:
    """The audit has too few reads or too few failures, and there are conversations left to read."""
    limits = facts.settings.thresholds

    def alert(row: Any) -> Alert:
        needed = limits.audit_min_reads
        if row.audit_failures < limits.audit_min_failures:
            # With no failure yet, plan as if the next read will be one.
            for_failures = math.ceil(limits.audit_min_failures * row.audit_size / max(row.audit_failures, 1))
            needed = max(needed, for_failures, row.audit_size + 1)
        more = min(math.ceil((needed - row.audit_size) / 10) * 10, row.conversations - row.audit_size)
        return Alert(
            row.month,
            "audit",
            f"The audit has {plural(row.audit_size, 'read')} and {plural(row.audit_failures, 'failure')}; it needs "
            f"{limits.audit_min_reads} and {limits.audit_min_failures}. "
            f"Read about {more:,.0f} more audit conversations.",
        )

    return [
        Expect("monthly_summary", column)
        .at_least(least)
        .where(known("method"), below_column("audit_size", "conversations"))
        .otherwise_each(alert)
        for column, least in (("audit_size", limits.audit_min_reads), ("audit_failures", limits.audit_min_failures))
    ]


@rule()
def audit_unfinished(facts: Facts) -> Expectations:
    """A drawn audit has been started, but too many of its rows are still unread."""

    def alert(row: Any) -> Alert:
        unread = f"{row.audit_unread:,.0f} of the {row.audit_drawn:,.0f} drawn conversations are unread."
        return Alert(row.month, "audit", f"{unread} Read them: skipping the hard ones biases the rate.")

    return [
        Expect("month_checks", "unread_share_of_audit")
        .at_most(facts.settings.thresholds.audit_max_unread_share)
        .where(below_column("audit_unread", "audit_drawn"))
        .otherwise_each(alert)
    ]


@rule()
def audit_not_as_drawn(facts: Facts) -> Expectations:
    """The audit has rows that its recorded draw did not choose, or much traffic arrived after the draw."""

    def added(row: Any) -> Alert:
        reads = facts.table("reads")
        ids = reads[(reads["month"] == row.month) & reads["audit_failed"].notna() & ~reads["drawn_for_audit"]]
        return Alert(
            row.month,
            "audit",
            f"The draw did not choose {plural(len(ids), 'audit conversation')}: "
            f"{some_of(ids['conversation_id'].tolist())}. "
            "Unless they were drawn at random too, remove them and extend the draw with a larger --size.",
        )

    def late(row: Any) -> Alert:
        return Alert(
            row.month,
            "traffic",
            f"{percent(row.late_share_of_traffic)} of the month's traffic arrived after the audit was drawn, and had "
            f"no chance to be read. Give it its share with `failcost draw audit --month {row.month:%Y-%m}`.",
        )

    most = facts.settings.thresholds.audit_max_unread_share
    return [
        Expect("month_checks", "audit_reads_not_drawn")
        .at_most(0)
        .where(value("audit_drawn", ">", 0))
        .otherwise_each(added),
        Expect("month_checks", "late_share_of_traffic")
        .at_most(most)
        .where(known("late_share_of_traffic"))
        .otherwise_each(late),
    ]


RULES = (audit_missing, audit_not_random, audit_too_small, audit_unfinished, audit_not_as_drawn)
