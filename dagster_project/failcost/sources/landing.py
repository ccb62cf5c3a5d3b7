"""Lands each source file once, and presents an input's landed files as the view `raw.<input>`."""

import glob
import hashlib
from pathlib import Path

from failcost.errors import InputError
from failcost.sources.catalog import Catalog, Landed
from failcost.sources.files import display_name, input_files
from failcost.sources.reader import convert, landed_columns
from failcost.sources.schema import InputSchema
from failcost.sql import literal
from failcost.warehouse import Connection
from failcost.workspace import commit_file


def _land(connection: Connection, catalog: Catalog, schema: InputSchema, path: Path) -> Landed:
    workspace, status = catalog.workspace, path.stat()
    source = display_name(workspace, path)
    how = workspace.settings.time_zone, workspace.settings.input(schema.name).model_dump_json()
    identity = source, status.st_size, status.st_mtime_ns, status.st_ctime_ns, how
    fingerprint = hashlib.sha256(repr(identity).encode()).hexdigest()[:24]
    for entry in catalog.inputs.get(schema.name, []):
        if entry.fingerprint == fingerprint:
            return entry
    staged, target = workspace.build / "landing.parquet", catalog.parquet(schema.name, fingerprint)
    rows = convert(connection, path, source, schema, workspace.settings, staged)
    target.parent.mkdir(parents=True, exist_ok=True)
    commit_file(staged, target)
    return Landed(source, fingerprint, rows, status.st_mtime)


def _create_view(connection: Connection, catalog: Catalog, schema: InputSchema) -> None:
    typed = [*landed_columns(schema), ("source_file", "varchar"), ("source_modified_at", "timestamp")]
    parts = [f"select {', '.join(f'null::{kind} as {name}' for name, kind in typed)} where false"]
    for entry in catalog.inputs[schema.name]:
        file = literal(glob.escape(str(catalog.parquet(schema.name, entry.fingerprint))))
        origin = f"{literal(entry.source)}, make_timestamp({int(entry.modified_at * 1e6)})"
        parts.append(f"select *, {origin} from read_parquet({file}, hive_partitioning = false)")
    connection.execute(f"create schema if not exists raw; create view raw.{schema.name} as {' union all '.join(parts)}")


def load_input(connection: Connection, catalog: Catalog, schema: InputSchema) -> list[Landed]:
    """Bring `raw.<input>` up to date. An absent input is an empty table."""
    files = input_files(catalog.workspace, schema.name)
    catalog.inputs[schema.name] = [_land(connection, catalog, schema, path) for path in files]
    _create_view(connection, catalog, schema)
    for constraint in schema.constraints if files else ():
        for file, row, problem in connection.execute(f"from ({constraint.violations}) order by all limit 1").fetchall():
            raise InputError(file, problem, row=row, column=constraint.column)
    return catalog.inputs[schema.name]
