"""Each dbt model as an asset, and each dbt data test as a check."""

import dagster as dg
from dagster_dbt import dbt_assets

from failcost.assets.build import Build, BuildParam, Results
from failcost.errors import FailcostError
from failcost.transform.project import DbtProject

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


def dbt_models(project: DbtProject) -> dg.AssetsDefinition:
    @dbt_assets(manifest=project.manifest, name="dbt_models")
    def models(context: dg.AssetExecutionContext, build: BuildParam) -> Results:
        build.options.say("Counting the traffic and joining the labels")
        assets = {spec.metadata[_UNIQUE_ID]: spec.key for spec in context.assets_def.specs}
        checks = {spec.metadata[_UNIQUE_ID]: spec.key for spec in context.assets_def.check_specs}
        results = project.run(
            ["build", "--exclude-resource-type", "unit_test"],
            {"time_zone": build.workspace.settings.time_zone},
            verbose=build.options.verbose,
        )
        for result in results:
            node, status = result.node.unique_id, str(result.status)
            if node in checks and status in ("pass", "fail"):
                key = checks[node]
                yield dg.AssetCheckResult(passed=status == "pass", asset_key=key.asset_key, check_name=key.name)
            elif node in assets and status == "success":
                yield dg.MaterializeResult(asset_key=assets[node], metadata={"seconds": result.execution_time})
            if status in ("error", "fail"):
                raise FailcostError(f"dbt could not build {result.node.name}: {result.message}")
        _refuse_unmatched_labels(build)

    return models
