"""Whether the evaluation set can carry the decision, and where more labels would pay most."""

import numpy as np
import pandas as pd

from failcost.routing.decision import deployed_system
from failcost.routing.intents import AT_RISK, BLANK, OTHER, RIGHT
from failcost.routing.study import PRICE, RoutingStudy
from failcost.stats.bands import Floats, Ints, ratio
from failcost.stats.intervals import wilson_at
from failcost.stats.significance import more_failures_p_value

_REFERENCE_ACCURACY = 0.9
_REFERENCE_PRICES = (1, 2, 5, 10, 20, 50, 100)


def band_width(messages: Ints, confidence: float) -> Floats:
    """The width of Wilson's interval for an intent that is answered right nine times in ten."""
    band = wilson_at(np.full(messages.shape, _REFERENCE_ACCURACY), messages.astype(float), confidence)
    return band.high - band.low


def _coverage(study: RoutingStudy, system: int) -> pd.DataFrame:
    intents, routing = study.intents, study.options.routing
    split, size = study.validation_messages.split, len(intents.names)
    wrong = (split.kind[system] != RIGHT) & (split.predicted[system] != BLANK)
    tallies = np.array(
        [np.bincount(true, minlength=size) for true in (split.true, study.test_messages.split.true, split.true[wrong])]
    )
    in_scope, at_risk = intents.in_scope[:-1], intents.at_risk[:-1]
    shown = in_scope if intents.is_listed else tallies.any(axis=0)
    validation, test, errors = tallies[:, shown]

    # How far one more label would cut the variance of the validation cost (Neyman allocation).
    error_rate = (errors + 0.5) / (validation + 1)
    stake = (validation + test + 1) * study.severity[:, np.where(at_risk[shown], AT_RISK, OTHER)].max(axis=0)
    gain = stake**2 * error_rate * (1 - error_rate) / ((validation + 1) * (validation + 2))
    each = pd.DataFrame(
        {
            "item": "intent",
            "subject": intents.names[shown],
            "at_risk": at_risk[shown],
            "label_priority": np.argsort(-gain, kind="stable").argsort() + 1,
            "passed": np.minimum(validation, test) >= routing.min_messages_per_intent,
        }
    )
    risky, outside = tallies[:, at_risk].sum(axis=1), tallies[:, ~in_scope].sum(axis=1)
    groups = pd.DataFrame(
        {
            "item": ["at_risk", "out_of_scope"],
            "subject": "all",
            "passed": [
                bool(each["passed"][each["at_risk"]].all()) if at_risk.any() else None,
                bool(outside[:2].min() >= routing.min_out_of_scope_messages),
            ],
        }
    )
    validation, test, errors = np.column_stack([tallies[:, shown], risky, outside])
    return pd.concat([each, groups]).assign(
        validation_messages=validation,
        messages=test,
        validation_errors=errors,
        band_width=band_width(test, study.options.confidence),
        validation_band_width=band_width(validation, study.options.confidence),
    )


def _thresholds(study: RoutingStudy, system: int, scenario: int) -> pd.DataFrame:
    routing = study.options.routing
    prices = np.unique(routing.believed_prices or _REFERENCE_PRICES).astype(float)
    settings = study.setting[PRICE, system, scenario, study.prices.searchsorted(prices)]
    scores, errors = study.validation.scores, study.validation.wrong[settings]
    return pd.DataFrame(
        {
            "item": "threshold",
            "subject": [f"price {price:.12g}" for price in prices],
            "price": prices,
            "threshold": study.thresholds[0, settings],
            "validation_messages": scores.messages - study.validation.handed_off[settings],
            "messages": study.test.scores.messages - study.test.handed_off[settings],
            "validation_errors": errors,
            "passed": errors >= routing.min_validation_errors,
        }
    )


def _likeness(study: RoutingStudy, system: int) -> pd.DataFrame:
    """A threshold that is chosen on validation suits test, or real traffic, only if they are alike."""
    counts = []
    for messages in (study.validation_messages, study.test_messages):
        split = messages.split
        inside = study.intents.in_scope[split.true]
        counts.append([[(split.kind[system][inside] == RIGHT).sum(), (~inside).sum()], [inside.sum(), len(split)]])
    (cases, messages_seen), (test_cases, test_messages) = np.array(counts, float)
    more = more_failures_p_value(cases, messages_seen, test_cases, test_messages)
    fewer = more_failures_p_value(test_cases, test_messages, cases, messages_seen)
    p_value = np.minimum(2 * np.minimum(more, fewer), 1)
    if study.options.routing.out_of_scope_share is not None:
        p_value[1] = 1  # both splits are weighted to it
    return pd.DataFrame(
        {
            "item": "splits_alike",
            "subject": ["accuracy", "out_of_scope_share"],
            "validation_messages": messages_seen.astype(int),
            "messages": test_messages.astype(int),
            "validation_share": ratio(cases, messages_seen),
            "test_share": ratio(test_cases, test_messages),
            "p_value": p_value,
            "passed": p_value >= study.options.routing.splits_differ_p_value,
        }
    )


def checklist(study: RoutingStudy) -> pd.DataFrame:
    """For the selected scenario and the system to deploy."""
    scenario = study.scenarios.index(study.options.routing.scenario)
    system = deployed_system(study, scenario)
    rows = pd.concat(
        [_coverage(study, system), _thresholds(study, system, scenario), _likeness(study, system)], ignore_index=True
    )
    return rows.astype({"passed": "boolean", "at_risk": "boolean"}).assign(system=study.systems[system])
