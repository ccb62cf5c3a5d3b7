"""Bias and coverage when failures have no mode. python -m tests.benchmarks.uncoded"""

from tests.simulation import uncoded

REDRAWS = 1000

if __name__ == "__main__":
    months = [uncoded.plain(REDRAWS), uncoded.steered(REDRAWS), uncoded.plain(REDRAWS, blind=True)]
    print("| No mode: audit | No mode: coding | Two draws | `draw all` | Two draws, a blind mode |")
    print("|---|---|---|---|---|")
    for audit, coding in uncoded.SHARES:
        found = (uncoded.measures(*each, audit, coding) for each in months)
        cells = (f"{each['bias']:+.0%}, {each['held']:.0%}, {each['shown held']:.0%}" for each in found)
        print(f"| {audit:.0%} | {coding:.0%} | {' | '.join(cells)} |", flush=True)
