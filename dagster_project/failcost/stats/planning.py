"""What a tally would look like after more reading."""

from dataclasses import replace

import numpy as np

from failcost.stats.bands import Floats, ratio
from failcost.stats.score import Side, Tally

_JEFFREYS = 0.5


def sizes_to_try(fewest: int, budget: int, count: int) -> Floats:
    """Numbers of reads up to the budget, evenly spaced by ratio and rounded up to tens."""
    return np.ceil(np.geomspace(min(fewest, budget), budget, count) / 10 - 1e-9) * 10


def at_todays_rates(tally: Tally, growth: Floats) -> Tally:
    """`tally` has one axis of totals, and `growth` is its first strata by options. The result is options x totals."""
    times = np.pad(growth, ((0, len(tally.reads) - len(growth)), (0, 0)), constant_values=1)[:, :, None]
    now = tally[np.tile(np.arange(len(tally.point)), (growth.shape[1], 1))]
    times = np.minimum(times, ratio(1, 1 - now.unread, np.inf))
    sides = (Side(side.total, side.variance / times**2, side.room / times) for side in (now.lower, now.upper))
    unread = 1 - (1 - now.unread) * times
    return Tally(now.point, now.reads * times, unread * (unread > 1e-9), *sides)


def by_chance(tally: Tally, growth: Floats, random: np.random.Generator) -> Tally:
    """The same with new reads left to chance. Today's rates are estimates too, so each option first draws its own.

    Each side is drawn apart from the other, so only one side of an option may be used at a time.
    """
    expected = at_todays_rates(tally, growth)
    before = tally.reads[:, None]
    new = np.rint(expected.reads - before).astype(np.int64)

    def drawn(side: Side, sign: int) -> Side:
        share, span = side.two_values()
        prior = _JEFFREYS * ratio(new, new.sum(axis=0), 0.0) + 1e-6
        found = random.binomial(new, random.beta(before * share + prior, before * (1 - share) + prior))
        after = ratio(before * share + found, before + new, 0.0)
        total = side.total + sign * (expected.reads * span * (after - share)).sum(axis=0)
        return Side(total, span**2 * after * (1 - after), span * (1 - after))

    return replace(expected, lower=drawn(expected.lower, -1), upper=drawn(expected.upper, 1))
