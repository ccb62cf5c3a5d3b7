"""Does a surface fire unusually often in a segment? The counts are Mantel and Haenszel's, with intents as strata."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from failcost.stats.bands import Bools, Floats, ratio

LEAST_FACTOR = 1.2  # a smaller rise is not worth anyone's reading
LEAST_NOISE = 0.03  # how much a flag rate moves from week to week at least, as a share of itself
FALSE_LEADS = 0.02  # the chance of any in a steady month: among its weeks, and again among its other segments
_MEDIAN_OF_HALF_NORMAL = 0.6745
_ERROR_OF_MEDIAN = 1.17  # the standard error of that median, as a share of it, times the root of the count


@dataclass(frozen=True)
class FlagCounts:
    """Sums over intents, for a segment against its baseline."""

    flagged: Floats
    expected: Floats  # this and the next, if the two had one rate in each intent
    variance: Floats
    for_segment: Floats  # these two are the top and bottom of the ratio of rates
    for_baseline: Floats

    @property
    def factor(self) -> Floats:
        """How many times as often it fires."""
        return ratio(self.for_segment, self.for_baseline, np.inf)

    @property
    def _sides(self) -> tuple[Floats, Floats]:
        """Half a flag on each side keeps the logarithm finite."""
        return self.for_segment + 0.5, self.for_baseline + 0.5

    @property
    def log_factor(self) -> Floats:
        return np.asarray(np.log(np.divide(*self._sides)))

    @property
    def log_variance(self) -> Floats:
        """Greenland and Robins 1985, Biometrics 41:55."""
        return np.asarray((self.variance + 0.5) / np.multiply(*self._sides))

    @property
    def chance(self) -> Floats:
        """Of so many flags or more, by the binomial with this mean and variance. It is what small counts rest on."""
        share = np.clip(1 - ratio(self.variance, self.expected, 0.0), 1e-9, 1 - 1e-9)
        spare = np.maximum(self.expected / share - self.flagged, 0)
        tail = special.betainc(np.maximum(self.flagged, 1), spare + 1, share)
        return np.where(self.flagged > self.expected, tail, 1)


def noise_of(steps: Floats, variance: Floats, *, standard_errors: float) -> float:
    """Week-to-week noise beyond chance, from the steps between successive weeks' log factors and their variances.

    It rests on medians, so that a real change does not pass for noise. It is moved by `standard_errors` of itself.
    """
    doubt = np.exp(standard_errors * _ERROR_OF_MEDIAN / np.sqrt(len(steps)))
    whole = (np.median(np.abs(steps)) / _MEDIAN_OF_HALF_NORMAL * doubt) ** 2
    return float(np.sqrt(max(whole - float(np.median(variance)), 0) / 2))


def are_leads(counts: FlagCounts, noise: Floats, comparisons: Floats, shared_factor: Floats) -> Bools:
    """`shared_factor` is a rise that is not the segment's own. `comparisons` is how many share its chance."""
    level, own = FALSE_LEADS / comparisons, counts.log_factor - np.log(shared_factor)
    spread = np.sqrt(counts.log_variance + np.maximum(noise, LEAST_NOISE) ** 2)
    return np.asarray((own >= np.log(LEAST_FACTOR)) & (special.ndtr(-own / spread) < level) & (counts.chance < level))
