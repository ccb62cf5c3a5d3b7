"""Where reads buy most: strata and their shares of a draw, learnt from earlier months' reads.

Each conversation has a group, such as the judge that flagged it, and a risk: one number made of all that is known of it
without reading. They only decide where people read, so a poor fit costs width and biases nothing.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from failcost.stats.allocation import allocate
from failcost.stats.bands import Bools, Floats, Ints
from failcost.stats.logistic import fit_logistic

RISK_STEP = 0.05  # risks are rounded to this, so that traffic can be counted by risk
_FOLDS = 5
_FREE = 5.0  # the prior's spread for a coefficient that the reads should decide
_FEATURE_SPREAD = 0.5
_GROUP_SPREAD = 0.5
_OWN_JUDGE_MEAN, _OWN_JUDGE_SPREAD = 1.5, 2.0
_RISK_SPREAD = 1.0
# If flags turn out to be useless, reading them this much more often wastes under 3% of the reads.
_UNTESTED_FLAGS = 1.4
# The heaviest read sets the high end, so no stratum is read at less than this share of a plain audit's rate.
_LEAST_RATE = 0.7
_READS_IN_A_STRATUM = 4
_COARSENESS = 6
# The audit is kept below the least rate, or chance would give some strata more reads than their share.
_AUDIT_SHARE_OF_LEAST_RATE = 0.8


@dataclass(frozen=True)
class Evidence:
    """Earlier months' reads. They were chosen by their features alone, so a fit needs no weights."""

    features: Floats  # reads x features
    group: Ints
    cases: Floats  # reads x modes


@dataclass(frozen=True)
class RiskModel:
    coefficients: Floats  # features @ coefficients is a conversation's risk
    log_odds: Floats  # groups x modes, at a risk of 0
    slope: Floats  # by mode
    price: Floats

    def spread(self, group: Ints, risk: Floats) -> Floats:
        """The standard deviation of one conversation's cost."""
        chance = special.expit(self.log_odds[group] + risk[:, None] * self.slope)
        return np.asarray(np.sqrt((chance * (1 - chance)) @ self.price**2))


def fair_prices(price: Floats) -> Floats:
    """A mode with no price, or a constraint, steers like a typical priced one. The largest becomes 1."""
    known = price[price > 0]
    filled = np.where(np.isnan(price), np.sqrt(np.mean(known**2)) if len(known) else 1.0, price)
    return np.asarray(filled / filled.max()) if filled.any() else np.ones_like(filled)


def _risk_coefficients(features: Floats, outcome: Floats) -> Floats:
    spread = np.r_[_FREE, np.full(features.shape[1], _FEATURE_SPREAD)]
    centred = features - features.mean(axis=0)
    return fit_logistic(np.c_[np.ones(len(features)), centred], outcome, spread=spread)[1:]


def fit_risk(evidence: Evidence, price: Floats, judges: Bools, flagged: Bools) -> RiskModel:
    """`judges` is groups x modes: the group holds what that mode's judge flagged. `flagged` is by group."""
    features, (groups, modes) = evidence.features, judges.shape
    if len(features) < _FOLDS or not evidence.cases.any():
        untested = special.logit(np.where(flagged, _UNTESTED_FLAGS**2, 1) * 1e-4)
        return RiskModel(np.zeros(features.shape[1]), np.tile(untested[:, None], modes), np.zeros(modes), price)
    loss = np.minimum(evidence.cases @ price**2, 1)
    coefficients, centre = _risk_coefficients(features, loss), features.mean(axis=0)
    # A read's risk comes from a fit that has not seen it. Otherwise noise would look like a good judge.
    risk, fold = np.zeros(len(features)), np.arange(len(features)) % _FOLDS
    for held in (fold == each for each in range(_FOLDS)):
        risk[held] = (features[held] - centre) @ _risk_coefficients(features[~held], loss[~held])
    terms = np.c_[np.ones(len(risk)), risk, np.eye(groups)[evidence.group]]
    fits = np.array(
        [
            fit_logistic(
                terms,
                cases,
                spread=np.r_[_FREE, _RISK_SPREAD, np.where(own, _OWN_JUDGE_SPREAD, _GROUP_SPREAD)],
                mean=np.r_[0, 0, own * _OWN_JUDGE_MEAN],
            )
            for cases, own in zip(evidence.cases.T, judges.T, strict=True)
        ]
    ).T
    return RiskModel(coefficients, fits[0] - fits[1] * (centre @ coefficients) + fits[2:], fits[1], price)


