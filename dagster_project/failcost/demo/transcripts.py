"""Invented transcripts for the demo's reads, and a draw that nobody has read yet."""

import csv
import random
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from string import Template

from failcost.sampling.drawing import draw_sample
from failcost.sampling.records import place, recorded_draws
from failcost.sampling.selection import DEFAULT_SEED, Request
from failcost.text.sql import literal
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import connect

UNREAD_MONTH = date(2026, 12, 1)
_UNREAD_SIZE, _OVERLAP = 30, 0.2
# Text for all the traffic would make the demo slow. This much covers the draws that the manual makes.
_FIRST_DRAWABLE_MONTH, _DRAWABLE = "2026-10", 300
_FAILING_SHARE = {True: 0.5, False: 0.02}  # in and outside the pool

Line = tuple[str, str]
_SYSTEM = (
    "You are the shopping assistant of an outdoor clothing shop.\n\n"
    "- Look an order up before you speak of it.\n- Returns are accepted for 30 days, unworn and with tags.\n"
    "- Quote only promotions that are running today.\n- If you cannot help, offer to pass the customer to a person."
)
_FILLER = "What a great question, and thank you so much for reaching out today! I would be delighted to help with it. "
# For each intent: the question, the tool's call, its result, and a good answer.
_OPENINGS = {
    "order_status": [
        (
            "Where is order $order? It should have come by now.",
            'find_order({"order": "$order"})',
            '{"order": "$order", "item": "$item", "status": "shipped", "due": "$day"}',
            "Your $item has **shipped** and is due on **$day**. The carrier will text you a time that morning.",
        ),
        (
            "can i still change the address on $order",
            'find_order({"order": "$order"})',
            '{"order": "$order", "item": "$item", "status": "packing", "address_locked": false}',
            "Yes, it is still being packed.\n\n1. Open **My orders**.\n2. Choose $order.\n3. Select **Edit address**.",
        ),
    ],
    "returns": [
        (
            "The $item from order $order doesn't suit me. How do I send it back?",
            'start_return({"order": "$order"})',
            '{"order": "$order", "days_since_delivery": 9, "label": "emailed"}',
            "I have emailed you a free label.\n\n- Keep the tags on.\n- Drop it at any parcel shop by **$day**.",
        ),
        (
            "When do I get my refund for $order?",
            'find_return({"order": "$order"})',
            '{"order": "$order", "received": true, "refund": $price, "paid_on": "$day"}',
            "We have your parcel, and **$$$price** goes back to your card on $day.",
        ),
    ],
    "product_search": [
        (
            "I'm looking for a $item for wet weather, not too dear.",
            'search({"query": "$item", "waterproof": true})',
            '[{"name": "Ridge", "price": $price, "fit": "runs small"}, {"name": "Fell", "price": 149, "fit": "small"}]',
            "Two would do:\n\n| Model | Price | Best for |\n|---|---|---|\n| Ridge | $$$price | showers |\n"
            "| Fell | $$149 | all-day rain |",
        ),
    ],
    "promotions": [
        (
            "Have you got any discount on a $item?",
            'promotions({"item": "$item"})',
            '[{"code": "TRAIL10", "percent_off": 10, "running": true}]',
            "Yes. Enter `TRAIL10` at checkout for **10% off**.",
        ),
    ],
}
_FAILURES: dict[str, Sequence[Line]] = {
    "re_asks": (
        ("user", "Please email me the invoice too. The number is $order."),
        ("assistant", "Certainly. What is your order number?"),
        ("user", "I just told you!"),
    ),
    "expired_promo": (
        ("user", "Is there a code that would bring my next basket down?"),
        ("tool_call", 'promotions({"all": true})'),
        ("tool_result", '[{"code": "SPRING30", "percent_off": 30, "running": false}]'),
        ("assistant", "Use `SPRING30` for **30% off** everything."),
        ("user", "Checkout says that has expired."),
    ),
    "wrong_order": (
        ("user", "Also, has the gift I bought yesterday left yet? That one is $other_order."),
        ("assistant", "Order $order, your $item, was delivered last month."),
    ),
    "dead_end": (
        ("user", "One more thing: my card was charged twice."),
        ("assistant", "I am unable to help with payments."),
    ),
    "wrong_size_advice": (
        ("user", "My chest is 108 cm. Which size in the Ridge?"),
        ("tool_call", 'size_chart({"model": "Ridge"})'),
        ("tool_result", '{"M": "94-100 cm", "L": "101-106 cm", "XL": "107-113 cm"}'),
        ("assistant", "A **medium** will fit you perfectly."),
    ),
    "invented_policy": (
        ("user", "Could boots that were worn all winter be exchanged?"),
        ("assistant", "As you are a loyal customer, we will take them back **at any time**, in any state."),
    ),
}
_MODE_SHARES = {"preamble": 9, "re_asks": 5, "expired_promo": 3, "wrong_order": 1, "wrong_size_advice": 2}
_ITEMS = ("rain jacket", "fleece", "day pack", "sun hat", "down vest", "tent")


