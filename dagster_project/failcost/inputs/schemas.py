"""The inputs of the monthly pipeline."""

from dataclasses import replace

from failcost.inputs.declaration import Column, Constraint, InputSchema, key, one_row_per, row_rule

_ID = key(
    "conversation_id",
    "id",
    "The conversation's id, as text.",
    aliases=("session_id", "thread_id", "chat_id", "conv_id"),
    last_resorts=("conversation",),
)
# A bare `id` in any other input is the message's, the flag's or the ticket's.
_OWN_ID = replace(_ID, last_resorts=("conversation", "id"))
_LABELLED_ID = replace(_ID, last_resorts=("conversation", "id", "trace_id"))
_TIMES = ("timestamp", "created_at")
_INTENT = Column("intent", "category", "What the user came for. The coding sample is weighted by it.")
_USER = Column("user_id", "text", "Read only to link tickets by user, and stored as a hash.", landed=False)
_MODE = key("mode", "name", "The failure mode's name.", aliases=("failure_mode",), last_resorts=("name",))
_REVIEWER = Column(
    "reviewer",
    "text",
    "Who read it. Each reviewer has one vote, their newest.",
    aliases=("annotator", "labeller", "labeler", "rater", "coder", "reviewed_by"),
)
_LABELLED_AT = Column(
    "labelled_at",
    "time",
    "When it was read. Decides which of a reviewer's rows is newest.",
    aliases=("labeled_at", "reviewed_at"),
)
_MODES = Column(
    "modes",
    "names",
    "The failure modes found, separated by `;` or `,`.",
    aliases=("mode", "failure_modes", "failure_mode"),
)
_VERDICT = Column(
    "verdict",
    "verdict",
    "`pass` or `fail`. A row with neither verdict nor mode is unread.",
    aliases=("pass_fail", "pass_fail_assessment", "failed", "fail", "is_failure", "passed", "pass"),
    last_resorts=("label", "result", "outcome"),
)

CONVERSATIONS = InputSchema(
    "conversations",
    "log",
    "All traffic. A repeated id is one conversation, at its earliest time.",
    (
        _OWN_ID,
        key(
            "started_at",
            "time",
            "When it started. Decides its month.",
            aliases=("start_time",),
            last_resorts=(*_TIMES, "date", "time"),
        ),
        _INTENT,
        _USER,
    ),
)

MESSAGES = InputSchema(
    "messages",
    "log",
    "Every message. Stands in for `conversations`, fills worksheets and feeds the built-in surfaces.",
    (
        _ID,
        key("sent_at", "time", "When it was sent.", aliases=_TIMES, last_resorts=("time",)),
        Column("role", "name", "`user` (or `human`, `customer`) marks the user's turns.", True, True, landed=False),
        Column("text", "text", "What was said. Only a draw keeps it.", True, landed=False, aliases=("content", "body")),
        _INTENT,
        _USER,
    ),
)

FLAGS = InputSchema(
    "flags",
    "log",
    "Automatic hints of failure. A conversation with any flag is in the pool.",
    (
        _ID,
        Column(
            "surface",
            "name",
            "What flagged it, such as `thumbs_down`. Without it, the `surface` setting or the file's name.",
            filled=True,
            last_resorts=("name",),
        ),
        Column(
            "flagged",
            "boolean",
            "Only rows on which it is true are flags. A false row records that the surface judged and did not fire.",
            aliases=("flag", "is_flagged", "fired", "triggered", "failed"),
        ),
        Column(
            "score",
            "score",
            "A judge's number or label. `cutoffs` says which are flags. Only a number is stored.",
            aliases=("rating", "verdict"),
            last_resorts=("value", "label"),
        ),
        Column("flagged_at", "time", "When it was raised. It tells a corrected flag from a new one.", aliases=_TIMES),
    ),
)

HANDOFFS = InputSchema(
    "handoffs",
    "log",
    "Conversations that reached a person. Several tickets for one are one handoff.",
    (
        _ID,
        Column("created_at", "time", "When the ticket was opened. It dates the row, and links a ticket by its user."),
        Column(
            "handed_off",
            "boolean",
            "Only rows on which it is true count. A false row overrules an older version of the same ticket.",
            aliases=("escalated", "handoff", "is_handoff", "transferred"),
        ),
        Column(
            "ticket_id",
            "text",
            "Tells one conversation's tickets apart. Without it, `created_at` does.",
            aliases=("ticket_number",),
        ),
        Column("updated_at", "time", "When the ticket last changed. Its newest version counts, whichever file has it."),
        Column("tags", "text", "Read only to link tickets by tag.", landed=False, aliases=("tag",)),
    ),
)

