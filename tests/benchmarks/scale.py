"""Runs at size: python -m tests.benchmarks.scale [ten_million] [history] [wide] [hundred_million] [spark]"""

import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks.harness import Timing, failcost, report, time_process
from tests.benchmarks.traffic import forget_runs, month_name, write_months


def first_run(root, *options, repeats=3):
    """Every input is new. A small run goes first, to parse the dbt project."""
    return time_process(failcost("run", root, *options), repeats, before=partial(forget_runs, root))


def workspace(root, months, rows, **shape):
    write_months(root, [0], 1000)
    time_process(failcost("run", root))
    for path in root.glob("inputs/*/*"):
        path.unlink()
    forget_runs(root)
    write_months(root, months, rows, **shape)
    return root


def ten_million(folder):
    small = first_run(workspace(folder / "small", [0], 60_000, text=True))
    root = workspace(folder / "large", [0], 10_000_000, text=True)
    large = first_run(root)
    added = Timing(large.seconds - small.seconds, large.peak_gb - small.peak_gb)
    size = sum(path.stat().st_size for path in root.glob("inputs/conversations/*")) / 1e9
    report(f"10 million conversations ({size:.1f} GB CSV), whole run", large)
    for tool, target in (("pandas", "0.5, and half the memory"), ("duckdb", "1.5")):
        script = [sys.executable, "-m", "tests.benchmarks.by_hand", tool, root / "inputs"]
        report("what they add to a small run", added, f"{tool} script", time_process(script, 3), target)


def history(folder):
    root = workspace(folder, [0], 5_000_000)
    first = first_run(root)
    write_months(root, range(1, 12), 5_000_000)
    time_process(failcost("run", root))
    audit = root / "inputs" / "audit" / f"{month_name(3)}.csv"
    run = failcost("run", root)
    corrected = time_process(
        run, 3, before=lambda: audit.write_text(audit.read_text().replace("pass,", "fail,mode_1", 1))
    )
    report("one corrected label on 12 months of 5 million", corrected, "the first month", first, "1.5")
    later = iter(range(12, 15))
    one_more = time_process(run, 3, before=lambda: write_months(root, [next(later)], 5_000_000))
    report("one more month on top of them", one_more, "the first month", first, "1.5")


def wide(folder):
    one = first_run(workspace(folder / "one", [0], 6_000_000))
    many = first_run(workspace(folder / "many", range(300), 20_000, modes=50, intents=200, one_file=True))
    report("300 months, 50 modes, 200 intents", many, "one month of the same 6 million rows", one, "2")


def hundred_million(folder):
    timings = []
    for rows in (10_000_000, 100_000_000):
        root = workspace(folder / str(rows), [0], rows, suffix="parquet")
        (root / "failcost.toml").write_text("[resources]\nmemory_limit_gb = 2.5\n")  # Python takes up to 1 GB more
        timings.append(first_run(root, repeats=1))
    report("100 million conversations, memory capped at 4 GB", timings[1], "10 million", timings[0], "12")


def spark(folder):
    for rows in (60_000, 10_000_000, 40_000_000):
        root = workspace(folder / str(rows), range(4), rows // 4, suffix="parquet")
        on_spark = first_run(root, "--engine", "spark", "--master", "local-cluster[2,1,1024]", repeats=1)
        report(f"{rows:,} conversations on Spark, two executors", on_spark, "DuckDB", first_run(root, repeats=1))


if __name__ == "__main__":
    for name in sys.argv[1:] or ["ten_million", "history", "wide", "hundred_million"]:
        with tempfile.TemporaryDirectory() as scratch:
            globals()[name](Path(scratch))
