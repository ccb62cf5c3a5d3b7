"""What to deploy for the believed cost of a wrong answer, and what that saves."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from failcost.routing.costs import break_even_of, monthly_money
from failcost.routing.study import POLICIES, PRICE, TARGET_95, TARGET_98, RoutingStudy


def deployed_system(study: RoutingStudy, scenario: int) -> int:
    """The system recommended in the middle of the believed range, or the baseline when there is no range."""
    believed = study.options.routing.believed_prices
    return (
        int(study.recommended_system[scenario, study.prices.searchsorted(believed[1])]) if believed else study.baseline
    )


def _deployment(
    study: RoutingStudy, system: int, scenario: int, believed: tuple[float, float, float]
) -> dict[str, Any]:
    routing, scores = study.options.routing, study.test.scores
    low, middle, high = study.prices.searchsorted(believed)
    deployed = int(study.recommended_setting[system, scenario, middle])
    target = int(study.setting[POLICIES.index(routing.accuracy_target), system, scenario, middle])
    even = break_even_of(study, deployed, target)
    saving_flips = bool(believed[0] < even["break_even_price"] < believed[2])
    rivals = [study.systems[each] for each in np.unique(study.recommended_system[scenario, low : high + 1])]
    row = {
        "price_low": believed[0],
        "price": believed[1],
        "price_high": believed[2],
        "policy": POLICIES[study.recommended_policy[system, scenario, middle]],
        "threshold": study.thresholds[0, deployed],
        "second_threshold": study.thresholds[1, deployed],
        "threshold_at_low_price": study.thresholds[0, study.setting[PRICE, system, scenario, low]],
        "threshold_at_high_price": study.thresholds[0, study.setting[PRICE, system, scenario, high]],
        "automated": scores.messages - study.test.handed_off[deployed],
        "wrong": study.test.wrong[deployed],
        "validation_errors": study.validation.wrong[deployed],
        "break_even_price": even["break_even_price"],
        "saving_flips": saving_flips,
        "system_flips": len(rivals) > 1,
        "flips": saving_flips or len(rivals) > 1,
        "systems_in_range": ", ".join(rivals),
    }
    savings = scores.difference(target, deployed, believed)
    # Savings are linear in the price, so bands that agree at both ends agree between them.
    agree = (savings.low > 0).all() or not (savings.low.any() or savings.high.any())
    over_handing_off = scores.difference(study.handing_off, deployed, believed)
    row["holds_in_range"] = bool(agree and not row["flips"] and (over_handing_off.point >= 0).all())
    row["handing_off_cheaper_above"] = np.nan
    if over_handing_off.point[2] < 0:
        row["handing_off_cheaper_above"] = break_even_of(study, deployed, study.handing_off)["break_even_price"]
    at_each = {"_at_low_price": savings[0], "": savings[1], "_at_high_price": savings[2]}
    for at, saving in (at_each | {"_over_handing_off": over_handing_off[1]}).items():
        for end, value in (("", saving.point), ("_low", saving.low), ("_high", saving.high)):
            row[f"saving_per_1000{at}{end}"] = float(value)
            row[f"monthly_saving{at}{end}"] = float(value) * monthly_money(study)
    return row


def decision(study: RoutingStudy) -> pd.DataFrame:
    routing, intents = study.options.routing, study.intents
    true = study.test_messages.split.true
    cost_low, cost_high = routing.wrong_answer_cost or (np.nan, np.nan)
    rows = []
    for scenario, name in enumerate(study.scenarios):
        system = deployed_system(study, scenario)
        settings = study.setting[:, system, scenario, 0]
        row = {
            "scenario": name,
            "selected": name == routing.scenario,
            "system": study.systems[system],
            "baseline": study.systems[study.baseline],
            "systems": len(study.systems),
            "validation_messages": len(study.validation_messages.split),
            "messages": len(true),
            "out_of_scope_messages": np.count_nonzero(~intents.in_scope[true]),
            "currency": study.options.currency,
            "contact_cost": routing.contact_cost or np.nan,
            "wrong_answer_cost_low": cost_low,
            "wrong_answer_cost_high": cost_high,
            "monthly_messages": routing.monthly_messages,
            "out_of_scope_share": routing.out_of_scope_share,
            "accuracy_target": routing.accuracy_target,
            "target_threshold": study.thresholds[0, settings[POLICIES.index(routing.accuracy_target)]],
            "targets_break_even_price": break_even_of(study, settings[TARGET_95], settings[TARGET_98])[
                "break_even_price"
            ],
        }
        if routing.believed_prices:
            row |= _deployment(study, system, scenario, routing.believed_prices)
        rows.append(row)
    return pd.DataFrame(rows)


def ranges(study: RoutingStudy) -> pd.DataFrame:
    """The believed prices, cut wherever the decision flips. Each part gets the setting for its own middle."""
    routing, rows = study.options.routing, []
    for scenario, name in enumerate(study.scenarios):
        if not (believed := routing.believed_prices):
            break
        whole = _deployment(study, deployed_system(study, scenario), scenario, believed)
        (inside,) = np.nonzero((study.prices >= believed[0]) & (study.prices <= believed[2]))
        prices, systems = study.prices[inside], study.recommended_system[scenario, inside]
        evens = [whole["break_even_price"], whole["handing_off_cheaper_above"]]
        sides = [prices > even for even in evens if believed[0] < even < believed[2]]
        (last,) = np.nonzero(np.diff([systems, *sides], axis=1).any(axis=0))
        cuts = [
            next((x for x in evens if prices[i] <= x < prices[i + 1]), np.sqrt(prices[i] * prices[i + 1])) for i in last
        ]
        for part, (low, high) in zip(
            np.split(inside, last + 1), pairwise([believed[0], *cuts, believed[2]]), strict=True
        ):
            middle = part[np.abs(np.log(study.prices[part] ** 2 / (low * high))).argmin()]
            system = study.recommended_system[scenario, middle]
            setting = study.recommended_setting[system, scenario, middle]
            rows.append(
                {
                    "scenario": name,
                    "price_from": low,
                    "price_to": high,
                    "wrong_answer_cost_from": low * routing.contact_cost,
                    "wrong_answer_cost_to": high * routing.contact_cost,
                    "price": study.prices[middle],
                    "system": study.systems[system],
                    "policy": POLICIES[study.recommended_policy[system, scenario, middle]],
                    "threshold": study.thresholds[0, setting],
                    "second_threshold": study.thresholds[1, setting],
                    "monthly_cost": study.test.scores.cost_per_1000(setting, study.prices[middle])
                    * monthly_money(study),
                }
            )
    return pd.DataFrame(rows)
