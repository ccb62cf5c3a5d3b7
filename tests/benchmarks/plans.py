"""Do reading plans settle decisions as often as they claim? python -m tests.benchmarks.plans [MONTHS]"""

import sys

import pandas as pd

from tests.benchmarks.bands import public_populations
from tests.simulation import populations
from tests.simulation.plans import follow_plans


def main(months):
    every = [
        *dict(public_populations()).values(),
        populations.synthetic(blind=True),
        populations.synthetic(together=True),
    ]
    followed = pd.concat(follow_plans(population, months) for population in every)
    followed["claim"] = pd.cut(followed.claimed, [0, 0.4, 0.5, 0.6, 1], include_lowest=True)
    print("| Plans | Followed | Claimed | Settled |")
    for name, group in [("all", followed), *followed.groupby("kind"), *followed.groupby("claim")]:
        print(f"| {name} | {len(group)} | {group.claimed.mean():.0%} | {group.settled.mean():.0%} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 150)
