"""Any asset can be built alone, and a publication is still whole."""

import dagster as dg
import pytest

from failcost.definitions import build_definitions
from failcost.orchestration.assets import estimates
from failcost.orchestration.graph import steps
from failcost.orchestration.steps import StepRun
from failcost.workspace.folder import Workspace
from tests.benchmarks.stock_wiring import execute
from tests.months import Months

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def materialize(space, selection="*", **options):
    """The failure's description, or None."""
    definitions = build_definitions(space.root)
    keys = dg.AssetSelection.from_string(selection).resolve(definitions.resolve_asset_graph())
    result = definitions.resolve_job_def("failcost_monthly").execute_in_process(
        run_config=QUIET | {"resources": {"failcost_build": {"config": options}}},
        asset_selection=list(keys),
        raise_on_error=False,
    )
    if result.success:
        assert {event.asset_key for event in result.get_asset_materialization_events()} == keys
    failures = [event.event_specific_data.user_failure_data for event in result.all_events if event.is_step_failure]
    return next((failure.description for failure in failures), None)


def published(space):
    return space.query("select conversations, audit_failures from monthly_summary").values.tolist()


@pytest.fixture
def month(space):
    return Months().typical("2026-01").write(space)


def test_one_asset_of_each_step_alone(month):
    assert "Materialize" in materialize(month, "key:mode_rates")
    month.run()
    alone = ["raw/audit", "recount/flags", "int_traffic_cells", "label_issues", "cost_ranking", "routing_costs"]
    for name in [*alone, "alerts", "report", "publication", "notifications"]:
        assert materialize(month, f'key:"{name}"', force=True) is None, name
    assert published(month) == [[2000, 12]]


def test_a_publication_never_mixes_inputs_or_settings(month):
    audit = month.run().root / "inputs/audit.csv"
    audit.write_text(audit.read_text().replace("pass,", "fail,x", 1))
    assert materialize(month, 'key:"raw/audit"') is None
    assert "Materialize recount/" in materialize(month, "key:publication")
    assert materialize(month, "+key:monthly_summary") is None
    assert "out of date" in materialize(month, "key:publication")
    assert published(month) == [[2000, 12]]
    assert materialize(month, 'key:"raw/audit"+') is None
    assert published(month) == [[2000, 13]]
    month.configure("confidence = 0.9")
    assert materialize(month, "key:monthly_summary") is None
    assert "out of date" in materialize(month, "key:publication")


def test_what_a_failed_run_landed_is_not_published_once_its_file_is_gone(month):
    stray = month.run().write("conversations/stray.csv", "conversation_id,started_at\nz,2026-01-05\n")
    assert materialize(month, "+key:monthly_summary") is None
    stray.unlink()
    assert materialize(month) is None
    assert published(month) == [[2000, 12]]


def test_every_estimate_reads_what_it_declares(month, monkeypatch):
    read, real = set(), StepRun.read
    monkeypatch.setattr(StepRun, "read", lambda run, table: read.add((run.step.name, table)) or real(run, table))
    month.run()
    declared = {parent for asset in estimates.STEP.assets for parent in asset.parents}
    assert {table for step, table in read if step == estimates.STEP.name} == declared
    order = [asset.name for step in steps(Workspace.open(month.root)) for asset in step.assets]
    assert len(order) == len(set(order))


def job(folder):
    return build_definitions(folder).resolve_job_def("failcost_monthly")


def test_a_failed_run_is_re_executed_from_its_failed_step(month, tmp_path):
    suite = month.root / "suites/alerts.json"
    suite.parent.mkdir()
    suite.write_text("{")
    runnable = dg.build_reconstructable_job(__name__, "job", (str(month.root),))
    (tmp_path / "dagster.yaml").write_text("telemetry: {enabled: false}")
    with dg.DagsterInstance.from_config(str(tmp_path)) as instance:
        with dg.execute_job(runnable, instance, run_config=QUIET) as failed:
            assert not failed.success
        suite.unlink()
        again = dg.ReexecutionOptions.from_failure(failed.run_id, instance)
        with dg.execute_job(runnable, instance, reexecution_options=again) as resumed:
            ran = [event.step_key.removeprefix("failcost_") for event in resumed.get_step_success_events()]
    assert ran == ["alerts", "report", "publication", "deliveries"]
    assert published(month) == [[2000, 12]]


@pytest.mark.services
def test_each_step_in_a_process_of_its_own(month):
    assert execute(month.root)
    assert published(month) == [[2000, 12]]
