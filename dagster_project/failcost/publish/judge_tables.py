"""The published tables about judges, segments and leads."""

from failcost.workspace.tables import MODE, MONTH, Table, band, count, number, text, yes_no

_JUDGE = text("judge", "The surface that judges the mode.")
_ID = text("conversation_id", "The conversation.")
_SEGMENT = (
    text("segment", "`week`, `intent`, or a column that `segments` names."),
    text("value", "Its value. A week is its Monday. `(none)` is a blank, and `(not recorded)` was never kept."),
)
_MEASURES = {
    "recall": "Of the mode's cases that it judged, the fraction that it flagged.",
    "precision": "Of what it flagged, the fraction that has the mode.",
    "false_positive_rate": "Of what it judged without the mode, the fraction that it flagged.",
}

JUDGE_TABLES = (
    Table(
        "judge_quality",
        "What each judge is worth against its own mode, on all the weighted reads that it saw.",
        (MONTH, MODE, _JUDGE),
        (
            count("flagged", "Conversations that it flagged, in all traffic."),
            number("judged_share", "The fraction of conversations that it judged. NULL when nothing says."),
            count("reads", "Those that were read as part of a sample."),
            count("cases_read", "Those of them that have the mode."),
            count("misses_read", "The cases that it let pass."),
            count("false_alarms_read", "The reads that it flagged and that do not have the mode."),
            *(column for name, comment in _MEASURES.items() for column in band(name, comment)),
            count("pooled_months", "How many of the last six months the pooled figures rest on."),
            *(column for name in _MEASURES for column in band(f"pooled_{name}", f"{name} over those months.")),
        ),
    ),
    Table(
        "judge_reads",
        "Each read that a judge saw, with what the judge and the reviewers said.",
        (MONTH, MODE, _JUDGE, _ID),
        (
            yes_no("flagged", "The judge flagged it."),
            number("score", "The judge's score. NULL when it gave none."),
            yes_no("is_case", "Half of its reviewers or more found the mode."),
            text("outcome", "`hit`, `miss`, `false alarm`, `correct pass`, or `no mode yet` for an uncoded failure."),
            number("weight", "The conversations that it stands for. 0 when it is not used, and NULL with no rates."),
        ),
    ),
    Table(
        "segment_rates",
        "Each mode in each segment. A segment's values add up to the month.",
        (MONTH, *_SEGMENT, MODE),
        (
            count("conversations", "Conversations with this value that the audit could have chosen."),
            count("reads", "Those that were read."),
            count("cases_read", "Those of them that have the mode."),
            *band("occurrences", "Conversations with this value that have the mode."),
            *band("rate_of_conversations", "Those as a fraction of the value's conversations."),
            yes_no(
                "stands_out",
                "Three cases or more were read, and its rate is above the month's by more than chance explains.",
            ),
            *band("cost", "What they cost. NULL with no price."),
        ),
    ),
    Table(
        "read_segments",
        "The segments of each conversation that was drawn or read.",
        (MONTH, _ID, _SEGMENT[0]),
        _SEGMENT[1:],
    ),
    Table(
        "leads",
        "Where a surface fires unusually often. Only reads can show that the mode itself is more common there.",
        (MONTH, *_SEGMENT, text("surface", "The surface that fires.")),
        (
            text("mode", "The mode that it judges. NULL for another surface, whose lead is about any failure."),
            count("judged", "Logged conversations with this value that the surface saw, in intents with a baseline."),
            count("flagged", "Those that it flagged."),
            number("flag_rate", "flagged / judged."),
            number("expected_flag_rate", "The baseline's flag rate, at this value's mix of intents."),
            text("status", "`unconfirmed`, `confirmed` or `refuted`."),
            count(
                "reads_to_confirm", "Further reads that would probably confirm it. NULL when the baseline lacks reads."
            ),
            text("command", "What would settle it, to run in the workspace. NULL once it is settled."),
            count("conversations", "Conversations with this value that a sample could have chosen."),
            count("reads", "Those that were read."),
            *band("rate_of_conversations", "The fraction of them that have the mode, by the reads."),
            *band("baseline_rate", "The same fraction in the baseline, over this month and the three before."),
            *band("excess_occurrences", "Cases beyond the baseline's rate. NULL unless it is confirmed."),
            *band("cost", "What the mode costs in those conversations. NULL unless it is confirmed and priced."),
        ),
    ),
)
