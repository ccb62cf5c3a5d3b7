import shutil

import pytest


@pytest.fixture
def published(demo, space):
    """A workspace with a copy of the demo's tables, free to change."""
    shutil.copy(demo.root / "failcost.duckdb", space.root)
    return space
