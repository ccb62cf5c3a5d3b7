"""The published tables of rates, recall and money."""

from failcost.workspace.tables import MODE, MONTH, PUBLISHED_AT, Table, band, count, day, number, text, yes_no

_SURFACE = text("surface", "What nominated the conversations. `any` is the whole pool.")
_OCCURRENCES = band("occurrences", "Conversations in the month that have the mode.")
_RATE = band("rate_of_conversations", "The fraction of all conversations that have the mode.")
_BASIS = text(
    "basis",
    "`estimate`; `floor` when it is only what the flags caught; `projection` when the audit's failures have no modes; "
    "or `provisional` when it rests on very few audit reads.",
)
_CODED_COST = number("coded_cost_high", "cost_high if the failures that have no mode divide as the others do.")
_COST_PACE = band("cost_pace", "The cost of a whole month, if the rest of it is like the part that is covered.")
_STRATUM = count("stratum", "The stratum's number within its month, largest first.")
BREAK_EVEN_RECALL = number(
    "break_even_recall", "How little of it the flags would have to catch for it to be the costliest. NULL for the top."
)
PAYBACK = band("payback_months", "Months until a fix has paid for itself. NULL at an end where it never would.")
_BREAK_EVEN = number("break_even_cost", "The price per occurrence at which it would cost as much as the top mode.")
RANKS = (
    count("rank", "1 is the costliest. NULL when the cost is unknown."),
    count("best_rank", "The best rank that the bands allow."),
    count("worst_rank", "The worst rank that the bands allow."),
)

