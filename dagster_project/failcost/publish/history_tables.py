"""The published history tables."""

from failcost.workspace.tables import MONTH, PUBLISHED_AT, Table, number, text

RESTATEMENTS = Table(
    "restatements",
    "Every published figure that a later publication changed or withdrew.",
    (
        PUBLISHED_AT,
        MONTH,
        text("mode", "The failure mode. NULL for a figure of monthly_summary."),
        text("column_name", "The figure's column, in monthly_summary, mode_rates or cost_ranking."),
    ),
    (number("was", "The figure as it stood."), number("now", "What this publication made it. NULL when withdrawn.")),
)
