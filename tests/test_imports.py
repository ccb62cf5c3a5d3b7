"""Imports point one way, and quick commands stay clear of the heavy libraries."""

import ast
import subprocess
import sys
from collections import Counter

from tests.support import REPOSITORY

PACKAGE = REPOSITORY / "dagster_project" / "failcost"
# In the order of the data flow. A layer may import only those before it.
LAYERS = [
    *("errors", "stats", "text", "settings", "workspace"),
    *("inputs", "history", "sampling", "estimates", "alerts", "routing", "publish", "orchestration"),
    *("definitions", "pipeline", "notebook", "review", "demo", "cli", "__init__", "__main__"),
]
# The layers that may use each library that shapes the code around it.
LIBRARIES = {
    "dagster": {"orchestration", "definitions", "pipeline", "cli"},
    "dbt": {"orchestration"},
    "pyspark": {"orchestration"},
    "great_expectations": {"alerts"},
    "starlette": {"review"},
    "click": {"cli"},
}


def nodes():
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        yield from ((layer, path, node) for node in ast.walk(ast.parse(path.read_text())))


def imports():
    """Each layer and file with the parts of a name that it imports."""
    for layer, path, node in nodes():
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = node.module.split(".") if isinstance(node, ast.ImportFrom) else []
            yield from ((layer, path, start + alias.name.split(".")) for alias in node.names)


def test_each_layer_imports_only_earlier_ones():
    assert {layer for layer, _, _ in nodes()} == set(LAYERS)
    own = [(layer, path, name[1]) for layer, path, name in imports() if name[0] == "failcost"]
    assert [(path, other) for layer, path, other in own if LAYERS.index(other) > LAYERS.index(layer)] == []


def test_libraries_stay_in_their_layers():
    assert [(path, name) for layer, path, name in imports() if layer not in LIBRARIES.get(name[0], LAYERS)] == []


def test_nothing_private_is_imported():
    private = [(path, name) for _, path, name in imports() if any(part.startswith("_") for part in name)]
    assert private == []


def test_stats_knows_only_numpy_and_scipy():
    imported = {name[0] for layer, _, name in imports() if layer == "stats" and name[:2] != ["failcost", "stats"]}
    pure = {"collections", "dataclasses", "fractions", "functools", "heapq", "itertools", "math", "typing"}
    assert imported - pure == {"numpy", "scipy"}


def test_no_class_name_means_two_things():
    names = Counter(node.name for _, _, node in nodes() if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_a_run_with_nothing_new_imports_nothing_heavy(demo):
    script = (
        "import sys; from failcost.cli import main; main(['run', sys.argv[1]], standalone_mode=False); "
        "print('loaded', sorted({'pandas', 'dagster', 'dbt', 'great_expectations'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", script, demo.root], capture_output=True, text=True, check=True)
    assert "Nothing is new" in done.stderr
    assert done.stdout.endswith("loaded []\n")
