"""The frames that score every system at every price."""

from typing import Any

import numpy as np
import pandas as pd

from failcost.routing.intents import RIGHT
from failcost.routing.study import EXPECTED_COST, POLICIES, PRICE, TARGET_95, TARGET_98, RoutingStudy
from failcost.stats import wilson
from failcost.stats.bands import Band, ratio
from failcost.stats.routing import PRICES, Outcomes, break_even_price

HIGH_CONFIDENCE = 0.9


def _by_price(study: RoutingStudy, keep: Any = True, **columns: Any) -> pd.DataFrame:
    """A row for each cell of arrays whose last axes are system, scenario and price."""
    flat = {
        "system": np.array(study.systems, object)[:, None, None],
        "scenario": np.array(study.scenarios, object)[:, None],
        "price": study.prices,
    }
    for name, value in columns.items():
        is_band = isinstance(value, Band)
        flat |= {name: value.point, f"{name}_low": value.low, f"{name}_high": value.high} if is_band else {name: value}
    kept, *arrays = np.broadcast_arrays(keep & np.isin(study.prices, PRICES), *flat.values())
    return pd.DataFrame({name: array[kept] for name, array in zip(flat, arrays, strict=True)})


def costs(study: RoutingStudy) -> pd.DataFrame:
    setting, prices, scores = study.setting, study.prices, study.test.scores
    policy = np.arange(len(POLICIES))[:, None, None, None]
    # A baseline with no runner-ups stands against `expected_cost` with its `price` policy.
    return _by_price(
        study,
        keep=(policy != EXPECTED_COST) | (setting != setting[PRICE]),
        policy=np.array(POLICIES, object)[policy],
        threshold=study.thresholds[0][setting],
        second_threshold=study.thresholds[1][setting],
        messages=scores.messages,
        automated=scores.messages - study.test.handed_off[setting],
        wrong=study.test.wrong[setting],
        handed_off=study.test.handed_off[setting],
        cost_per_1000=scores.cost_per_1000(setting, prices),
        monthly_cost=scores.cost_per_1000(setting, prices) * monthly_money(study),
        validation_errors=study.validation.wrong[setting],
        validation_cost_per_1000=study.validation.scores.cost_per_1000(setting, prices),
        versus_price_policy=scores.difference(setting, setting[PRICE], prices),
        versus_baseline=scores.difference(setting, setting[:, [study.baseline]], prices),
        recommended=policy == study.recommended_policy,
    )


def monthly_money(study: RoutingStudy) -> float:
    """What one hand-off per 1,000 messages costs in a month, or NaN."""
    routing = study.options.routing
    return (routing.contact_cost or np.nan) * (routing.monthly_messages or np.nan) / 1000


def break_even_of(study: RoutingStudy, one: int, other: int) -> dict[str, Any]:
    """Where two settings cost the same on test, and whether `one` is the cheaper below and above that."""
    scores = study.test.scores
    mine, theirs = (Outcomes(scores.units[each], scores.handed_off[each]) for each in (one, other))
    per_unit = break_even_price(mine, theirs)
    price = low = high = np.nan
    if per_unit is not None:
        price = per_unit * scores.scale
        low, high = scores.break_even_ends(*((one, other) if mine.wrong > theirs.wrong else (other, one)))
    is_tie = mine == theirs
    return {
        "break_even_price": price,
        "break_even_price_low": min(low, price),
        "break_even_price_high": np.nan if np.isinf(high) else max(high, price),
        "below": None if is_tie else (mine.handed_off, mine.wrong) < (theirs.handed_off, theirs.wrong),
        "above": None if is_tie else (mine.wrong, mine.handed_off) < (theirs.wrong, theirs.handed_off),
    }


