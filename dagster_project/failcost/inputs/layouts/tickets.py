"""Handoffs, and the tickets that stand for them. A ticket is linked by a field, a tag, or its user and time."""

import re
from dataclasses import replace

from failcost.inputs.cells.words import as_text, is_nothing
from failcost.inputs.context import Context
from failcost.inputs.filters import refuse_no_rows
from failcost.inputs.formats.table import Cell, TextTable
from failcost.inputs.layouts.columns import Field, Layout, find_field, missing, the_file_has
from failcost.inputs.source import Source
from failcost.text.sql import literal


def user_key(user: str) -> str:
    """Users are often named by their email address, so only a hash is stored."""
    return f"md5(lower({user}))"


def _link_cell(source: Source, table: TextTable, name: str, way: str) -> Cell:
    if cell := table.find(name):
        return cell
    raise source.error(f"link.{way} names this column, but it is missing. {the_file_has(table)}", column=name)


def _by_user(context: Context, tickets: str, hours: float) -> str:
    """A ticket that matches nobody keeps an id of its own, so that it counts as unmatched."""
    return f"""
        select
            case when seen_at >= created_at - to_seconds({hours * 3600}) then links.conversation_id
                else 'unlinked ' || md5(concat(tickets.conversation_id, created_at)) end as conversation_id,
            created_at, handed_off, ticket_id, updated_at
        from ({tickets}) as tickets
        asof left join {context.links} as links
            on {user_key("tickets.conversation_id")} = links.key and created_at >= links.seen_at
    """


def _linked(context: Context, source: Source, table: TextTable, key: Cell, what: str) -> TextTable:
    linked = table.without(is_nothing(key.text), f"with no {what}")
    refuse_no_rows(context, source, table, linked)
    return linked


def tickets_layout(context: Context, source: Source, table: TextTable) -> Layout:
    schema, link = source.schema, source.options.link
    id_column = schema.column("conversation_id")
    created, counts, ticket, updated = (
        find_field(context, source, table, schema.column(name))
        for name in ("created_at", "handed_off", "ticket_id", "updated_at")
    )
    understood = {}
    if link is None:
        identity = find_field(context, source, table, id_column)
    elif link.user:
        cell = _link_cell(source, table, link.user, "user")
        if not created.cell:
            raise missing(context, source, table, created.column)
        table = _linked(context, source, table, cell, "user")
        identity, created = (
            Field(id_column, cell, as_text),
            replace(created, column=replace(created.column, filled=True)),
        )
        understood["conversation_id"] = f"the latest of the user in {cell.header}, within {link.hours:g} hours"
    elif link.tag:
        tags = find_field(context, source, table, replace(schema.column("tags"), required=True)).cell
        assert tags is not None
        pattern = literal(rf"""(?:^|[\s,;"'\[])(?i:{re.escape(link.tag)})([^\s,;"'\]]+)""")
        ids = f"regexp_extract_all({tags.text}, {pattern}, 1)"
        table = table.unnested(f"if(len({ids}) > 0, {ids}, [null])", "tagged_id")
        cell = Cell(tags.header, "tagged_id")
        table = _linked(context, source, table, cell, f"{link.tag} tag")
        identity = Field(id_column, cell)
        understood["conversation_id"] = f"what follows {link.tag} in {tags.header}"
    else:
        cell = _link_cell(source, table, link.field or "", "field")
        table = _linked(context, source, table, cell, cell.header)
        identity = Field(id_column, cell)

    def finish(rows: str) -> str:
        handed_off = f"coalesce(handed_off, {counts.cell is None})"
        rows = f"select * replace ({handed_off} as handed_off) from ({rows})"
        return _by_user(context, rows, link.hours) if link and link.user else rows

    return Layout(table, [identity, created, counts, ticket, updated], finish, understood=understood)
