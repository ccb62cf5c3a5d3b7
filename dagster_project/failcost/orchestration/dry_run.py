"""Takes the inputs in as a run would, but into a temporary folder, and says what it found."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from failcost.alerts.suite_files import own_suites
from failcost.errors import FailcostError, InputError
from failcost.history.catalog import Catalog
from failcost.history.integrity import damaged
from failcost.history.landing import Landing
from failcost.history.missing_rows import TRAFFIC_TIMES
from failcost.history.opening import open_catalog
from failcost.history.records import InputHistory
from failcost.history.remarks import remarks
from failcost.history.standing_handoffs import standing_handoffs
from failcost.history.store import LandedFiles
from failcost.history.updating import Instructions, Update
from failcost.inputs import overlaps
from failcost.inputs.cells.times import to_local
from failcost.inputs.declaration import InputSchema
from failcost.inputs.files import sources_of
from failcost.inputs.formats.grid import scratch_table
from failcost.inputs.reader import Reading, read
from failcost.inputs.schemas import MESSAGES, TRAFFIC
from failcost.orchestration.intake import load_draws, unmatched_labels
from failcost.orchestration.model_views import create_model_view
from failcost.orchestration.registry import INPUTS
from failcost.publish.tables import TABLES
from failcost.sampling.records import SHEET_FRAMES, recorded_draws, refuse_lost_frames
from failcost.settings import Settings
from failcost.text.sql import identifier
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import Connection, Warehouse, connect

_MOST_UNMATCHED = 20


@dataclass
class Finding:
    schema: InputSchema
    history: InputHistory = field(default_factory=InputHistory)
    faults: list[InputError] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    months: dict[str, int] = field(default_factory=dict)  # conversations, and of labels those that are read
    ids: int = 0
    matched: int | None = None  # ids that are in the traffic
    unmatched_examples: list[str] = field(default_factory=list)
    reads: tuple[int, int, int] | None = None  # conversations that are read, failed and unread
    modes: list[str] = field(default_factory=list)
    surfaces: dict[str, int] = field(default_factory=dict)  # the conversations that each flags
    user_turns: int | None = None  # in the files that are present


@dataclass
class DryRun:
    catalog: Catalog
    findings: list[Finding]
    stop: FailcostError | None = None  # a question, or a fault that belongs to no one source


@contextmanager
def scratch_files(workspace: Workspace) -> Iterator[LandedFiles]:
    limit = workspace.settings.resources.memory_limit_gb
    with tempfile.TemporaryDirectory() as folder, closing(Warehouse(Path(folder, "check.duckdb"), limit)) as warehouse:
        yield LandedFiles(warehouse.connection, workspace, Path(folder))


def _counted_rows(settings: Settings, name: str) -> str:
    if name == "handoffs":
        return standing_handoffs(settings.input(name).rows_are)
    return "raw.flags where flagged" if name == "flags" else f"raw.{name}"


def _count(connection: Connection, settings: Settings, finding: Finding) -> None:
    name, is_label = finding.schema.name, finding.schema.role == "label"
    rows = f"int_sheet_rows where arm = '{name}'" if is_label else _counted_rows(settings, name)
    verdict = "min(if(len(modes) > 0, 'fail', verdict))" if is_label else "''"
    ids = f"(select conversation_id, {verdict} as verdict from {rows} group by conversation_id)"
    query = f"""
        select strftime(month, '%Y-%m'), count(*), count(verdict), count(*) filter (verdict = 'fail'),
            min(conversation_id, {_MOST_UNMATCHED if is_label else 1})
        from {ids} left join starts using (conversation_id) group by month order by month
    """
    counts = connection.execute(query).fetchall()
    finding.months = {month: read for month, _, read, *_ in counts if month}
    finding.ids, read, failed = (sum(row[i] for row in counts) for i in (1, 2, 3))
    if finding.schema not in TRAFFIC and finding.ids:
        finding.matched = sum(row[1] for row in counts if row[0])
        finding.unmatched_examples = next((row[4] for row in counts if not row[0]), [])
    if name in ("flags", "messages"):
        fired = "flagged" if name == "flags" else "true"
        each = f"select surface, count(distinct conversation_id) filter ({fired}) from raw.{name}"
        finding.surfaces = dict(
            connection.execute(f"{each} where surface is not null group by 1 order by 1").fetchall()
        )
    if is_label:
        finding.reads = read, failed, finding.ids - read
        modes = f"select distinct unnest(modes) from {rows} order by 1"
        finding.modes = [mode for (mode,) in connection.execute(modes).fetchall()]


def _user_turns(files: LandedFiles, catalog: Catalog) -> int | None:
    """Roles are not stored, so the files are read again. A remote source is not fetched twice."""
    if any(each.is_remote for each in files.workspace.settings.input(MESSAGES.name).all_sources):
        return None
    context = Landing(files, catalog, MESSAGES).context
    lists: dict[str, str] = {}

    def count(name: str, reading: Reading) -> int:
        if reading.listed:  # counted below, since a list may repeat another file's turns
            lists[name] = scratch_table(files.connection, reading.listed)
            return 0
        return int(context.value(f"select count(*) from ({reading.rows}) where role = 'user'"))

    sources = sources_of(files.workspace, MESSAGES)
    turns = sum(read(context, replace(each, is_alone=False), partial(count, each.name)) for each in sources)
    return turns + (overlaps.user_turns(files.connection, overlaps.of_files(files.connection, lists)) if lists else 0)


def _frames(files: LandedFiles, catalog: Catalog) -> list[str]:
    """Those of the draws, and of the sheets that were last published."""
    frames = [step.frame for draw in recorded_draws(files.workspace) for step in draw.steps]
    if (of_sheets := catalog.tables.get(SHEET_FRAMES)) and not damaged(files, [of_sheets]):
        frames += [
            row[0] for row in files.connection.execute(f"select frame from {files.read([of_sheets])}").fetchall()
        ]
    return frames


def would_become(workspace: Workspace, instructions: Instructions) -> Catalog:
    """The catalog that a run would commit. It raises what the run would."""
    with scratch_files(workspace) as files:
        load_draws(files.connection, workspace)
        update = Update(files, open_catalog(files, INPUTS), instructions)
        update.run(INPUTS.values())
        return update.catalog


def dry_run(workspace: Workspace) -> DryRun:
    """One finding for each input. A fault in one source does not hide the others."""
    with scratch_files(workspace) as files:
        connection, catalog = files.connection, open_catalog(files, INPUTS)
        findings = {name: Finding(schema, catalog.history(name)) for name, schema in INPUTS.items()}
        result = DryRun(catalog, list(findings.values()))
        load_draws(connection, workspace)
        update = Update(files, catalog, on_fault=lambda schema, error: findings[schema.name].faults.append(error))
        try:
            update.run(INPUTS.values())
            refuse_lost_frames(workspace, _frames(files, catalog))
        except FailcostError as error:
            result.stop = error
        if len(update.views) < len(INPUTS):
            return result
        create_model_view(connection, "int_votes")
        month = f"date_trunc('month', {to_local('min(started_at)', workspace.settings.time_zone)})"
        connection.execute(
            f"create temp table starts as select conversation_id, {month} as month from {TRAFFIC_TIMES} group by 1"
        )
        if not any(findings[schema.name].faults for schema in TRAFFIC):
            for arm, fault in unmatched_labels(connection, workspace, "starts").items():
                findings[arm].faults.append(fault)
        for finding in findings.values():
            finding.remarks = remarks(finding.schema, catalog)
            if finding.schema.role != "table" and finding.history.in_force:
                _count(connection, workspace.settings, finding)
                if finding.schema is MESSAGES and not finding.faults:
                    finding.user_turns = _user_turns(files, catalog)
        return result


def check_own_suites(workspace: Workspace) -> None:
    """Run the user's suites on tables that have the published columns and no rows."""
    if suites := own_suites(workspace, TABLES):
        from failcost.alerts.own_suites import validate_own
        from failcost.alerts.results import Findings

        with closing(connect()) as connection:
            for suite in suites:
                columns = ", ".join(f"{identifier(each.name)} {each.sql_type}" for each in suite.table.fields)
                connection.execute(f"create or replace table {suite.table.name} ({columns})")
            validate_own(suites, lambda name: connection.table(name).df(), Findings())
