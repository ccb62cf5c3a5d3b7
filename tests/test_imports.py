"""Imports point one way, and quick commands stay clear of the heavy libraries."""

import ast
import subprocess
import sys

from tests.support import REPOSITORY


def test_stats_knows_only_numpy_and_scipy():
    allowed = {
        "numpy",
        "scipy",
        "collections",
        "dataclasses",
        "fractions",
        "functools",
        "heapq",
        "itertools",
        "math",
        "typing",
    }
    imported = set()
    for path in (REPOSITORY / "dagster_project/failcost/stats").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module)
    assert "numpy" in imported
    assert {name.split(".")[0] for name in imported if not name.startswith("failcost.stats")} <= allowed


def test_a_run_with_nothing_new_imports_nothing_heavy(demo):
    script = (
        "import sys; from failcost.cli import main; main(['run', sys.argv[1]], standalone_mode=False); "
        "print('loaded', sorted({'pandas', 'dagster', 'dbt', 'great_expectations'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", script, demo.root], capture_output=True, text=True, check=True)
    assert "Nothing is new" in done.stderr
    assert done.stdout.endswith("loaded []\n")
