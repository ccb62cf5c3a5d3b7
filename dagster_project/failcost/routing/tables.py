"""The published routing tables. Counts and costs are on test, unless their name says validation."""

from failcost.workspace.tables import Table, TableColumn, band, count, number, text, yes_no

_EVALUATION = text("evaluation", "The study: a set of systems scored on the same messages.")
_SCENARIO = text("scenario", "The cost table that gives each wrong answer its severity.")
_SYSTEM = text("system", "The router.")
_PRICE = number("price", "The cost of a wrong answer of severity 1, in hand-offs.")
_THRESHOLD = number("threshold", "The first stage answers at this confidence or more. NULL is never, or expected_cost.")
_SECOND_THRESHOLD = number("second_threshold", "The same for the second stage. NULL is never.")
_MESSAGES = count("messages", "Test messages.")
_AUTOMATED = count("automated", "Test messages answered, right or wrong.")
_WRONG = count("wrong", "Test messages answered wrongly.")
_HANDED_OFF = count("handed_off", "Test messages that went to a person.")
_COST = number("cost_per_1000", "The cost of 1,000 test messages, in hand-offs.")
_ERRORS = count("validation_errors", "Wrong validation answers under this setting: the evidence behind it.")
_POLICY = text("policy", "`price`, or `expected_cost` where that is cheaper on validation.")


def _savings(at: str, where: str, against: str = "the accuracy target") -> tuple[TableColumn, ...]:
    return (
        *band(f"saving_per_1000{at}", f"Hand-offs per 1,000 messages saved against {against}, {where}."),
        *band(f"monthly_saving{at}", "The same as money a month. NULL without monthly_messages."),
    )


