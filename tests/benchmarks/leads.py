"""Leads by simulation, and on the real judges. python -m tests.benchmarks.leads [TRIALS]"""

import sys

import pandas as pd

from tests.simulation import judged, leads
from tests.simulation.leads import release


def main(count):
    for noise in (0, 0.05, 0.1):
        steady, doubled = (leads.found(count, doubled=each, noise=noise) for each in (False, True))
        print(f"| Weekly noise {noise:.0%} | any lead when steady {steady:.1%} | found {doubled:.1%} |", flush=True)
    print(f"| A first month | any lead when steady {leads.found(count, months=1, noise=0.05):.1%} |")
    print(f"| 5% false positives | found {leads.found(count, doubled=True, false_positive_rate=0.05):.1%} |")
    dull = release(recall=0.3, usual_recall=0.3)
    for name, table in {
        "The mode doubles": lambda: leads.followed(release(0.04), count // 2),
        "More false alarms there": lambda: leads.followed(release(false_positive_rate=0.04), count // 2),
        "Higher recall there": lambda: leads.followed(release(recall=1, usual_recall=0.3), count // 2, usual=dull),
    }.items():
        rows = table()
        print(f"| {name} | {rows['size'].max()} reads |", rows.status.value_counts(normalize=True).round(3).to_dict())
    real = pd.concat(leads.on_real_judges(name, max(count // 100, 2)) for name in judged.REAL)
    truth = pd.cut(real.factor, [-1, 1, 2 - 1e-9, float("inf")], labels=["no worse", "under twice", "twice or more"])
    print(real.groupby(truth).agg(pairs=("is_lead", "size"), leads=("is_lead", "sum"), confirmed=("confirmed", "mean")))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
