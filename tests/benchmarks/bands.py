"""Do the bands hold? python -m tests.benchmarks.bands [REDRAWS]"""

import sys
from itertools import product

from failcost.estimates.lists import quarter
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
    print("| Population | Month | Sheet | Occurrences | Escalations | Cost | Total | Cleared | Breached | Trend |")
    for (name, population), measured, failures_only in product((real | made).items(), (True, False), (False, True)):
        estimates = redraw(population, redraws, measured=measured, failures_only=failures_only)
        shares = [
            *scores.coverage(estimates, population).values(),
            *scores.falsely_judged(estimates, population),
            scores.falsely_moved(estimates),
        ]
        design = f"{'measured' if measured else 'projected'} | {'failures only' if failures_only else 'all reads'}"
        print(f"| {name} | {design} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)

    print("\n| Population | Width, summed over modes | Over three months | Run rate | Held: quarter | Run rate |")
    for name, population in (real | made).items():
        modes, estimates = scores.common_modes(population), redraw(population, redraws)
        bands = estimates.occurrences, quarter(estimates).occurrences, estimates.run_rate.occurrences
        bands = [scores.of_modes(estimates, band, modes)[5:] for band in bands]
        cells = [f"{(band.high - band.low).mean(axis=0).sum():,.0f}" for band in bands]
        cells += [
            f"{scores.held(band, population.truth().occurrences[modes].to_numpy()).min():.1%}" for band in bands[1:]
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4000)
