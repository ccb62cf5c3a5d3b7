"""What the reads of `draw all` are worth. python -m tests.benchmarks.steering [HISTORIES]"""

import sys

import pandas as pd
from scipy.stats import gmean

from tests.simulation import judged

REDRAWS = 100
SIMULATED = {
    "90% recall": (0.9, 0.01, False),
    "useless": (0.02, 0.02, False),
    "inverted": (0.9, 0.01, True),
}


def main(histories):
    populations = {name: judged.real(name) for name in judged.REAL}
    populations |= {name: judged.simulated(*rates, inverted=turned) for name, (*rates, turned) in SIMULATED.items()}
    print("| Judges | Earlier months | Worth | By formula | Lowest, by formula | Worst coverage | Widest |")
    for name, population in populations.items():
        for months in (3, 0):
            # A first month has no history to vary.
            sizes = (histories, REDRAWS) if months else (1, histories * REDRAWS)
            rows = pd.DataFrame(judged.measures(each, *sizes, months) for each in population.priced().values())
            worth = f"{gmean(rows['worth']):.2f} | {gmean(rows['worth by formula']):.2f}"
            worst = f"{rows['worth by formula'].min():.2f} | {rows['held'].min():.1%} | {rows['width'].max():.2f}"
            print(f"| {name} | {months} | {worth} | {worst} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10)
