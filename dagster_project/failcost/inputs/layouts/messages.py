"""Chat logs: a row for each message, or a row for each conversation with its messages in a list."""

from dataclasses import replace

from failcost.inputs.cells.words import as_name
from failcost.inputs.context import Context
from failcost.inputs.declaration import Column
from failcost.inputs.formats.grid import scratch_table
from failcost.inputs.formats.records import member
from failcost.inputs.formats.table import NO_CELL, Cell, TextTable
from failcost.inputs.layouts.candidates import with_nested
from failcost.inputs.layouts.columns import Field, Layout, find_cell, find_field, missing, plain_layout, usable
from failcost.inputs.layouts.values import filled, values_in
from failcost.inputs.questions import Answer, ask
from failcost.inputs.source import Source, with_options
from failcost.inputs.turns import ROLE_KEYS, ROLES
from failcost.text.formatting import plural
from failcost.text.sql import literal

_ITEM_TIMES = ("sent_at", "timestamp", "created_at", "createdAt", "create_time", "time", "ts")
_DELAY = Column("delay_microseconds", "text", "")
_DELAY_HEADER = "failcost delay"


def _as_role(source: Source, name: str) -> str:
    """SQL from a name to one of the roles, or else to itself."""
    own = {as_name(literal(said)): ROLES[role] for said, role in source.options.roles.items()}
    known = own | {literal(said): role for said, role in ROLES.items()}
    whens = " ".join(f"when {name} = {said} then '{role}'" for said, role in known.items())
    return f"case {whens} else {name} end"


def _message_lists(context: Context, source: Source, table: TextTable) -> list[Cell]:
    """The cells that hold a list of messages, unless each row has a role of its own."""
    role = source.options.columns.get("role", ("role",))[:1]
    if role and table.named(*role):
        return []
    cells = usable(source, with_nested(context, table, table.cells))
    keys = [*ROLE_KEYS, "event", "type", *(name.rpartition(".")[2] for name in role)]
    lists = [f"json_extract(if(starts_with({cell.text}, '['), {cell.json}, null), '$[0]')" for cell in cells]
    tests = "".join(
        f", bool_or(list_has_any(json_keys({first}), [{', '.join(map(literal, keys))}]))" for first in lists
    )
    found = context.rows(f"select 1{tests} from (from {table.relation} limit 1000) group by 1")
    holders = [cell for cell, holds in zip(cells, found[0][1:], strict=True) if holds] if found else []
    if "role" in source.options.columns:
        return [cell for cell in holders if role and role[0].startswith(f"{cell.header}.")]
    return [cell for cell in holders if cell.header != "tools"]


def _turns(item: str, role: str, text: str) -> str:
    """SQL for a message's turns. Python is called only for one that is more than a role and its words."""
    is_plain = f"{role} is not null and not starts_with({text}, '[{{') and not contains({item}, '_call')"
    return f"case when {is_plain} then [{{'role': {role}, 'text': {text}}}] else failcost_turns({item}) end"