ROUTING_TABLES: tuple[Table, ...] = (
    Table(
        "routing_costs",
        "Each system and policy at each price: chosen on validation, scored on test.",
        (
            _EVALUATION,
            _SCENARIO,
            _SYSTEM,
            text("policy", "`price`, `target_95`, `target_98`, or `expected_cost` for a system with runner-ups."),
            _PRICE,
        ),
        (
            _THRESHOLD,
            _SECOND_THRESHOLD,
            _MESSAGES,
            _AUTOMATED,
            _WRONG,
            _HANDED_OFF,
            _COST,
            number("monthly_cost", "The same as money a month. NULL without contact_cost and monthly_messages."),
            _ERRORS,
            number("validation_cost_per_1000", "The cost on validation. Optimistic for `price`, which minimises it."),
            *band("versus_price_policy", "cost_per_1000 less that of this system's `price` policy."),
            *band("versus_baseline", "cost_per_1000 less the baseline's under this policy, or else under `price`."),
            yes_no("recommended", "Whether validation picks this policy for this system."),
        ),
    ),
    Table(
        "routing_break_even",
        "The price at which two accuracy targets cost the same: within each system, and against the baseline.",
        (
            _EVALUATION,
            _SCENARIO,
            _SYSTEM,
            text("policy", "Its accuracy target."),
            text("other_system", "The router that it is compared with."),
            text("other_policy", "That router's accuracy target."),
        ),
        (
            _WRONG,
            _HANDED_OFF,
            count("other_wrong", "The other setting's wrong answers."),
            count("other_handed_off", "The other setting's hand-offs."),
            *band("break_even_price", "NULL when one is never costlier. A NULL high end alone is unbounded."),
            text("cheaper_below", "The system and policy that is cheaper at low prices. NULL when they tie."),
            text("cheaper_above", "The one that is cheaper at high prices."),
        ),
    ),
    Table(
        "routing_winners",
        "The cheapest system on test at each price, and those that cannot be told apart from it.",
        (_EVALUATION, _SCENARIO, _PRICE, _SYSTEM),
        (
            _POLICY,
            _COST,
            *band("versus_cheapest", "cost_per_1000 less the cheapest system's."),
            text("verdict", "`cheapest`, `cannot be told apart` or `costlier`."),
            yes_no("recommended", "Whether validation picks this system. The baseline stays unless clearly beaten."),
            yes_no("in_believed_range", "Whether wrong_answer_cost allows this price. NULL when that is not set."),
            yes_no("flips_in_range", "Whether the recommended system changes inside that range."),
        ),
    ),
    Table(
        "routing_second_stage",
        "Whether a second stage is right often enough on the messages handed on to it, under the `price` policy.",
        (_EVALUATION, _SCENARIO, _SYSTEM, _PRICE),
        (
            _SECOND_THRESHOLD,
            yes_no("used", "Whether validation lets it answer anything."),
            count("handed_on", "Test messages that the first stage did not answer."),
            number("accuracy_on_handed_on", "The fraction of all of those that it would have got right."),
            count("answered", "Those that it answered."),
            *band("accuracy", "The fraction of its answers that were right. NULL with none."),
            count("high_confidence_messages", "Handed-on messages on which its confidence is 0.9 or more."),
            *band("accuracy_at_high_confidence", "The fraction of those that it gets right. NULL with none."),
            number("required_accuracy", "1 - 1/price: what it must beat when severities are 1."),
            number("saving_per_1000", "Hand-offs per 1,000 messages that its answers saved, severities included."),
            number("last_price_used", "The highest price at which it is used. NULL when it never is."),
        ),
    ),
    Table(
        "routing_decision",
        "What to deploy and what it saves. Without wrong_answer_cost, the columns from price_low on are NULL.",
        (_EVALUATION, _SCENARIO),
        (
            yes_no("selected", "Whether this is the scenario that the settings select."),
            text("system", "The system that validation picks at `price`. Without a price, the baseline."),
            text("baseline", "The system that the others are compared with."),
            count("systems", "Systems in the study."),
            count("validation_messages", "Validation messages."),
            _MESSAGES,
            count("out_of_scope_messages", "Test messages whose true intent is not in routing_intents."),
            text("currency", "The currency of the money columns."),
            number("contact_cost", "The cost of one hand-off, from the settings."),
            number("wrong_answer_cost_low", "The low end of the believed cost of a wrong answer."),
            number("wrong_answer_cost_high", "Its high end."),
            count("monthly_messages", "Messages that the router meets in a month, from the settings."),
            number("out_of_scope_share", "The share to which such messages are weighted. NULL when they are not."),
            text("accuracy_target", "The policy, of this same system, that savings are measured against."),
            number("target_threshold", "Its threshold. NULL when no threshold is that accurate."),
            number("targets_break_even_price", "The price at which this system's 95% and 98% targets cost the same."),
            number("price_low", "wrong_answer_cost_low / contact_cost."),
            number("price", "The geometric middle of the range, for which the setting is chosen."),
            number("price_high", "wrong_answer_cost_high / contact_cost."),
            _POLICY,
            _THRESHOLD,
            _SECOND_THRESHOLD,
            number("threshold_at_low_price", "The first threshold that price_low would choose. NULL is never."),
            number("threshold_at_high_price", "The one that price_high would choose."),
            _AUTOMATED,
            _WRONG,
            _ERRORS,
            *_savings("", "at `price`"),
            *_savings("_at_low_price", "with the same setting at price_low"),
            *_savings("_at_high_price", "with the same setting at price_high"),
            *_savings("_over_handing_off", "at `price`", against="handing everything off"),
            number("handing_off_cheaper_above", "The price above which answering nothing is cheaper, if you allow it."),
            number("break_even_price", "Where the setting and the target cost the same. NULL when nowhere."),
            yes_no("saving_flips", "Whether that price lies inside the range."),
            yes_no("system_flips", "Whether validation picks different systems inside the range."),
            yes_no("flips", "Whether either does."),
            yes_no("holds_in_range", "Whether nothing flips, and the saving's bands at both ends of the range agree."),
            text("systems_in_range", "The systems that validation picks inside the range."),
        ),
    ),
    Table(
        "routing_ranges",
        "The believed range of prices, cut wherever the decision flips, with what to deploy in each part.",
        (_EVALUATION, _SCENARIO, number("price_from", "Where the part begins, in hand-offs.")),
        (
            number("price_to", "Where it ends."),
            number("wrong_answer_cost_from", "price_from in money."),
            number("wrong_answer_cost_to", "price_to in money."),
            number("price", "The price near its middle for which the setting is chosen."),
            _SYSTEM,
            _POLICY,
            _THRESHOLD,
            _SECOND_THRESHOLD,
            number("monthly_cost", "What the setting costs a month at that price. NULL without monthly_messages."),
        ),
    ),
    Table(
        "routing_mixups",
        "The first stage's wrong choices on test, at any confidence.",
        (
            _EVALUATION,
            _SCENARIO,
            _SYSTEM,
            text("true_intent", "The messages' label."),
            text("predicted_intent", "What the first stage chose."),
        ),
        (
            count("rank", "1 is the costliest. Ties go by name."),
            count("count", "Test messages."),
            yes_no("same_team", "Whether one team handles both intents."),
            yes_no("at_risk", "Whether the true intent is at risk."),
            yes_no("out_of_scope", "Whether the true intent is not in routing_intents."),
            number("severity", "The severity of one such answer."),
            number("cost", "count x severity: the cost in hand-offs at price 1, were they all answered."),
            number("share_of_cost", "Its fraction of the cost of all the system's mix-ups."),
        ),
    ),
    Table(
        "routing_similar_intents",
        "Pairs of intents whose examples read alike: all pairs, or the 100,000 most alike.",
        (_EVALUATION, count("rank", "1 is the most alike.")),
        (
            text("intent", "One intent."),
            text("other_intent", "The other, later by name."),
            number("similarity", "The cosine of their examples' mean TF-IDF vectors."),
            yes_no("same_team", "Whether one team handles both."),
            yes_no("at_risk", "Whether either is at risk."),
            count("errors", "Test messages of one that the baseline took for the other. NULL with no predictions."),
            number("share_of_errors_covered", "The fraction of the baseline's errors in this pair and those above."),
        ),
    ),
    Table(
        "routing_checklist",
        "Whether the evaluation set can carry the decision, in the selected scenario.",
        (
            _EVALUATION,
            text(
                "item", "`intent`, `at_risk` (those intents together), `out_of_scope`, `threshold` or `splits_alike`."
            ),
            text("subject", "The intent, the threshold's price, what the splits are compared on, or `all`."),
        ),
        (
            text("system", "The system to deploy."),
            yes_no("passed", "Whether it meets the minimum in the settings. NULL when no intent is at risk."),
            count("validation_messages", "Validation messages. For a threshold, those answered."),
            count("messages", "The same on test."),
            count("validation_errors", "Wrong first choices on validation. For a threshold, wrong answers."),
            number("band_width", "The width of the band of an accuracy of 90% on this many test messages."),
            number("validation_band_width", "The same on this many validation messages."),
            yes_no("at_risk", "For an intent: whether it is at risk."),
            count("label_priority", "For an intent: 1 is where one more validation label would pay most."),
            number("price", "For a threshold: the price that chose it."),
            number("threshold", "For a threshold: its value. NULL is never."),
            number("validation_share", "For `splits_alike`: the accuracy in scope, or the share out of scope."),
            number("test_share", "The same on test."),
            number("p_value", "For `splits_alike`: Fisher's two-sided test that the two are the same."),
        ),
    ),
)
