"""The routing study, as one step: its tables share the search and the resamples."""

import dagster as dg

from failcost.orchestration.assets.build import BuildParam, Results
from failcost.routing.tables import ROUTING_TABLES
from failcost.settings import Settings
from failcost.text.sql import identifier
from failcost.workspace.warehouse import Warehouse

_STAGED = ("stg_routing_predictions", "stg_routing_intents")
_EXAMPLES = "stg_routing_examples"


def write_routing_tables(warehouse: Warehouse, settings: Settings) -> dict[str, int]:
    """Returns each table's row count. With no routing inputs, the tables are empty and the study is not imported."""
    connection = warehouse.connection
    columns = {t.name: ", ".join(f"{identifier(f.name)} {f.sql_type}" for f in t.fields) for t in ROUTING_TABLES}
    creates = [f"create or replace table {name} ({typed})" for name, typed in columns.items()]
    connection.execute("; ".join(["begin", *creates, "commit"]))
    rows = dict.fromkeys(columns, 0)
    if warehouse.count("stg_routing_predictions") or warehouse.count(_EXAMPLES):
        from failcost.routing.frames import routing_frames

        for table, frame in routing_frames(connection, settings):
            connection.register("routing_frame", frame)
            connection.execute(f"insert into {table} by name from routing_frame")
            connection.unregister("routing_frame")
            rows[table] += len(frame)
    return rows


@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            table.name,
            deps=[*_STAGED, _EXAMPLES] if table.name == "routing_similar_intents" else _STAGED,
            description=table.comment,
            kinds={"numpy", "scipy"},
        )
        for table in ROUTING_TABLES
    ],
    group_name="routing",
)
def routing_study(build: BuildParam) -> Results:
    if build.warehouse.count("stg_routing_predictions"):
        build.options.say("Scoring each router at each price")
    for table, rows in write_routing_tables(build.warehouse, build.workspace.settings).items():
        yield dg.MaterializeResult(asset_key=table, metadata={"dagster/row_count": rows})
