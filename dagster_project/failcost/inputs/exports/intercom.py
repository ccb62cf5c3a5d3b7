"""Intercom conversations and tickets, from its API, its reporting export or a warehouse's copy."""

from collections.abc import Sequence

from failcost.inputs.cells.words import as_boolean, as_name, one_of
from failcost.inputs.context import Context
from failcost.inputs.exports.export import Export, ExportRows, cell_for, newest
from failcost.inputs.exports.scores import filters_origin
from failcost.inputs.filters import kept_rows
from failcost.inputs.formats.table import TextTable
from failcost.inputs.layouts.columns import missing
from failcost.inputs.questions import Answer, ask
from failcost.inputs.source import Source, with_options
from failcost.text.formatting import plural
from failcost.text.sql import literal

_STATES = (
    "ai_agent.resolution_state",
    "resolution_state",
    "ai_agent_resolution_state",
    "fin_ai_agent_resolution_state",
)
_BY_PROCEDURE = "procedure_handoff"
_TOOK_PART = ("ai_agent_participated", "fin_ai_agent_involved", "fin_ai_agent_participated")
_USUAL = {
    "conversation_id": ("conversation_id", "id"),
    "started_at": ("created_at", "conversation_started_at"),
    "created_at": ("created_at", "conversation_started_at"),
    "ticket_id": ("id", "conversation_id"),
    "tags": ("tags.tags", "tags"),
}


def _flatten(context: Context, source: Source, table: TextTable) -> TextTable:
    table = table.without(f"not {as_boolean(table.text('_fivetran_active'))}")
    return newest(table, table.text(*_USUAL["conversation_id"]), table.text("updated_at"))


def _is_in(table: TextTable, states: Sequence[str]) -> str:
    names = ", ".join(as_name(literal(state)) for state in states)
    return f"coalesce({as_name(table.text(*_STATES))} in ({names}), false)"


def _ask_about_procedures(context: Context, source: Source, table: TextTable) -> None:
    """A procedure may hand over because the assistant failed, or because the team designed it to."""
    usual = list(source.options.handoff_states)
    readings = {"They are": [*usual, _BY_PROCEDURE], "They are not": usual}
    counts = ", ".join(f"count(*) filter ({_is_in(table, states)})" for states in readings.values())
    handoffs = context.rows(f"select {counts} from {table.relation}")[0]
    if handoffs[0] != handoffs[1]:
        answers = [
            Answer(meaning, plural(count, "handoff"), handoff_states=states)
            for (meaning, states), count in zip(readings.items(), handoffs, strict=True)
        ]
        raise ask(source, f"some conversations ended in {_BY_PROCEDURE}. Are they handoffs?", answers)


def _shape(context: Context, source: Source, table: TextTable) -> ExportRows:
    options, schema, text = source.options, source.schema, table.text
    table = table.without(one_of(text("ai_agent.source_type"), ("workflow_preview", "fin_preview")), "of previews")
    found = {}
    for column in (column for column in schema.columns if column.name in _USUAL):
        if cell := cell_for(context, source, table, column.name, *_USUAL[column.name]):
            found[column.name] = cell
        elif column.required and not options.link:
            raise missing(context, source, table, column)
    cells = {name: cell.text for name, cell in found.items()}
    if schema.name == "conversations" and not any(filters_origin(source, name) for name in _TOOK_PART):
        table = table.without(f"not {as_boolean(text(*_TOOK_PART))}", "in which the assistant took no part")
    # With a link, the assistant is not Intercom's own, and whatever reached Intercom was handed off.
    if schema.name == "handoffs" and (not options.link or "handoff_states" in options.model_fields_set):
        if not table.find(*_STATES):
            problem = "it has no ai_agent.resolution_state to tell handoffs by. If every row is one, name its link"
            raise source.error(f'{problem}, as in link = {{ field = "id" }}.')
        if "handoff_states" not in options.model_fields_set:
            _ask_about_procedures(context, source, kept_rows(table))
        cells["handed_off"] = f"{_is_in(table, options.handoff_states)}::varchar"
    table = table.with_cells(cells)
    columns = {name: headers for name, headers in options.columns.items() if name not in cells}
    # The reporting export's clocks are the team's own, and every other form is in UTC.
    zone = options.time_zone or (None if table.named("conversation_started_at") else "UTC")
    understood = {} if options.link else {name: cell.header for name, cell in found.items()}
    return ExportRows(with_options(source, columns=columns, time_zone=zone), table, understood=understood)


EXPORT = Export(
    "Intercom",
    ("conversations", "handoffs"),
    _shape,
    _flatten,
    signatures=(("ai_agent_participated",), ("admin_assignee_id",)),
)
