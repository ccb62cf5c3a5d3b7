"""Each command and the Python API at everyday sizes: python -m tests.benchmarks.commands"""

import shutil
import sys
import tempfile
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from failcost.notebook import estimate_modes
from tests.benchmarks.harness import IMPORTS, failcost, report, time_call, time_process
from tests.benchmarks.scale import workspace


def a_small_month(root):
    """The demo's October with its routing study: every feature has work to do."""
    time_process(failcost("demo", root))
    for path in root.glob("inputs/*/2026-*"):
        if path.stem != "2026-10":
            path.unlink()
    imports = time_process(IMPORTS, 5)

    def start_again():
        shutil.rmtree(root / ".failcost")
        (root / "failcost.duckdb").unlink()

    fresh = time_process(failcost("run", root), 3, before=start_again)
    report("a month of 62,000 in a new workspace", fresh, "the imports", imports, "2")
    log, number = root / "inputs/conversations/2026-10.csv", count()

    def change():
        log.write_text(log.read_text() + f"late{next(number)},2026-10-31T12:00:00Z,returns\n")

    changed = time_process(failcost("run", root), 5, before=change)
    report("that month, changed", changed, "the imports", imports, "1.5")
    in_python = [sys.executable, "-c", "import sys, failcost.pipeline as p; p.run(sys.argv[1])", root]
    report("that month, changed, from Python", time_process(in_python, 3, before=change), "the imports", imports)
    stock = time_process([sys.executable, "-m", "tests.benchmarks.stock_wiring", root], 1, before=change)
    report("that month, changed", changed, "our graph on stock wiring", stock)

    time_process(failcost("run", root))
    chain = ["--count", 3, "--sample", 50, "--audit", "16/200", "--conversations", 60000, "--cost", 40]
    for name, arguments, target in (
        ("run, with nothing new", ["run", root], "0.25"),
        ("--help", ["--help"], "0.25"),
        ("sql", ["sql", root, "from cost_ranking"], "0.25"),
        ("project", ["project", *chain], "0.25"),
        ("plan", ["plan", root], ""),
        ("check", ["check", root], ""),
        ("draw audit", ["draw", "audit", root, "--month", "2026-10"], ""),
        ("draw coding", ["draw", "coding", root, "--month", "2026-10"], "0.25, as a second draw"),
    ):
        timing = time_process(failcost(*arguments), 1 if name.startswith("draw") else 5)
        report(f"`{name}`", timing, "the imports", imports, target)


def a_large_month(root):
    workspace(root, [0], 10_000_000)
    report("`check`, 10 million conversations not yet read", time_process(failcost("check", root)))
    time_process(failcost("run", root))
    report("`plan`, 10 million", time_process(failcost("plan", root)))
    for arm in ("audit", "coding"):
        report(f"`draw {arm}`, 10 million", time_process(failcost("draw", arm, root, "--month", "2000-01")))


def notebook(months=2000, modes=10):
    random, reads = np.random.default_rng(0), 250 * months
    is_audit = np.arange(reads) % 250 < 200
    flagged = ~is_audit | (random.random(reads) < 0.07)
    failed = random.random(reads) < np.where(flagged, 0.6, 0.04)
    frame = pd.DataFrame({"month": np.arange(reads) // 250, "flagged": flagged, "failed": failed})
    frame["arm"] = np.where(is_audit, "audit", "coding")
    frame["modes"] = pd.Series(random.integers(0, modes, reads)).astype(str).where(failed)
    traffic = pd.DataFrame({"month": range(months), "conversations": 60_000, "flagged": 4_200})
    timing = time_call(lambda: estimate_modes(frame, traffic), 3)
    report(f"`estimate_modes`: {months * modes / timing.seconds:,.0f} mode-months a second", timing, target="10,000")
    for module in ("failcost.stats", "failcost.notebook"):
        report(f"`import {module}`", time_process([sys.executable, "-c", f"import {module}"], 5), target="1 s")


if __name__ == "__main__":
    for work in (a_small_month, a_large_month):
        if work.__name__ in (sys.argv[1:] or [work.__name__]):
            with tempfile.TemporaryDirectory() as scratch:
                work(Path(scratch))
    notebook()
