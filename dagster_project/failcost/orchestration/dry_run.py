"""`failcost check`: loads the inputs as a run would, into a temporary folder, and says what it found."""

import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from failcost.errors import InputError
from failcost.history.catalog import Catalog, Landed
from failcost.history.landing import load_input
from failcost.history.pieces import TRAFFIC_TIMES
from failcost.history.views import create_view
from failcost.inputs.cells.times import to_local
from failcost.inputs.declaration import InputSchema
from failcost.inputs.schemas import TRAFFIC
from failcost.orchestration.registry import INPUTS
from failcost.text.formatting import percent
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import Connection, Warehouse


@dataclass
class Finding:
    schema: InputSchema
    entries: list[Landed] = field(default_factory=list)
    faults: list[InputError] = field(default_factory=list)
    months: dict[str, int] = field(default_factory=dict)  # conversations, and of labels those that are read
    ids: int = 0
    matched: int | None = None  # ids that are in the traffic
    unmatched_example: str | None = None
    reads: tuple[int, int, int] | None = None  # conversations that are read, failed and unread
    modes: list[str] = field(default_factory=list)


def _count(connection: Connection, finding: Finding) -> None:
    name, is_label = finding.schema.name, finding.schema.role == "label"
    verdict = "min(if(len(modes) > 0, 'fail', verdict))" if is_label else "''"
    ids = f"(select conversation_id, {verdict} as verdict from raw.{name} group by conversation_id)"
    query = f"""
        select strftime(month, '%Y-%m'), count(*), count(verdict), count(*) filter (verdict = 'fail'),
            min(conversation_id)
        from {ids} left join starts using (conversation_id) group by month order by month
    """
    rows = connection.execute(query).fetchall()
    finding.months = {month: read for month, _, read, *_ in rows if month}
    finding.ids, read, failed = (sum(row[i] for row in rows) for i in (1, 2, 3))
    if finding.schema not in TRAFFIC:
        finding.matched = sum(row[1] for row in rows if row[0])
        finding.unmatched_example = next((row[4] for row in rows if not row[0]), None)
    if is_label:
        finding.reads = read, failed, finding.ids - read
        modes = f"select distinct unnest(modes) from raw.{name} order by 1"
        finding.modes = [mode for (mode,) in connection.execute(modes).fetchall()]


def _refuse_unmatched(connection: Connection, workspace: Workspace, finding: Finding) -> None:
    unmatched = 1 - (finding.matched or 0) / finding.ids
    if finding.reads and finding.reads[0] and unmatched > workspace.settings.thresholds.max_unmatched_share:
        logged = connection.execute("select min(conversation_id) from starts").fetchall()[0][0]
        problem = (
            f"{percent(unmatched)} of its ids match no logged conversation. It has {finding.unmatched_example!r}, "
            f"and the logs have {repr(logged) if logged else 'none'}. Use the same id in both, or add the missing log."
        )
        finding.faults.append(InputError(finding.schema.name, problem))


def dry_run(workspace: Workspace) -> Iterator[Finding]:
    """One finding for each input. A fault in one source does not hide the others."""
    limit = workspace.settings.resources.memory_limit_gb
    with tempfile.TemporaryDirectory() as folder, closing(Warehouse(Path(folder, "check.duckdb"), limit)) as warehouse:
        connection, catalog = warehouse.connection, Catalog.load(workspace, scratch=Path(folder))
        findings = [Finding(schema) for schema in INPUTS.values()]
        for finding in findings:
            try:
                load_input(connection, catalog, finding.schema, finding.faults.append)
            except InputError as error:
                finding.faults.append(error)
                create_view(connection, catalog, finding.schema)
            finding.entries = catalog.inputs.get(finding.schema.name, [])
        month = f"date_trunc('month', {to_local('min(started_at)', workspace.settings.time_zone)})"
        connection.execute(
            f"create temp table starts as select conversation_id, {month} as month from {TRAFFIC_TIMES} group by 1"
        )
        is_traffic_sound = not any(finding.faults for finding in findings if finding.schema in TRAFFIC)
        for finding in findings:
            if finding.schema.role != "table" and any(entry.rows for entry in finding.entries):
                _count(connection, finding)
                if is_traffic_sound:
                    _refuse_unmatched(connection, workspace, finding)
            yield finding
