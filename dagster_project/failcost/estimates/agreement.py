"""How far the reviewers agree, by month and mode."""

import numpy as np
import pandas as pd

from failcost.estimates.counts import Counts
from failcost.stats.agreement import krippendorff_alpha

VERDICT = "any"
_SEED = 1
_FIGURES = dict.fromkeys(("conversations", "agreement", "alpha", "alpha_low", "alpha_high", "open_disputes"), "float64")
_TYPES = {"month": "datetime64[us]", "mode": "str", **_FIGURES}


def reviewer_agreement(counts: Counts, second_reads: pd.DataFrame) -> pd.DataFrame:
    rows, confidence = [], counts.study.settings.confidence
    for month, votes in second_reads.groupby("month"):
        unit = pd.factorize(votes["conversation_id"])[0]
        failed, is_own, is_open = (votes[name].to_numpy(bool) for name in ("failed", "is_own_reading", "is_disputed"))
        modes = [set(each) for each in votes["modes"]]
        # A failure that was given no mode says nothing about any one mode.
        is_coded = ~failed | np.array([bool(each) for each in modes])
        questions = [(VERDICT, np.ones_like(failed), failed)]
        for mode in sorted(set().union(*modes) - {VERDICT}):
            questions.append((mode, is_coded, np.array([mode in each for each in modes])))
        for mode, answered, yes in questions:
            readings, yeses = (np.bincount(unit, each & is_own) for each in (answered, yes))
            found = krippendorff_alpha(readings, yeses, confidence=confidence, random=np.random.default_rng(_SEED))
            differ = (np.bincount(unit, yes & is_open) > 0) & (np.bincount(unit, answered & ~yes) > 0)
            alpha = map(float, (found.alpha.point, found.alpha.low, found.alpha.high))
            rows.append((month, mode, found.units, found.share_of_pairs, *alpha, differ.sum()))
    table = pd.DataFrame(rows, columns=list(_TYPES)).astype(_TYPES)
    return table[(table["conversations"] > 0) | (table["open_disputes"] > 0)]
