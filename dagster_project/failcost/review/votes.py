"""The labels as a run would count them now: the rows in force, put through the same dbt models, in memory."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from failcost.errors import FailcostError
from failcost.history.catalog import Catalog
from failcost.history.missing_rows import TRAFFIC_TIMES
from failcost.history.opening import open_catalog
from failcost.history.store import LandedFiles
from failcost.history.updating import Update
from failcost.history.views import create_view
from failcost.inputs.cells.times import to_local
from failcost.inputs.files import files_at, files_under, input_named, sources_of
from failcost.inputs.formats.names import REVIEW_SUFFIX
from failcost.inputs.layouts.labels import PART_HEADER
from failcost.inputs.schemas import ADJUSTMENTS, AUDIT, CODING, COSTS, MODES, TRAFFIC
from failcost.orchestration.dry_run import scratch_files
from failcost.orchestration.intake import load_draws
from failcost.orchestration.model_views import create_model_view
from failcost.orchestration.registry import INPUTS
from failcost.review.store import ARMS, LabelStore
from failcost.sampling.records import folder as draws_folder
from failcost.sampling.steps import among
from failcost.sampling.worksheets import is_unread
from failcost.text.sql import exact_path, identifier, literal
from failcost.workspace.folder import Workspace
from failcost.workspace.published import rows
from failcost.workspace.warehouse import connect

_SHEETS = (MODES, AUDIT, CODING)
_MODES = """
    select mode, description, strftime(tracked_from, '%Y-%m') as first_month,
        strftime(tracked_until, '%Y-%m') as last_month
    from raw.modes order by source_file, source_row
"""
_PRICED = "select mode from raw.costs union select mode from raw.adjustments order by 1"
_STORED = {"conversation_id": "varchar", "verdict": "varchar", "modes": "varchar[]", "reviewer": "varchar"}
_STORED |= {"labelled_at": "timestamp", PART_HEADER: "varchar"}


@dataclass(frozen=True)
class Votes:
    by_conversation: dict[str, list[Any]]  # rows of int_votes
    outcomes: dict[str, list[Any]]  # rows of int_labels: what counts, after any ruling
    disputed: set[str]
    declared_modes: list[Any]
    priced_modes: list[str]
    mode_of_name: dict[str, str]  # aliases too
    faults: Sequence[str]  # a source at fault counts as it did in the last run


def _by_conversation(found: Iterable[Any]) -> dict[str, list[Any]]:
    grouped = defaultdict(list)
    for row in found:
        grouped[row.conversation_id].append(row)
    return dict(grouped)


def _has_news(workspace: Workspace, catalog: Catalog) -> bool:
    """Whether a sheet has changed since the last run. Reading one takes a third of a second, so it is worth asking."""
    saved = [path.stat().st_mtime if path.exists() else 0 for path in (workspace.settings_file, workspace.catalog)]
    for schema in _SHEETS:
        landed = {record.source: record.stat for record in catalog.history(schema.name).present_sources}
        for source in sources_of(workspace, schema):
            stat = landed.pop(source.name, None)
            if source.path and not source.name.endswith(REVIEW_SUFFIX):
                now = source.path.stat()
                is_same = stat and (stat.size_bytes, stat.modified_ns) == (now.st_size, now.st_mtime_ns)
                if not (is_same or (not stat and not source.options.blank_rows and is_unread(source.path))):
                    return True
        if landed:
            return True
    return saved[0] > saved[1]


class Ballot:
    """The sheets' rows as they are now, to which the page's own are added at each count. It takes no lock."""

    def __init__(self, workspace: Workspace) -> None:
        self._connection = connection = connect()
        self._faults: list[str] = []
        with tempfile.TemporaryDirectory() as folder:
            connection.execute(f"set temp_directory = {literal(folder)}")
            files = LandedFiles(connection, workspace, Path(folder))
            catalog = open_catalog(files, INPUTS)
            for schema in (*TRAFFIC, COSTS, ADJUSTMENTS, *_SHEETS):
                create_view(files, catalog.history(schema.name), schema)
            if _has_news(workspace, catalog):
                load_draws(connection, workspace)
                try:
                    Update(files, catalog, on_fault=lambda _, error: self._faults.append(str(error))).run(_SHEETS)
                except FailcostError as question:
                    self._faults.append(str(question))
            for name in ("costs", "adjustments", "modes", *ARMS):
                connection.execute(f"create table sheet_{name} as from raw.{name}")
                connection.execute(f"create or replace view raw.{name} as from sheet_{name}")
        create_model_view(connection, "int_disputes")

    def count(self, store: LabelStore | None = None) -> Votes:
        """A stored row that a run has landed already comes twice, and is still one vote."""
        connection, columns = self._connection, ", ".join(f"{literal(n)}: '{kind}'" for n, kind in _STORED.items())
        places = [place for place in store.places() if store.journal(place).entries] if store else []
        for arm in ARMS:
            stored = [
                f"select * rename ({identifier(PART_HEADER)} as part), {literal(store.source_name(place))} source_file "
                f"from read_json({exact_path(store.path(place))}, format = 'nd', columns = {{{columns}}})"
                for place in places
                if store and place.arm == arm
            ]
            together = " union all by name ".join([f"from sheet_{arm}", *stored])
            connection.execute(f"create or replace view raw.{arm} as {together}")
        is_whole = f"where {store is not None}"  # reading a draw needs only the votes
        return Votes(
            _by_conversation(rows(connection, "from int_votes order by arm, voter")),
            _by_conversation(rows(connection, f"from int_labels {is_whole} order by arm")),
            {each for (each,) in connection.execute(f"from int_disputes {is_whole}").fetchall()},
            rows(connection, _MODES),
            [each for (each,) in connection.execute(_PRICED).fetchall()],
            dict(connection.execute("select written_as, mode from int_mode_names").fetchall()),
            self._faults,
        )


def logged_months(workspace: Workspace, ids: Sequence[str]) -> dict[str, str]:
    """As YYYY-MM, for those that the last run had in a log."""
    if not ids:
        return {}
    with scratch_files(workspace) as files:
        catalog = open_catalog(files, INPUTS)
        for schema in TRAFFIC:
            create_view(files, catalog.history(schema.name), schema)
        month = f"strftime({to_local('min(started_at)', workspace.settings.time_zone)}, '%Y-%m')"
        wanted = among(ids)
        query = f"select conversation_id, {month} from {TRAFFIC_TIMES} where {wanted} group by 1"
        return dict(files.connection.execute(query).fetchall())


def state_of(paths: Iterable[Path]) -> frozenset[tuple[Path, int, int]]:
    return frozenset((path, (s := path.stat()).st_size, s.st_mtime_ns) for path in paths if path.exists())


def sheets_state(workspace: Workspace) -> frozenset[tuple[Path, int, int]]:
    """Changes when anything but the page's own labels may have changed the votes."""
    names = [schema.name for schema in _SHEETS]
    inputs = [file for entry in workspace.inputs.glob("*") if input_named(entry, names) for file in files_under(entry)]
    patterns = (options.path for name in names for options in workspace.settings.input(name).all_sources)
    inputs += [file for pattern in patterns if pattern for file in files_at(workspace, pattern)]
    paths = [path for path in inputs if not path.name.endswith(REVIEW_SUFFIX)]
    return state_of([*paths, *draws_folder(workspace).glob("*.json"), workspace.catalog, workspace.settings_file])
