"""The last asset: everything that users see changes here, by rename, or not at all."""

import dagster as dg

from failcost import freshness
from failcost.assets.build import BuildParam
from failcost.publish.database import stage_database
from failcost.publish.tables import TABLES
from failcost.workspace import commit_file


@dg.asset(deps=list(TABLES), group_name="publication", kinds={"duckdb"})
def publication(build: BuildParam) -> dg.MaterializeResult[None]:
    """failcost.duckdb, for BI tools."""
    workspace, connection = build.workspace, build.warehouse.connection
    staged = workspace.build / workspace.publication.name
    stage_database(connection, TABLES.values(), staged, build.started_at)
    # The catalog goes first: if the run dies after it, the next one publishes the same rows.
    build.catalog.commit()
    commit_file(staged, workspace.publication)
    last_month = connection.execute("select max(month) from traffic_counts").fetchall()[0][0]
    freshness.mark_published(workspace, build.inputs_state, build.today, last_month)
    workspace.build_published.touch()
    build.options.say(f"Published {workspace.publication.name}")
    return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(workspace.publication)})
