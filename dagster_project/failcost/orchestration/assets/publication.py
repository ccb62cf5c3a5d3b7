"""The last assets. Everything that users see changes in `publication`, by rename, or not at all."""

import shutil
from contextlib import suppress
from pathlib import Path

import dagster as dg

from failcost.errors import FailcostError
from failcost.history.catalog import Catalog
from failcost.history.opening import ORIGIN_TABLE
from failcost.history.updating import NO_TRAFFIC, has_traffic
from failcost.orchestration import freshness
from failcost.orchestration.assets.restatements import publication_time
from failcost.orchestration.draft import Draft
from failcost.orchestration.steps import Asset, Built, Check, Checked, Results, Step, StepRun
from failcost.publish.database import stage_database
from failcost.publish.delivery.outbox import ROUTES, deliver
from failcost.publish.report.page import DECLARED_MODES, render_report
from failcost.publish.tables import TABLES
from failcost.sampling.kept_transcripts import erase_transcripts
from failcost.sampling.records import erase_month
from failcost.text.formatting import plural
from failcost.text.sql import literal
from failcost.workspace.folder import commit_file
from failcost.workspace.published import report_path, rows, staged, validations_path

_DELIVERED = "delivered"


def _report(run: StepRun) -> Results:
    workspace = run.build.workspace
    page = render_report(run.connection, publication_time(run), rows(run.connection, DECLARED_MODES))
    size = staged(workspace, report_path).write_bytes(page.encode())
    yield Built("report", {"path": dg.MetadataValue.path(report_path(workspace)), "bytes": size})


def _stage(run: StepRun, catalog: Catalog) -> dict[Path, Path]:
    """Each file that is about to be published, by its target. All are written before any takes its place."""
    workspace, database = run.build.workspace, run.build.warehouse.path.with_name("staged.duckdb")
    for path in (workspace.publication, report_path(workspace)):
        if path.is_dir():
            raise FailcostError(f"{path} is a folder. Move it away.")
    for leftover in database.parent.glob("staged.*"):
        leftover.unlink()
    origin = f"select {literal(catalog.workspace_id)} as workspace_id, {catalog.this_run} as run"
    stage_database(run.connection, TABLES.values(), database, publication_time(run), {ORIGIN_TABLE: origin})
    files = {workspace.publication: Path(shutil.move(database, workspace.build / database.name))}
    for output in (report_path, validations_path):
        source = staged(workspace, output)
        files[output(workspace)] = shutil.copyfile(source, source.with_stem("staged"))
    return files


def _mark(run: StepRun, draft: Draft) -> None:
    """Without these marks the next run only does its work again."""
    workspace, states = run.build.workspace, set(draft.inputs_states.values())
    last_month = run.connection.execute("select max(month) from traffic_counts").fetchall()[0][0]
    assert draft.alerts_of
    freshness.mark_published(workspace, states.pop() if len(states) == 1 else "", *draft.alerts_of, last_month)
    run.build.save(draft)
    run.build.mark_basis()
    workspace.build_published.touch()


def _publish(run: StepRun) -> Results:
    build, workspace = run.build, run.build.workspace
    run.require(build.settings_digest)
    draft = build.draft
    catalog = draft.whole
    if not has_traffic(catalog):
        raise FailcostError(NO_TRAFFIC)
    files, forgotten = _stage(run, catalog), [action for action in catalog.pending_actions if action.forgot]
    # The catalog goes first: if the run dies after it, the next one publishes the same rows.
    catalog.commit(workspace)
    # A client that died while writing leaves a log, which DuckDB would replay into the new file.
    Path(f"{workspace.publication}.wal").unlink(missing_ok=True)
    for target, file in files.items():
        commit_file(file, target)
    with suppress(OSError):
        _mark(run, draft.model_copy(update={"catalog": catalog, "tables": {}}))
    for action in forgotten:
        erase_month(workspace, str(action.forgot))
        erase_transcripts(workspace, str(action.forgot))
        build.is_discarded = True  # its tables and free blocks still have the ids
        run.say(f"Forgot {plural(sum(action.erased_rows.values()), 'row')} of {action.forgot}")
    run.say(f"Published {workspace.publication.name} and {report_path(workspace).name}")
    yield Built("publication", {"path": dg.MetadataValue.path(workspace.publication), "run": catalog.run})


def _deliver(run: StepRun) -> Results:
    for name, problems in deliver(run.build.workspace, run.say, list(run.wanted)).items():
        yield Built(name)
        measured, warning = {"deliveries owed": len(problems)}, dg.AssetCheckSeverity.WARN
        yield Checked(name, _DELIVERED, not problems, measured, " ".join(problems) or None, warning)


_REPORT = Asset(
    "report", [*TABLES, "mode_months"], "report.html, for people who did not read the traces.", "publication", ["html"]
)
_PUBLICATION = Asset(
    "publication",
    [*TABLES, "report"],
    "failcost.duckdb, for BI tools, committed together with the report.",
    "publication",
    ["duckdb"],
)
STEPS = [
    Step("report", [_REPORT], _report),
    Step("publication", [_PUBLICATION], _publish),
    Step(
        "deliveries",
        [
            Asset("postgres_mirror", ["publication"], "The tables in PostgreSQL, if one is set.", "publication"),
            Asset("notifications", ["publication"], "New alerts, sent to any targets that are set.", "publication"),
        ],
        _deliver,
        [Check(name, _DELIVERED, "Nothing is still owed.") for name in ROUTES],
        uses_warehouse=False,
    ),
]