AUDIT = InputSchema(
    "audit",
    "label",
    "Verdicts on a simple random sample of all traffic.",
    (_LABELLED_ID, replace(_VERDICT, required=True), _MODES, _REVIEWER, _LABELLED_AT),
)

CODING = InputSchema(
    "coding",
    "label",
    "Failure modes found in a sample of the pool.",
    (_LABELLED_ID, replace(_MODES, required=True), _VERDICT, _REVIEWER, _LABELLED_AT),
)

MODES = InputSchema(
    "modes",
    "table",
    "The failure modes that you look for. Each has a row every month, even when nobody saw it.",
    (
        _MODE,
        Column("kind", "choice", "`cost` (the default) or `constraint`.", choices=("cost", "constraint")),
        Column("description", "text", "What it looks like."),
        Column("aliases", "names", "Earlier names, separated by `;`. They keep a renamed mode's history whole."),
        Column("level", "text", "For a mode with no price: a key of the `levels` setting."),
        Column("max_rate", "fraction", "For a constraint: the highest acceptable fraction of conversations."),
        Column("signed_by", "text", "Who accepted that limit.", vouches=True),
        Column("signed_on", "date", "When they did."),
        Column("tracked_from", "date", "The first day of the first month that people checked for it."),
        Column("tracked_until", "date", "The last day of the last month that people checked for it."),
        Column("parent", "name", "The mode that it was split from."),
        Column("judge", "name", "The surface that judges it. Default: the one with its name."),
        Column("fix_cost", "amount", "What a fix would cost, once."),
        Column("expected_reduction", "fraction", "The fraction of the mode that the fix removes (default 1)."),
        Column("fixed_on", "date", "When a fix shipped."),
    ),
    (
        one_row_per("modes", "mode"),
        row_rule(
            "modes",
            "parent",
            "parent = mode or parent not in (select unnest(list_append(aliases, mode)) from raw.modes)",
            "the parent must be another mode of this input. Keep its row, with a tracked_until.",
        ),
        row_rule(
            "modes",
            "tracked_from",
            "day(tracked_from) != 1",
            "a month that was only partly checked for a mode would show too few cases, and then a false rise. Give the "
            "first day of the first month whose reads were all checked for it.",
        ),
        row_rule(
            "modes",
            "tracked_until",
            "tracked_until != last_day(tracked_until)",
            "a month that was only partly checked for a mode would show a false fall. Give the last day of the last "
            "month whose reads were all checked for it.",
        ),
        Constraint(
            "aliases",
            """
            with names as (
                select source_file, source_row, mode, unnest(list_append(aliases, mode)) as name from raw.modes
            )
            select source_file, source_row, name || ' names more than one mode. Keep it on one row.'
            from names
            qualify count(distinct mode) over (partition by name) > 1 and name != mode
            """,
        ),
    ),
)


def _price(name: str, what: str) -> tuple[Column, ...]:
    return (
        Column(name, "amount", f"The cost of {what}. Blank is no price, which is not 0."),
        Column(f"{name}_low", "amount", "The low end of that price's range."),
        Column(f"{name}_high", "amount", "Its high end."),
    )


def _price_rules(name: str) -> tuple[Constraint, ...]:
    ranged = f"{name} is null and coalesce({name}_low, {name}_high) is not null"
    return (
        row_rule("costs", name, ranged, "the price has a range but no value. Give the figure to quote."),
        row_rule("costs", f"{name}_low", f"{name}_low > {name}", f"the low end is above {name}."),
        row_rule("costs", f"{name}_high", f"{name}_high < {name}", f"the high end is below {name}."),
    )


COSTS = InputSchema(
    "costs",
    "table",
    "Prices from finance and support. A month takes the row in force on its first day.",
    (
        _MODE,
        *_price("per_occurrence", "one occurrence"),
        *_price("per_handoff", "one handoff in a conversation with the mode"),
        Column("source", "text", "Where the price comes from. Blank or `assumed` marks it as assumed.", vouches=True),
        Column("valid_from", "date", "The first day on which this row is in force."),
    ),
    (one_row_per("costs", "mode", "valid_from"), *_price_rules("per_occurrence"), *_price_rules("per_handoff")),
    needs_one_of=("per_occurrence", "per_handoff"),
)

ADJUSTMENTS = InputSchema(
    "adjustments",
    "table",
    "Single losses, such as refunds. A mode's price is their mean, unless `costs` gives one.",
    (_MODE, key("amount", "amount", "One loss.")),
)

TRAFFIC = (CONVERSATIONS, MESSAGES)

# In loading order: other inputs are dated by the traffic, and label sheets are read with the known modes.
MONTHLY_INPUTS = {
    s.name: s for s in (CONVERSATIONS, MESSAGES, FLAGS, HANDOFFS, MODES, COSTS, ADJUSTMENTS, AUDIT, CODING)
}
