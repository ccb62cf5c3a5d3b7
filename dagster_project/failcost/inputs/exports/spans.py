"""Traffic from any tracing tool: spans make traces, a trace is a turn, and turns make conversations."""

from dataclasses import dataclass, replace

from failcost.errors import InputError
from failcost.inputs.cells.times import as_time
from failcost.inputs.cells.words import as_id, as_segment
from failcost.inputs.context import Context
from failcost.inputs.exports.export import ExportRows, cell_for
from failcost.inputs.formats.grid import scratch_table
from failcost.inputs.formats.table import NO_CELL, Cell, TextTable
from failcost.inputs.layouts.candidates import CONVERSATION_WORDS, answer_with
from failcost.inputs.layouts.columns import missing
from failcost.inputs.layouts.nesting import with_nested
from failcost.inputs.questions import Answer, ask
from failcost.inputs.segments import carried, segment_cells
from failcost.inputs.source import Source, with_options
from failcost.inputs.turns import ROLES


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
    metadata: tuple[str, ...] = ()  # holds the intent and the segments, unless they have a header of their own
    response: tuple[str, ...] = ()  # a further id by which scores may name a span
    kind: tuple[str, ...] = ()  # says whether it is a tool's span
    name: tuple[str, ...] = ("name",)
    not_conversations: tuple[str, ...] = ()  # ids that are named like one
    input_is_optional: bool = False  # the tool records it only on request, so its absence marks no noise
    may_be_split: bool = False  # a trace's words and its conversation's id may lie in different files


def _has_user_input(cell: str) -> str:
    """SQL that is false for nothing, for JSON with keys and no values, and for messages with none from a user."""
    is_hollow = rf"""regexp_full_match({cell}, '(\\*["'']\w+\\*["'']\s*:|[\s"''\\{{}}\[\]:,]|null|None)*')"""
    role = r"""\\*["'']role\\*["'']\s*:\s*\\*["''](?i)"""
    users = "|".join(word for word, means in ROLES.items() if means == "user")
    lacks_user = f"regexp_matches({cell}, '{role}') and not regexp_matches({cell}, '{role}({users})')"
    return f"coalesce(not ({is_hollow} or ({lacks_user})), false)"


def _no_conversation(context: Context, source: Source, table: TextTable, spans: Spans) -> InputError:
    column = source.schema.column("conversation_id")
    named = [
        cell
        for cell in with_nested(context, table, table.cells)
        if CONVERSATION_WORDS.search(cell.header) and cell.header not in spans.not_conversations
    ]
    traces = [cell for name in spans.trace if (cell := table.find(name))][:1]
    answers: list[Answer] = []
    for cell in (*named[:5], *traces):
        if context.value(f"select {table.any_row(f'{as_id(cell.text)} is not null')}"):
            answers.append(answer_with(context, table, column, cell))
            if cell in traces:
                answers[-1].meaning = f"Each trace is a whole conversation, and its id is {cell.header!r}"
    usual = " or ".join(source.options.columns.get(column.name) or spans.conversation)
    return ask(source, f"no trace has {usual}. What is a conversation's id?", answers, column=column.name)


def _cells(context: Context, source: Source, table: TextTable, spans: Spans) -> dict[str, Cell]:
    time = source.schema.time_column or ""
    usual = {
        "conversation_id": spans.conversation,
        time: spans.time,
        "intent": ("intent", *(f"{holder}.intent" for holder in spans.metadata)),
    }
    usual |= {"user_id": spans.user} if context.links_users else {}
    usual |= {"text": spans.input} if source.schema.name == "messages" else {}
    cells = {name: cell for name, places in usual.items() if (cell := cell_for(context, source, table, name, *places))}
    if "conversation_id" not in cells:
        raise _no_conversation(context, source, table, spans)
    for name in usual:
        if name not in cells and source.schema.column(name).required:
            raise missing(context, source, table, source.schema.column(name))
    return cells | segment_cells(context, source, table, spans.metadata)


def _span_rows(context: Context, table: TextTable, spans: Spans, cells: dict[str, Cell]) -> str:
    is_messages = "text" in cells
    texts = {name: cell.text for name, cell in cells.items()}
    texts |= {"asked": cells["text"].text if is_messages else table.text(*spans.input)}
    for name in ("trace", "span", "response", "parent", "kind", *("output", "name") * is_messages):
        texts[name] = table.text(*getattr(spans, name))
    query = f"""
        select * exclude (asked, parent, kind) replace (
                {as_id("conversation_id")} as conversation_id, lower({as_id("span")}) as span,
                lower(response) as response, coalesce(lower({as_id("trace")}), 'row ' || source_row) as trace
            ),
            {as_id("parent")} is not null as is_child,
            coalesce(trim(lower(kind), '"') in ('tool', 'execute_tool') and is_child, false) as is_tool,
            not is_tool and {_has_user_input("asked")} as has_input
        from (select source_row, {", ".join(f"{sql} as {name}" for name, sql in texts.items())} from {table.relation})
    """
    return scratch_table(context.connection, query)


