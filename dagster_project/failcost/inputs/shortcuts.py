"""Spares a log from tidying the same few names on each of its rows."""

from dataclasses import replace
from functools import partial

from failcost.inputs.kinds import KINDS, Conventions
from failcost.inputs.layouts.columns import Field, Layout
from failcost.text.sql import literal
from failcost.workspace.warehouse import Connection

_SAMPLE_ROWS = 4096
_MOST_NAMES = 500


def _tidy(field: Field, cell: str) -> str:
    return field.parse(cell) if field.parse else KINDS[field.column.kind].parse(cell, field.column, Conventions())


def _looked_up(field: Field, tidied: dict[str, str], cell: str) -> str:
    """A cast to an enum is DuckDB's cheapest lookup. Names outside the sample take the long way."""
    position = f"enum_code(try_cast({cell} as enum({', '.join(map(literal, tidied))})))::bigint + 1"
    return f"coalesce([{', '.join(map(literal, tidied.values()))}][{position}], {_tidy(field, cell)})"


def with_common_names(connection: Connection, layout: Layout) -> Layout:
    """The same layout, in which the names at the start of the table are tidied once."""
    named = {
        each: each.cell.text
        for each in layout.fields
        if each.cell and each.column.kind in ("name", "category", "segment")
    }
    if not named:
        return layout
    pairs = ", ".join(f"list(distinct [{cell}, {_tidy(each, cell)}])" for each, cell in named.items())
    sample = connection.execute(f"select {pairs} from (from {layout.table.relation} limit {_SAMPLE_ROWS})").fetchall()[
        0
    ]
    faster = {}
    for each, seen in zip(named, sample, strict=True):
        tidied = {cell: name for cell, name in seen or () if name and cell.isprintable() and len(cell) < 200}
        if 0 < len(tidied) <= _MOST_NAMES:
            faster[each] = replace(each, parse=partial(_looked_up, each, tidied))
    return replace(layout, fields=[faster.get(each, each) for each in layout.fields])
