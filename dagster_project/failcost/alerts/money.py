"""Alerts on handoffs, prices and constraints."""

from typing import Any

from failcost.alerts.conditions import known
from failcost.alerts.rules import Alert, Expect, Expectations, Facts, row_of, rule
from failcost.text.formatting import money, percent, plural


@rule("error")
def handoffs_unmatched(facts: Facts) -> Expectations:
    """A mode has a price per handoff, but the month has no handoffs, or most of them match no conversation. The
    mode's cost is NULL."""

    def alert(row: Any) -> Alert:
        share = row_of(facts, "traffic_counts", row.month).unmatched_share_of_handoffs
        cause = (
            "no handoff matches a conversation" if share == 1 else f"{percent(share)} of handoffs match no conversation"
        )
        return Alert(
            row.month,
            row.mode,
            f"{row.mode} is priced per handoff, but {cause}, so its cost is unknown. Add handoffs with the logs' ids.",
        )

    return [Expect("cost_ranking", "escalations_high").known().where(known("per_handoff")).otherwise_each(alert)]


@rule()
def cost_unsourced(facts: Facts) -> Expectations:
    """A price has no source, or the source `assumed`."""

    def alert(row: Any) -> Alert:
        message = f"The price of {row.mode} is assumed. Get it from finance or support and name the source."
        if row.break_even_cost > 0 and row.rank > 1:
            price = money(row.break_even_cost, facts.settings.currency)
            message += f" It would match the top mode at {price} an occurrence."
        return Alert(row.month, row.mode, message)

    return [Expect("cost_ranking", "cost_assumed").always(False).otherwise_each(alert)]


@rule()
def constraint_unsigned(facts: Facts) -> Expectations:
    """A constraint has no limit, or nobody has signed it."""

    def alert(row: Any) -> Alert:
        unsigned = f"{row.mode} ({plural(row.cases_read, 'case')} read) has no signed limit."
        return Alert(row.month, row.mode, f"{unsigned} Set max_rate and signed_by in the modes input.")

    return [Expect("constraint_list", "status").never("unsigned").otherwise_each(alert)]


@rule("error")
def constraint_breached(facts: Facts) -> Expectations:
    """Even the least that a constraint's rate can be is above its limit, whether or not the limit is signed."""

    def alert(row: Any) -> Alert:
        return Alert(
            row.month,
            row.mode,
            f"{row.mode} reaches at least {percent(row.rate_at_least)} of conversations, against a limit "
            f"of {percent(row.max_rate)}. Fix it, or have a new limit signed.",
        )

    return [
        Expect("constraint_list", "rate_at_least")
        .at_most_column("max_rate")
        .where(known("rate_at_least"), known("max_rate"))
        .otherwise_each(alert)
    ]


RULES = (handoffs_unmatched, cost_unsourced, constraint_unsigned, constraint_breached)
