"""Intercom conversations and tickets, from its API, its reporting export or a warehouse's copy."""

from dataclasses import replace

from failcost.inputs.cells.words import as_boolean, as_name, one_of
from failcost.inputs.context import Context
from failcost.inputs.exports.export import Export, ExportRows, cell_for, newest, with_options
from failcost.inputs.formats.table import Cell, TextTable
from failcost.inputs.layouts.columns import missing
from failcost.inputs.source import Source
from failcost.text.sql import literal

_STATES = ("ai_agent.resolution_state", "resolution_state")
_USUAL = {
    "conversation_id": ("conversation_id", "id"),
    "started_at": ("created_at", "conversation_started_at"),
    "created_at": ("created_at", "conversation_started_at"),
    "tags": ("tags.tags", "tags"),
}


def _flatten(context: Context, source: Source, table: TextTable) -> TextTable:
    table = table.without(f"not {as_boolean(table.text('_fivetran_active'))}")
    return newest(table, table.text(*_USUAL["conversation_id"]), table.text("updated_at"))


def _shape(context: Context, source: Source, table: TextTable) -> ExportRows:
    options, schema, text = source.options, source.schema, table.text
    table = table.without(one_of(text("ai_agent.source_type"), ("workflow_preview", "fin_preview")), "of previews")
    # With a link, the assistant is not Intercom's own, and whatever reached Intercom was handed off.
    if schema.name == "handoffs" and (not options.link or "handoff_states" in options.model_fields_set):
        if not table.find(*_STATES):
            problem = "it has no ai_agent.resolution_state to tell handoffs by. If every row is one, name its link."
            raise source.error(problem, setting='link = { field = "id" }')
        states = ", ".join(as_name(literal(state)) for state in options.handoff_states)
        table = table.without(
            f"not coalesce({as_name(text(*_STATES))} in ({states}), false)", "that were not handed off"
        )
    found = {}
    for column in (column for column in schema.columns if column.name in _USUAL):
        if cell := cell_for(source, table, column.name, *_USUAL[column.name]):
            found[column.name] = cell
        elif column.required and not options.link:
            raise missing(source, table, column)
    others = [cell for cell in table.cells if cell not in table.named(*found)]
    table = replace(table, cells=(*(Cell(name, cell.text) for name, cell in found.items()), *others))
    columns = {name: headers for name, headers in options.columns.items() if name not in found}
    # The reporting export's clocks are the team's own, and every other form is in UTC.
    zone = options.time_zone or (None if table.named("conversation_started_at") else "UTC")
    understood = {} if options.link else {name: cell.header for name, cell in found.items()}
    return ExportRows(with_options(source, columns=columns, time_zone=zone), table, understood=understood)


EXPORT = Export(
    "Intercom", ("conversations", "handoffs"), (("ai_agent_participated",), ("admin_assignee_id",)), _shape, _flatten
)
