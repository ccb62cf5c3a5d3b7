"""Thresholds chosen on validation messages: the cheapest at a price, or the lowest that meets an accuracy."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from failcost.stats.bands import Floats, Ints
from failcost.stats.routing.exact import as_fraction, as_units, tariffs
from failcost.stats.routing.prices import PRICES
from failcost.stats.routing.second_stage import SecondStage

_STEPS = np.arange(101) / 100
_CACHED_CELLS = 2**15  # prices are taken a few at a time, so that the work stays in the processor's cache
_LARGEST = 1e6


@dataclass(frozen=True)
class Thresholds:
    """One value per price, or a row of them per scenario. "Never" is infinity, which no confidence reaches."""

    prices: Floats
    first: Floats
    second: Floats
    cost_per_1000: Floats  # in hand-offs, on the messages that were searched


def _confidences(values: ArrayLike, name: str) -> Floats:
    confidence = np.asarray(values, float)
    if confidence.ndim != 1 or not confidence.size:
        raise ValueError(f"{name} must hold one value for each of one or more messages, not shape {confidence.shape}")
    outside = (confidence < 0) | (confidence > 1)
    if outside.any():
        raise ValueError(f"{name} must be from 0 to 1, not {confidence[outside][0]:g}")
    return confidence


def _severities(values: ArrayLike, name: str, messages: int) -> Floats:
    severity = np.asarray(values, float)
    if severity.ndim not in (1, 2) or severity.shape[-1] != messages:
        raise ValueError(f"{name} must hold a value for each of the {messages} messages, not shape {severity.shape}")
    outside = ~((severity >= 0) & (severity <= _LARGEST))
    if outside.any():
        raise ValueError(f"{name} must be from 0 to {_LARGEST:,.0f}, not {severity[outside][0]:g}")
    return severity


def _weights(values: ArrayLike | None, messages: int) -> Ints:
    weight = np.ones(messages, np.int64) if values is None else np.asarray(values)
    if weight.shape != (messages,) or weight.dtype.kind not in "iu" or (weight < 0).any() or not weight.any():
        raise ValueError(f"weights must hold a whole number, 0 or more, for each of the {messages} messages")
    return weight.astype(np.int64)


def best_thresholds(
    confidence: ArrayLike,
    wrong: ArrayLike,
    prices: ArrayLike = PRICES,
    *,
    second_confidence: ArrayLike | None = None,
    second_wrong: ArrayLike | None = None,
    weights: ArrayLike | None = None,
) -> Thresholds:
    """The thresholds with the lowest cost at each price: the exact optimum, in n log n.

    The first stage answers at `confidence >= first`, otherwise the second at `second_confidence >= second`,
    otherwise a person. A NaN confidence is never answered. `wrong` is true or false for each message, or
    its severity (0 when right); give a row per scenario to search several at once. Ties go to the higher
    first threshold, then the higher second. The cost is optimistic: score the thresholds on other messages.
    `weights` says how many times each message counts.

    >>> found = best_thresholds([0.9, 0.8, 0.7, 0.6, 0.5], [False, False, True, False, False], [1, 3, 20])
    >>> found.first.tolist(), found.cost_per_1000.tolist()
    ([0.5, 0.8, 0.8], [200.0, 600.0, 600.0])

    >>> found = best_thresholds([0.9, 0.6, 0.5], [0, 5, 0.2], 10, second_confidence=[0.3, 0.8, 0.4],
    ...                         second_wrong=[1, 0, 1])
    >>> found.first.tolist(), found.second.tolist()
    ([0.9], [0.8])
    """
    first = _confidences(confidence, "confidence")
    messages = len(first)
    stages = [_severities(wrong, "wrong", messages)]
    second = None
    if (second_confidence is None) != (second_wrong is None):
        raise ValueError("give both second_confidence and second_wrong, or neither")
    if second_confidence is not None and second_wrong is not None:
        second = _confidences(second_confidence, "second_confidence")
        stages.append(_severities(second_wrong, "second_wrong", messages))
        if len(second) != messages or stages[1].shape != stages[0].shape:
            raise ValueError("the second stage's arrays must have the shapes of the first's")
    price = np.array(prices, float).ravel()
    outside = ~((price >= 0) & (price <= _LARGEST))
    if outside.any():
        raise ValueError(f"prices must be from 0 to {_LARGEST:,.0f}, not {price[outside][0]:g}")

    sortable = np.nan_to_num(first, nan=-1.0)
    order = np.argsort(sortable)
    ascending = np.append(sortable[order], np.inf)
    units, scale = as_units(np.stack([np.atleast_2d(stage)[:, order] for stage in stages]))
    weight = _weights(weights, messages)[order]
    units, below = units * weight, np.append(0, np.cumsum(weight))
    per_unit, per_handoff = tariffs(price, scale, int(units.sum(axis=(0, 2)).max()), int(below[-1]))
    # A threshold between two confidences ties with the one above, so only confidences can win. Highest first.
    handed_on = np.flatnonzero(np.diff(ascending, prepend=-1.0) > 0)[::-1]
    second_stage = None if second is None or np.isnan(second).all() else SecondStage(second[order], units[1], weight)

    found = np.full((3, units.shape[1], len(price)), np.inf)
    step = max(4, _CACHED_CELLS // messages)
    for scenario, first_units in enumerate(units[0]):
        answered_units = np.append(np.cumsum(first_units[::-1])[::-1], 0)[handed_on]
        for start in range(0, len(price), step):
            part = slice(start, start + step)
            unit, handoff = per_unit[part], per_handoff[part]
            costs = np.outer(unit, answered_units) + np.outer(handoff, below[handed_on])
            if second_stage:
                costs += second_stage.lowest_extra_cost(scenario, unit, handoff, handed_on).T
            best = handed_on[costs.argmin(axis=1)]
            found[0, scenario, part] = ascending[best]
            if second_stage:
                found[1, scenario, part] = second_stage.threshold(scenario, unit, handoff, best)
            found[2, scenario, part] = costs.min(axis=1) / handoff * 1000 / below[-1]
    return Thresholds(price, *found.reshape(3, *stages[0].shape[:-1], len(price)))


def accuracy_threshold(
    confidence: ArrayLike, wrong: ArrayLike, accuracy: float, *, weights: ArrayLike | None = None
) -> float:
    """The lowest threshold whose answers are at least that accurate, or infinity when there is none.

    The candidates are every distinct confidence, and 0 to 1 in steps of 0.01.

    >>> accuracy_threshold([0.9, 0.8, 0.7, 0.6, 0.5], [False, False, False, True, True], 0.75)
    0.51
    """
    first = _confidences(confidence, "confidence")
    is_wrong = _severities(wrong, "wrong", len(first)) > 0
    if is_wrong.ndim != 1:
        raise ValueError(f"wrong must hold one value per message, not shape {is_wrong.shape}")
    if not 0 <= accuracy <= 1:
        raise ValueError(f"accuracy must be from 0 to 1, not {accuracy}")
    offered = ~np.isnan(first)
    candidates = np.union1d(first[offered], _STEPS)
    order, weight = np.argsort(first[offered]), _weights(weights, len(first))
    start = np.searchsorted(first[offered][order], candidates)
    answers, right = (
        np.append(np.cumsum(x[offered][order][::-1])[::-1], 0)[start] for x in (weight, weight * ~is_wrong)
    )
    target = as_fraction(accuracy)
    accurate = (answers > 0) & (right * target.denominator >= answers * target.numerator)
    return float(candidates[accurate].min(initial=np.inf))
