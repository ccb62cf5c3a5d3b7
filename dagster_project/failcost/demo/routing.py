"""A small generated routing study: an invented classifier, alone and with a second stage."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SETTINGS = """
[routing]
contact_cost = 6.50
wrong_answer_cost = [20, 65]
monthly_messages = 60000
"""

# Intent, team, at risk, and what its examples are about.
_INTENTS = (
    ("track_order", "orders", False, ("where my order is", "tracking for my parcel")),
    ("late_delivery", "orders", False, ("my late parcel", "why my order is late")),
    ("cancel_order", "orders", True, ("cancelling my order", "stopping an order")),
    ("start_return", "returns", False, ("returning an item", "a return label")),
    ("refund_status", "returns", False, ("my refund for a return", "where my refund is")),
    ("promo_code", "billing", False, ("a promo code", "a discount at checkout")),
    ("double_charge", "billing", True, ("being charged twice", "a refund of a second charge")),
    ("reset_password", "account", False, ("resetting my password", "signing in to my account")),
    ("account_taken_over", "account", True, ("someone else in my account", "a password I did not change")),
)
_OPENINGS = ("I need help with", "Can you tell me about", "A question on")
_SPLITS = {"validation": 1200, "test": 2000}
_OUT_OF_SCOPE_SHARE = 0.02
_SIGNAL = 3.1  # how far the true intent's score stands above the noise


def _write(path: Path, header: str, rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(), *rows])


def _probabilities(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    odds = np.exp(scores * _SIGNAL * 0.8)
    return np.floor(odds / odds.sum(axis=1, keepdims=True) * 10_000) / 10_000


def write_routing_study(inputs: Path) -> None:
    generator = np.random.default_rng(2026)
    names = [*(intent[0] for intent in _INTENTS), "other"]
    splits = np.repeat(list(_SPLITS), list(_SPLITS.values()))
    shares = [(1 - _OUT_OF_SCOPE_SHARE) / len(_INTENTS)] * len(_INTENTS)
    true = generator.choice(len(names), len(splits), p=[*shares, _OUT_OF_SCOPE_SHARE])
    signal = _SIGNAL * (true[:, None] == np.arange(len(_INTENTS)))
    noise, own_noise = generator.normal(size=(2, *signal.shape))
    first, second = _probabilities(signal + noise), _probabilities(signal + 0.95 * noise + 0.2 * own_noise)

    rows: list[Sequence[object]] = []
    for number, (split, label, one, two) in enumerate(zip(splits, true, first.tolist(), second.tolist(), strict=True)):
        best, *others = sorted(range(len(one)), key=one.__getitem__, reverse=True)[:4]
        shared = (f"m{number:04}", split, names[label], names[best], one[best])
        rows.append(("classifier", *shared, "", "", "; ".join(f"{names[each]}={one[each]}" for each in others)))
        rows.append(("classifier_then_llm", *shared, names[two.index(max(two))], round(max(two), 2), ""))
    header = (
        "system message_id split true_intent predicted_intent confidence second_intent second_confidence runner_ups"
    )
    _write(inputs / "routing_predictions.csv", header, rows)
    _write(inputs / "routing_intents.csv", "intent team at_risk", [intent[:3] for intent in _INTENTS])
    examples = [(name, f"{start} {topic}") for name, *_, topics in _INTENTS for topic in topics for start in _OPENINGS]
    _write(inputs / "routing_examples.csv", "intent text", examples)
