"""Costs as whole numbers, so that rounding error cannot break a tie."""

import math
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from failcost.stats.bands import Floats, Ints

_MAX_DENOMINATOR = 10**6

Whole = NDArray[Any]  # int64, or Python's integers where that could overflow


@lru_cache(maxsize=4096)
def as_fraction(value: float) -> Fraction:
    """The number that was meant: 0.2 is a fifth, and 1.2 / 0.4 is 3."""
    return Fraction(value).limit_denominator(_MAX_DENOMINATOR)


def as_units(severity: Floats) -> tuple[Ints, int]:
    """Severities as whole units, and how many units make a severity of 1."""
    scale = 1
    for value in np.unique(severity):
        scale = math.lcm(scale, as_fraction(float(value)).denominator)
        if scale > _MAX_DENOMINATOR:
            scale = _MAX_DENOMINATOR
            break
    return np.rint(severity * scale).astype(np.int64), scale


def tariffs(prices: Floats, scale: int, most_units: int, messages: int) -> tuple[Whole, Whole]:
    """For each price, whole-number costs of one unit of severity and of one hand-off."""
    fractions = [as_fraction(float(price)) / scale for price in prices]
    per_unit, per_handoff = [f.numerator for f in fractions], [f.denominator for f in fractions]
    highest = max(per_unit, default=0) * (most_units + 1) + max(per_handoff, default=0) * (messages + 1)
    kind = np.int64 if highest < 2**62 else object
    return np.array(per_unit, kind), np.array(per_handoff, kind)
