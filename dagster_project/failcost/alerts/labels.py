"""Alerts on the coding sample, and on label rows that do not fit."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from failcost.alerts.audit import BESIDE_DRAW, sample_issue
from failcost.alerts.conditions import below_column, known, value
from failcost.alerts.rules import Alert, Expect, Expectations, Facts, rule
from failcost.text.formatting import listed, money, percent, plural, some_of


def _no_issue(code: str, problem: str, remedy: str | Callable[[pd.DataFrame], str]) -> Expectations:
    def alerts(rows: pd.DataFrame) -> Iterator[Alert]:
        for (month, arm), own in rows.groupby(["month", "arm"], dropna=False):
            # A cell that matches no log may be no id at all, but something that a customer said.
            ids = "" if own["month"].isna().all() else f": {some_of(own['conversation_id'].tolist())}"
            files = some_of(sorted({file for each in own["files"] for file in each.split("\n")}))
            advice = remedy(own) if callable(remedy) else remedy
            yield Alert(month, str(arm), f"{plural(len(own), 'conversation')} {problem}{ids} ({files}). {advice}")

    return [Expect("label_issues", "code").never(code).otherwise(alerts)]


@rule()
def audit_not_coded(facts: Facts) -> Expectations:
    """An audit failure has no mode."""
    return _no_issue(
        "audit_not_coded", "failed with no mode", "Give each a mode, so that the audit measures what the flags miss."
    )


@rule()
def unknown_conversation(facts: Facts) -> Expectations:
    """A labelled id is in no log. If that is true of most of a sheet's reads, the run stops instead."""
    remedy = "`failcost check` lists the ids. Fix them, or add the log."
    return _no_issue("unknown_conversation", "labelled but in no log, so left out", remedy)


@rule()
def coding_outside_pool(facts: Facts) -> Expectations:
    """A conversation on the coding sheet has no flag, and no draw chose it. It counts for itself alone."""
    return _no_issue("coding_outside_pool", "coded but not flagged", "Check that the flags are complete.")


def _at_stake(facts: Facts, disputes: pd.DataFrame) -> str:
    """The month's cost if every mode in dispute were upheld, less its cost if none were."""
    cases = facts.table("mode_cases").merge(disputes[["month", "conversation_id"]])
    cases = cases[cases["share_of_votes"] < 1 - 1e-9]
    limited = sorted(set(cases.merge(facts.table("constraint_list")[["month", "mode"]])["mode"]))
    also = f" The count of {listed(limited)} against a limit depends on it." if limited else ""
    prices = facts.table("cost_ranking")[["month", "mode", "per_occurrence", "per_handoff"]]
    cases = cases.merge(prices).merge(facts.table("reads")[["conversation_id", "handed_off"]])
    price = cases["per_occurrence"].fillna(0) + cases["per_handoff"].fillna(0) * cases["handed_off"]
    stakes = (price * cases["weight"] / cases["share_of_votes"]).groupby(cases["mode"]).sum()
    if not (stakes := stakes[stakes > 0].sort_values(ascending=False)).size:
        return f"No cost that is known so far hangs on the outcome.{also}"
    amount = money(float(f"{stakes.sum():.2g}"), facts.settings.currency)
    return f"About {amount} of the month's cost hangs on the outcome, in {listed(list(stakes.index))}.{also}"


@rule()
def reviewers_disagree(facts: Facts) -> Expectations:
    """Two reviewers or the two sheets differ on a conversation, or a label differs from an earlier ruling."""
    remedy = "Each reviewer counts by their share until you rule, in `failcost review` or as the reviewer `ruling`."
    return _no_issue("reviewers_disagree", "with labels that differ", lambda rows: f"{_at_stake(facts, rows)} {remedy}")


@rule()
def mode_on_pass(facts: Facts) -> Expectations:
    """A row has both a mode and the verdict `pass`."""
    return _no_issue("mode_on_pass", "passed with a mode, so counted as failed", "Clear the mode or the verdict.")


