"""Alerts on a routing study's evaluation set. They belong to no month, and their subject is the evaluation."""

import math
from typing import Any

import pandas as pd

from failcost.alerts.rules import Facts, Measure, Rule, rule
from failcost.routing.sentences import price_text
from failcost.text.formatting import plural, some_of


def _items(facts: Facts, item: str) -> pd.DataFrame:
    rows = facts.table("routing_checklist")
    rows = rows[rows["item"] == item]
    fewest = rows[["validation_messages", "messages"]].min(axis=1)
    return rows.assign(month=None, name=rows["subject"], subject=rows["evaluation"], value=fewest)


def _worst(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values(["value", "price"]).drop_duplicates("evaluation")


@rule("routing")
def routing_few_errors(facts: Facts) -> Measure:
    """Too few wrong validation answers lie behind a threshold in the believed range of prices, or else in 1 to 100."""
    least = facts.settings.routing.min_validation_errors
    rows = _items(facts, "threshold")
    rows = rows.assign(value=rows["validation_errors"])
    # The lowest price that fails says from where on to distrust the thresholds.
    rows = rows.assign(enough=rows["value"] >= least).sort_values(["enough", "price"]).drop_duplicates("evaluation")

    def message(row: Any) -> str:
        times = math.ceil(least / max(row.value, 1))
        return (
            f"At a price of {price_text(row.price)}, the threshold for {row.system} rests on "
            f"{plural(row.value, 'wrong validation answer')}, and {least} are needed. To trust thresholds from "
            f"that price up, label at least {times} times as many validation messages."
        )

    return Measure(rows, message, at_least=least)


@rule("routing")
def routing_few_messages(facts: Facts) -> Measure:
    """An intent has too few validation or test messages to measure."""
    least = facts.settings.routing.min_messages_per_intent
    intents = _items(facts, "intent")

    def message(row: Any) -> str:
        own = intents[intents["evaluation"] == row.evaluation]
        thin = own[own["value"] < least].sort_values("label_priority")
        missing = (least - thin[["validation_messages", "messages"]]).clip(lower=0).sum()
        return (
            f"{len(thin):,} of {plural(len(own), 'intent')} had under {least} messages in a split. Label "
            f"{missing['validation_messages']:,} more for validation and {missing['messages']:,} for test, "
            f"starting with {some_of(thin['name'].tolist(), 5)}."
        )

    return Measure(_worst(intents), message, at_least=least)


@rule("routing")
def routing_no_out_of_scope(facts: Facts) -> Measure:
    """A split has no message from outside the router's intents, so its costs are too low for real traffic."""
    return Measure(
        _items(facts, "out_of_scope"),
        lambda row: (
            f"{row.validation_messages:,} validation and {row.messages:,} test messages are out of scope. Real "
            "traffic has such messages, and every answer to one is wrong. Add them to both splits in their real "
            "share, with a true intent that routing_intents does not list."
        ),
        at_least=facts.settings.routing.min_out_of_scope_messages,
    )


RULES: tuple[Rule, ...] = (routing_few_errors, routing_few_messages, routing_no_out_of_scope)