def _reading_rates(size: Floats, spread: Floats) -> Floats:
    """Each cell's rate as a multiple of a plain audit's: Neyman's allocation, with a least rate."""
    low = np.zeros(len(size), bool)
    while True:
        scale = (size.sum() - _LEAST_RATE * size[low].sum()) / (size * spread)[~low].sum()
        now_low = low | (spread * scale < _LEAST_RATE)
        if (now_low == low).all():
            return np.where(low, _LEAST_RATE, spread * scale)
        low = now_low


def _risk_bands(group: Ints, risk: Floats, share: Floats, reads: int) -> Ints:
    """Each cell's band of risk within its group, from 0. A group's bands have about equal shares of the reads."""
    bands = np.zeros(len(group), np.int64)
    for each in np.unique(group):
        (cells,) = np.nonzero(group == each)
        cells = cells[np.argsort(risk[cells])]
        middle = (np.cumsum(share[cells]) - share[cells] / 2) / share[cells].sum()
        count = max(int(share[cells].sum() * reads / _READS_IN_A_STRATUM), 1)
        bands[cells] = np.unique((middle * count).astype(np.int64), return_inverse=True)[1]
    return bands


@dataclass(frozen=True)
class Steering:
    """Strata for a draw of a given size. They are in the order of their groups, and then of their risks."""

    of_cell: Ints
    group: Ints  # this and the next two are by stratum
    size: Ints
    share: Floats  # of the reads

    @classmethod
    def of(cls, group: Ints, risk: Floats, size: Floats, spread: Floats, reads: int) -> "Steering":
        """The arrays are by cell: conversations of one group and one risk."""
        rate = _reading_rates(size, spread)
        share = rate * size / size.sum()
        # Where little is read there is little to tell apart, and small strata would make the weights uneven.
        keys = np.c_[group, _risk_bands(group, risk, share * np.minimum(rate, 1) ** _COARSENESS, reads)]
        strata, of_cell = np.unique(keys, axis=0, return_inverse=True)
        sizes, shares = (np.bincount(of_cell, each) for each in (size, share))
        return cls(of_cell, strata[:, 0], sizes.astype(np.int64), shares.astype(float))

    def audit_size(self, reads: int, at_least: int) -> int:
        """As much as every stratum is owed anyway can be a simple random sample of all traffic."""
        least_rate = (self.share / self.size).min() * self.size.sum()
        size = min(int(reads * least_rate * _AUDIT_SHARE_OF_LEAST_RATE), reads - 2 * len(self.size))
        return min(max(size, at_least), reads)

    def top_up(self, reads: int, held: Ints, steered: Ints) -> Ints:
        """Further reads by stratum, up to `reads` in all. It has `held` already, of which `steered` were not audit.

        Each stratum first gets one steered read. That is what records it as a stratum of its own.
        """
        room, budget = self.size - steered, max(reads - int(held.sum()), 0)
        (unmarked,) = np.nonzero(steered == 0)
        first = np.zeros_like(held)
        first[unmarked[np.argsort(-(self.share / self.size)[unmarked], kind="stable")[:budget]]] = 1
        wanted = allocate(self.size, int(held.sum()) + budget, floor=0, already=held + first, shares=self.share)
        return np.minimum(wanted - held, room)
