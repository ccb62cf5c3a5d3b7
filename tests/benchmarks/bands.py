"""Do the bands hold? python -m tests.benchmarks.bands [REDRAWS]"""

import sys
from itertools import product

import numpy as np

from tests.simulation import populations, scores
from tests.simulation.redraws import redraw
from tests.support import PUBLIC_DATA


def public_populations():
    for name, rate in product(("frank", "mqm_ted"), (None, 0.08)):
        if (PUBLIC_DATA / name).exists():
            yield f"{name}, {'8%' if rate else 'own rate'}", populations.public(PUBLIC_DATA / name, rate)


def main(redraws):
    made = {name: populations.synthetic(**options) for name, options in populations.SYNTHETIC.items()}
    real = dict(public_populations())
    print("| Population | Month | Sheet | Occurrences | Escalations | Cost | Total | False `cleared` | False trend |")
    for (name, population), measured, failures_only in product((real | made).items(), (True, False), (False, True)):
        estimates = redraw(population, redraws, measured=measured, failures_only=failures_only)
        shares = [
            *scores.coverage(estimates, population).values(),
            scores.falsely_cleared(estimates, population),
            scores.falsely_moved(estimates),
        ]
        design = f"{'measured' if measured else 'projected'} | {'failures only' if failures_only else 'all reads'}"
        print(f"| {name} | {design} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)

    print("\n| Population | Width against the `projected` month's band | Against `projected_occurrences`' band |")
    for name, population in real.items():
        modes, measured, projected = (
            scores.common_modes(population),
            *(redraw(population, redraws, measured=m) for m in (True, False)),
        )
        bands = measured.occurrences.total, projected.occurrences.total, measured.occurrences.projection.occurrences
        ours, *others = (
            np.nanmean((b := scores.of_modes(measured, band, modes)).high - b.low, axis=0) for band in bands
        )
        cells = [f"{ours.sum() / other.sum():.2f} (worst mode {(ours / other).max():.2f})" for other in others]
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4000)
