"""How many reads in a segment would confirm a lead, if its extra flags are real cases."""

import numpy as np

from failcost.stats.bands import Floats
from failcost.stats.planning import sizes_to_try
from failcost.stats.score import Side, Tally

FLAGGED_SHARE = 0.5  # of the reads for a segment's leads, those that go to what their surfaces flagged
_SIZES = 24
_FEWEST_READS = 40
# Reads that only just suffice at the expected rates would fail half the time.
_MARGIN = 0.1


def _expected_tally(shares: Floats, rates: Floats, reads: Floats) -> Tally:
    """The tally of a rate, were each stratum's reads to show its true rate. `reads` is strata x options."""
    step, rate = shares[:, None] / reads, rates[:, None]
    total = np.full(reads.shape[1], shares @ rates)
    lower, upper = (Side(total, step**2 * rate * (1 - rate), step * room) for room in (rate, 1 - rate))
    return Tally(total, reads, np.ones_like(reads), lower, upper)


def reads_to_confirm(
    less_baseline: Tally,
    *,
    flagged_share: float,
    flagged_cases: float,
    extra_cases: float,
    rivals: float,
    confidence: float,
    budget: int,
) -> float:
    """NaN if no number within the budget would. The shares are of the segment, and `rivals` counts its leads."""
    sizes = np.unique(sizes_to_try(_FEWEST_READS, budget, _SIZES))
    shares = np.clip([flagged_share, 1 - flagged_share], 1e-9, 1)
    cases = np.array([caught := min(flagged_cases, flagged_share), extra_cases - less_baseline.point[0] - caught])
    reads = np.outer([FLAGGED_SHARE / rivals, 1 - FLAGGED_SHARE], sizes)
    segment = _expected_tally(shares, np.clip(cases / shares, 0, 1), reads)
    difference = Tally.sum([segment, less_baseline[np.zeros(len(sizes), np.int64)]])
    enough = sizes[difference.band(confidence).low > _MARGIN * extra_cases]
    return float(enough[0]) if len(enough) else np.nan
