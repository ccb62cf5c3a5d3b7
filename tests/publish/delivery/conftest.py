import shutil

import pytest


@pytest.fixture
def published(demo, space):
    """A workspace with a copy of the demo's tables, free to change."""
    shutil.copy(demo.root / "failcost.duckdb", space.root)
    shutil.copytree(demo.root / ".failcost/landed", space.root / ".failcost/landed")
    shutil.copy(demo.root / ".failcost/catalog.json", space.root / ".failcost")
    return space