def _traces(context: Context, rows: str, spans: Spans, cells: dict[str, Cell], time: str) -> str:
    """Any span may name the conversation. The question is in the outermost, earliest span that has an input."""
    picks = [f"min({name}) as {name}" for name in ("conversation_id", "user_id", "intent", time) if name in cells]
    picks += ["min(source_row) as source_row", "bool_or(has_input) as has_input"]
    picks += [
        f"arg_min({name}, ({time}, is_child, rowid)) filter ({as_segment(name)} is not null) as {name}"
        for name in cells
        if name.startswith("segment_")
    ]
    if "text" in cells:
        picks += [
            f"arg_min_null(text, (not has_input, is_child, {time}, rowid)) as text",
            f"arg_max(output, (not is_child, has_input, {time}, rowid)) filter (not is_tool) as output",
            f"max({time}) filter (is_tool) as last_tool_at",
            "bool_and(is_child) as lacks_root",
        ]
    traces = f"select trace, {', '.join(picks)} from {rows} group by trace"
    if spans.may_be_split and "text" in cells:
        known = f"select key as trace, min(conversation_id) as linked from {context.links}"
        known += f" where key in (select trace from {rows}) group by key"
        linked = "exclude (linked) replace (coalesce(conversation_id, linked) as conversation_id)"
        traces = f"select * {linked} from ({traces}) left join ({known}) using (trace)"
    return scratch_table(context.connection, traces)


def _without_unfinished(traces: TextTable) -> TextTable:
    """A trace's root is sent last. Landed now without it, the turn would be landed again at another time."""
    started = as_time("sent_at", "UTC", None)
    newest = f"(select max({started}) - interval 1 hour from {traces.relation} having not bool_and(lacks_root))"
    return traces.without(f"lacks_root and {started} > {newest}", "of traces that are still running")


def _messages(context: Context, traces: TextTable, rows: str) -> TextTable:
    """The user's turn, each tool's call and result, and the answer."""
    shared = ", ".join(f"traces.{cell.header}" for cell in traces.cells if cell.header not in ("sent_at", "text"))
    said = f"""
        select *, unnest(turns) as turn, unnest(range(len(turns))) as place
        from (select *, failcost_exchange(text, output) as turns from {traces.relation})
    """
    query = f"""
        select * exclude (began, trace, stage, place) from (
            select source_row, {shared}, sent_at as began, trace, if(place = 0, 0, 2) as stage, place,
                if(place = 0, sent_at, coalesce(last_tool_at, sent_at)) as sent_at, turn.role as role, turn.text as text
            from ({said}) as traces
            where last_tool_at is null or not starts_with(turn.role, 'tool')
            union all
            select traces.source_row, {shared}, traces.sent_at, trace, 1, unnest([2 * tools.id, 2 * tools.id + 1]),
                tools.sent_at, unnest(['tool_call', 'tool_result']),
                unnest([concat(tools.name, '(', tools.text, ')'), tools.output])
            from {traces.relation} as traces
            join (select *, rowid as id from {rows} where is_tool) as tools using (trace)
        )
        order by began, trace, stage, sent_at, place
    """
    cells = (*traces.cells, Cell("role", "role"))
    return replace(traces, relation=scratch_table(context.connection, query), cells=cells)


def traffic(context: Context, source: Source, table: TextTable, spans: Spans) -> ExportRows:
    cells, options = _cells(context, source, table, spans), source.options
    rows = _span_rows(context, table, spans, cells)
    traces = _traces(context, rows, spans, cells, source.schema.time_column or "")
    if source.is_alone and context.value(f"select count(*) > 0 and count(conversation_id) = 0 from {traces}"):
        raise _no_conversation(context, source, table, spans)
    links = f"""
        select distinct key, conversation_id, null::timestamp as seen_at
        from (select trace, unnest([trace, span, response]) as key from {rows}) join {traces} using (trace)
        where key is not null and conversation_id is not null
    """

    turns = replace(table, relation=traces, cells=tuple(Cell(name, name) for name in cells))
    is_messages = "text" in cells
    if options.require_input and (is_messages or not (spans.input_is_optional or table.text(*spans.input) == NO_CELL)):
        turns = turns.without("not has_input", "with no user input (see require_input)")
    turns = turns.without("conversation_id is null", f"with no {cells['conversation_id'].header} (see columns)")
    if is_messages:
        turns = _messages(context, _without_unfinished(turns) if options.server else turns, rows)
    applied = with_options(source, columns=carried(source, cells), time_zone=options.time_zone or "UTC")
    return ExportRows(applied, turns, links, understood={name: cell.header for name, cell in cells.items()})
