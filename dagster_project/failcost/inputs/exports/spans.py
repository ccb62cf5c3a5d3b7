"""Traffic from any tracing tool: spans make traces, a trace is a turn, and turns make conversations."""

from dataclasses import dataclass, replace

from failcost.inputs.cells.words import as_id
from failcost.inputs.context import Context
from failcost.inputs.exports.export import ExportRows, cell_for, with_options
from failcost.inputs.exports.payloads import has_user_input, said
from failcost.inputs.formats.grid import scratch_table
from failcost.inputs.formats.table import NO_CELL, Cell, TextTable
from failcost.inputs.layouts.columns import missing
from failcost.inputs.source import Source


@dataclass(frozen=True)
class Spans:
    """Where an export keeps each thing: headers or paths, the best first."""

    conversation: tuple[str, ...]
    trace: tuple[str, ...]
    time: tuple[str, ...]
    span: tuple[str, ...] = ()
    parent: tuple[str, ...] = ()
    input: tuple[str, ...] = ()
    output: tuple[str, ...] = ()
    user: tuple[str, ...] = ()
    intent: tuple[str, ...] = ()
    response: tuple[str, ...] = ()  # a further id by which scores may name a span
    input_is_optional: bool = False  # the tool records it only on request, so its absence marks no noise


def _cells(context: Context, source: Source, table: TextTable, spans: Spans) -> dict[str, Cell]:
    time = source.schema.time_column or ""
    usual = {"conversation_id": spans.conversation, time: spans.time, "intent": spans.intent}
    usual |= {"user_id": spans.user} if context.links_users else {}
    usual |= {"text": spans.input} if source.schema.name == "messages" else {}
    cells = {name: cell for name, places in usual.items() if (cell := cell_for(source, table, name, *places))}
    for name in usual:
        if name not in cells and source.schema.column(name).required:
            raise missing(source, table, source.schema.column(name))
    return cells


def _messages(context: Context, table: TextTable) -> TextTable:
    """The user's turn and the answer to it, both at the trace's time."""
    cells = {cell.header: cell.text for cell in table.cells}
    asked, answer = (
        said(context.connection, cells["text"], "user"),
        said(context.connection, cells.pop("output"), "assistant"),
    )
    turns = table.select(cells | {"role": "unnest(['user', 'assistant'])", "text": f"unnest([{asked}, {answer}])"})
    turns = replace(turns, relation=scratch_table(context.connection, f"from {turns.relation}"))
    return turns.without(f"{turns.text('role')} = 'assistant' and {turns.text('text')} is null")


def traffic(context: Context, source: Source, table: TextTable, spans: Spans) -> ExportRows:
    cells, time = _cells(context, source, table, spans), source.schema.time_column or ""
    is_messages = "text" in cells
    asked = cells["text"].text if is_messages else table.text(*spans.input)
    texts = {name: cell.text for name, cell in cells.items()} | {"asked": asked}
    texts |= {name: table.text(*getattr(spans, name)) for name in ("trace", "span", "response", "parent")}
    texts |= {"output": table.text(*spans.output)} if is_messages else {}
    rows = scratch_table(
        context.connection,
        f"""
        select * exclude (asked, parent) replace (
                {as_id("conversation_id")} as conversation_id, lower({as_id("span")}) as span,
                lower(response) as response, coalesce(lower({as_id("trace")}), 'row ' || row_number() over ()) as trace
            ),
            {as_id("parent")} is not null as is_child, {has_user_input("asked")} as has_input
        from (select source_row, {", ".join(f"{sql} as {name}" for name, sql in texts.items())} from {table.relation})
        """,
    )

    # Any span may name the conversation. The turn itself is the outermost, earliest span with an input.
    shared = [name for name in ("conversation_id", "user_id", "intent") if name in cells]
    own = ["source_row", "has_input", *["output", "text"] * is_messages]
    picks = [f"min({name}) as {name}" for name in (*shared, time)]
    picks += [f"arg_min_null({name}, (not has_input, is_child, {time}, source_row)) as {name}" for name in own]
    traces = scratch_table(context.connection, f"select trace, {', '.join(picks)} from {rows} group by trace")
    links = f"""
        select distinct key, conversation_id, null::timestamp as seen_at
        from (select trace, unnest([trace, span, response]) as key from {rows}) join {traces} using (trace)
        where key is not null and conversation_id is not null
    """

    headers = [*cells, *["output"] * is_messages]
    turns = replace(table, relation=traces, cells=tuple(Cell(name, name) for name in headers))
    if source.options.require_input and asked != NO_CELL and (is_messages or not spans.input_is_optional):
        turns = turns.without("not has_input", "with no user input (see require_input)")
    turns = turns.without("conversation_id is null", f"with no {cells['conversation_id'].header}")
    applied = with_options(source, columns={}, time_zone=source.options.time_zone or "UTC")
    understood = {name: cell.header for name, cell in cells.items()}
    return ExportRows(applied, _messages(context, turns) if is_messages else turns, links, understood=understood)