MONTHLY_TABLES = (
    Table(
        "monthly_summary",
        "Each month's traffic, audit and total cost.",
        (MONTH,),
        (
            count("conversations", "All conversations."),
            count("nominated", "Conversations with any flag: the pool."),
            count("handoffs", "Conversations that reached a person. NULL when none is recorded."),
            number("sample_rate", "The share of the traffic that the logs hold. Counts and costs are scaled up by it."),
            count("days", "The month's days, less any weekday on which the assistant is never used."),
            count("days_covered", "Those that the logs cover. With fewer, the figures are for a part of a month."),
            count("covered_conversations", "Those that the audit could have chosen. The figures are about these."),
            count("audit_size", "Conversations that the audit read."),
            count("audit_failures", "Those that failed."),
            *band(
                "failure_rate", "The fraction of conversations that fail: from the audit, or all reads if `steered`."
            ),
            number("failing_conversations", "failure_rate x covered_conversations."),
            *band("combined_failure_rate", "The same fraction from the audit and the coding reads together."),
            count("coded_reads", "Conversations read on the coding sheet."),
            count("coded_failures", "Those that failed."),
            yes_no("steered", "The reads come from `draw all`, so the coding sheet is a sample of all traffic too."),
            text("coding_sheet", "How the sheet was taken: `all_reads` or `failures_only`."),
            text("method", "`measured` or `projected`. NULL when the month has no rates."),
            *band("cost", "The month's cost over all priced modes. NULL when one of them is unknown."),
            _CODED_COST,
            *_COST_PACE,
            text("cost_changes", "The modes and prices that joined or left the total since the last month with rates."),
            text("currency", "The currency of every cost."),
            number("confidence", "The confidence level of every band."),
            PUBLISHED_AT,
        ),
    ),
    Table(
        "strata",
        "Groups of conversations that had the same chance of being read.",
        (MONTH, _STRATUM),
        (
            text("description", "Which conversations they are."),
            count("conversations", "How many there are."),
            count("reads", "Those that were read as a sample of them."),
            count("skipped", "Those that were drawn and then skipped."),
            number("weight", "The conversations that one read stands for. NULL with no read."),
        ),
    ),
    Table(
        "mode_cases",
        "The reads behind each figure. In a measured month a mode's weights add up to its occurrences.",
        (MONTH, MODE, text("conversation_id", "The conversation. Under `unclassified` it still needs a mode.")),
        (
            _STRATUM,
            number("share_of_votes", "The share of its reviewers who found the mode."),
            number("weight", "Its stratum's weight x share_of_votes. 0 when it is not used, and NULL with no rates."),
            text("trace_url", "The conversation in your own tool. NULL without the `trace_url` setting."),
        ),
    ),
    Table(
        "reviewer_agreement",
        "How far reviewers agree, on the conversations that more than one of them read. Rulings are left out.",
        (MONTH, text("mode", "The failure mode. `any` is the verdict.")),
        (
            count("conversations", "Those with two or more readings. A failure with no mode is no reading of a mode."),
            number("agreement", "The fraction of pairs of readings that agree."),
            *band(
                "alpha", "Krippendorff's alpha: 1 is full agreement, 0 is chance. NULL if all readings are the same."
            ),
            count("open_disputes", "Conversations on which the readings differ about this, and that have no ruling."),
        ),
    ),
    Table(
        "design_weights",
        "How much a coding read of each intent counts.",
        (MONTH, text("intent", "The conversations' intent, or (none).")),
        (
            count("pool_size", "Flagged conversations with this intent when the sample was chosen."),
            count("reads", "Those on the coding sheet."),
            number("weight", "Its share of the pool over its share of the reads. NULL with no read."),
        ),
    ),
    Table(
        "surface_recall",
        "How much of the audit's failures each surface catches.",
        (MONTH, _SURFACE),
        (
            count("flagged", "Conversations that it flagged, in all traffic."),
            yes_no("is_judge", "It judges one mode, so its worth is in judge_quality and not here."),
            count("audit_failures", "Failures in the audit."),
            count("caught", "Those that it flagged."),
            *band("recall", "The fraction of audit failures that it flagged."),
            *band("precision", "The fraction of the audit reads it flagged that failed."),
            count("caught_alone", "Audit failures that no other surface flagged. NULL for `any`."),
        ),
    ),
    Table(
        "mode_recall",
        "How much of each mode each surface catches.",
        (MONTH, MODE, _SURFACE),
        (
            count("audit_cases", "Audit failures with the mode."),
            count("caught", "Those that the surface flagged."),
            *band("recall", "The fraction of the mode's audit cases that it flagged."),
            yes_no(
                "blind_spot", "It catches this mode significantly less than others. NULL with no case, or for a judge."
            ),
        ),
    ),
    Table(
        "mode_rates",
        "How often each mode reaches a user: the one figure to quote.",
        (MONTH, MODE),
        (
            *_OCCURRENCES,
            number(
                "coded_occurrences_high", "occurrences_high if the failures that have no mode divide as the others do."
            ),
            number("shared_occurrences", "The part that is its share of the failures with no mode. NULL if projected."),
            *band("floor_occurrences", "The floor: those that the flags caught. NULL with no coding sample."),
            *band("occurrences_pace", "Those of a whole month, if the rest of it is like the part that is covered."),
            *_RATE,
            _BASIS,
            text("basis_reason", "Why, in a sentence."),
            yes_no("fragile", "One read conversation carries over half of the figure."),
        ),
    ),
    Table(
        "mode_projection",
        "The workings from a count on the coding sheet to occurrences and money.",
        (MONTH, MODE),
        (
            count("coded_cases", "Failures on the coding sheet that have the mode."),
            *band("unweighted_share", "coded_cases as a fraction of coded failures."),
            *band("unweighted_occurrences", "unweighted_share x failing conversations."),
            *band("unweighted_cost", "The unweighted workings, priced."),
            *band("weighted_share", "The fraction of coded failures, with design weights."),
            *band("projected_occurrences", "weighted_share x failure rate x conversations."),
            *band("projected_cost", "The projection, priced."),
            *band("caught_occurrences", "Conversations in the pool that have the mode. NULL with no coding sheet."),
        ),
    ),
    Table(
        "cost_ranking",
        "Modes with a price, by what they cost in the month.",
        (MONTH, MODE),
        (
            *RANKS,
            *band("per_occurrence", "The price of one occurrence."),
            *band("per_handoff", "The price of one handoff."),
            *band("escalation_rate", "Escalations as a fraction of the mode's occurrences."),
            *band("escalations", "Handoffs that the mode accounts for. NULL when handoffs are unknown."),
            *band("cost", "occurrences x per_occurrence + escalations x per_handoff."),
            _CODED_COST,
            *band("floor_cost", "The cost of the part that the flags caught."),
            *_COST_PACE,
            _BASIS,
            text("cost_source", "Where the price comes from."),
            yes_no("cost_assumed", "The price has no source, or the source `assumed`."),
            _BREAK_EVEN,
            yes_no("heavy_tail", "The largest tenth of its adjustments carries over half their sum. NULL with none."),
            BREAK_EVEN_RECALL,
            yes_no("awaits_reads", "Its fix has shipped, and no later read shows it again. It gets no payback."),
            *PAYBACK,
        ),
    ),
    Table(
        "ordinal_list",
        "Modes with no price.",
        (MONTH, MODE),
        (
            text("level", "A label for how bad one occurrence is. Never add or average it."),
            text("consequence", "What that level means."),
            *_OCCURRENCES,
            _BREAK_EVEN,
        ),
    ),
    Table(
        "constraint_list",
        "Modes that are held to a limit and never priced.",
        (MONTH, MODE),
        (
            count("cases_read", "Read conversations that have the mode, on either sheet."),
            *_RATE,
            number("rate_at_least", "The low bound by which the limit is judged. It is stricter than the band."),
            number("rate_at_most", "The high bound. It also allows for traffic that the audit could not reach."),
            number("max_rate", "The highest acceptable fraction of conversations."),
            text("status", "`unsigned`, `breached`, `cleared` or `undecided`."),
            text("signed_by", "Who accepted the limit."),
            day("signed_on", "When they did."),
        ),
    ),
)

ALERTS = Table(
    "alerts",
    "What is wrong with the evidence, and what to do about it.",
    (
        day("month", "The month concerned. NULL when the alert belongs to none."),
        text("code", "The kind of alert."),
        text("subject", "The mode, surface or input concerned."),
    ),
    (text("severity", "`info`, `warning` or `error`."), text("message", "What to do, with the number.")),
)
