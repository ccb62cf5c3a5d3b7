"""Chat logs: a row for each message, or a row for each conversation with its messages in a list."""

from dataclasses import replace

from failcost.errors import InputError
from failcost.inputs.context import Context
from failcost.inputs.declaration import Column
from failcost.inputs.formats.grid import scratch_table
from failcost.inputs.formats.records import member
from failcost.inputs.formats.table import NO_CELL, Cell, TextTable
from failcost.inputs.layouts.columns import (
    Field,
    Layout,
    find_cell,
    find_field,
    missing,
    plain_layout,
    spare_cells,
    usable,
)
from failcost.inputs.layouts.nesting import cells_at, item_keys, may_have_lists
from failcost.inputs.layouts.requests import with_last_turns
from failcost.inputs.layouts.roles import as_role, ask_about_roles
from failcost.inputs.questions import Answer, ask
from failcost.inputs.segments import carried, declared, segment_cells
from failcost.inputs.source import Source, with_options
from failcost.inputs.turns import ROLE_KEYS
from failcost.text.formatting import plural
from failcost.text.sql import literal

_ITEM_TIMES = ("sent_at", "timestamp", "created_at", "createdAt", "create_time", "time", "ts")
_SAMPLE_ROWS = 1000
_DELAY = Column("delay_microseconds", "text", "")
_DELAY_HEADER = "failcost delay"
_LINE = Column("list_line", "text", "")
_LINE_HEADER = "failcost line"


def _lists(context: Context, source: Source, table: TextTable) -> dict[Cell, list[str]]:
    """Each cell that holds a list of objects, with their keys."""
    found = item_keys(context, table, table.cells)
    inner = cells_at(table, [path for path, keys in found.items() if path not in table.headers and not keys])
    if inner:  # a list may be saved as text inside an object
        found |= item_keys(context, replace(table, relation=f"(from {table.relation} limit {_SAMPLE_ROWS})"), inner)
    lists = {cell: keys for path, keys in found.items() if keys for cell in cells_at(table, [path])}
    return {cell: lists[cell] for cell in usable(source, lists)}


def _message_lists(context: Context, source: Source, table: TextTable) -> list[Cell]:
    """The cells that hold a list of messages, unless each row has a role of its own."""
    role = source.options.columns.get("role", ("role",))
    if table.named(*role) or not may_have_lists(table):
        return []
    keys = {*ROLE_KEYS, "event", "type", *(name.rpartition(".")[2] for name in role)}
    holders = [cell for cell, own in _lists(context, source, table).items() if keys.intersection(own)]
    if "role" in source.options.columns:
        return [cell for cell in holders if any(name.startswith(f"{cell.header}.") for name in role)]
    return [cell for cell in holders if cell.header != "tools"]


def _refuse_unknown_lists(context: Context, source: Source, table: TextTable) -> None:
    """A list of objects with keys of the team's own, on rows that have no role."""
    if source.options.format or "role" in source.options.columns or table.named("role", *ROLE_KEYS):
        return
    for cell, keys in _lists(context, source, table).items():
        if len(paths := [f"{cell.header}.{key}" for key in keys if key.isidentifier()]) > 1:
            raise source.error(
                f"this holds a list whose items have {', '.join(paths[:20])}. If they are the messages, say which is "
                f'which: columns = {{ role = "{cell.header}.KEY", text = "{cell.header}.KEY" }}.',
                column=cell.header,
            )


def _filled_list(holder: Cell) -> str:
    return f"if(json_array_length({holder.json}) > 0, {holder.json}, null)"


def _which_list(context: Context, source: Source, table: TextTable, holders: list[Cell]) -> InputError:
    if table.has_free_keys and any(" " in holder.header for holder in holders):
        return source.error(
            "it seems to have a key for each conversation. Save one object for each, with its id and its list."
        )
    lists, headers = ", ".join(map(_filled_list, holders)), [holder.header for holder in holders]

    def result(listed: str) -> str:
        query = f"select sum(json_array_length({listed})), count(coalesce({lists})) - count({listed})"
        count, lost = context.rows(f"{query} from {table.relation}")[0]
        return plural(count, "message") + f", with {plural(lost, 'row')} left out" * bool(lost)

    answers = []
    if not context.value(f"select {table.any_row(f'len(list_distinct([{lists}])) > 1')}"):
        roles = source.options.columns.get("role") or [f"{header}.role" for header in headers]
        meaning = f"{' or '.join(headers)}, whichever is filled"
        answers.append(
            Answer(meaning, result(f"coalesce({lists})"), columns={"role": roles}, combine={"role": "first_filled"})
        )
    for holder in holders:
        others = [*source.options.ignore_columns, *(header for header in headers if header != holder.header)]
        answers.append(Answer(holder.header, result(_filled_list(holder)), ignore_columns=others))
    return ask(source, "several columns hold a list of messages. Which is the conversation?", answers)


