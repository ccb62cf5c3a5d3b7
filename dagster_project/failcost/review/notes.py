"""The notes on label sheets. A run stores none, so they are read from the files."""

import tempfile
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import duckdb

from failcost.errors import InputError
from failcost.inputs.cells.words import as_id, as_text
from failcost.inputs.context import Context
from failcost.inputs.fetching import fetch
from failcost.inputs.files import sources_of
from failcost.inputs.formats.names import REVIEW_SUFFIX
from failcost.inputs.formats.table import TextTable
from failcost.inputs.schemas import AUDIT, CODING
from failcost.inputs.source import Source
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import connect

_HEADERS = ("notes", "note", "comments", "comment", "critique")


class Note(NamedTuple):
    author: str
    text: str


def _cell(source: Source, table: TextTable, name: str) -> str:
    column = source.schema.column(name)
    return table.text(*source.options.columns.get(name, ()), name, *column.aliases, *column.last_resorts)


def sheet_notes(workspace: Workspace) -> dict[str, list[Note]]:
    """By conversation. A sheet that cannot be read is named by the count of the votes."""
    notes = defaultdict(list)
    sources = (source for schema in (AUDIT, CODING) for source in sources_of(workspace, schema))
    with tempfile.TemporaryDirectory() as folder, closing(connect()) as connection:
        context = Context(connection, workspace.settings)
        for source in (each for each in sources if each.path and not each.name.endswith(REVIEW_SUFFIX)):
            with suppress(InputError, duckdb.Error, UnicodeError):
                for table in (each for each in fetch(context, source, Path(folder))(source) if each.find(*_HEADERS)):
                    ids, reviewers = (_cell(source, table, name) for name in ("conversation_id", "reviewer"))
                    cells = f"{as_id(ids)}, {as_text(reviewers)}, {as_text(table.text(*_HEADERS))} as note"
                    query = f"from (select {cells} from {table.relation}) where note is not null"
                    for conversation_id, reviewer, text in context.rows(query):
                        notes[conversation_id].append(Note(reviewer or Path(source.name).name, text))
    return dict(notes)
