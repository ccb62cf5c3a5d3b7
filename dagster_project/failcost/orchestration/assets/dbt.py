"""Each dbt model as an asset, and each dbt data test as a check."""

from collections.abc import Iterator
from dataclasses import dataclass

import dagster as dg
from dagster_dbt import dbt_assets

from failcost.errors import FailcostError
from failcost.orchestration.assets.build import Build, BuildParam, Results
from failcost.orchestration.dbt_project import DbtProject
from failcost.orchestration.recount import Recount
from failcost.orchestration.spark.driver import COUNTED

_UNIQUE_ID = "dagster_dbt/unique_id"


def _refuse_unmatched_labels(build: Build) -> None:
    """Ids that mostly match nothing are of the wrong kind, and the few that match are no sample."""
    connection = build.warehouse.connection
    unmatched = connection.execute(
        """
        select arm, count(issues.code), count(*),
            min(issues.conversation_id), min_by(issues.files, issues.conversation_id)
        from int_labels
        left join (from label_issues where code = 'unknown_conversation') as issues using (arm, conversation_id)
        group by arm
        having count(issues.code) > $share * count(*)
        order by arm
        """,
        {"share": build.workspace.settings.thresholds.max_unmatched_share},
    ).fetchall()
    for arm, unknown, labelled, label_id, files in unmatched:
        logged = (
            "select conversation_id from stg_conversations union all select conversation_id from stg_messages limit 1"
        )
        example = "".join(f", and the logs have {row[0]!r}" for row in connection.execute(logged).fetchall())
        raise FailcostError(
            f"{files}, column conversation_id: {unknown:,} of {labelled:,} {arm} ids match no logged conversation. "
            f"The sheet has {label_id!r}{example}. Use the same id in both, or add the missing log."
        )


@dataclass(frozen=True)
class NodeResult:
    unique_id: str
    status: str
    seconds: float
    message: str | None = None


def _build_models(project: DbtProject, build: Build) -> Iterator[NodeResult]:
    connection = build.warehouse.connection
    variables = build.workspace.settings.model_dump(include={"time_zone", "built_in_surfaces"})

    def run(*selection: str, recount: bool = False) -> Iterator[NodeResult]:
        command = ["build", "--exclude-resource-type", "unit_test", *selection]
        for each in project.run(command, variables | {"recount": recount}, verbose=build.options.verbose):
            yield NodeResult(each.node.unique_id, str(each.status), each.execution_time, each.message)

    counts = Recount(connection, build.catalog, rules=f"{project.folder.name} {variables}")
    if build.spark:
        from_counts = [f"{name}+" for name in COUNTED]
        yield from run("--exclude", *from_counts)
        for name, seconds in build.spark.count(connection, build.catalog, project, variables).items():
            yield NodeResult(f"model.failcost.{name}", "success", seconds)
        yield from run("--select", *from_counts, "--exclude", *COUNTED)
    else:
        yield from run(recount=not build.options.force and counts.prepare())
    counts.keep()


def dbt_models(project: DbtProject) -> dg.AssetsDefinition:
    @dbt_assets(manifest=project.manifest, name="dbt_models")
    def models(context: dg.AssetExecutionContext, build: BuildParam) -> Results:
        build.options.say("Counting the traffic and joining the labels")
        assets = {spec.metadata[_UNIQUE_ID]: spec.key for spec in context.assets_def.specs}
        checks = {spec.metadata[_UNIQUE_ID]: spec.key for spec in context.assets_def.check_specs}
        for result in _build_models(project, build):
            node, status = result.unique_id, result.status
            if node in checks and status in ("pass", "fail"):
                key = checks[node]
                yield dg.AssetCheckResult(passed=status == "pass", asset_key=key.asset_key, check_name=key.name)
            elif node in assets and status == "success":
                yield dg.MaterializeResult(asset_key=assets[node], metadata={"seconds": result.seconds})
            if status in ("error", "fail"):
                raise FailcostError(f"dbt could not build {node.split('.')[2]}: {result.message}")
        _refuse_unmatched_labels(build)

    return models
