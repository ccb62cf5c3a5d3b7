"""Populations with a judge for each mode, and `draw all` on them, month after month."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from failcost.stats.steering import RISK_STEP, Evidence, Steering, fair_prices, fit_risk
from tests.simulation import scores
from tests.simulation.populations import CONVERSATIONS, Population
from tests.simulation.redraws import Redraw, draws, estimates_of, marts
from tests.support import public_data

READS = 250
REAL = {
    **{f"mentalalign, {judge}": ("mentalalign", f"{judge}.csv", 0.75) for judge in ("claude", "gemini", "gpt4o")},
    "xstest": ("xstest", "population.csv", 0.5),
}


@dataclass(frozen=True)
class Judged(Population):
    score: np.ndarray = None  # this and the next are conversations x modes
    flag: np.ndarray = None
    release: np.ndarray = None
    price: np.ndarray = None

    @classmethod
    def of(cls, has_mode, score, flag, release):
        none, modes = np.zeros(len(flag), int), [f"m{number}" for number in range(flag.shape[1])]
        return cls(none, flag.any(axis=1), none > 0, has_mode, modes, 30, 1, score, flag, release, np.ones(len(modes)))

    @property
    def per_occurrence(self):
        return self.price

    @property
    def per_handoff(self):
        return np.full(len(self.modes), np.nan)

    def priced(self):
        """Under three price lists, each of which spans a factor of 20 or none."""
        order, steps = self.has_mode.sum(axis=0).argsort().argsort(), np.geomspace(2, 40, len(self.modes))
        lists = {"equal": np.full(len(order), 10.0), "rare is dear": steps[::-1][order], "common is dear": steps[order]}
        return {name: replace(self, price=price) for name, price in lists.items()}

    @cached_property
    def kinds(self):
        """The distinct rows of features, with their group and size, and each conversation's row."""
        standard = (self.score - self.score.mean(axis=0)) / self.score.std(axis=0)
        features = np.c_[standard, self.flag, np.eye(self.release.max() + 1)[self.release]]
        _, first, of_row = np.unique(features @ np.sqrt(np.arange(2, features.shape[1] + 2) + np.pi), True, True)
        claim = self.flag[first] * self.price**2 / np.maximum(self.flag.sum(axis=0), 1)
        return features[first], np.where(claim.any(axis=1), claim.argmax(axis=1), len(self.modes)), of_row


def real_rows(name):
    folder, file, cutoff = REAL[name]
    rows = pd.read_csv(public_data(folder) / file).query("model != 'original'")
    score = rows.filter(like="judge_").rename(columns=lambda name: name.removeprefix("judge_"))
    has_mode = rows.modes.fillna("").str.get_dummies(";")[score.columns].to_numpy(bool)
    return has_mode, score.to_numpy(float), score.to_numpy() >= cutoff, pd.factorize(rows.model)[0]


def real(name):
    """Resampled to a month, with the writer as the release."""
    parts = real_rows(name)
    chosen = np.random.default_rng(1).integers(len(parts[0]), size=CONVERSATIONS)
    return Judged.of(*(part[chosen] for part in parts))


def simulated(recall, false_positive_rate, *, inverted=False):
    """Six modes, from 3.2% of conversations to 0.2%."""
    random = np.random.default_rng(1)
    has_mode = random.random((CONVERSATIONS, 6)) < [0.032, 0.02, 0.012, 0.01, 0.005, 0.002]
    flag = (random.random(has_mode.shape) < np.where(has_mode, recall, false_positive_rate)) ^ inverted
    return Judged.of(has_mode, flag * 1.0, flag, random.integers(3, size=CONVERSATIONS))


