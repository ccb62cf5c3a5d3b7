"""Shares out the failures that have no mode, as those that have one divide."""

import numpy as np

from failcost.stats.bands import Floats, ratio
from failcost.stats.strata import Matrix, Strata, column, incidence


def shared_out(strata: Strata, cases: Matrix, coded: Floats, uncoded: Floats) -> Matrix:
    """Reads x outcomes: what each uncoded failure is expected to have. `cases` count only where `coded` is above 0.

    Strata fail in different ways, so each has its own mix. The month's mix counts as one more coded failure in each,
    which steadies a stratum that has few and serves one that has none.
    """
    if not uncoded.any():
        return Matrix(cases.shape)
    cases, failures = Matrix(cases.multiply(column(coded > 0))), column(coded)
    members = incidence(strata.stratum, np.arange(len(coded)), (len(strata.month), len(coded)))
    of_month = ratio(strata.total(cases), strata.total(failures), 0.0)[strata.month]
    mix = ((members @ cases).toarray() + of_month) / ((members @ failures).toarray() + 1)
    return Matrix(Matrix(members.T.multiply(column(uncoded))) @ Matrix(mix))
