"""Alerts on the audit."""

import math
from typing import Any

import numpy as np
import pandas as pd

from failcost.alerts.rules import Facts, Measure, rule
from failcost.text.formatting import percent, plural, some_of


def _audited(facts: Facts) -> pd.DataFrame:
    months = facts.table("monthly_summary").merge(facts.table("audit_checks"), on="month")
    return months[months["audit_size"] > 0]


@rule("audit", "error")
def audit_missing(facts: Facts) -> Measure:
    """A month has traffic and no audit. It gets no rates. Only `info` during the grace period."""
    months = facts.table("monthly_summary").merge(facts.table("audit_checks"), on="month")
    grace = pd.Timedelta(days=facts.settings.thresholds.audit_grace_days)
    overdue = months["month"] + pd.offsets.MonthBegin() + grace <= pd.Timestamp(facts.today)

    def message(row: Any) -> str:
        if row.drawn:
            return f"No audit, so no rates. Read the {plural(row.drawn, 'conversation')} drawn into inputs/audit/."
        return f"No audit, so no rates. Draw one with `failcost draw audit --month {row.month:%Y-%m}` and read it."

    rows = months.assign(value=months["audit_size"], severity=np.where(overdue, "error", "info"))
    return Measure(rows, message, at_least=1)


@rule("audit", "error")
def audit_not_random(facts: Facts) -> Measure:
    """The audit's flagged share is implausible or, with no flags, ten reads or more hold no pass. No rates."""
    months = _audited(facts)

    def message(row: Any) -> str:
        cause = (
            f"{percent(row.flagged_reads / row.audit_size)} of the audit's reads are flagged, against "
            f"{percent(row.nominated / row.conversations)} of all conversations"
            if row.nominated
            else f"All {row.audit_size:,.0f} audit reads are failures"
        )
        return (
            f"{cause}, so it is not a random sample and gives no rates. If passes were left blank, mark them. "
            f"Otherwise replace it with `failcost draw audit --month {row.month:%Y-%m}`."
        )

    least = facts.settings.thresholds.audit_random_p_value
    return Measure(months.assign(value=months["flagged_share_p_value"]), message, at_least=least)


@rule("audit")
def audit_too_small(facts: Facts) -> Measure:
    """The audit has too few reads or too few failures, and unread conversations remain."""
    months, limits = _audited(facts), facts.settings.thresholds
    months = months[months["method"].notna()]
    size, failures = months["audit_size"], months["audit_failures"]
    # With no failure yet, plan as if the next read will be one.
    for_failures = np.ceil(limits.audit_min_failures * size / failures.clip(lower=1))
    for_failures = np.maximum(for_failures, size + 1) * (failures < limits.audit_min_failures)
    needed = np.minimum(np.maximum(for_failures, limits.audit_min_reads), months["conversations"])

    def message(row: Any) -> str:
        more = min(math.ceil(row.value / 10) * 10, row.conversations - row.audit_size)
        return (
            f"The audit has {plural(row.audit_size, 'read')} and {plural(row.audit_failures, 'failure')}; it needs "
            f"{limits.audit_min_reads} and {limits.audit_min_failures}. "
            f"Read about {more:,.0f} more audit conversations."
        )

    return Measure(months.assign(value=needed - size), message, at_most=0)


@rule("audit")
def audit_unfinished(facts: Facts) -> Measure:
    """Too many of the drawn audit rows are unread."""
    months = facts.table("audit_checks")
    months = months[months["drawn"] > 0]
    return Measure(
        months.assign(value=months["drawn_unread"] / months["drawn"])[months["drawn_unread"] < months["drawn"]],
        lambda row: (
            f"{row.drawn_unread:,.0f} of the {row.drawn:,.0f} drawn conversations are unread. "
            "Read them: skipping the hard ones biases the rate."
        ),
        at_most=facts.settings.thresholds.audit_max_unread_share,
    )


@rule("audit")
def audit_not_as_drawn(facts: Facts) -> Measure:
    """The audit has rows that its recorded draw did not choose, or much traffic arrived after the draw."""
    reads = facts.table("reads")
    reads = reads[reads["month"].isin(reads.loc[reads["drawn_for_audit"], "month"])]
    added = reads[reads["audit_failed"].notna() & ~reads["drawn_for_audit"]]
    by_hand = added.groupby("month", as_index=False).agg(
        value=("conversation_id", "size"), ids=("conversation_id", list)
    )
    months = facts.table("traffic_counts")
    drawn_from = {pd.Timestamp(draw.month): draw.population for draw in facts.draws if draw.arm == "audit"}
    late_share = 1 - months["month"].map(drawn_from).astype(float) / months["conversations"]
    late = months.assign(subject="traffic", value=late_share)[
        late_share > facts.settings.thresholds.audit_max_unread_share
    ]

    def message(row: Any) -> str:
        if row.subject == "traffic":
            return (
                f"{percent(row.value)} of the month's traffic arrived after the audit was drawn, and had no chance "
                f"to be read. Give it its share with `failcost draw audit --month {row.month:%Y-%m}`."
            )
        return (
            f"The draw did not choose {plural(row.value, 'audit conversation')}: {some_of(row.ids)}. "
            "Unless they were drawn at random too, remove them and extend the draw with a larger --size."
        )

    return Measure(pd.concat([by_hand.assign(subject="audit"), late]), message, at_most=0)


RULES = (audit_missing, audit_not_random, audit_too_small, audit_unfinished, audit_not_as_drawn)
