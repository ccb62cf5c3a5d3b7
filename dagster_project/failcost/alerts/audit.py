"""Alerts on the audit."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from failcost.alerts.conditions import below_column, known, value
from failcost.alerts.rules import Alert, Expect, Expectation, Expectations, Facts, row_of, rule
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
            else f"Draw one with `failcost draw all --month {row.month:%Y-%m}` and read it."
        )
        return Alert(row.month, "audit", f"No audit, so no rates. {remedy}", "error" if is_overdue else "info")

    return [Expect("monthly_summary", "audit_size").at_least(1).otherwise_each(alert)]


@rule("error")
def audit_not_random(facts: Facts) -> Expectations:
    """An audit sheet that failcost did not draw cannot be a random sample: its flags, its dates or its failures do not
    fit. The month gets no rates, unless a drawn audit has been read too."""

    def alert(row: Any) -> Alert:
        month = row_of(facts, "monthly_summary", row.month)
        cause = {
            "flags": f"{percent(row.flagged_reads / row.audit_reads)} of the audit's reads are flagged, against "
            f"{percent(month.nominated / month.conversations)} of all conversations",
            "days": "The audit's reads are not spread over the month's days as its conversations are",
            "failures": f"Too many of the {row.audit_reads:,.0f} audit reads are failures",
        }[row.audit_misfit]
        if row.has_rates:
            return Alert(row.month, "audit", f"{cause}, so only the drawn audit is used as a sample.", "warning")
        return Alert(
            row.month,
            "audit",
            f"{cause}, so it is not a random sample and gives no rates. If passes were left blank, mark them. "
            f"Otherwise replace it with `failcost draw audit --month {row.month:%Y-%m}`.",
        )

    least = facts.settings.thresholds.audit_random_p_value
    return [Expect("sample_checks", "audit_p_value").at_least(least).otherwise_each(alert)]


@rule()
def audit_too_small(facts: Facts) -> Expectations:
    """The audit has too few reads or too few failures, and there are conversations left to read. After `draw all` the
    other arm finds the failures, so only the reads are counted."""
    limits = facts.settings.thresholds

    def alert(row: Any) -> Alert:
        needed = limits.audit_min_reads
        if row.audit_failures < limits.audit_min_failures and not row.steered:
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
        .where(known("method"), below_column("audit_size", "conversations"), *conditions)
        .otherwise_each(alert)
        for column, least, conditions in (
            ("audit_size", limits.audit_min_reads, ()),
            ("audit_failures", limits.audit_min_failures, [value("steered", "==", False)]),
        )
    ]


@rule()
def audit_unfinished(facts: Facts) -> Expectations:
    """A drawn audit has been started, but too many of its rows are still unread."""

    def alert(row: Any) -> Alert:
        unread = f"{row.audit_unread:,.0f} of the {row.audit_drawn:,.0f} drawn conversations are unread."
        return Alert(row.month, "audit", f"{unread} Read them, in order, to narrow the bands.")

    return [
        Expect("month_checks", "unread_share_of_audit")
        .at_most(facts.settings.thresholds.audit_max_unread_share)
        .where(below_column("audit_unread", "audit_drawn"))
        .otherwise_each(alert)
    ]


def sample_issue(code: str, problem: str, remedy: str, arm: str | None = None) -> Expectation:
    def alerts(rows: pd.DataFrame) -> Iterator[Alert]:
        for (month, sheet), own in rows.groupby(["month", "arm"]):
            ids = some_of(own["conversation_id"].tolist())
            yield Alert(month, str(sheet), f"{plural(len(own), f'{sheet} conversation')} {problem}: {ids}. {remedy}")

    expectation = Expect("sample_issues", "code").never(code).otherwise(alerts)
    return expectation.where(value("arm", "==", arm)) if arm else expectation


BESIDE_DRAW = "that the draw did not choose", "Each counts for itself alone. For a larger sample, use a larger --size."


@rule()
def audit_not_as_drawn(facts: Facts) -> Expectations:
    """The audit has rows that its recorded draw did not choose, or traffic arrived after the audit was chosen. Late
    traffic is only `info` while it is a small share."""

    def late(row: Any) -> Alert:
        return Alert(
            row.month,
            "traffic",
            f"{percent(row.unreached_share)} of the month's traffic arrived after the audit was chosen, so the figures "
            f"leave it out. Give it its share with `failcost draw audit --month {row.month:%Y-%m}`, and read that.",
            "warning" if row.unreached_share > facts.settings.thresholds.audit_max_unread_share else "info",
        )

    return [
        sample_issue("beside_draw", *BESIDE_DRAW, arm="audit"),
        Expect("sample_checks", "unreached_share").at_most(0).otherwise_each(late),
    ]


@rule()
def rows_skipped(facts: Facts) -> Expectations:
    """A drawn row is unread although later rows were read. It counts towards every high end."""
    return [sample_issue("skipped", "skipped", "Until they are read, the bands allow for each having every mode.")]


@rule()
def sheets_overlap(facts: Facts) -> Expectations:
    """More conversations are on both sheets than chance allows, and no draw records which sheet they belong to."""
    remedy = "The failure rate's band allows for both readings. Keep each on the sheet that it was sampled for."
    return [sample_issue("on_both_sheets", "also on the coding sheet", remedy)]


RULES = (
    audit_missing,
    audit_not_random,
    audit_too_small,
    audit_unfinished,
    audit_not_as_drawn,
    rows_skipped,
    sheets_overlap,
)