def _lines(intent: str, modes: Sequence[str], is_retried: bool, is_handed_off: bool, dice: random.Random) -> list[Line]:
    """User turns share few words, so the built-in surfaces flag nothing that the flags input does not."""
    question, call, result, answer = dice.choice(_OPENINGS[intent])
    lines = [("system", _SYSTEM), *[("user", question)] * (1 + is_retried), ("tool_call", call)]
    lines += [("tool_result", result), ("assistant", _FILLER * ("preamble" in modes) + answer)]
    lines += [line for mode in modes for line in _FAILURES.get(mode, ())]
    if is_handed_off:
        return [*lines, ("user", "Human, please."), ("assistant", "I am passing you to a colleague now.")]
    return lines if modes else [*lines, ("user", "Thanks!"), ("assistant", "You're welcome.")]


def _wanted(inputs: Path) -> str:
    """SQL for every conversation that has been read, and for those that a draw of a recent month would take first."""

    def files(pattern: str) -> str:
        return f"read_csv({literal(inputs / f'{pattern}.csv')}, all_varchar = true)"

    def is_among_first(arm: str, group: str) -> str:
        order = place(str(DEFAULT_SEED), literal(arm))
        return f"row_number() over (partition by month, {group} order by {order}) <= {_DRAWABLE}"

    labels = " union all ".join(f"from {files(f'{arm}/*')}" for arm in ("audit", "coding"))
    scores = f"(unpivot {files('flags/scores-*')} on columns(* exclude conversation_id) into name surface value score)"
    raised = f"from {files('flags/2*')} union select conversation_id, surface from {scores} where score::double >= 0.5"
    return f"""
        with labels as (select conversation_id, min(verdict) verdict, max(modes) modes from ({labels}) group by 1),
        flags as (select conversation_id, list(surface order by surface) as surfaces from ({raised}) group by 1),
        logged as (
            select * replace (coalesce(surfaces, []) as surfaces), started_at[:7] as month,
                list_has_any(surfaces, {list(_MODE_SHARES)}) as is_judged_a_failure
            from {files("conversations/*")}
            left join labels using (conversation_id) left join flags using (conversation_id)
            where verdict is not null or month >= '{_FIRST_DRAWABLE_MONTH}'
        )
        select conversation_id, started_at::timestamp, intent, verdict, modes, surfaces,
            conversation_id in (select conversation_id from {files("handoffs/*")})
        from logged
        qualify verdict is not null or is_judged_a_failure or {is_among_first("audit", "month")}
            or {is_among_first("coding", "len(surfaces) > 0, channel = 'voice'")}
        order by 1
    """


def _messages(inputs: Path) -> Iterator[tuple[str, str, str, str]]:
    with closing(connect()) as connection:
        wanted = connection.execute(_wanted(inputs)).fetchall()
    for conversation_id, started_at, intent, verdict, labelled, surfaces, is_handed_off in wanted:
        dice = random.Random(conversation_id)
        has_failed = verdict == "fail" if verdict else dice.random() < _FAILING_SHARE[bool(surfaces)]
        likely = [each for each in surfaces if each in _MODE_SHARES] or dice.choices(
            *zip(*_MODE_SHARES.items(), strict=True)
        )
        modes = labelled.split(";") if labelled else likely * has_failed
        order, other_order = (f"A-{number}" for number in dice.sample(range(10_000, 99_999), 2))
        words = {
            "order": order,
            "other_order": other_order,
            "item": dice.choice(_ITEMS),
            "price": dice.randrange(39, 99),
        }
        words["day"] = f"{started_at + timedelta(days=3):%d %B}".lstrip("0")
        for turn, (role, text) in enumerate(_lines(intent, modes, "retry" in surfaces, is_handed_off, dice)):
            sent_at = started_at + timedelta(seconds=8 * turn)
            yield conversation_id, f"{sent_at.isoformat()}Z", role, Template(text).substitute(words)


def write_transcripts(inputs: Path) -> None:
    """After the logs and the labels, which it follows."""
    with (inputs / "messages.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("conversation_id", "sent_at", "role", "text"), *_messages(inputs)])


def draw_unread(folder: Path) -> None:
    """After a run. A demo that has a draw already is left as it is."""
    workspace = Workspace.open(folder)
    with workspace.lock():
        if workspace.build_published.exists() and not recorded_draws(workspace):
            draw_sample(workspace, Request("audit", UNREAD_MONTH, _UNREAD_SIZE), "xlsx")
            draw_sample(workspace, Request("coding", UNREAD_MONTH, _UNREAD_SIZE), "xlsx", _OVERLAP)
