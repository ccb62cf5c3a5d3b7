"""A row of `routing_decision` in plain words, for the terminal and the report. No pandas: printing must start fast."""

from collections.abc import Sequence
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


def _rule(row: Any) -> str | None:
    """None when it answers nothing."""
    if row.policy == "expected_cost":
        return f"answer when the expected cost, at a price of {price_text(row.price)}, is below one hand-off"
    stages = [
        f"{stage} at a confidence of {threshold_text(threshold)} or more"
        for stage, threshold in (("answer", row.threshold), ("let the second stage answer", row.second_threshold))
        if not is_unknown(threshold)
    ]
    return ", otherwise ".join(stages) or None


def _deploy(row: Any) -> str:
    if not (rule := _rule(row)):
        return "Hand every message to a person: at that price, no threshold was cheaper on validation."
    advice = (
        f"Deploy {row.system}: {rule}, and hand off the rest."
        if row.saving_per_1000_over_handing_off >= 0
        else f"Hand every message to a person: that was cheaper on test. Validation chose {row.system}, to {rule}."
    )
    answered = percent(row.automated / row.messages)
    return f"{advice} On test that answered {answered} of messages, {row.wrong:,.0f} of them wrongly."


def _handing_off(row: Any) -> list[str]:
    if row.saving_per_1000_over_handing_off < 0:
        return [f"Against handing everything off, it {_saving(row, '_over_handing_off')}."]
    if is_unknown(row.handing_off_cheaper_above):
        return []
    cost = money(row.handing_off_cheaper_above * row.contact_cost, row.currency)
    return [f"If a wrong answer costs more than {cost}, handing everything off is cheaper than this setting."]


def _range(part: Any, currency: str) -> str:
    ends = (money(cost, currency) for cost in (part.wrong_answer_cost_from, part.wrong_answer_cost_to))
    rule = f"use {part.system}, and {rule}" if (rule := _rule(part)) else "hand everything off"
    cost = "" if is_unknown(part.monthly_cost) else f", for about {money(part.monthly_cost, currency)} a month"
    return f"From {' to '.join(ends)} a wrong answer: {rule}{cost}."


def _saving(row: Any, at: str) -> str:
    in_money = not is_unknown(row.monthly_saving)
    column = ("monthly_saving" if in_money else "saving_per_1000") + at
    point, low, high = (getattr(row, column + end) for end in ("", "_low", "_high"))
    if low == high == 0:
        return "costs the same"

    def amount(saving: float) -> str:
        return money(abs(saving), row.currency) if in_money else f"{abs(saving):,.1f}"

    if low <= 0 <= high:
        band = f"anywhere from losing {amount(low)} to saving {amount(high)}, so the two cannot be told apart"
    else:
        band = " to ".join(map(amount, sorted((low, high), key=abs)))
    unit = "a month" if in_money else "hand-offs per 1,000 messages"
    return f"{'loses' if point < 0 else 'saves'} {amount(point)} {unit} ({band})"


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
    if row.holds_in_range:
        return "The decision does not flip inside your range: the bands at both ends agree."
    if min(row.saving_per_1000_at_low_price, row.saving_per_1000_at_high_price) < 0:
        return f"Test does not bear the decision out: {target} was cheaper."
    return "The test messages cannot show that the decision holds over your whole range."


def decision_sentences(row: Any, ranges: Sequence[Any] = ()) -> list[str]:
    """Short paragraphs. `row` is of `routing_decision`, and `ranges` are its rows of `routing_ranges`."""
    sentences = []
    if row.out_of_scope_messages:
        sentences.append(
            f"{row.out_of_scope_messages:,} of {plural(row.messages, 'test message')} had an intent that is not in "
            "routing_intents. Every answer to them counts as wrong."
            + f" Costs weight them to {percent(row.out_of_scope_share)} of traffic."
            * (not is_unknown(row.out_of_scope_share))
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
        * bool(is_range),
        _deploy(row),
        *_handing_off(row),
        f"Against {target} (threshold {threshold_text(row.target_threshold)}), it {_saving(row, '')}.",
    ]
    if is_range:
        sentences += [
            f"If a wrong answer costs {low}, it {_saving(row, '_at_low_price')}. "
            f"At {high}, it {_saving(row, '_at_high_price')}.",
            _flip(row, target),
        ]
    return sentences + [_range(part, row.currency) for part in ranges if len(ranges) > 1]
