"""Gives the worked example two judges, two segments, and a bad release. The pool and the reads stay as they are."""

import numpy as np
import pandas as pd

FIRST_JUDGED_MONTH = "2026-10"
JUDGES = {"expired_promo": 0.9, "re_asks": 0.7}  # each one's recall within the pool
SETTINGS = """
[inputs.conversations]
segments = ["release", "channel"]

[inputs.flags.cutoffs]
expired_promo = { at_least = 0.5 }
re_asks = { at_least = 0.5 }
"""
_SEED = 202612
_FALSE_ALARMS_IN_POOL = 0.02
_VOICE_SHARE, _VOICE_SHARE_OF_RE_ASKS = 0.3, 0.6


def _with_unread_outcomes(rows: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """An unread conversation of the pool is like a read one of its intent, so that the judges fit the reads."""
    rows = rows.copy()
    for _, pool in rows[rows["flagged"]].groupby("intent"):
        read, unread = pool[pool["arm"].notna()], pool.index[pool["arm"].isna()]
        if len(read):
            like = read.iloc[random.integers(len(read), size=len(unread))]
            rows.loc[unread, ["true_modes", "release"]] = like[["modes", "release"]].to_numpy()
    return rows


def _in_their_release(rows: pd.DataFrame, shipped: pd.Series, random: np.random.Generator) -> pd.DataFrame:
    """A row that names a release changes places with an unflagged, unread row of that release."""
    order = np.arange(len(rows))
    for release, named in rows.groupby("release"):
        free = np.flatnonzero((shipped == release) & ~rows["flagged"] & rows["arm"].isna())
        other = random.choice(free, len(named), replace=False)
        order[named.index], order[other] = other, named.index
    moved = rows.iloc[order].reset_index(drop=True)
    return moved.assign(judged_alone=moved["release"].notna(), **rows[["position", "started_at"]], release=shipped)


def with_judges_and_segments(rows: pd.DataFrame, releases: pd.DataFrame) -> pd.DataFrame:
    """`rows` are one month's conversations in the order of time. A bad release's cases are flagged by a judge alone."""
    random = np.random.default_rng([_SEED, len(rows)])
    shipped = releases["release"].iloc[releases["shipped_on"].searchsorted(rows["started_at"], side="right") - 1]
    rows = _with_unread_outcomes(rows.assign(true_modes=rows["modes"]), random)
    rows = _in_their_release(rows, shipped.reset_index(drop=True), random)
    has = {mode: rows["true_modes"].str.contains(mode, na=False).to_numpy(bool) for mode in JUDGES}
    for mode, recall in JUDGES.items():
        chance = np.where(has[mode], np.where(rows["judged_alone"], 1, recall), _FALSE_ALARMS_IN_POOL)
        fires = rows["flagged"] & (random.random(len(rows)) < chance)
        rows[mode] = np.where(fires, random.integers(50, 100, len(rows)), random.geometric(0.15, len(rows)) % 50) / 100
    is_misheard = has["re_asks"] & (rows["started_at"] >= FIRST_JUDGED_MONTH)
    on_voice = random.random(len(rows)) < np.where(is_misheard, _VOICE_SHARE_OF_RE_ASKS, _VOICE_SHARE)
    return rows.assign(channel=np.where(on_voice, "voice", "chat"))
