"""Logistic regression with a normal prior on each coefficient."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from failcost.stats.bands import Floats

_MOST_STEPS = 50
_LONGEST_STEP = 2.0  # in log odds. A full Newton step can overshoot where cases are few
_TOLERANCE = 1e-4


def fit_logistic(features: Floats, outcome: Floats, *, spread: ArrayLike, mean: ArrayLike = 0.0) -> Floats:
    """The most probable coefficients. `outcome` lies between 0 and 1, and `mean` and `spread` are the prior's."""
    precision = np.broadcast_to(np.asarray(spread, float) ** -2, features.shape[1])
    coefficients = np.zeros(features.shape[1])
    for _ in range(_MOST_STEPS):
        chance = special.expit(features @ coefficients)
        slope = features.T @ (outcome - chance) - precision * (coefficients - np.asarray(mean))
        step = np.linalg.solve((features.T * chance * (1 - chance)) @ features + np.diag(precision), slope)
        longest = np.abs(step).max()
        coefficients += step * _LONGEST_STEP / max(longest, _LONGEST_STEP)
        if longest < _TOLERANCE:
            break
    return coefficients
