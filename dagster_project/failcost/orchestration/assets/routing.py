"""The routing study, as one step: its tables share the search and the resamples."""

from failcost.orchestration.steps import Results, Step, StepRun, published_table
from failcost.routing.tables import ROUTING_TABLES
from failcost.text.sql import identifier
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import Warehouse

_STAGED = ("stg_routing_predictions", "stg_routing_intents")
_EXAMPLES = "stg_routing_examples"


def write_routing_tables(warehouse: Warehouse, workspace: Workspace) -> dict[str, int]:
    """Returns each table's row count. With no routing inputs, the tables are empty and the study is not imported."""
    connection = warehouse.connection
    columns = {t.name: ", ".join(f"{identifier(f.name)} {f.sql_type}" for f in t.fields) for t in ROUTING_TABLES}
    creates = [f"create or replace table {name} ({typed})" for name, typed in columns.items()]
    connection.execute("; ".join(["begin", *creates, "commit"]))
    rows = dict.fromkeys(columns, 0)
    if warehouse.count("stg_routing_predictions") or warehouse.count(_EXAMPLES):
        from failcost.routing.frames import routing_frames

        for table, frame in routing_frames(connection, workspace):
            connection.register("routing_frame", frame)
            connection.execute(f"insert into {table} by name from routing_frame")
            connection.unregister("routing_frame")
            rows[table] += len(frame)
    return rows


def _study(run: StepRun) -> Results:
    if set(run.wanted) - run.current:
        # The tables share one search, so building one builds them all.
        run.build.stamps.withdraw(table.name for table in ROUTING_TABLES)
        if run.build.warehouse.count("stg_routing_predictions"):
            run.say("Scoring each router at each price")
        write_routing_tables(run.build.warehouse, run.build.workspace)
        run.wanted = {asset.name: asset for asset in run.step.assets}
    yield from map(run.described, run.wanted)


STEP = Step(
    "routing_study",
    [published_table(table.name, [*_STAGED, _EXAMPLES], "routing", ["numpy", "scipy"]) for table in ROUTING_TABLES],
    _study,
)