def _turns(item: str, role: str, text: str) -> str:
    """SQL for a message's turns. Python is called only for one that is more than a role and its words."""
    is_plain = f"{role} is not null and not starts_with({text}, '[{{') and not contains({item}, '_call')"
    return f"case when {is_plain} then [{{'role': {role}, 'text': {text}}}] else failcost_turns({item}) end"


def _unpacked(
    context: Context, source: Source, table: TextTable, holders: list[Cell]
) -> tuple[Source, TextTable, dict[str, str], list[str]]:
    """A row for each turn, the header of each column beside the list, and the headers that were left behind.

    The settings may name a message's own keys, as in `messages.who`.
    """
    schema, segments, as_set = source.schema, declared(source), source
    own: dict[str, list[str]] = {}
    for name, paths in source.options.columns.items():
        if keys := [p.removeprefix(f"{h.header}.") for p in paths for h in holders if p.startswith(f"{h.header}.")]:
            own[name] = keys
    source = with_options(source, columns={n: paths for n, paths in source.options.columns.items() if n not in own})
    outer = replace(table, cells=tuple(cell for cell in table.cells if cell not in holders))
    identity = replace(schema.column("conversation_id"), last_resorts=("id", "sender_id"))
    started = replace(schema.column("sent_at"), aliases=("started_at", "start_time", *schema.column("sent_at").aliases))
    columns = [identity, replace(started, required=False), schema.column("intent")]
    columns += [schema.column("user_id")] * context.links_users
    cells = {c.name: cell for c in columns if (cell := find_field(context, source, outer, c).cell)}
    cells |= segment_cells(context, source, outer)
    # A segment may also be a key of each message.
    own = {segments[name].name if name in segments else name: path for name, path in own.items()}

    item = Cell("item", "item", nested="item")
    named = {name: f"coalesce({', '.join(item.at(*key.split('.')) for key in keys)})" for name, keys in own.items()}
    # The turns from beside the list have the usual keys.
    role, text = (
        f"coalesce({named.pop(name)}, {member('item', key)})" if name in named else member("item", key)
        for name, key in (("role", "role"), ("text", "content"))
    )
    message = f"json_merge_patch(item, json_object('role', {role}))" if "role" in own else "item"
    message = f"json_merge_patch({message}, json_object('content', {text}))" if "text" in own else message
    times = f"json_extract_string(item, {[f'/{key}' for key in _ITEM_TIMES]})"
    whole = f"coalesce({', '.join(map(_filled_list, holders))})" if holders[1:] else holders[0].json
    spare = spare_cells(as_set, outer, (Field(_DELAY, cell) for cell in cells.values()))
    spare = [cell for cell in spare if not any(holder.header.startswith(f"{cell.header}.") for holder in holders)]
    beside = [
        p for p in as_set.options.columns.get("text", ()) if not p.startswith(tuple(f"{h.header}." for h in holders))
    ]
    prompts = [*filter(None, map(outer.find, beside))]
    messages, used = with_last_turns(context, as_set, table, f"json_extract({whole}, '$[*]')", prompts, spare)
    unused = [cell.header for cell in spare if cell not in used]
    table = table.noting(f"coalesce(len({messages}), 0) = 0", "with no messages")
    listed = f"""
        select source_row, {"".join(f"{cell.text} as {name}, " for name, cell in cells.items())}
            {messages} as items
        from {table.relation}
    """
    each_item = "len(items) as length, unnest(items) as item, unnest(range(len(items))) as place"
    items = f"select * exclude (items), {each_item} from ({listed})"
    turns = f"""
        select * exclude (item), {named.pop("sent_at", f"list_any_value({times})")} as own_time,
            {"".join(f"{sql} as own_{name}, " for name, sql in named.items())}
            unnest({_turns(message, role, text)}, recursive := true)
        from ({items})
    """
    rows = scratch_table(context.connection, turns)
    has_own_times = context.value(f"select count(own_time) > 0 from {rows}")
    if not (has_own_times or "sent_at" in cells):
        raise missing(context, source, outer, schema.column("sent_at"))
    # A message with no time of its own follows the one before it. Microseconds keep such messages in order.
    earlier = "last_value(own_time ignore nulls) over in_list, first_value(own_time ignore nulls) over whole_list"
    time = f"coalesce({f'{earlier}, ' * has_own_times}{'sent_at' if 'sent_at' in cells else NO_CELL})"
    ordered = f"""
        select *, {time} as time, if(own_time is null, place, null) as delay
        from (select *, rowid as line from {rows})
        window in_list as (partition by source_row order by place),
            whole_list as (in_list rows between unbounded preceding and unbounded following)
        order by line
    """
    texts = {name: name for name in cells} | {name: f"own_{name}" for name in named}
    texts |= {"sent_at": "time", "role": "nullif(role, '')", "text": "text", _DELAY_HEADER: "delay"}
    texts[_LINE_HEADER] = "line"
    unpacked = replace(table, relation=scratch_table(context.connection, ordered)).select(texts)
    headers = {name: cell.header for name, cell in cells.items()}
    return with_options(source, columns=carried(source, texts)), unpacked, headers, unused


