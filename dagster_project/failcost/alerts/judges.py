"""Alerts on judges, segments and leads."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from failcost.alerts.conditions import known, value
from failcost.alerts.rules import Alert, Expect, Expectation, Expectations, Facts, rule
from failcost.text import leads
from failcost.text.formatting import Figures, percent


def _leads(facts: Facts, status: str) -> Expectations:
    def alerts(rows: pd.DataFrame) -> Iterator[Alert]:
        for lead in rows.astype(object).where(rows.notna(), None).itertuples():
            said = leads.lead(lead, Figures(facts.settings.currency, rounded=False))
            command = f" {lead.command!s}" if lead.command else ""
            yield Alert(lead.month, f"{lead.surface!s} in {lead.segment!s} {lead.value!s}", said + command)

    return [Expect("leads", "status").never(status).otherwise(alerts)]


@rule()
def lead(facts: Facts) -> Expectations:
    """A surface fires unusually often in one week, intent or other segment, and no reads have settled why."""
    return _leads(facts, "unconfirmed")


@rule()
def lead_confirmed(facts: Facts) -> Expectations:
    """Reads show that the mode behind a lead is more common in that segment."""
    return _leads(facts, "confirmed")


@rule()
def judge_coverage_shifted(facts: Facts) -> Expectations:
    """The share of conversations that a judge saw is far from that of its month before."""

    def alert(row: Any) -> Alert:
        return Alert(
            row.month,
            row.judge,
            f"{row.judge} judged {percent(row.judged_share)} of the conversations, after "
            f"{percent(row.previous_judged_share)}. Check its sampling, and that all its scores were exported.",
        )

    return [
        Expect("judge_checks", "share_change_factor")
        .below(facts.settings.thresholds.judge_coverage_factor)
        .where(known("share_change_factor"))
        .otherwise_each(alert)
    ]


@rule("info")
def judge_coverage_unknown(facts: Facts) -> Expectations:
    """A judge's rows are all flags, so nothing says whom it let pass. It gets a precision, and no recall."""

    def alert(row: Any) -> Alert:
        return Alert(
            row.month,
            f"{row.judge} on {row.mode}",
            f"{row.judge} lists only what it flagged, so its recall is unknown. Export its passes too. If it saw every "
            f'conversation, set judged_all = ["{row.judge}"] under [inputs.flags].',
        )

    return [Expect("judge_checks", "judged_share").known().otherwise_each(alert)]


@rule()
def judge_accuracy_shifted(facts: Facts) -> Expectations:
    """The band of a judge's recall, or of its false-positive rate, does not meet that of its five months before."""

    def expectation(measure: str, words: str) -> Expectation:
        def alert(row: Any) -> Alert:
            now, before = (percent(getattr(row, name)) for name in (measure, f"earlier_{measure}"))
            return Alert(
                row.month,
                f"{row.judge} on {row.mode}: {measure}",
                f"{row.judge} flagged {now} of the conversations {words} {row.mode}, after {before}. "
                "Check whether its prompt, model or cut-off changed. The table judge_reads lists its mistakes.",
            )

        gap = f"{measure}_gap"
        return Expect("judge_checks", gap).at_most(0).where(known(gap)).otherwise_each(alert)

    return [expectation("recall", "with"), expectation("false_positive_rate", "without")]


@rule()
def judge_missing(facts: Facts) -> Expectations:
    """`modes` names a judge that has no row in a month's flags."""

    def alert(row: Any) -> Alert:
        said = f"{row.judge} is named as the judge of {row.mode}, but no flags of this month come from it."
        return Alert(row.month, f"{row.judge} on {row.mode}", f"{said} Check the name, and its export.")

    return [Expect("mode_judges", "flagged").known().otherwise_each(alert)]


@rule("info")
def segment_not_recorded(facts: Facts) -> Expectations:
    """Some of a month's conversations were landed before a segment was declared, or from a file without its column."""

    def alert(row: Any) -> Alert:
        return Alert(
            row.month,
            row.segment,
            f"The {row.segment} of {row.conversations:,} conversations was not recorded. "
            "To fill it in, export them again with that column.",
        )

    return [
        Expect("segment_traffic", "conversations")
        .at_most(0)
        .where(value("value", "==", "(not recorded)"))
        .otherwise_each(alert)
    ]


RULES = (
    lead,
    lead_confirmed,
    judge_coverage_shifted,
    judge_coverage_unknown,
    judge_accuracy_shifted,
    judge_missing,
    segment_not_recorded,
)
