"""Tests: is the audit random, and does a mode escape the surfaces?"""

import numpy as np
from scipy import stats

from failcost.stats.bands import Floats


def flagged_share_p_value(flagged_reads: Floats, reads: Floats, pool_size: Floats, conversations: Floats) -> Floats:
    """Two-sided chance of so many or so few flagged reads in a simple random sample."""
    share = pool_size / conversations
    fewer = stats.binom.cdf(flagged_reads, reads, share)
    more = stats.binom.sf(flagged_reads - 1, reads, share)
    return np.asarray(np.minimum(1, 2 * np.minimum(fewer, more)), float)


def escape_p_value(caught: Floats, cases: Floats, all_caught: Floats, all_failures: Floats) -> Floats:
    """Fisher's one-sided test that a mode is caught less often than the other failures."""
    p_value = np.full(len(cases), np.nan)
    seen = cases > 0
    p_value[seen] = stats.hypergeom.cdf(caught[seen], all_failures[seen], all_caught[seen], cases[seen])
    return p_value
