"""Redraws a population as `failcost draw` would, one redraw a month, for the product's own estimators."""

import numpy as np
import pandas as pd

from failcost.estimates.estimates import Estimates
from failcost.estimates.study import Study
from failcost.settings import Settings
from failcost.stats.allocation import allocate


def _draw(population, count, audit, coding, failures_only, random):
    """Row numbers of each redraw's audit and coding reads. A longer draw extends a shorter one."""
    eligible = population.flagged & (population.failed | (not failures_only))
    strata = [np.flatnonzero(eligible & (population.intent == each)) for each in range(population.intent.max() + 1)]
    pool = np.bincount(population.intent[population.flagged], minlength=len(strata))
    reads = np.minimum(allocate(pool, coding, floor=2), [len(rows) for rows in strata])
    for _ in range(count):
        coded = [random.choice(rows, size, replace=False) for rows, size in zip(strata, reads, strict=True)]
        yield random.choice(len(population.intent), audit, replace=False), np.concatenate(coded)


def marts(population, draws, *, measured=True, first_month=0):
    """The marts that dbt would build from these reads."""
    months = np.arange(first_month, first_month + len(draws)).astype("datetime64[M]").astype("datetime64[s]")
    size = len(population.intent)
    audit, coding = (np.concatenate([rows[arm] + n * size for n, rows in enumerate(draws)]) for arm in (0, 1))
    ids = np.union1d(audit, coding)
    row, in_audit, in_coding = ids % size, np.isin(ids, audit), np.isin(ids, coding)
    failed = pd.Series(population.failed[row], dtype="boolean")
    reads = pd.DataFrame(
        {
            "conversation_id": ids + first_month * size,
            "month": months[ids // size],
            "intent": population.intent[row],
            "audit_failed": failed.where(in_audit),
            "coding_failed": failed.where(in_coding),
            "surfaces": pd.Series("judge", failed.index).where(population.flagged[row]),
            "handed_off": population.handed_off[row],
            "drawn_for_coding": False,
        }
    )
    read, mode = np.nonzero(population.has_mode[row] & (in_coding | (in_audit & measured))[:, None])
    read_modes = pd.DataFrame(
        {
            "conversation_id": reads.conversation_id.to_numpy()[read],
            "mode": np.array(population.modes)[mode],
            "by_audit": in_audit[read] & measured,
            "by_coding": in_coding[read],
            "share_of_handoff": population.handoff_share[row[read], mode],
        }
    )
    each_month = pd.DataFrame({"month": months})
    pool = pd.Series(population.intent[population.flagged]).value_counts().rename_axis("intent")
    prices = {
        name + end: getattr(population, name)
        for name in ("per_occurrence", "per_handoff")
        for end in ("", "_low", "_high")
    }
    return {
        "traffic_counts": each_month.assign(
            conversations=size,
            handoffs=population.handed_off.sum(),
            nominated_handoffs=(population.handed_off & population.flagged).sum(),
            unmatched_share_of_handoffs=0.0,
        ),
        "pool_counts": each_month.merge(pool.reset_index(name="pool_size"), how="cross"),
        "reads": reads,
        "read_modes": read_modes,
        "mode_months": each_month.merge(
            pd.DataFrame({"mode": population.modes, "kind": "cost", **prices}), how="cross"
        ),
    }


def draws(population, count, *, audit=200, coding=50, failures_only=False, seed=7):
    return list(_draw(population, count, audit, coding, failures_only, np.random.default_rng(seed)))


def estimates_of(frames, failures_only=False, **settings):
    sheet = "failures_only" if failures_only else "all_reads"
    return Estimates(Study(**frames, settings=Settings(coding_sheet=sheet, **settings)))


def redraw(population, count, *, measured=True, failures_only=False, **sizes):
    chosen = draws(population, count, failures_only=failures_only, **sizes)
    return estimates_of(marts(population, chosen, measured=measured), failures_only)
