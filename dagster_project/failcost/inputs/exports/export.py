"""What an export's reader is, and what it gives."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from failcost.inputs.context import Context
from failcost.inputs.formats.table import Cell, TextTable
from failcost.inputs.layouts.columns import find_cell
from failcost.inputs.source import Source
from failcost.text.formatting import some_of

TRACED_INPUTS = ("conversations", "messages", "flags", "audit", "coding")

Signatures = tuple[tuple[str, ...], ...]  # sets of headers that give an export away


@dataclass(frozen=True)
class ExportRows:
    source: Source  # less the settings that have been applied
    table: TextTable
    links: str | None = None  # SQL: key, conversation_id and seen_at of the traces and spans in it
    names_traces: bool = False  # its ids may be of traces or spans, and are looked up in the links
    understood: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Export:
    title: str
    inputs: tuple[str, ...]
    shape: Callable[[Context, Source, TextTable], ExportRows]
    # To one row for each thing, before `keep` and `drop` apply.
    flatten: Callable[[Context, Source, TextTable], TextTable] = lambda context, source, table: table
    signatures: Signatures = ()
    span_signatures: Signatures = ()  # a table of spans with a verdict beside each is a label sheet like any other
    # How many rows the tool gives of such a table, unless it is asked for more.
    default_limit: Callable[[TextTable], int | None] = lambda table: None


def cell_for(context: Context, source: Source, table: TextTable, column: str, *usual: str) -> Cell | None:
    """The cell that the settings name for a column, or else the first filled one of the export's own."""
    if source.options.columns.get(column):
        return find_cell(context, source, table, source.schema.column(column))
    found = [name for name in usual if table.find(name)]
    return Cell(" or ".join(found), table.text(*found)) if found else None


def require(source: Source, table: TextTable, what: str, *headers: str) -> None:
    if not any(table.find(header) for header in headers):
        problem = f"{source.schema.name} is read from {what}, and this file has only: {some_of(table.headers, 30)}."
        raise source.error(problem)


def newest(table: TextTable, identity: str, updated: str) -> TextTable:
    """Incremental exports repeat a row each time that it changes."""
    is_newest = f"{identity} is null or {updated} is not distinct from max({updated}) over (partition by {identity})"
    return replace(table, relation=f"(from {table.relation} qualify {is_newest})")
