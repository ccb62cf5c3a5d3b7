"""The last assets. Everything that users see changes in `publication`, by rename, or not at all."""

from contextlib import suppress

import dagster as dg

from failcost.errors import FailcostError
from failcost.orchestration import freshness
from failcost.orchestration.assets.build import BuildParam, Results
from failcost.publish.database import stage_database
from failcost.publish.delivery.outbox import ROUTES, deliver
from failcost.publish.report.page import render_report
from failcost.publish.tables import TABLES
from failcost.workspace.folder import commit_file
from failcost.workspace.published import report_path, staged, validations_path

_DELIVERED = "delivered"


@dg.asset(deps=[*TABLES, "mode_months"], group_name="publication", kinds={"html"})
def report(build: BuildParam) -> dg.MaterializeResult[None]:
    """report.html, for people who did not read the traces."""
    connection = build.warehouse.connection
    descriptions = connection.execute("select distinct mode, description from mode_months").fetchall()
    page = render_report(connection, build.started_at, dict(descriptions))
    size = staged(build.workspace, report_path).write_bytes(page.encode())
    return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(report_path(build.workspace)), "bytes": size})


@dg.asset(deps=[*TABLES, report], group_name="publication", kinds={"duckdb"})
def publication(build: BuildParam) -> dg.MaterializeResult[None]:
    """failcost.duckdb, for BI tools, committed together with the report."""
    workspace, connection = build.workspace, build.warehouse.connection
    for path in (workspace.publication, report_path(workspace)):
        if path.is_dir():
            raise FailcostError(f"{path} is a folder. Move it away.")
    database = workspace.build / workspace.publication.name
    stage_database(connection, TABLES.values(), database, build.started_at)
    last_month = connection.execute("select max(month) from traffic_counts").fetchall()[0][0]
    # The catalog goes first: if the run dies after it, the next one publishes the same rows.
    build.catalog.commit()
    commit_file(database, workspace.publication)
    for output in (report_path, validations_path):
        commit_file(staged(workspace, output), output(workspace))
    with suppress(OSError):  # it is published, and without these marks the next run only does it again
        freshness.mark_published(workspace, build.inputs_state, build.today, last_month)
        workspace.build_published.touch()
    build.options.say(f"Published {workspace.publication.name} and {report_path(workspace).name}")
    return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(workspace.publication)})


@dg.multi_asset(
    specs=[
        dg.AssetSpec("postgres_mirror", deps=[publication], description="The tables in PostgreSQL, if one is set."),
        dg.AssetSpec("notifications", deps=[publication], description="New alerts, sent to any targets that are set."),
    ],
    check_specs=[dg.AssetCheckSpec(_DELIVERED, asset=name, description="Nothing is still owed.") for name in ROUTES],
    group_name="publication",
)
def deliveries(build: BuildParam) -> Results:
    for name, problems in deliver(build.workspace, build.options.say).items():
        yield dg.MaterializeResult(asset_key=name)
        yield dg.AssetCheckResult(
            passed=not problems,
            asset_key=name,
            check_name=_DELIVERED,
            severity=dg.AssetCheckSeverity.WARN,
            description=" ".join(problems) or None,
        )