def _unpacked(context: Context, source: Source, table: TextTable, holder: Cell) -> tuple[Source, TextTable]:
    """A row for each turn. The settings may name a message's own keys, as in `messages.who`."""
    schema, prefix = source.schema, f"{holder.header}."
    paths = {name: headers[0] for name, headers in source.options.columns.items() if headers}
    own = {name: path.removeprefix(prefix) for name, path in paths.items() if path.startswith(prefix)}
    source = with_options(source, columns={n: paths for n, paths in source.options.columns.items() if n not in own})
    outer = replace(table, cells=tuple(cell for cell in table.cells if cell != holder))
    identity = replace(schema.column("conversation_id"), last_resorts=("id", "sender_id"))
    started = replace(schema.column("sent_at"), aliases=("started_at", "start_time", *schema.column("sent_at").aliases))
    columns = [identity, replace(started, required=False), schema.column("intent"), schema.column("user_id")]
    cells = {c.name: cell for c in columns if (cell := find_field(context, source, outer, c).cell)}

    item = Cell("item", "item", nested="item")
    named = {name: item.at(*path.split(".")) for name, path in own.items()}
    role, text = named.pop("role", member("item", "role")), named.pop("text", member("item", "content"))
    message = f"json_merge_patch(item, json_object('role', {role}))" if "role" in own else "item"
    message = f"json_merge_patch({message}, json_object('content', {text}))" if "text" in own else message
    times = f"json_extract_string(item, {[f'/{key}' for key in _ITEM_TIMES]})"
    listed = f"""
        select source_row, {"".join(f"{cell.text} as {name}, " for name, cell in cells.items())}
            json_extract({holder.json}, '$[*]') as items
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
    # A log of requests has the whole conversation so far on each row. A message counts where it first appears.
    ordered = f"""
        select *, {time} as time, if(own_time is null, place, null) as delay from {rows}
        window in_list as (partition by source_row order by place),
            whole_list as (in_list rows between unbounded preceding and unbounded following)
        qualify length = min(length) over (partition by conversation_id, place, hash(role, text))
        order by rowid
    """
    texts = {name: name for name in cells} | {name: f"own_{name}" for name in named}
    texts |= {"sent_at": "time", "role": "nullif(role, '')", "text": "text", _DELAY_HEADER: "delay"}
    unpacked = replace(table, relation=scratch_table(context.connection, ordered)).select(texts)
    return with_options(source, columns={}), unpacked


def _with_tool_turns(context: Context, source: Source, table: TextTable) -> tuple[Source, TextTable]:
    """A row of a model's own log may hold tool calls, or its words as a list of parts."""
    role, text = (find_cell(context, source, table, source.schema.column(name)) for name in ("role", "text"))
    if source.options.format or not (role and text):
        return source, table
    calls = table.text("tool_calls", "function_call")
    has_parts = f"select bool_or(regexp_matches({text.text}, '^\\[\\{{.type')) from (from {table.relation} limit 1000)"
    if calls == NO_CELL and not context.value(has_parts):
        return source, table
    message = f"json_object('role', coalesce({role.text}, ''), 'content', {text.text}, 'tool_calls', {calls})"
    plain = f"[{{'role': {role.text}, 'text': {text.text}}}]"
    is_plain = f"{role.text} is null or ({calls} is null and not starts_with({text.text}, '[{{'))"
    table = table.unnested(f"case when {is_plain} then {plain} else failcost_turns({message}) end", "turn")
    return source, table.with_cells({role.header: "turn.role", text.header: "turn.text"})


def _ask_for_users(context: Context, source: Source, table: TextTable, cell: Cell) -> None:
    """The built-in surfaces look at users' turns, and would find none in silence."""
    role = _as_role(source, "name")
    named = replace(table, relation=f"(select {cell.text} as said, {as_name('said')} as name from {table.relation})")
    if context.value("select " + named.any_row(f"{role} = 'user'")):
        return
    unknown = Cell(cell.header, "said")
    known = ", ".join(map(literal, set(ROLES.values())))
    values = values_in(context, named.without(f"{role} in ({known})"), [unknown])[unknown]
    if filled(values):
        answers = [
            Answer(f"{said!r} is the user", plural(values[said], "turn"), roles={said: "user"})
            for said in filled(values)
        ]
        raise ask(
            source, "no role here is a user's, such as user or customer. Which is?", answers[:8], column=cell.header
        )


def messages_layout(context: Context, source: Source, table: TextTable) -> Layout:
    understood = {}
    match _message_lists(context, source, table):
        case []:
            source, table = _with_tool_turns(context, source, table)
        case [holder]:
            source, table = _unpacked(context, source, table, holder)
            understood = dict.fromkeys(("role", "text"), f"each of {holder.header}")
        case holders:
            answers = []
            for holder in holders:
                count = context.value(f"select sum(json_array_length({holder.json})) from {table.relation}")
                others = [*source.options.ignore_columns, *(other.header for other in holders if other != holder)]
                answers.append(Answer(holder.header, plural(count, "message"), ignore_columns=others))
            raise ask(source, "several columns hold a list of messages. Which is the conversation?", answers)
    layout = plain_layout(context, source, table)
    role = next(each.cell for each in layout.fields if each.column.name == "role")
    if role and not source.options.format:
        _ask_for_users(context, source, table, role)
    delay = table.find(_DELAY_HEADER)
    sent_at = "sent_at" + f" + to_microseconds(coalesce({_DELAY.name}::bigint, 0))" * bool(delay)
    finished = f"select * replace ({_as_role(source, 'role')} as role, {sent_at} as sent_at)"
    return Layout(
        table, [*layout.fields, Field(_DELAY, delay)], lambda rows: f"{finished} from ({rows})", (), understood
    )
