"""A log of requests has on each row the conversation so far, or its last few turns. A turn counts where it is first.

What a row repeats depends only on its conversation's earlier rows, so it does not matter which files hold them.
"""

from collections.abc import Iterable, Mapping

from failcost.inputs.formats.grid import scratch_table
from failcost.inputs.questions import Answer, ask
from failcost.inputs.source import Source
from failcost.text.formatting import plural
from failcost.text.sql import literal
from failcost.workspace.warehouse import Connection

# What a turn from a list has beside a message's columns.
LIST_COLUMNS = {
    "list_file": "varchar",  # with its sheet
    "list_row": "bigint",
    "list_line": "bigint",  # its place among all the file's turns
    "delay_microseconds": "bigint",  # added to its row's time, where it has no time of its own
    "has_response": "boolean",
    "repeats_turns": "boolean",  # NULL where neither a setting nor the file has said
}
_IN_TURN = "partition by conversation_id order by sent_at, first_copy"
_USER_TURNS = "count(distinct (conversation_id, sent_at, md5_number(text))) filter (role = 'user')"


def _requests(turns: str) -> str:
    """SQL for the rows of each conversation that has several. A row that is there twice is one, with two `copies`."""
    return f"""
        with lists as (
            select conversation_id, list_file, list_row, bool_or(has_response) as has_response,
                max(sent_at - to_microseconds(coalesce(delay_microseconds, 0))) as sent_at,
                list((list_line, role, md5_number(concat(role, ' ', text))) order by list_line) as turns,
                arg_max(coalesce(text, ''), list_line, 2) filter (role = 'user') as questions
            from ({turns}) where list_row is not null and role != 'system'
            group by conversation_id, list_file, list_row
            qualify count(*) over (partition by conversation_id) > 1
        )
        select conversation_id, sent_at, [turn[2] for turn in turns] as roles, [turn[3] for turn in turns] as said,
            bool_or(has_response) as has_response, min((list_file, list_row)) as first_copy,
            any_value(questions[1]) as question, any_value(questions[2]) as question_before,
            list({{'list_file': list_file, 'list_row': list_row, 'lines': [turn[1] for turn in turns]}}) as copies
        from lists group by conversation_id, sent_at, roles, said
    """


def _repeats(connection: Connection, turns: str) -> str:
    """A table of each row's repeated turns: all up to the line `until`, and those at `lines`.

    `is_proof` marks a row that repeats the end of the one before, an answer included. No retry looks like that.

    A request may wrap its last question in retrieved context, which the next request leaves out. That one then shows
    what the user typed: `typed` is the text for the line `typed_at`.
    """
    query = f"""
        with placed as (
            select *, len(said) + 1 - list_position(list_reverse(roles), 'user') as last_question,
                list_max([n for n in range(1, last_question) if roles[n] = 'user']) as asked_before,
                -- A request's last turn is new, since it may be a retry. A finished conversation may be saved again.
                not has_response and roles[-1] = 'assistant' and asked_before is not null as is_finished
            from ({_requests(turns)})
        ),
        paired as (
            select *, lag(said) over in_turn as sent, lag(last_question) over in_turn as last_sent,
                question_before not in ('', lag(question) over in_turn)
                    and contains(lag(question) over in_turn, question_before)
                    and said[:last_question] != sent[:last_question] as is_unwrapped
            from placed window in_turn as ({_IN_TURN})
        ),
        requests as (
            select *,
                if(is_unwrapped, sent[:last_sent - 1] || [said[asked_before]] || sent[last_sent + 1:], sent) as before,
                [n for n in range(asked_before + 1, last_question) if is_unwrapped and said[n] = sent[-1]] as answers,
                lead(if(is_unwrapped, question_before, null)) over ({_IN_TURN}) as typed
            from paired
        ),
        continued as (
            select *,
                list_max([
                    n for n in range(1, least(len(before), len(said) - (not coalesce(is_finished, false))::int) + 1)
                    if case when said[n] = before[-1] then said[:n] = before[-n:] end
                ]) as overlap,
                -- A question that is edited, or sent again, comes after the same turns as before.
                coalesce(overlap, list_max([
                    n for n in range(1, last_question) if case when said[n] = before[n] then said[:n] = before[:n] end
                ])) as opening
            from requests
        ),
        -- Other calls may come between two of a conversation, and a request may shorten one of the earlier turns.
        in_place as (
            select conversation_id, first_copy, list(n) as places
            from (
                from (
                    select conversation_id, sent_at, first_copy, len(said) as length,
                        unnest(said) as turn, generate_subscripts(said, 1) as n
                    from requests
                )
                qualify min(length) over (partition by conversation_id, n, turn order by sent_at) < length
            )
            group by all
        )
        select conversation_id, copy.list_file, copy.list_row, copy.lines[opening] as until,
            list_select(copy.lines, list_concat(places, answers, if(is_unwrapped, [asked_before], []))) as lines,
            typed, copy.lines[last_question] as typed_at,
            len(answers) > 0
                or last_sent is not null and len([role for role in roles[:overlap] if role != 'user']) > 0 as is_proof
        from (select *, unnest(copies) as copy from continued left join in_place using (conversation_id, first_copy))
        where opening is not null or places is not null or is_unwrapped or typed is not null
    """
    return scratch_table(connection, query)


