"""Handoffs, and the tickets that stand for them. A ticket is linked by a field, a tag, or its user and time."""

import re
from dataclasses import replace

from failcost.inputs.cells.words import as_text, is_nothing
from failcost.inputs.context import Context
from failcost.inputs.formats.table import Cell, TextTable
from failcost.inputs.layouts.columns import Field, Layout, find_field, missing
from failcost.inputs.source import Source, toml
from failcost.text.sql import literal


def user_key(user: str) -> str:
    """Users are often named by their email address, so only a hash is stored."""
    return f"md5(lower({user}))"


def _link_cell(source: Source, table: TextTable, name: str, way: str) -> Cell:
    if cell := table.find(name):
        return cell
    problem = f"the column is missing. The file has: {', '.join(table.headers)}."
    raise source.error(problem, column=name, setting=f"link = {{ {way} = {toml('YOUR COLUMN')} }}")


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


def tickets_layout(context: Context, source: Source, table: TextTable) -> Layout:
    schema, link = source.schema, source.options.link
    id_column = schema.column("conversation_id")
    created, counts, *versioning = (
        find_field(source, table, schema.column(name))
        for name in ("created_at", "handed_off", "ticket_id", "updated_at")
    )
    understood = {}
    if link is None:
        identity = find_field(source, table, id_column)
    elif link.user:
        cell = _link_cell(source, table, link.user, "user")
        if not created.cell:
            raise missing(source, table, created.column)
        table = table.without(is_nothing(cell.text), "with no user")
        identity, created = (
            Field(id_column, cell, as_text),
            replace(created, column=replace(created.column, filled=True)),
        )
        understood["conversation_id"] = f"the latest of the user in {cell.header}, within {link.hours:g} hours"
    elif link.tag:
        tags = find_field(source, table, replace(schema.column("tags"), required=True)).cell
        assert tags is not None
        pattern = literal(rf"""(?:^|[\s,;"'\[])(?i:{re.escape(link.tag)})([^\s,;"'\]]+)""")
        ids = f"regexp_extract_all({tags.text}, {pattern}, 1)"
        table = table.without(f"coalesce(len({ids}), 0) = 0", f"with no {link.tag} tag")
        table = replace(table, relation=f"(select *, unnest({ids}) as tagged_id from {table.relation})")
        identity = Field(id_column, Cell(tags.header, "tagged_id"))
        understood["conversation_id"] = f"what follows {link.tag} in {tags.header}"
    else:
        cell = _link_cell(source, table, link.field or "", "field")
        table, identity = table.without(is_nothing(cell.text), f"with no {cell.header}"), Field(id_column, cell)

    def finish(rows: str) -> str:
        rows = f"select * replace (coalesce(handed_off, {counts.cell is None}) as handed_off) from ({rows})"
        return _by_user(context, rows, link.hours) if link and link.user else rows

    return Layout(table, [identity, created, counts, *versioning], finish, understood=understood)