@rule()
def unknown_mode(facts: Facts) -> Expectations:
    """A label or a price names a mode that is not in `modes`. It is counted under that name."""

    def alert(row: Any) -> Alert:
        return Alert(
            row.month,
            row.mode,
            f"{row.mode} ({plural(row.cases_read, 'labelled conversation')}) is not in the modes input. "
            "Add it there, or list it as an alias if it is another name for a mode.",
        )

    return [Expect("mode_checks", "declared").always(True).where(value("declared_modes", ">", 0)).otherwise_each(alert)]


@rule()
def coding_too_small(facts: Facts) -> Expectations:
    """A month with rates has too few coded failures, and there are flagged conversations left to read. After
    `draw all`, the plan says what more reads would buy."""
    needed = facts.settings.thresholds.coding_min_failures

    def alert(row: Any) -> Alert:
        reads_per_failure = max(row.coded_reads, 1) / max(row.coded_failures, 1)
        more = min(math.ceil((needed - row.coded_failures) * reads_per_failure), row.nominated - row.coded_reads)
        return Alert(
            row.month,
            "coding",
            f"The coding sheet has {plural(row.coded_failures, 'failure')}; it needs {needed}. "
            f"Read about {more:,.0f} more conversations from the pool.",
        )

    return [
        Expect("monthly_summary", "coded_failures")
        .at_least(needed)
        .where(
            known("method"),
            value("steered", "==", False),
            below_column("coded_reads", "nominated"),
            below_column("audit_size", "conversations"),
        )
        .otherwise_each(alert)
    ]


@rule()
def intent_unread(facts: Facts) -> Expectations:
    """The coding sample has no read from too much of the pool: from some intents, or from flags that came later."""

    def alert(row: Any) -> Alert:
        intents = facts.table("design_weights").sort_values("pool_size", ascending=False, kind="stable")
        names = intents.loc[(intents["month"] == row.month) & (intents["reads"] == 0), "intent"].tolist()
        where = f", with all of {plural(len(names), 'intent')}: {some_of(names)}" if names else ""
        return Alert(
            row.month,
            "coding",
            f"The coding sample does not reach {percent(row.unreached_share_of_pool)} of the pool{where}. Only the "
            f"audit measures that part. Extend the sample with `failcost draw coding --month {row.month:%Y-%m}`.",
        )

    most = facts.settings.thresholds.pool_max_unread_share
    return [Expect("sample_checks", "unreached_share_of_pool").at_most(most).otherwise_each(alert)]


@rule()
def coding_not_as_drawn(facts: Facts) -> Expectations:
    """The coding sheet has rows that its recorded draw did not choose."""
    return [sample_issue("beside_draw", *BESIDE_DRAW, arm="coding")]


@rule("info")
def coding_sheet_undeclared(facts: Facts) -> Expectations:
    """A coding sheet of your own has passes, but could be a list of failures. `coding_sheet` does not say which."""

    def alert(row: Any) -> Alert:
        return Alert(
            row.month,
            "coding",
            "The coding sheet could be a list of failures, so only its failures are used. If it has every "
            'conversation that was read, set coding_sheet = "all_reads", which uses its passes too.',
        )

    return [Expect("sample_checks", "unused_passes").at_most(0).otherwise_each(alert)]


@rule("info")
def mode_first_seen(facts: Facts) -> Expectations:
    """A mode's first case comes after months with none, and no `tracked_from` says whether anybody was looking."""

    def alert(row: Any) -> Alert:
        return Alert(
            row.month,
            row.mode,
            f"{row.mode} has its first case in this month, so earlier months are left out of its quarter, trend and "
            "run rate. If people were looking for it before, say since when in its tracked_from.",
        )

    return [Expect("mode_trends", "first_seen").always(False).otherwise_each(alert)]


RULES = (
    audit_not_coded,
    coding_too_small,
    intent_unread,
    coding_not_as_drawn,
    coding_sheet_undeclared,
    mode_first_seen,
    unknown_conversation,
    coding_outside_pool,
    reviewers_disagree,
    unknown_mode,
    mode_on_pass,
)
