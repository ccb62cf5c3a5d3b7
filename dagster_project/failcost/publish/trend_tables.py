"""The published tables that cross months, and the reading plan."""

from failcost.publish.monthly_tables import RANKS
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
        "mode_trends",
        "Each mode's rate against the previous month that has rates.",
        (MONTH, MODE),
        (
            day("previous_month", "The month that it is compared with."),
            text("compared", "`measured` when both months are; otherwise `projected`, projection with projection."),
            *band("rate_change", "The change in the fraction of conversations that have the mode."),
            _DIRECTION,
            number("from_share", "The change in occurrences that comes from the mode's share of failures."),
            number("from_failure_rate", "The change in occurrences that comes from the failure rate."),
            number("from_volume", "The change in occurrences that comes from traffic."),
        ),
    ),
    Table(
        "fix_checks",
        "Each fixed mode's rate, up to three months after the fix against up to three before.",
        (MODE,),
        (
            day("fixed_on", "When the fix shipped."),
            count("months_before", "Months with rates before it."),
            count("months_after", "Whole months with rates after it."),
            *band("rate_change", "The change in the fraction of conversations that have the mode."),
            *band("caught_rate_change", "The change in the fraction that have it and are in the pool."),
            _DIRECTION,
            text("direction_basis", "`total`, or `caught` when only the pool's part is seen to move."),
        ),
    ),
    Table(
        "reading_plan",
        "What to read next for each open decision of the latest month with rates.",
        (MONTH, text("decision", "`top_rank`, `constraint:<mode>` or `payback:<mode>`.")),
        (
            count("audit_reads", "Further audit reads that settle it if today's rates hold. NULL past the budget."),
            count("coding_reads", "Further reads from the pool that go with them."),
            number("chance_of_settling", "How often those reads do settle it. NULL in a projected month."),
            yes_no("worth_it", "Whether reading within the budget could settle it."),
            text("reason", "The plan, in a sentence."),
        ),
    ),
)
