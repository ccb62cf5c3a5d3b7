"""Months of traffic in which every conversation's truth is known."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

CONVERSATIONS = 60_000


@dataclass(frozen=True)
class Population:
    intent: np.ndarray
    flagged: np.ndarray
    handed_off: np.ndarray
    has_mode: np.ndarray  # conversations x modes
    modes: list
    days: int = 30
    surfaces: int = 1

    @property
    def day(self):
        """Conversations are in the order of time."""
        return np.arange(len(self.intent)) * self.days // len(self.intent) + 1

    @property
    def surface(self):
        """With several, each catches the modes in a different mix."""
        return (self.has_mode.argmax(axis=1) + np.arange(len(self.intent)) % 2) % self.surfaces

    @cached_property
    def failed(self):
        return self.has_mode.any(axis=1)

    @property
    def per_occurrence(self):
        return np.resize([40.0, 3.0, np.nan, 12.0, 0.0], len(self.modes))

    @property
    def per_handoff(self):
        return np.resize([np.nan, 6.5, 6.5, 9.0, np.nan], len(self.modes))

    @property
    def handoff_share(self):
        shares = self.has_mode & ~np.isnan(self.per_handoff)
        split = np.where(shares, 1 / np.maximum(shares.sum(axis=1, keepdims=True), 1), self.has_mode)
        return split * self.handed_off[:, None]

    def truth(self):
        occurrences, escalations = self.has_mode.sum(axis=0), self.handoff_share.sum(axis=0)
        cost = occurrences * np.nan_to_num(self.per_occurrence) + escalations * np.nan_to_num(self.per_handoff)
        return pd.DataFrame({"occurrences": occurrences, "escalations": escalations, "cost": cost}, self.modes)

    def without(self, mode, rows):
        has_mode = self.has_mode.copy()
        has_mode[rows, self.modes.index(mode)] = False
        return replace(self, has_mode=has_mode)


def _handoffs(failed, random):
    return random.random(len(failed)) < np.where(failed, 0.3, 0.01)


def public(folder, failure_rate=None, seed=1):
    """A public data set resampled to a month. It has no handoffs, so those are simulated."""
    random, rows = np.random.default_rng(seed), pd.read_csv(folder / "population.csv")
    own_rate = rows.failed.mean()
    rate = failure_rate or own_rate
    weights = np.where(rows.failed, rate / own_rate, (1 - rate) / (1 - own_rate))
    chosen = random.choice(len(rows), CONVERSATIONS, p=weights / weights.sum())
    modes = rows.modes.str.get_dummies(";").astype(bool)
    assert (modes.any(axis=1) == rows.failed).all()
    return Population(
        intent=pd.factorize(rows.intent, sort=True)[0][chosen],
        flagged=rows.filter(like="sig_").any(axis=1).to_numpy()[chosen],
        handed_off=_handoffs(rows.failed.to_numpy()[chosen], random),
        has_mode=modes.to_numpy()[chosen],
        modes=list(modes.columns),
    )


def synthetic(*, blind=False, together=False, uneven=False, handoff_surface=False, intents=6, seed=1):
    """About 8% fail, in six modes from 40% to 2% of failures. The surfaces catch seven failures in ten."""
    random = np.random.default_rng(seed)
    size = 1 / np.arange(1, intents + 1) ** 1.2
    intent = random.choice(intents, CONVERSATIONS, p=size / size.sum())
    rate = np.geomspace(0.01, 0.6, intents) if uneven else np.full(intents, 0.08)
    failed = random.random(CONVERSATIONS) < rate[intent]
    mix = np.tile([0.4, 0.25, 0.15, 0.12, 0.06, 0.02], (intents, 1))
    if uneven:
        mix[intents // 2 :] = mix[intents // 2 :, ::-1]
    first = (random.random(CONVERSATIONS)[:, None] > mix.cumsum(axis=1)[intent]).sum(axis=1).clip(max=5)
    has_mode = np.eye(6, dtype=bool)[first] & failed[:, None]
    if together:
        has_mode[:, [1, 3]] |= has_mode[:, [0]] & (random.random((CONVERSATIONS, 1)) < 0.8)
    recall = np.where(blind & has_mode[:, 3], 0.1, 0.7)
    flagged = random.random(CONVERSATIONS) < np.where(failed, recall, 0.02)
    handed_off = _handoffs(failed, random)
    return Population(intent, flagged | (handed_off & handoff_surface), handed_off, has_mode, list("abcdef"))


SYNTHETIC = {
    "a blind mode": {"blind": True},
    "modes together": {"together": True},
    "uneven intents": {"uneven": True},
    "handoff as a surface": {"handoff_surface": True},
    "40 uneven intents": {"uneven": True, "intents": 40},
}
