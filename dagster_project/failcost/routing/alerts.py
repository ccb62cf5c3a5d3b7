"""Alerts on a routing study's evaluation set. They belong to no month, and their subject is the evaluation."""

import math
from collections.abc import Iterator
from typing import Any, cast

import pandas as pd

from failcost.alerts.conditions import value
from failcost.alerts.rules import Alert, Expect, Expectations, Facts, Rule, rule
from failcost.routing.sentences import price_text
from failcost.text.formatting import percent, plural, some_of

_SPLITS = ["validation_messages", "messages"]


@rule()
def routing_few_errors(facts: Facts) -> Expectations:
    """A threshold rests on too few wrong validation answers, so another sample could move it a long way. It looks at
    the prices that you believe in, or at 1 to 100 if you have named none."""
    least = facts.settings.routing.min_validation_errors

    def alert(row: Any) -> Alert:
        return Alert(
            None,
            row.evaluation,
            f"At a price of {price_text(row.price)}, the threshold for {row.system} rests on "
            f"{plural(row.validation_errors, 'wrong validation answer')}, and {least} are needed. To trust thresholds "
            f"from that price up, label at least {math.ceil(least / max(row.validation_errors, 1))} times as many "
            "validation messages.",
        )

    return [
        Expect("routing_checklist", "validation_errors")
        .at_least(least)
        .where(value("item", "==", "threshold"))
        # The lowest price that fails says from where on to distrust the thresholds.
        .otherwise(lambda rows: map(alert, rows.sort_values("price").drop_duplicates("evaluation").itertuples()))
    ]


@rule()
def routing_few_messages(facts: Facts) -> Expectations:
    """An intent has too few validation or test messages to measure."""
    least = facts.settings.routing.min_messages_per_intent

    def alerts(rows: pd.DataFrame) -> Iterator[Alert]:
        checklist = facts.table("routing_checklist")
        for evaluation in rows["evaluation"].unique():
            own = checklist[(checklist["evaluation"] == evaluation) & (checklist["item"] == "intent")]
            thin = own[own[_SPLITS].min(axis=1) < least].sort_values("label_priority")
            missing = (least - thin[_SPLITS]).clip(lower=0).sum()
            yield Alert(
                None,
                evaluation,
                f"{len(thin):,} of {plural(len(own), 'intent')} had under {least} messages in a split. Label "
                f"{missing['validation_messages']:,} more for validation and {missing['messages']:,} for test, "
                f"starting with {some_of(thin['subject'].tolist(), 5)}.",
            )

    return [
        Expect("routing_checklist", split).at_least(least).where(value("item", "==", "intent")).otherwise(alerts)
        for split in _SPLITS
    ]


@rule()
def routing_no_out_of_scope(facts: Facts) -> Expectations:
    """A split has no message from outside the router's intents, so its costs are too low for real traffic."""

    def alert(row: Any) -> Alert:
        return Alert(
            None,
            row.evaluation,
            f"{row.validation_messages:,} validation and {row.messages:,} test messages are out of scope. Real "
            "traffic has such messages, and every answer to one is wrong. Add them to both splits in their real "
            "share, with a true intent that routing_intents does not list.",
        )

    return [
        Expect("routing_checklist", split)
        .at_least(facts.settings.routing.min_out_of_scope_messages)
        .where(value("item", "==", "out_of_scope"))
        .otherwise_each(alert)
        for split in _SPLITS
    ]


@rule()
def routing_splits_differ(facts: Facts) -> Expectations:
    """Validation and test differ in accuracy, or in their share of messages that are out of scope, by more than
    chance. A threshold that is chosen on one may not suit the other, or real traffic."""

    def alerts(rows: pd.DataFrame) -> Iterator[Alert]:
        for evaluation, own in rows.groupby("evaluation"):
            said = {
                row.subject: f"{percent(cast(float, row.validation_share))} on validation and "
                f"{percent(cast(float, row.test_share))} on test"
                for row in own.itertuples()
            }
            texts = {
                "accuracy": "Accuracy on messages in scope is {}. Draw both splits from the same traffic.",
                "out_of_scope_share": "The share out of scope is {}. Set routing.out_of_scope_share to the real one.",
            }
            yield Alert(None, str(evaluation), " ".join(texts[str(key)].format(text) for key, text in said.items()))

    return [
        Expect("routing_checklist", "p_value")
        .at_least(facts.settings.routing.splits_differ_p_value)
        .where(value("item", "==", "splits_alike"))
        .otherwise(alerts)
    ]


RULES: tuple[Rule, ...] = (routing_few_errors, routing_few_messages, routing_no_out_of_scope, routing_splits_differ)