def break_even(study: RoutingStudy) -> pd.DataFrame:
    """Each system's two targets against each other, and each against the baseline's."""
    systems, targets = range(len(study.systems)), (TARGET_95, TARGET_98)
    pairs = [((TARGET_95, system), (TARGET_98, system)) for system in systems]
    pairs += [((t, system), (t, study.baseline)) for system in systems if system != study.baseline for t in targets]
    rows = []
    for scenario, name in enumerate(study.scenarios):
        for pair in pairs:
            settings = [int(study.setting[policy, system, scenario, 0]) for policy, system in pair]
            row = {"scenario": name} | break_even_of(study, *settings)
            for prefix, (policy, system), setting in zip(("", "other_"), pair, settings, strict=True):
                row[f"{prefix}system"], row[f"{prefix}policy"] = study.systems[system], POLICIES[policy]
                row[f"{prefix}wrong"] = study.test.wrong[setting]
                row[f"{prefix}handed_off"] = study.test.handed_off[setting]
            one, other = (f"{study.systems[system]} {POLICIES[policy]}" for policy, system in pair)
            for side in ("below", "above"):
                row[f"cheaper_{side}"] = {True: one, False: other, None: None}[row.pop(side)]
            rows.append(row)
    return pd.DataFrame(rows)


def winners(study: RoutingStudy) -> pd.DataFrame:
    settings, prices, scores = study.recommended_setting, study.prices, study.test.scores
    system = np.arange(len(study.systems))[:, None, None]
    cost = scores.cost_per_1000(settings, prices)
    cheapest = np.where(
        cost[study.baseline] == cost.min(axis=0), study.baseline, study.by_merit[cost[study.by_merit].argmin(axis=0)]
    )
    extra = scores.difference(settings, np.take_along_axis(settings, cheapest[None], axis=0), prices)
    in_range = flips = np.array(None)
    if believed := study.options.routing.believed_prices:
        in_range = (prices >= believed[0]) & (prices <= believed[2])
        flips = np.ptp(study.recommended_system[:, in_range], axis=1, keepdims=True) > 0
    return _by_price(
        study,
        policy=np.array(POLICIES, object)[study.recommended_policy],
        cost_per_1000=cost,
        versus_cheapest=extra,
        verdict=np.select([system == cheapest, extra.low > 0], ["cheapest", "costlier"], "cannot be told apart"),
        recommended=system == study.recommended_system,
        in_believed_range=in_range,
        flips_in_range=flips,
    )


def second_stage(study: RoutingStudy) -> pd.DataFrame:
    split, setting = study.test_messages.split, study.setting[PRICE]
    has_second = np.isfinite(study.validation_messages.split.second_confidence).sum(axis=1) > 0
    tallies = np.zeros((8, len(study.settings)))
    for index in np.unique(setting[has_second]):
        each = study.settings[index]
        first, second = study.answers(each, study.test_messages)
        kind = split.second_kind[each.system]
        sure = ~first & (split.second_confidence[each.system] >= HIGH_CONFIDENCE)
        groups = [group & right for group in (~first, second, sure) for right in (True, kind == RIGHT)]
        weights, severity = study.test_messages.weights[second], study.severity[each.scenario][kind[second]]
        tallies[:, index] = *map(np.count_nonzero, groups), weights.sum(), weights @ severity
    handed_on, right_if_answered, answered, right, confident, confident_right, saved, severity = tallies[:, setting]
    used = ~np.isnan(study.thresholds[1][setting])
    last_used = np.fmax.reduce(np.where(used & np.isin(study.prices, PRICES), study.prices, np.nan), axis=-1)
    return _by_price(
        study,
        keep=has_second[:, None, None],
        second_threshold=study.thresholds[1][setting],
        used=used,
        handed_on=handed_on.astype(int),
        accuracy_on_handed_on=ratio(right_if_answered, handed_on),
        answered=answered.astype(int),
        accuracy=wilson(right, answered, confidence=study.options.confidence).where(answered > 0),
        high_confidence_messages=confident.astype(int),
        accuracy_at_high_confidence=wilson(confident_right, confident, confidence=study.options.confidence).where(
            confident > 0
        ),
        required_accuracy=1 - 1 / study.prices,
        saving_per_1000=(saved - study.prices * severity) * 1000 / study.test.scores.weight,
        last_price_used=last_used[..., None],
    )
