"""Presents an input's rows in force as the view `raw.<input>`."""

from collections.abc import Sequence

from failcost.errors import InputError
from failcost.history.keys import landed_columns
from failcost.history.records import InputHistory, Piece
from failcost.history.replacing import original_name
from failcost.history.store import LandedFiles
from failcost.inputs.declaration import InputSchema
from failcost.inputs.formats.names import copy_number
from failcost.text.sql import literal
from failcost.workspace.warehouse import Connection

_ORIGIN = {"source_file": "varchar", "source_modified_at": "timestamp", "arrived_in_run": "bigint"}
_DOWNLOAD = {"original_file": "varchar", "download_number": "bigint"}


def of_file(values: Sequence[str]) -> str:
    """SQL for the one of `values` that belongs to the Parquet file from which a row is read."""
    return values[0] if len(set(values)) == 1 else f"[{', '.join(values)}][file_index::bigint + 1]"


def _origin(history: InputHistory, piece: Piece) -> dict[str, str]:
    run, version = history.arrival(piece)
    return {
        "source_file": literal(history.source_of(piece)),
        "source_modified_at": f"make_timestamp({int(version.modified_at * 1e6)})",
        "arrived_in_run": f"{run}::bigint",
        "original_file": literal(original_name(version.source)),
        "download_number": f"{copy_number(version.source)}::bigint",
    }


def _without_copies(schema: InputSchema, rows: str) -> str:
    """Two equal losses in one file are two losses, and the same two in its copy are not two more."""
    values = ", ".join(column.name for column in schema.columns if column.landed)
    counted = f"select *, row_number() over (partition by source_file, {values}) as nth from ({rows})"
    return f"from ({counted}) qualify source_file = max(source_file) over (partition by original_file, nth, {values})"


def create_view(files: LandedFiles, history: InputHistory, schema: InputSchema) -> str:
    """An absent input is an empty table. Returns the view's SQL, which changes whenever its rows do."""
    typed = dict(landed_columns(schema)) | _ORIGIN | (_DOWNLOAD if schema.role == "label" else {})
    rows = f"select {', '.join(f'null::{kind} as {name}' for name, kind in typed.items())} where false"
    if pieces := sorted(history.in_force, key=lambda piece: (history.source_of(piece), piece.since, piece.file)):
        origins = [_origin(history, piece) for piece in pieces]
        added = ", ".join(f"{of_file([each[name] for each in origins])} as {name}" for name in origins[0])
        rows = f"select *, {added} from {files.read(pieces)}"
        if schema.role == "table" and len({each["original_file"] for each in origins}) < len(pieces):
            rows = _without_copies(schema, rows)
    if schema.role == "table":
        del typed["arrived_in_run"]
    view = f"create or replace view raw.{schema.name} as select {', '.join(typed)} from ({rows})"
    files.connection.execute(f"create schema if not exists raw; {view}")
    return view


def check_constraints(connection: Connection, schema: InputSchema) -> None:
    for constraint in schema.constraints:
        for file, row, problem in connection.execute(f"from ({constraint.violations}) order by all limit 1").fetchall():
            raise InputError(file, problem, row=row, column=constraint.column)
