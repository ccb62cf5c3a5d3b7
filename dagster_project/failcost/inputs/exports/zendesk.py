"""Zendesk tickets, from its API, its admin CSV export or a warehouse's copy."""

from dataclasses import replace

from failcost.inputs.cells.words import as_boolean, word
from failcost.inputs.context import Context
from failcost.inputs.exports.export import Export, ExportRows, newest
from failcost.inputs.formats.table import Cell, TextTable
from failcost.inputs.layouts.columns import find_cell
from failcost.inputs.source import Source, with_options
from failcost.settings.inputs import Link
from failcost.text.sql import literal


def _flatten(context: Context, source: Source, table: TextTable) -> TextTable:
    table = newest(table, table.text("id", "ticket_id"), table.text("updated_at"))
    field = source.options.link and source.options.link.field
    if field and field.isdecimal() and (custom := table.find("custom_fields")):
        matching = f"list_filter(json_extract({custom.json}, '$[*]'), lambda field: (field ->> 'id') = '{field}')"
        table = replace(table, cells=(*table.cells, Cell(field, f"({matching}[1] ->> 'value')")))
    return table


def _shape(context: Context, source: Source, table: TextTable) -> ExportRows:
    options, text = source.options, table.text
    named = options.columns.get("conversation_id", ())
    if not (options.link or named):
        raise source.error(
            "a ticket has no conversation id. Link it by a field, by a tag's prefix, or by its user: "
            'link = { field = "external_id" }, { tag = "conv_" } or { user = "requester_id" }.'
        )
    is_admin_csv = bool(table.named("Requester", "Summation column") and not table.named("via_channel", "url"))
    if is_admin_csv and options.link and options.link.user and not options.time_zone:
        raise source.error('its times are on the Zendesk account\'s clocks. Name that zone, as in time_zone = "UTC".')
    # A deleted ticket is landed as no handoff, so that it overrules its earlier versions in other files.
    is_deleted = f"coalesce({word(text('status'))} = 'deleted' or {as_boolean(text('_fivetran_deleted'))}, false)"
    own = find_cell(context, source, table, source.schema.column("handed_off"))
    cells = {"handed_off": f"if({is_deleted}, 'false', {own.text if own else literal('true')})"}
    cells |= {"ticket_id": text("id", "ticket_id")} if table.find("id", "ticket_id") else {}
    applied = with_options(
        source,
        time_zone=options.time_zone or "UTC",
        link=options.link or (Link(field=named[0]) if len(named) == 1 else None),
        columns={name: headers for name, headers in options.columns.items() if name != "handed_off"},
    )
    return ExportRows(applied, table.noting(is_deleted, "of deleted tickets").with_cells(cells))


EXPORT = Export(
    "Zendesk",
    ("handoffs",),
    _shape,
    _flatten,
    signatures=(("requester_id", "assignee_id"), ("Requester", "Ticket type")),
)
