"""Spark beside the same job by hand in PySpark, and beside DuckDB: python -m tests.benchmarks.spark [MILLIONS]

Starting a cluster costs the same at any size, so two sizes are run and their difference is compared.
"""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.harness import Timing, failcost, report, time_process
from tests.benchmarks.scale import by_hand, first_run, workspace
from tests.benchmarks.traffic import write_months

ON_SPARK = ("--engine", "spark", "--master", "local-cluster[2,1,1024]")
MONTHS, FEWEST_MILLIONS = 4, 2


def main(folder, millions):
    timings = []
    for size in (FEWEST_MILLIONS, millions):
        root = workspace(folder / str(size), range(MONTHS), size * 10**6 // MONTHS, suffix="parquet")
        on_duckdb, script = first_run(root, repeats=1), by_hand("with_spark", root, 1)
        timings.append((first_run(root, *ON_SPARK, repeats=1), script, on_duckdb))
        report(f"{size} million conversations on Spark", timings[-1][0], "PySpark script", script)
    ours, script, on_duckdb = (
        Timing((large.seconds - small.seconds) / (millions - FEWEST_MILLIONS))
        for small, large in zip(*timings, strict=True)
    )
    report("each further million", ours, "PySpark script", script, "1.3")
    report("each further million", ours, "failcost on DuckDB", on_duckdb)
    write_months(root, [MONTHS], 60_000, suffix="parquet")
    one_more = time_process(failcost("run", root, *ON_SPARK))
    report(f"a month of 60,000 on top of {millions} million", one_more, "their first run", timings[-1][0])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 22)
