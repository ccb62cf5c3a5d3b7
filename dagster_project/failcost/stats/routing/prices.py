"""The prices that a study scores, and the price at which two settings cost the same."""

import math
from dataclasses import dataclass

import numpy as np

PRICES = np.union1d([10 ** (step / 30) for step in range(61)], [2.0, 5.0, 20.0, 50.0])
PRICES.flags.writeable = False


@dataclass(frozen=True)
class Outcomes:
    """What one fixed setting did. With severities, `wrong` is their sum."""

    wrong: float
    handed_off: float


def break_even_price(one: Outcomes, other: Outcomes) -> float | None:
    """The price at which both cost the same on the same messages, or None if one is never costlier.

    Above it, the one with fewer wrong answers is cheaper.

    >>> round(break_even_price(Outcomes(wrong=109, handed_off=209), Outcomes(wrong=50, handed_off=526)), 2)
    5.37
    """
    for value in (one.wrong, one.handed_off, other.wrong, other.handed_off):
        if not 0 <= value < math.inf:
            raise ValueError(f"counts must be finite and 0 or more, not {value}")
    more_wrong, fewer_handed_off = one.wrong - other.wrong, other.handed_off - one.handed_off
    return fewer_handed_off / more_wrong if more_wrong * fewer_handed_off > 0 else None
