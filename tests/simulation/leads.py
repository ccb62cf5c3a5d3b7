"""Are leads found when they should be, and confirmed only when they are real?"""

from dataclasses import replace

import numpy as np
import pandas as pd

from failcost.estimates.leads import leads
from failcost.estimates.raised_flags import raised_flags
from failcost.stats.confirming import FLAGGED_SHARE
from tests.simulation import judged
from tests.simulation.judged import Judged
from tests.simulation.recorded import Month, Step, comparisons, trials

WEEK, JUDGES, INTENTS, VALUES = 15_000, 8, 8, (3, 4, 6)


def _weeks(random, weeks, false_positive_rate, noise, doubled):
    """Judged and flagged, as weeks x intents x three segments x judges. In the last week the first mode may double."""
    mix = 1 / np.arange(1, INTENTS + 1) * np.exp(random.normal(0, 0.25, (weeks, INTENTS)).cumsum(axis=0) / 2)
    share = (mix / mix.sum(axis=1, keepdims=True)).reshape(weeks, INTENTS, 1, 1, 1)
    for axis, values in enumerate(VALUES):
        # Each intent has its own mix of values, so a segment's raw flag rate misleads.
        share = share * np.expand_dims(
            random.dirichlet(np.full(values, 2), INTENTS), [1 + a for a in range(3) if a != axis]
        )
    size = random.poisson(WEEK * share)[..., None].repeat(JUDGES, axis=-1)
    rate = np.exp(random.normal(0, 0.6, (INTENTS, 1, 1, 1, JUDGES))) * np.ones((weeks, 1, 1, 1, 1, 1))
    rate *= 0.02 / (rate[-1] * size[-1]).sum(axis=(0, 1, 2, 3)) * size[-1].sum(axis=(0, 1, 2, 3))
    rate[-1, ..., 0] *= 1 + doubled
    fires = (0.8 * rate + false_positive_rate * (1 - rate)) * np.exp(
        random.normal(0, noise, (weeks, 1, 1, 1, 1, JUDGES))
    )
    return size, random.binomial(size, np.minimum(fires, 1))


def _rows(counts, months, first_year):
    """Four weeks make a month."""
    by_week = np.stack(counts, axis=-1)
    by_month = by_week.reshape(months, 4, *by_week.shape[1:]).sum(axis=1)
    month = np.datetime64(f"{first_year}-01") + np.arange(months)
    monday = month[0].astype("datetime64[D]") + 7 * np.arange(4 * months)
    whole = by_month.sum(axis=(2, 3, 4))
    parts = {
        "week": by_week.sum(axis=(2, 3, 4)).reshape(months, 4, INTENTS, JUDGES, 2),
        "intent": whole[:, None] * np.eye(INTENTS, dtype=int)[:, :, None, None],
        **{f"s{a}": by_month.sum(axis=tuple(2 + b for b in range(3) if b != a)).swapaxes(1, 2) for a in range(3)},
    }
    for segment, cells in parts.items():
        when, value, intent, surface = at = np.nonzero(cells[..., 0])
        yield pd.DataFrame(
            {
                "month": month[when].astype("datetime64[us]"),
                "segment": segment,
                "value": (monday[4 * when + value] if segment == "week" else value).astype(str),
                "intent": intent,
                "surface": surface,
                "judged": cells[..., 0][at],
                "flagged": cells[..., 1][at],
            }
        )


def found(count, *, doubled=False, false_positive_rate=0.02, noise=0.0, months=3):
    """The share of trials whose last month has any lead or, if `doubled`, has the right one."""
    random, hits = np.random.default_rng(6), 0
    for first in range(0, count, 100):
        years = range(2000, 2000 + min(100, count - first))
        weeks = (_weeks(random, 4 * months, false_positive_rate, noise, doubled) for _ in years)
        counts = pd.concat(part for year, each in zip(years, weeks, strict=True) for part in _rows(each, months, year))
        last = raised_flags(comparisons(counts)).query("month.dt.month == @months")
        if doubled:
            last = last.query("segment == 'week' and surface == 0")
            last = last[pd.to_datetime(last.value).dt.day_of_year == 7 * (4 * months - 1) + 1]
        hits += last.month.nunique()
    return hits / count


def month_of(population, where=None, size=0, surfaces=(0,), *, whole=True):
    """`draw all` on the month, and then `size` reads in one release, as a lead's command would draw them."""
    steering, stratum = judged.steer(population, np.zeros(0, int))
    audit = steering.audit_size(judged.READS, 100)
    more = np.maximum(np.rint(steering.share * (judged.READS - audit)), 1).astype(int)
    steps = [Step("audit", 0 * stratum, [audit]), Step("coding", stratum, more, ("all", "", ""))] * whole
    if where is not None:
        flags = population.flag[:, list(surfaces)]
        strata = np.where(population.release == where, np.where(flags.any(axis=1), 1 + flags.argmax(axis=1), 0), -1)
        flagged = int(size * FLAGGED_SHARE)
        reads = [size - flagged, *[flagged // len(surfaces)] * len(surfaces)]
        steps.append(Step("coding", strata, reads, ("all", "release", str(where))))
    return Month(population, steps)


def release(rate=0.02, recall=0.8, false_positive_rate=0.02, *, usual_recall=0.8):
    """A quarter of the traffic is release 1, and the arguments are about that. Elsewhere the mode is at 2%."""
    random, new = np.random.default_rng(2), np.arange(judged.CONVERSATIONS) % 4 == 0
    # Evenly spread cases make the true rates exact.
    case = np.where(new, (np.cumsum(new) * rate) % 1 < rate, (np.cumsum(~new) * 0.02) % 1 < 0.02)
    fires = np.where(case, np.where(new, recall, usual_recall), np.where(new, false_positive_rate, 0.02))
    flag = (random.random(len(new)) < fires)[:, None]
    return Judged.of(case[:, None], flag * 1.0, flag, new * 1)


def _last_leads(months, count, seed):
    table = leads(*trials(months, count, seed))
    return table[table.month.dt.month == len(months)]


def followed(population, count, *, size=None, usual=None):
    """Three usual months, then a month with only the lead's own reads. With no `size`, those that its plan asks for."""
    before = [month_of(replace(usual or release(), release=0 * population.release))] * 3
    if size is None:
        unread = _last_leads([*before, month_of(population)], 20, 99)
        size = int(unread.reads_to_confirm.fillna(1000).median())
    months = [*before, month_of(population, 1, size, whole=False)]
    table = pd.concat(_last_leads(months, min(50, count - first), first) for first in range(0, count, 50))
    return table[table.value == "1"].assign(size=size)


def on_real_judges(name, count):
    """Each writer is a release. Every lead of a month is given 300 reads, and held against the truth."""
    population, found = judged.real(name), []
    before = [month_of(population)] * 3
    rates = pd.DataFrame(population.has_mode, columns=population.modes)
    raised = _last_leads([*before, month_of(population)], 1, 0)
    for value in np.unique(population.release):
        inside = population.release == value
        factor = rates[inside].mean() / rates[~inside].mean()
        own = raised[raised.value == str(value)].sort_values("flagged")["mode"]
        confirmed = pd.Series(dtype=float)
        if len(own):
            month = month_of(population, value, 300, [population.modes.index(mode) for mode in own])
            table = _last_leads([*before, month], count, 1).query("value == @value.astype('str')")
            confirmed = (table.status == "confirmed").groupby(table["mode"]).mean()
        found.append(pd.DataFrame({"factor": factor, "is_lead": factor.index.isin(own), "confirmed": confirmed}))
    return pd.concat(found)
