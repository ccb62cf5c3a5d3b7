"""Alerts on handoffs, prices and constraints."""

from typing import Any

import numpy as np

from failcost.alerts.rules import Facts, Measure, rule
from failcost.text.formatting import percent, plural


@rule("handoff", "error")
def handoffs_unmatched(facts: Facts) -> Measure:
    """A mode has a price per handoff, and the month has no handoffs or most match nothing. Its cost is NULL."""
    ranking = facts.table("cost_ranking")
    rows = ranking[ranking["per_handoff"].notna()].merge(facts.table("traffic_counts"), on="month")

    def message(row: Any) -> str:
        share = row.unmatched_share_of_handoffs
        cause = (
            "no handoff matches a conversation" if share == 1 else f"{percent(share)} of handoffs match no conversation"
        )
        return (
            f"{row.mode} is priced per handoff, but {cause}, so its cost is unknown. Add handoffs with the logs' ids."
        )

    return Measure(
        rows.assign(subject=rows["mode"], value=rows["escalations_high"].notna().astype(int)), message, at_least=1
    )


@rule("cost")
def cost_unsourced(facts: Facts) -> Measure:
    """A price has no source, or the source `assumed`."""
    rows = facts.table("cost_ranking")
    return Measure(
        rows.assign(subject=rows["mode"], value=rows["cost_assumed"].astype(int)),
        lambda row: (
            f"The price of {row.mode} is assumed. Get it from finance or support and name the source."
            + (
                f" It would match the top mode at {row.break_even_cost:,.2f} {facts.settings.currency} an occurrence."
                if row.break_even_cost > 0 and row.rank > 1
                else ""
            )
        ),
        at_most=0,
    )


@rule("constraint")
def constraint_unsigned(facts: Facts) -> Measure:
    """A constraint has no limit or no signer."""
    rows = facts.table("constraint_list")
    return Measure(
        rows.assign(subject=rows["mode"], value=np.where(rows["status"] == "unsigned", 0, 1)),
        lambda row: (
            f"{row.mode} ({plural(row.cases_read, 'case')} read) has no signed limit. "
            "Set max_rate and signed_by in the modes input."
        ),
        at_least=1,
    )


@rule("constraint", "error")
def constraint_breached(facts: Facts) -> Measure:
    """The low end of a constraint's band is above its limit, signed or not."""
    rows = facts.table("constraint_list").dropna(subset=["rate_of_conversations_low", "max_rate"])
    return Measure(
        rows.assign(subject=rows["mode"], value=rows["rate_of_conversations_low"] - rows["max_rate"]),
        lambda row: (
            f"{row.mode} reaches at least {percent(row.rate_of_conversations_low)} of conversations, against a limit "
            f"of {percent(row.max_rate)}. Fix it, or have a new limit signed."
        ),
        at_most=0,
    )


RULES = (handoffs_unmatched, cost_unsourced, constraint_unsigned, constraint_breached)
