"""The published tables that cross months, and the reading plan."""

from failcost.publish.monthly_tables import BREAK_EVEN_RECALL, PAYBACK, RANKS
from failcost.workspace.tables import MODE, MONTH, Table, band, count, day, number, text, yes_no

_DIRECTION = text("direction", "`rose`, `fell` or `unclear`.")

TREND_TABLES = (
    Table(
        "quarter_ranking",
        "Modes with a price, by their monthly mean over this month and the two before it.",
        (MONTH, MODE),
        (
            count("months", "How many of the three months have a cost for the mode."),
            *RANKS,
            *band("occurrences", "Conversations a month that have the mode."),
            *band("cost", "Its cost a month."),
        ),
    ),
    Table(
        "run_rates",
        "What each mode costs from now on: its rate over up to six steady months, at this month's traffic and prices.",
        (MONTH, MODE),
        (
            day("since", "The first month that is pooled."),
            count("months", "How many months are pooled."),
            *band("occurrences", "Conversations that have the mode, in a month like the latest whole one."),
            *band("cost", "Its cost a month. NULL with no price."),
            *RANKS,
            BREAK_EVEN_RECALL,
            *PAYBACK,
        ),
    ),
    Table(
        "mode_trends",
        "Each mode's rate against the previous month that has rates.",
        (MONTH, MODE),
        (
            day("previous_month", "The month that it is compared with."),
            text("compared", "`measured` when both months are; otherwise `projected`."),
            *band("rate_change", "The change in the fraction of conversations that have the mode."),
            _DIRECTION,
            yes_no("first_seen", "Its first case is in this month and it has no tracked_from, so no rise is claimed."),
            number("from_share", "The change in occurrences that comes from the mode's share of failures."),
            number("from_failure_rate", "The change in occurrences that comes from the failure rate."),
            number("from_volume", "The change in occurrences that comes from traffic."),
        ),
    ),
    Table(
        "fix_checks",
        "Each fixed mode's rate, up to six months after the fix against up to three before.",
        (MODE,),
        (
            day("fixed_on", "When the fix shipped."),
            count("months_before", "Months with rates before it."),
            count("months_after", "Whole months with rates after it."),
            day("before_from", "The first of the months before."),
            day("before_to", "The last of them."),
            day("after_from", "The first of the months after."),
            day("after_to", "The last of them."),
            *band("rate_before", "The fraction of conversations that had the mode in the months before, by the reads."),
            *band("rate_after", "The same in the months after. rate_change is this less rate_before."),
            *band("rate_change", "The change in the fraction of conversations that have the mode."),
            *band("caught_rate_change", "The change in the fraction that have it and are in the pool."),
            text("direction", "`fell`, `rose`, `unclear`, or `too early` with no whole month after the fix."),
            text("direction_basis", "`total` when it fell or rose: only reads of the total can show that."),
            text("flagged_cases", "`fewer`, `more` or `unclear`. A change in the flags alone can cause this."),
        ),
    ),
    Table(
        "reading_plan",
        "What to read next for each open decision of the latest month with rates.",
        (MONTH, text("decision", "`top_rank`, or `rank:`, `constraint:`, `payback:` or `fix:` with a mode.")),
        (
            count("audit_reads", "Further audit reads that settle it if today's rates hold. NULL past the budget."),
            count("coding_reads", "Further reads from the pool that go with them."),
            number(
                "chance_of_settling",
                "How often those reads settle it in simulation, which is hopeful. NULL while labels are missing.",
            ),
            yes_no("worth_it", "Whether reading within the budget could settle it."),
            text("reason", "The plan, in a sentence."),
        ),
    ),
)
