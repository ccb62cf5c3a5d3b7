"""A routing study without Dagster or dbt's runner: the real reader, checks, staging SQL and analysis."""

import tempfile
from contextlib import closing
from pathlib import Path

import pandas as pd

from failcost.orchestration.assets.routing import write_routing_tables
from failcost.orchestration.model_views import create_model_view
from failcost.routing.inputs import ROUTING_INPUTS
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import Warehouse
from tests.landing import land
from tests.support import Space


def stage(space):
    workspace = Workspace.open(space.root)
    workspace.build.mkdir(parents=True)
    warehouse = Warehouse(workspace.warehouse)
    land(space.root, [schema.name for schema in ROUTING_INPUTS], warehouse.connection)
    for schema in ROUTING_INPUTS:
        create_model_view(warehouse.connection, f"stg_{schema.name}")
    return warehouse, workspace


def study(toml="", **inputs):
    """The routing tables, by name without their prefix. An input is text, a frame, or a list of them."""
    with tempfile.TemporaryDirectory() as folder:
        space = Space(Path(folder))
        space.configure(toml)
        for name, content in inputs.items():
            if isinstance(content, list):
                for number, part in enumerate(content):
                    space.write(f"routing_{name}/{number}.csv", part)
            else:
                space.write(f"routing_{name}.csv", content)
        warehouse, workspace = stage(space)
        with closing(warehouse):
            return {n.removeprefix("routing_"): warehouse.read(n) for n in write_routing_tables(warehouse, workspace)}


def one(frame, **key):
    rows = frame[(frame[list(key)] == pd.Series(key)).all(axis=1)]
    assert len(rows) == 1, f"{len(rows)} rows for {key}"
    return rows.iloc[0]
