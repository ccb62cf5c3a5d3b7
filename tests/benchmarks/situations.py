"""Do the bands hold in the situations that teams meet? python -m tests.benchmarks.situations [REDRAWS]"""

import sys

from tests.simulation import situations
from tests.simulation.plans import follow_until_settled


def plan_is_followed_until_it_settles(count):
    return follow_until_settled(situations.STEADY, "a", count)


if __name__ == "__main__":
    for situation in (*situations.SITUATIONS, plan_is_followed_until_it_settles):
        shares = situation(int(sys.argv[1]) if sys.argv[1:] else 1000)
        print(f"| {situation.__name__.replace('_', ' ')} |", *(f"{k} {v:.1%} |" for k, v in shares.items()), flush=True)