def _with_tool_turns(context: Context, source: Source, table: TextTable) -> tuple[Source, TextTable]:
    """A row of a model's own log may hold tool calls, or its words as a list of parts."""
    role, text = (find_cell(context, source, table, source.schema.column(name)) for name in ("role", "text"))
    if source.options.format or not (role and text):
        return source, table
    calls = table.text("tool_calls", "function_call")
    has_parts = table.any_row(f"regexp_matches({text.text}, '^\\[\\{{.type')")
    if calls == NO_CELL and not (may_have_lists(table) and context.value(f"select {has_parts}")):
        return source, table
    message = f"json_object('role', coalesce({role.text}, ''), 'content', {text.text}, 'tool_calls', {calls})"
    plain = f"[{{'role': {role.text}, 'text': {text.text}}}]"
    is_plain = f"{role.text} is null or ({calls} is null and not starts_with({text.text}, '[{{'))"
    table = table.unnested(f"case when {is_plain} then {plain} else failcost_turns({message}) end", "turn")
    cells: dict[str, str] = {}
    for name, cell in (("role", role), ("text", text)):
        is_combined = source.options.combine.get(name) == "first_filled"
        cells |= dict.fromkeys(source.options.columns[name] if is_combined else [cell.header], f"turn.{name}")
    return source, table.with_cells(cells)


def messages_layout(context: Context, source: Source, table: TextTable) -> Layout:
    understood: dict[str, str] = {}
    unused: list[str] = []
    response = table.find("response")
    match _message_lists(context, source, table):
        case []:
            _refuse_unknown_lists(context, source, table)
            source, table = _with_tool_turns(context, source, table)
        case holders if len(holders) == 1 or source.options.combine.get("role") == "first_filled":
            beside = [cell.header for cell in table.named(*source.options.columns.get("text", ()))]
            source, table, understood, unused = _unpacked(context, source, table, holders)
            each = f"each of {' or '.join(holder.header for holder in holders)}"
            understood |= {"role": each, "text": ", then ".join([each, *beside])}
            understood |= {column.name: name for name, column in declared(source).items()}
        case holders:
            raise _which_list(context, source, table, holders)
    layout = plain_layout(context, source, table)
    role = next(each.cell for each in layout.fields if each.column.name == "role")
    if role and not source.options.format:
        ask_about_roles(context, source, table, role, layout.fields[0].cell)
    delay, line = table.find(_DELAY_HEADER), table.find(_LINE_HEADER)
    finished = f"select * replace ({as_role(source, 'role')} as role)"
    if line:
        has_response = bool(response and response.header not in unused)
        finished = f"""
            select * replace (
                {as_role(source, "role")} as role, list_line::bigint as list_line,
                delay_microseconds::bigint as delay_microseconds,
                sent_at + to_microseconds(coalesce(delay_microseconds::bigint, 0)) as sent_at
            ),
            {literal(source.name)} as list_file, source_row as list_row, {has_response} as has_response,
            {"null" if source.options.repeats_turns is None else source.options.repeats_turns}::boolean as repeats_turns
        """
    return Layout(
        table,
        [*layout.fields, Field(_DELAY, delay), Field(_LINE, line)],
        lambda rows: f"{finished} from ({rows})",
        understood=understood,
        unused=unused,
        has_lists=bool(line),
    )
