"""Runs at size: python -m tests.benchmarks.scale [NAME[=ROWS] ...], where a name is that of a function here."""

import shutil
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import duckdb

from tests.benchmarks.harness import IMPORTS, Timing, capped, failcost, report, time_process
from tests.benchmarks.traffic import forget_runs, month_name, write_months, write_scores

# The first run loads the libraries, as the reading page's process has done before a label arrives.
IN_A_WARM_PROCESS = """
import pathlib, statistics, sys, time
from failcost import pipeline
from failcost.cli.process import collect_garbage_rarely
collect_garbage_rarely()
audit, seconds = pathlib.Path(sys.argv[2]), []
for _ in range(4):
    audit.write_text(audit.read_text().replace("pass,", "fail,mode_1", 1))
    start = time.perf_counter()
    pipeline.run(sys.argv[1])
    seconds.append(time.perf_counter() - start)
print(statistics.median(seconds[1:]))
"""


def first_run(root, *options, repeats=3):
    """Every input is new."""
    return time_process(failcost("run", root, *options), repeats, before=partial(forget_runs, root))


def by_hand(script, root, repeats=3):
    return time_process([sys.executable, "-m", "tests.benchmarks.by_hand", script, root / "inputs"], repeats)


@cache
def _run_once():
    """A workspace in which dbt's project is parsed and Dagster's history is set up, as they are after any run."""
    folder = tempfile.TemporaryDirectory()
    write_months(root := Path(folder.name), [0], 1000)
    time_process(failcost("run", root))
    forget_runs(root)
    return folder


def workspace(root, months, rows, **shape):
    shutil.copytree(Path(_run_once().name, ".failcost"), root / ".failcost")
    write_months(root, months, rows, **shape)
    return root


@cache
def small_run():
    with tempfile.TemporaryDirectory() as folder:
        return first_run(workspace(Path(folder), [0], 60_000))


def ten_million(folder):
    small = small_run()
    root = workspace(folder / "large", [0], 10_000_000, text=True)
    large = first_run(root)
    size = sum(path.stat().st_size for path in root.glob("inputs/conversations/*")) / 1e9
    report(f"10 million conversations ({size:.1f} GB CSV), whole run", large)
    for tool, target in (("pandas", "0.5, and half the memory"), ("duckdb", "1.2, in no more memory")):
        report("what they add to a small run", large - small, f"{tool} script", by_hand(f"with_{tool}", root), target)


def declare(root, segments):
    (root / "failcost.toml").write_text(
        f"[inputs.conversations]\nsegments = {[f'segment_{k}' for k in range(segments)]}\n"
        '[inputs.flags.cutoffs]\n"judge_*" = { below = 0.02 }\n'
    )


def correct_a_label(root):
    audit = root / "inputs/audit" / f"{month_name(3)}.csv"
    audit.write_text(audit.read_text().replace("pass,", "fail,mode_1", 1))


def write_judged(root, rows, judges=8, segments=(), log_suffix="csv", **shape):
    workspace(root, [0], rows, segments=segments, suffix=log_suffix)
    write_scores(root, judges, **shape)
    declare(root, len(segments))
    return root


def judges(folder, rows=5_000_000):
    small = first_run(write_judged(folder / "small", 60_000))
    for title, size, shape in (
        ("8 judges' scores", rows, {}),
        ("8 judges and 3 segments", rows, {"segments": (6, 4, 12)}),
        ("8 judges in long form", rows, {"is_long": True, "suffix": "parquet"}),
        (
            "50 judges that each see 10%, and 200 values",
            rows // 5,
            {"judges": 50, "segments": (200,), "share_judged": 0.1},
        ),
    ):
        root = write_judged(folder / "large", size, **shape)
        added, baseline = first_run(root, repeats=1) - small, by_hand("judges_in_duckdb", root, 1)
        report(f"what {size:,} conversations add, with {title}", added, "DuckDB script", baseline, "1.5")
        shutil.rmtree(root)