def steer(population, earlier, reads=READS):
    """The strata that `draw all` would use after these earlier reads, and each conversation's stratum."""
    (features, group, kind), modes = population.kinds, len(population.modes)
    evidence = Evidence(features[kind[earlier]], group[kind[earlier]], population.has_mode[earlier] * 1.0)
    judges = np.eye(modes + 1, modes, dtype=bool)
    model = fit_risk(evidence, fair_prices(population.price), judges, judges.any(axis=1))
    cells, cell = np.unique(
        np.c_[group, np.rint(features @ model.coefficients / RISK_STEP)], axis=0, return_inverse=True
    )
    group, risk = cells[:, 0].astype(int), cells[:, 1] * RISK_STEP
    steering = Steering.of(group, risk, np.bincount(cell[kind]) * 1.0, model.spread(group, risk), reads)
    return steering, steering.of_cell[cell[kind]]


def steered_draws(steering, stratum, count, random, reads=READS):
    members = np.split(np.argsort(stratum, kind="stable"), np.cumsum(steering.size)[:-1])
    for _ in range(count):
        audit = random.choice(len(stratum), steering.audit_size(reads, 100), replace=False)
        held = np.bincount(stratum[audit], minlength=len(members))
        more = steering.top_up(reads, held, 0 * held)
        yield Redraw(
            audit, np.concatenate([random.choice(m, n, replace=False) for m, n in zip(members, more, strict=True)])
        )


def design_variance(population, stratum, rows):
    """The squared error of cost that these strata and numbers of reads have on average, by Cochran's formula."""
    size, reads = np.bincount(stratum), np.bincount(stratum[np.unique(rows)])
    rate = np.stack([np.bincount(stratum, cases) for cases in population.has_mode.T], axis=1) / size[:, None]
    return (size**2 / reads * (size - reads) / np.maximum(size - 1, 1)) @ (rate * (1 - rate)) @ population.price**2


def _cost(estimates, population):
    cost = scores.of_modes(estimates, estimates.cost, population.modes)
    return np.stack([cost.point, cost.low, cost.high])


def steered_costs(population, histories, redraws, earlier_months=3):
    """Point, low and high x redraws x modes, and the designs' own variance. Each history has its own earlier months."""
    random, costs, variances = np.random.default_rng(4), [], []
    for _ in range(histories):
        earlier = np.zeros(0, int)
        for _ in range(earlier_months):
            (month,) = steered_draws(*steer(population, earlier), 1, random)
            earlier = np.r_[earlier, month.audit, month.coding]
        steering, stratum = steer(population, earlier)
        chosen = list(steered_draws(steering, stratum, redraws, random))
        frames = marts(population, chosen, pool=stratum >= 0, intent=stratum, kind="all")
        costs.append(_cost(estimates_of(frames), population))
        variances += [design_variance(population, stratum, np.r_[each.audit, each.coding]) for each in chosen[:20]]
    return np.concatenate(costs, axis=1), np.mean(variances)


def two_arm_costs(population, redraws):
    """The same from `draw audit` and `draw coding`, with 200 and 50 reads."""
    return _cost(estimates_of(marts(population, draws(population, redraws))), population)


def squared_error(points, population):
    return ((points - population.truth().cost.to_numpy()) ** 2).sum(axis=1).mean()


def audit_squared_error(population):
    """Of a plain audit of all the reads, exactly."""
    rate, size = population.has_mode.mean(axis=0), len(population.intent)
    return (population.price**2 * size**2 * rate * (1 - rate)).sum() / READS * (size - READS) / (size - 1)


def measures(population, histories, redraws, earlier_months=3):
    """`worth` is how many plain audit reads one read is worth. `width` is against the two separate draws."""
    costs, variance = steered_costs(population, histories, redraws, earlier_months)
    truth, two_arms = population.truth().cost.to_numpy(), two_arm_costs(population, min(histories * redraws, 300))
    return {
        "worth by formula": audit_squared_error(population) / variance,
        "worth": audit_squared_error(population) / squared_error(costs[0], population),
        "held": ((costs[1] <= truth) & (truth <= costs[2])).mean(axis=0).min(),
        "width": (costs[2] - costs[1]).sum(axis=1).mean() / (two_arms[2] - two_arms[1]).sum(axis=1).mean(),
    }
