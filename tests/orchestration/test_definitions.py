import runpy
from datetime import UTC, datetime

import dagster as dg
import pytest

from failcost.definitions import build_definitions
from failcost.orchestration.automation import inputs_sensor
from failcost.orchestration.instance import dagster_home
from failcost.orchestration.rules import RULES
from failcost.publish.tables import TABLES
from failcost.settings import Settings
from failcost.workspace.folder import Workspace
from tests.listeners import Webhook, listening
from tests.months import Months
from tests.support import REPOSITORY

JOB = "failcost_monthly"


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
    assert checks["audit_missing"].metadata["monthly_summary.audit_size"].value == "0"
    assert checks["volume_jump"].metadata["month_checks.traffic_change_factor"].value == "no row to judge"
    assert checks["audit_not_random"].metadata["sample_checks.audit_p_value"].value == "1"
    assert [name for name, check in checks.items() if not check.metadata] == []
    assert space.row("monthly_summary").conversations == 31

    shown = {
        each.asset_key.to_user_string(): each.materialization.metadata
        for each in result.get_asset_materialization_events()
    }
    assert [shown[name]["dagster/row_count"].value for name in ("raw/conversations", "traffic_counts")] == [31, 1]
    assert "| `2026-01-01` | `31` |" in shown["monthly_summary"]["preview"].value


def test_two_workspaces_join_a_deployment_that_has_the_same_names(space, new_space):
    @dg.asset
    def report(build: dg.ResourceParam[str]):
        return build

    Months().add("2026-01", 31).write(space)
    merged = dg.Definitions.merge(
        dg.Definitions(assets=[report], resources={"build": "theirs"}),
        build_definitions(space.root, name="shop", key_prefix="shop"),
        build_definitions(new_space().root, name="bank", key_prefix="bank"),
    )
    dg.Definitions.validate_loadable(merged)
    result = merged.resolve_job_def("shop_monthly").execute_in_process()
    assert {each.asset_key.path[0] for each in result.get_asset_materialization_events()} == {"shop"}
    assert space.row("monthly_summary").conversations == 31


def test_the_sensor_waits_for_inputs_to_hold_still_and_asks_once_for_each_state(space, demo):
    def keys(root, ticks):
        sensor = inputs_sensor(root, Settings(), "failcost", JOB)
        context = dg.build_sensor_context()
        return [getattr(sensor(context), "run_key", None) for _ in range(ticks)]

    assert keys(demo.root, 2) == [None, None]
    seen = set()
    for change in (
        lambda: space.write("audit.csv", "a"),
        lambda: space.write("audit.csv", "ab"),
        lambda: space.configure("?"),
    ):
        change()
        first, second, third = keys(space.root, 3)
        assert first is None
        assert second == third
        seen.add(second)
    assert len(seen - {None}) == 3


def test_the_ui_of_serve_can_undo_and_cannot_forget(space, monkeypatch):
    monkeypatch.setenv("FAILCOST_WORKSPACE", str(space.root))
    monkeypatch.setattr("failcost.cli.process.collect_garbage_rarely", lambda: None)
    job = runpy.run_module("failcost.cli.code_location")["defs"].resolve_job_def(JOB)
    dg.validate_run_config(job, {"resources": {"failcost_build": {"config": {"undo": 1}}}})
    for option in ("forget_month", "forget_file"):
        with pytest.raises(dg.DagsterInvalidConfigError, match=option):
            dg.validate_run_config(job, {"resources": {"failcost_build": {"config": {option: "2026-06"}}}})


@pytest.mark.parametrize("name", ["plain", "team [1]", "what? #1"])
def test_telemetry_is_off_wherever_the_workspace_lies(new_space, name):
    with (
        dagster_home(Workspace.open(new_space(name).root)) as home,
        dg.DagsterInstance.from_config(str(home)) as instance,
    ):
        assert not instance.telemetry_enabled


def test_a_daily_schedule_publishes_each_day_and_sends_each_alert_once(space, monkeypatch):
    log = "conversation_id,started_at\n" + "".join(f"c{n},2026-01-{n + 1:02}\n" for n in range(20))
    space.configure('[service]\nschedule = "0 6 * * *"\n[notifications]\nurls = ["${HOOK}"]')
    definitions = build_definitions(space.root)
    schedule, sent = definitions.resolve_schedule_def("failcost_each_month"), []
    with listening(Webhook) as hook:
        monkeypatch.setenv("HOOK", f"json://{hook.address}")
        for day in (21, 22):
            space.write("conversations.csv", log := log + f"d{day},2026-01-{day}\n")
            context = dg.build_schedule_context(scheduled_execution_time=datetime(2026, 1, day, 6, tzinfo=UTC))
            (request,) = schedule.evaluate_tick(context).run_requests
            definitions.resolve_job_def(JOB).execute_in_process(run_config=request.run_config)
            sent.append((space.row("monthly_summary").conversations, len(hook.received)))
    assert (schedule.cron_schedule, sent) == ("0 6 * * *", [(21, 1), (22, 1)])
