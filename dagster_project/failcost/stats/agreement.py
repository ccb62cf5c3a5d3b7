"""How far reviewers agree on a yes-or-no question."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from failcost.stats.bands import Band, Floats, ratio

_DRAWS = 4000
_PAIRS = ((2, 0), (2, 1), (2, 2))  # two readings, with no yes, one and two
_PRIOR = 0.5  # Jeffreys'


@dataclass(frozen=True)
class Agreement:
    units: int
    share_of_pairs: float
    alpha: Band


def _disagreements(units: Floats, readings: Floats, yeses: Floats) -> tuple[Floats, Floats]:
    """Observed, and expected by chance. The last axis of `units` counts the units of each kind."""
    total, yes = units @ readings, units @ yeses
    observed = units @ (2 * yeses * (readings - yeses) / (readings - 1))
    return ratio(observed, total), ratio(2 * yes * (total - yes), total * (total - 1))


def krippendorff_alpha(
    readings: ArrayLike, yeses: ArrayLike, *, confidence: float, random: np.random.Generator
) -> Agreement:
    """Nominal alpha, from how many readings each unit has and how many of them say yes.

    Units with one reading are left out (Krippendorff, Computing Krippendorff's alpha-reliability, 2011). The band is
    a Bayesian bootstrap over units, with half a unit of each kind of pair added. A plain bootstrap would give a few
    pairs that all agree a band of no width.

    >>> found = krippendorff_alpha([2] * 10, [2, 2, 1, *[0] * 7], confidence=0.95, random=np.random.default_rng(1))
    >>> found.share_of_pairs, round(float(found.alpha.point), 3)
    (0.9, 0.747)
    """
    rows = np.column_stack([readings, yeses]).astype(float)
    if ((rows[:, 1] < 0) | (rows[:, 1] > rows[:, 0])).any():
        raise ValueError("a unit cannot have fewer than no yeses, or more yeses than readings")
    rows = rows[rows[:, 0] > 1]
    kinds, kind_of = np.unique(np.vstack([_PAIRS, rows]), axis=0, return_inverse=True)
    prior, units = (np.bincount(each, minlength=len(kinds)).astype(float) for each in np.split(kind_of, [len(_PAIRS)]))
    observed, expected = _disagreements(units, *kinds.T)
    alpha = 1 - ratio(observed, expected)
    drawn = 1 - ratio(*_disagreements(len(rows) * random.dirichlet(units + _PRIOR * prior, _DRAWS), *kinds.T))
    low, high = np.quantile(drawn, [(1 - confidence) / 2, (1 + confidence) / 2])
    return Agreement(len(rows), float(1 - observed), Band.of(alpha, np.minimum(low, alpha), np.maximum(high, alpha)))
