"""Zendesk tickets, from its API, its admin CSV export or a warehouse's copy."""

from dataclasses import replace

from failcost.inputs.cells.words import as_boolean, word
from failcost.inputs.context import Context
from failcost.inputs.exports.export import Export, ExportRows, newest, with_options
from failcost.inputs.formats.table import Cell, TextTable
from failcost.inputs.source import Source


def _flatten(context: Context, source: Source, table: TextTable) -> TextTable:
    table = newest(table, table.text("id", "ticket_id"), table.text("updated_at"))
    field = source.options.link and source.options.link.field
    if field and field.isdecimal() and (custom := table.find("custom_fields")):
        matching = f"list_filter(json_extract({custom.json}, '$[*]'), lambda field: (field ->> 'id') = '{field}')"
        table = replace(table, cells=(*table.cells, Cell(field, f"({matching}[1] ->> 'value')")))
    return table


def _shape(context: Context, source: Source, table: TextTable) -> ExportRows:
    options = source.options
    if not options.link and "conversation_id" not in options.columns:
        raise source.error(
            "a ticket has no conversation id. Link it by a field, by a tag's prefix, or by its user: "
            '{ field = "external_id" }, { tag = "conv_" } or { user = "requester_id" }.',
            setting='link = { field = "external_id" }',
        )
    is_admin_csv = bool(table.named("Requester", "Summation column") and not table.named("via_channel", "url"))
    if is_admin_csv and options.link and options.link.user and not options.time_zone:
        raise source.error(
            "its times are on the clocks of the Zendesk account. Name that zone.", setting='time_zone = "UTC"'
        )
    is_deleted = f"{word(table.text('status'))} = 'deleted' or {as_boolean(table.text('_fivetran_deleted'))}"
    applied = with_options(source, time_zone=options.time_zone or "UTC")
    return ExportRows(applied, table.without(is_deleted, "of deleted tickets"))


EXPORT = Export(
    "Zendesk", ("handoffs",), (("requester_id", "assignee_id"), ("Requester", "Ticket type")), _shape, _flatten
)
