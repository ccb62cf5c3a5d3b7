"""The run rate: each mode's rate over recent steady months, at today's traffic and prices."""

import numpy as np

from failcost.estimates.counts import Counts
from failcost.estimates.pooling import Pooling, window
from failcost.stats.bands import Bools, Floats, Ints, ratio
from failcost.stats.score import Tally

RUN_RATE_MONTHS = 6
_FALSE_CHANGE = 0.01  # a window that is cut by chance is cut at an unusual month, so that must be rare
_SHARE_THAT_GIVES_A_PACE = 0.5


def per_conversation(counts: Counts, source: Ints, used: Bools) -> Floats:
    """The scale that turns the sum of the used months' counts into their pooled rate."""
    return ratio(used, (used * counts.design.covered[source][..., None]).sum(axis=0), 0.0)


def _since_last_change(counts: Counts, source: Ints, used: Bools) -> Bools:
    """Each window is cut where its later months differ most clearly from its earlier ones, if they do."""
    lag = np.arange(len(source))[:, None, None]
    length, clearest = np.full(used.shape[1:], len(source)), np.zeros(used.shape[1:])
    for cut in range(1, len(source)):
        later, earlier = used & (lag < cut), used & (lag >= cut)
        both = later.any(axis=0) & earlier.any(axis=0)
        scale = per_conversation(counts, source, later & both) - per_conversation(counts, source, earlier & both)
        change = (scale * counts.tally.point[source]).sum(axis=0)
        spread = np.sqrt((scale**2 * counts.tally.spread(counts.tally.lower)[source] ** 2).sum(axis=0))
        clarity = ratio(np.abs(change), spread, np.inf)
        month, mode = np.nonzero((clarity > np.maximum(clearest, 2)) & (change != 0))
        sides = [counts.tally[source[each, month], mode].times(abs(scale[each, month, mode])) for each in lag.ravel()]
        difference = Tally.sum(side if each < cut else -side for each, side in enumerate(sides))
        changed = difference.sign(1 - _FALSE_CHANGE / (len(source) - 1)) != 0
        cells = month[changed], mode[changed]
        length[cells], clearest[cells] = cut, clarity[cells]
    return used & (lag < length)


def _traffic(counts: Counts, source: Ints) -> Floats:
    """By month: the conversations of the latest whole month. With none, the pace of one that is mostly there."""
    share = np.where(source >= 0, counts.share_of_days[source], 0)
    lag = np.where((share == 1).any(axis=0), (share == 1).argmax(axis=0), share.argmax(axis=0))
    month = np.take_along_axis(source, lag[None], axis=0)[0]
    pace = counts.study.traffic("conversations") / counts.share_of_days
    return np.where(counts.share_of_days >= _SHARE_THAT_GIVES_A_PACE, pace, 0)[month]


def run_rate(counts: Counts) -> Pooling:
    """Only months whose audit failures have modes are pooled: a projection errs the same way every month."""
    study, tracking, source = counts.study, counts.tracking, window(counts, RUN_RATE_MONTHS)
    usable = tracking.looked_for & counts.named & (counts.has_rates & counts.design.coded)[:, None]
    used = usable[source] & (source >= 0)[..., None] & counts.rated & ~study.is_constraint
    used &= counts.handoffs_known[source][..., None] | np.isnan(study.prices.per_handoff.point)
    used &= tracking.same_side(source, tracking.split)
    used &= (np.arange(len(study.months))[:, None] < tracking.fix_month) | (source[..., None] >= tracking.after_fix)
    traffic = _traffic(counts, source)[:, None]
    started = used & tracking.same_side(source, tracking.start)
    steady = _since_last_change(counts, source, started)
    # Months before a mode's first case may be months in which nobody looked, or months in which it was rare.
    whole = np.where((steady == started).all(axis=0), used, steady)
    scale, other = (per_conversation(counts, source, months) * traffic for months in (steady, whole))
    # A mode that has a cost and no window still competes, unless its fix has only just shipped.
    fixed = np.arange(len(study.months))[:, None] >= tracking.fix_month
    listed = counts.rated & study.prices.priced & counts.named & (scale.any(axis=0) | ~fixed)
    return Pooling(counts, source, scale, listed, at_todays_prices=True, other_scale=other)
