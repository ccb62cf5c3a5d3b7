from datetime import UTC, datetime

import dagster as dg

from failcost.definitions import JOB, build_definitions
from failcost.publish.tables import TABLES
from failcost.quality.suites import RULES
from tests.months import Months
from tests.support import REPOSITORY


def test_every_model_and_table_is_an_asset_upstream_of_the_publication(space):
    graph = build_definitions(space.root).resolve_asset_graph()
    upstream = {key.path[-1] for key in dg.AssetSelection.assets("publication").upstream().resolve(graph)}
    models = {path.stem for path in (REPOSITORY / "dbt_project" / "models").rglob("*.sql")}
    assert models | set(TABLES) | {"conversations", "audit", "costs"} <= upstream


def test_the_schedule_runs_the_job_and_alerts_are_its_checks(space):
    Months().add("2026-01", 31).write(space)
    definitions = build_definitions(space.root)
    schedule = definitions.resolve_schedule_def("failcost_each_month")
    context = dg.build_schedule_context(scheduled_execution_time=datetime(2026, 2, 1, 6, tzinfo=UTC))
    (request,) = schedule.evaluate_tick(context).run_requests
    assert (schedule.job_name, schedule.cron_schedule) == (JOB, "0 6 1 * *")

    result = definitions.resolve_job_def(JOB).execute_in_process(run_config=request.run_config)
    checks = {each.check_name: each for each in result.get_asset_check_evaluations()}
    assert {rule.code for rule in RULES} | {"fits_schema", "reads_grain"} <= set(checks)
    assert [name for name, check in checks.items() if not check.passed] == ["audit_missing"]
    assert checks["audit_missing"].metadata["months"].value == "2026-01"
    assert space.row("monthly_summary").conversations == 31