def _without(turns: str, repeats: str) -> str:
    is_repeated = "(list_line <= until or list_line in lines) and repeats_turns is not false"
    return f"""
        select turns.*, coalesce(if(list_line = typed_at and repeats_turns is not false, typed, null), text) as typed
        from ({turns}) as turns left join {repeats} using (conversation_id, list_file, list_row)
        where not coalesce({is_repeated}, false)
    """


def _is_proven(connection: Connection, turns: str, repeats: str, sources: Iterable[Source]) -> bool:
    """Whether the rows are known to repeat turns. If not, and a user's turn depends on it, that is asked."""
    if connection.execute(f"from {repeats} where is_proof limit 1").fetchall():
        return True
    own = f"from ({turns}) where conversation_id in (select conversation_id from {repeats})"
    unsettled = f"""
        with own as ({own}), kept as ({_without("from own", repeats)})
        select list_file, list_row from own
        anti join kept on own.conversation_id = kept.conversation_id and own.sent_at = kept.sent_at
            and own.role = kept.role and own.text is not distinct from kept.text
        where role = 'user' and repeats_turns is null order by all limit 1
    """
    for file, row in connection.execute(unsettled).fetchall():
        if connection.execute(f"from ({turns}) where repeats_turns limit 1").fetchall():
            return True
        once, each = (_count(connection, rows) for rows in (_without(own, repeats), own))
        answers = [
            Answer("Rows repeat earlier turns", f"those conversations have {once} by users", repeats_turns=True),
            Answer("The user said it again", f"those conversations have {each} by users", repeats_turns=False),
        ]
        source = next(source for source in sources if file == source.name or file.startswith(f"{source.name}, sheet "))
        question = "this row has a user's turn that an earlier row of its conversation has too. Is it the same turn?"
        raise ask(source, question, answers, row=row)
    return False


def _count(connection: Connection, turns: str) -> str:
    return plural(user_turns(connection, turns), "turn")


def as_typed(turns: str) -> str:
    """SQL for turns less any context around the users' words, which would make them all look like rephrasings."""
    return f"select * replace (typed as text) from ({turns})"


def user_turns(connection: Connection, turns: str) -> int:
    """One that two exports share counts once."""
    return int(connection.execute(f"select {_USER_TURNS} from ({turns})").fetchall()[0][0])


def of_one_file(connection: Connection, source: Source, turns: str) -> tuple[str, str]:
    """SQL for all the turns, with what the file proves under `repeats_turns`, and SQL for each turn once."""
    repeats = _repeats(connection, turns)
    if source.options.repeats_turns is None and _is_proven(connection, turns, repeats, [source]):
        turns = f"select * replace (true as repeats_turns) from ({turns})"
    return turns, as_typed(_without(turns, repeats))


def of_files(connection: Connection, tables: Mapping[str, str], to_ask: Iterable[Source] = ()) -> str:
    """SQL for each turn once, with its `source`, and its `position` in that source's table of turns.

    A table may be of plain messages, which all stay. Only with `to_ask` is an open question put.
    """
    none = f"select {', '.join(f'null::{kind} as {name}' for name, kind in LIST_COLUMNS.items())} where false"
    parts = (f"select *, {literal(name)} as source, rowid as position from {table}" for name, table in tables.items())
    turns = " union all by name ".join([*parts, none])
    repeats = _repeats(connection, turns)
    if to_ask:
        _is_proven(connection, turns, repeats, to_ask)
    return _without(turns, repeats)
