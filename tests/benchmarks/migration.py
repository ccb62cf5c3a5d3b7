"""The first run on a workspace that an earlier release wrote: python -m tests.benchmarks.migration [ROWS ...]

Each release is taken from the repository's history, so this needs a clone.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb

from tests.benchmarks.harness import failcost, report, time_process
from tests.benchmarks.scale import workspace
from tests.support import REPOSITORY

RELEASES = {1: "e292d4c", 2: "f0f619c"}  # by the format that they wrote
MONTHS = 3


def counts(root):
    with duckdb.connect(root / "failcost.duckdb", read_only=True) as published:
        return published.execute("select month, conversations, nominated from monthly_summary order by 1").fetchall()


def installed(folder, commit):
    """The release's command, in an environment with the versions that it pinned."""
    release, uv = folder / commit, [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run(["git", "-C", REPOSITORY, "archive", "--output", f"{release}.tar", commit], check=True)
    shutil.unpack_archive(f"{release}.tar", release, filter="data")
    for step in (
        ["venv", "--python", sys.executable],
        ["pip", "install", "--python", ".venv", "-c", "constraints.txt", "."],
    ):
        subprocess.run([*uv, *step], cwd=release, check=True)
    return release / ".venv/bin/failcost"


def measure(folder, rows, commands):
    new = workspace(folder / "new", range(MONTHS), rows // MONTHS)
    shutil.rmtree(new / ".failcost")  # an upgrade parses the dbt project too
    from_nothing = time_process(failcost("run", new))
    for number, command in commands.items():
        root = folder / f"format_{number}"
        shutil.copytree(new / "inputs", root / "inputs")
        time_process(["env", "-u", "PYTHONPATH", command, "run", root])
        assert (root / ".failcost/format").read_text().strip() == str(number)
        upgrade = time_process(failcost("run", root))
        assert counts(root) == counts(new)
        report(f"upgrading format {number}, {rows:,} conversations", upgrade, "a new workspace", from_nothing)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        commands = {number: installed(Path(scratch), commit) for number, commit in RELEASES.items()}
        for size in sys.argv[1:] or ["60000", "3000000"]:
            measure(Path(scratch, size), int(size), commands)
