"""A row of `routing_decision` in plain words, for the terminal and the report. No pandas: printing must start fast."""

from functools import partial
from typing import Any

from failcost.text.formatting import is_unknown, money, percent, plural


def price_text(price: float) -> str:
    return f"{price:.3g}" if price < 100 else f"{price:,.0f}"


def threshold_text(threshold: float | None) -> str:
    """In full, because a rounded threshold answers other messages."""
    return "never" if is_unknown(threshold) else str(threshold)


def _between(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def _deploy(row: Any) -> str:
    if row.policy == "expected_cost":
        rule = f"answer when the expected cost, at a price of {price_text(row.price)}, is below one hand-off"
    else:
        stages = [
            f"{stage} at a confidence of {threshold_text(threshold)} or more"
            for stage, threshold in (("answer", row.threshold), ("let the second stage answer", row.second_threshold))
            if not is_unknown(threshold)
        ]
        if not stages:
            return "Hand every message to a person: at that price, no threshold was cheaper on validation."
        rule = ", otherwise ".join(stages)
    return (
        f"Deploy {row.system}: {rule}, and hand off the rest. On test that answered "
        f"{percent(row.automated / row.messages)} of messages, {row.wrong:,.0f} of them wrongly."
    )


def _saving(row: Any, at: str) -> str:
    in_money = not is_unknown(row.monthly_saving)
    column = ("monthly_saving" if in_money else "saving_per_1000") + at
    point, low, high = (getattr(row, column + end) for end in ("", "_low", "_high"))
    if low == high == 0:
        return "costs the same"
    verb, unclear = "saves", ", so the two cannot be told apart" if low <= 0 <= high else ""
    if point < 0:
        verb, point, low, high = "loses", -point, -high, -low
    amounts = [money(x + 0.0, row.currency) if in_money else f"{x + 0.0:,.1f}" for x in (point, low, high)]
    unit = "a month" if in_money else "hand-offs per 1,000 messages"
    return f"{verb} {amounts[0]} {unit} ({amounts[1]} to {amounts[2]}{unclear})"


def _flip(row: Any, target: str) -> str:
    reasons = []
    if row.saving_flips:
        side = "below" if row.saving_per_1000_at_low_price < 0 else "above"
        cost = money(row.break_even_price * row.contact_cost, row.currency)
        reasons.append(f"{target} is cheaper when a wrong answer costs {side} {cost}")
    if row.system_flips:
        reasons.append(f"the system to deploy depends on the price ({row.systems_in_range})")
    if reasons:
        return f"The decision flips inside your range: {', and '.join(reasons)}. Narrow the range to settle it."
    if min(row.saving_per_1000_at_low_price, row.saving_per_1000_at_high_price) < 0:
        return f"The decision does not flip inside your range, but test does not bear it out: {target} was cheaper."
    return "The decision does not flip inside your range."


def decision_sentences(row: Any) -> list[str]:
    """Short paragraphs. `row` has the columns of `routing_decision` as attributes."""
    sentences = []
    if row.out_of_scope_messages:
        sentences.append(
            f"{row.out_of_scope_messages:,} of {plural(row.messages, 'test message')} had an intent that is not in "
            "routing_intents. Every answer to them counts as wrong."
        )
    if is_unknown(row.price):
        if not is_unknown(row.targets_break_even_price):
            sentences.append(
                f"For {row.system}, accuracy targets of 95% and 98% cost the same when a wrong answer is worth "
                f"{price_text(row.targets_break_even_price)} hand-offs. Above that, the stricter is cheaper."
            )
        hint = "For a threshold to deploy, set contact_cost, wrong_answer_cost and monthly_messages under [routing]."
        return [*sentences, hint]

    amount = partial(money, currency=row.currency)
    low, high = amount(row.wrong_answer_cost_low), amount(row.wrong_answer_cost_high)
    target = f"the {row.accuracy_target.removeprefix('target_')}% accuracy target"
    is_range = row.price_low < row.price_high
    sentences += [
        f"A hand-off costs {amount(row.contact_cost)} and a wrong answer {_between(low, high)}, so a wrong answer is "
        f"worth {_between(price_text(row.price_low), price_text(row.price_high))} hand-offs."
        + f" The setting is chosen for the middle, {price_text(row.price)}."
        * is_range,
        _deploy(row),
        f"Against {target} (threshold {threshold_text(row.target_threshold)}), it {_saving(row, '')}.",
    ]
    if is_range:
        sentences += [
            f"If a wrong answer costs {low}, it {_saving(row, '_at_low_price')}. "
            f"At {high}, it {_saving(row, '_at_high_price')}.",
            _flip(row, target),
        ]
    return sentences
