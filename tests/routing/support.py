"""A routing study without Dagster or dbt's runner: the real reader, checks, staging SQL and analysis."""

import re
import tempfile
from contextlib import closing
from pathlib import Path

import pandas as pd

from failcost.history.catalog import Catalog
from failcost.history.landing import load_input
from failcost.orchestration.assets.routing import write_routing_tables
from failcost.routing.inputs import ROUTING_INPUTS
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import Warehouse
from tests.support import REPOSITORY, Space


def stage(space):
    workspace = Workspace.open(space.root)
    workspace.build.mkdir(parents=True)
    warehouse, catalog = Warehouse(workspace.warehouse), Catalog.load(workspace)
    for schema in ROUTING_INPUTS:
        load_input(warehouse.connection, catalog, schema)
        model = (REPOSITORY / "dbt_project/models/staging/routing" / f"stg_{schema.name}.sql").read_text()
        warehouse.connection.execute(
            f"create table stg_{schema.name} as {re.sub('{{.*}}', f'raw.{schema.name}', model)}"
        )
    return warehouse, workspace.settings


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
        warehouse, settings = stage(space)
        with closing(warehouse):
            return {n.removeprefix("routing_"): warehouse.read(n) for n in write_routing_tables(warehouse, settings)}


def one(frame, **key):
    rows = frame[(frame[list(key)] == pd.Series(key)).all(axis=1)]
    assert len(rows) == 1, f"{len(rows)} rows for {key}"
    return rows.iloc[0]