def small_files(folder):
    small = small_run()
    root = workspace(folder / "many", [0], 60_000)
    logs = root / "inputs/conversations"
    header, *lines = (logs / "2000-01.csv").read_text().splitlines(keepends=True)
    (logs / "2000-01.csv").unlink()
    for n in range(2000):
        (logs / f"{n:04}.csv").write_text(
            header + "".join(lines[len(lines) * n // 2000 : len(lines) * (n + 1) // 2000])
        )
    read = [sys.executable, "-c", f"import duckdb; duckdb.execute(\"create table log as from '{logs}/*.csv'\")"]
    report(
        "what 2,000 small files add", first_run(root, repeats=1) - small, "DuckDB's read", time_process(read, 3), "3"
    )


def messages(folder, rows=10_000_000):
    """Half are the user's, and one conversation in ten has a retry."""
    small, root = small_run(), workspace(folder / "large", [], 0)
    duckdb.execute(f"""
        copy (
            select md5((n // 8)::varchar)::uuid as conversation_id,
                timestamp '2026-06-01' + to_seconds(n // 4) as sent_at,
                if(n % 2 = 0, 'user', 'assistant') as role,
                array_to_string([('w' || hash(if(n % 80 = 2, n - 2, n), k) % 900) for k in range(12)], ' ') as text
            from range({rows}) as each(n)
        ) to '{root}/inputs/messages.csv'
    """)
    added = first_run(root, repeats=1) - small
    for tool, target in (("duckdb", "1.5"), ("pandas", "0.33")):
        report(f"what {rows:,} messages add", added, f"{tool} script", by_hand(f"retries_in_{tool}", root, 1), target)


def history(folder, rows=5_000_000):
    root = workspace(folder, [0], rows)
    first = first_run(root)
    write_months(root, range(1, 12), rows)
    time_process(failcost("run", root))
    audit = root / "inputs" / "audit" / f"{month_name(3)}.csv"
    run = failcost("run", root)
    corrected = time_process(run, 3, before=partial(correct_a_label, root))
    report(f"one corrected label on 12 months of {rows:,}", corrected, "the first month", first, "1.5")
    warm = subprocess.check_output([sys.executable, "-c", IN_A_WARM_PROCESS, root, audit])
    report("the same in a warm process", Timing(float(warm)), "the imports", time_process(IMPORTS, 3), "0.5")
    later = iter(range(12, 15))
    one_more = time_process(run, 3, before=lambda: write_months(root, [next(later)], rows))
    report("one more month on top of them", one_more, "the first month", first, "1.5")


def wide(folder):
    one = first_run(workspace(folder / "one", [0], 6_000_000))
    many = first_run(workspace(folder / "many", range(300), 20_000, modes=50, intents=200, one_file=True))
    report("300 months, 50 modes, 200 intents", many, "one month of the same 6 million rows", one, "2")


def leads(folder, rows=200_000):
    """Each judge sees a tenth of the traffic, and each month has 10,000 pairs of a judge and a value to test."""
    timings = []
    for judges, values in ((1, 2), (50, 200)):
        root = workspace(folder / str(judges), range(4), rows, modes=50, segments=(values,))
        write_scores(root, judges, share_judged=0.1)
        (root / "inputs/modes.csv").write_text("mode,judge\n" + "".join(f"mode_{n},judge_{n}\n" for n in range(judges)))
        declare(root, 1)
        first = first_run(root, repeats=1)
        timings.append((first, time_process(failcost("run", root), 3, before=partial(correct_a_label, root))))
    for work, few, many in zip(("a first run", "one corrected label"), *timings, strict=True):
        report(f"{work} on 4 months of {rows:,}, 50 judges, 200 values", many, "1 judge, 2 values", few)


def hundred_million(folder, rows=100_000_000):
    timings = []
    for size in (rows // 10, rows):
        root = write_judged(folder / str(size), size, log_suffix="parquet", suffix="parquet")
        with capped(failcost("run", root), gigabytes=4) as command:
            timings.append(time_process(command))
        shutil.rmtree(root)
    report(f"{rows:,} with 8 judges, under a cap of 4 GB", timings[1], "a tenth of them", timings[0], "12")


if __name__ == "__main__":
    everything = ("hundred_million", "history", "wide", "leads", "messages", "small_files", "judges", "ten_million")
    for work in sys.argv[1:] or everything:
        with tempfile.TemporaryDirectory() as scratch:
            name, *rows = work.split("=")
            globals()[name](Path(scratch), *map(int, rows))
