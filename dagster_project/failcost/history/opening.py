"""Opens a workspace's catalog, and stops if it is not the one behind what is published."""

import json
import shutil
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

import duckdb

from failcost.errors import FailcostError
from failcost.history.catalog import Catalog
from failcost.history.integrity import damaged, lost
from failcost.history.migration import from_format_1, from_format_2
from failcost.history.store import LandedFiles
from failcost.inputs.declaration import InputSchema
from failcost.text.formatting import some_of
from failcost.workspace.folder import START_AGAIN, Workspace, lost_history
from failcost.workspace.warehouse import connect

ORIGIN_TABLE = "history.origin"  # in the publication: the workspace and the run that it came from


def _published(workspace: Workspace) -> tuple[tuple[str, int] | None, set[str]]:
    """The publication's origin, which format 1 lacks, and its months. One that cannot be read is simply replaced."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            # A copy, because a client may hold the file's lock.
            copy = shutil.copyfile(workspace.publication, Path(folder, "published.duckdb"))
            with closing(connect(copy, read_only=True)) as connection:
                months = connection.execute("select strftime(month, '%Y-%m') from monthly_summary").fetchall()
                has_origin = connection.execute("from duckdb_schemas() where schema_name = 'history'").fetchall()
                origin = connection.execute(f"from {ORIGIN_TABLE}").fetchall()[0] if has_origin else None
                return origin, {month for (month,) in months}
        except (FileNotFoundError, IsADirectoryError, duckdb.Error):
            return None, set()


def _refuse_an_older_history(files: LandedFiles, catalog: Catalog) -> None:
    origin, months = _published(files.workspace)
    if origin and origin[0] == catalog.workspace_id and origin[1] <= catalog.run:
        return
    if figures := catalog.tables.get("figures"):
        query = f"select distinct strftime(month, '%Y-%m') from {files.read([figures])}"
        months -= {month for (month,) in files.connection.execute(query).fetchall()}
    if origin or (months and catalog.is_migrated):
        lacking = f" It lacks {some_of(sorted(months))}." if months else ""
        raise FailcostError(
            f"{files.workspace.private} is older than failcost.duckdb, or belongs to another workspace.{lacking} "
            "Restore the .failcost/ that goes with it. To go on from this one, and give up what was published since, "
            "move failcost.duckdb out of the workspace."
        )


def _stored(workspace: Workspace) -> dict[str, Any] | None:
    if not workspace.catalog.exists():
        if workspace.publication.is_file() or workspace.published_mark.exists():
            raise lost_history(workspace.catalog, "missing")
        return None
    return dict(json.loads(workspace.catalog.read_bytes()))


def open_catalog(files: LandedFiles, schemas: dict[str, InputSchema]) -> Catalog:
    """The committed catalog, in today's format. A new workspace has an empty one."""
    try:
        stored = _stored(files.workspace)
        if stored is None:
            return Catalog()
        migrate = {1: from_format_1, 2: from_format_2}.get(stored.get("format", 1))
        catalog = migrate(files, stored, schemas) if migrate else Catalog.model_validate(stored)
    except (ValueError, KeyError, TypeError):
        raise lost_history(files.workspace.catalog, "cut short or damaged") from None
    for name, table in catalog.tables.items():
        if damaged(files, [table]):
            raise lost(files, table, f"the table {name}", START_AGAIN)
    _refuse_an_older_history(files, catalog)
    return catalog
