"""A log of requests may keep the new question and its answer beside the list of earlier messages."""

import re

from failcost.inputs.cells.words import as_text
from failcost.inputs.context import Context
from failcost.inputs.formats.headers import is_shown
from failcost.inputs.formats.records import member
from failcost.inputs.formats.table import Cell, TextTable, plain
from failcost.inputs.layouts.candidates import fitting
from failcost.inputs.questions import Answer, ask
from failcost.inputs.source import Source
from failcost.text.formatting import plural

_NAMES_A_QUESTION = re.compile(r"(?!system).*(prompt|question|query|input|message|utterance|text|content)")


def _words(cell: Cell) -> str:
    return rf"""if(regexp_matches({cell.text}, '^\s*(\[\s*)?\{{|^\[\]$'), null, {as_text(cell.text)})"""


def _is_new(messages: str, cell: Cell) -> str:
    """SQL: the cell has words, and they are no copy of the list's last message."""
    return f"{_words(cell)} != coalesce({as_text(member(f'({messages})[-1]', 'content'))}, '')"


def _turn(messages: str, role: str, cell: Cell) -> str:
    return f"if({_is_new(messages, cell)}, json_object('role', '{role}', 'content', {cell.text}), null)"


def _ask_about_questions(context: Context, source: Source, table: TextTable, messages: str, cells: list[Cell]) -> None:
    """A `prompt` may as well be the system's, or a template's name."""
    answers, others = [], [*source.options.ignore_columns]
    for cell in cells:
        said = f"[{as_text(member('sent', 'content'))} for sent in {messages}]"
        is_lost = rf"regexp_matches({_words(cell)}, '\pL') and not coalesce({_words(cell)} in {said}, false)"
        if rows := context.value(f"select count_if({is_lost}) from {table.relation}"):
            headers = [*source.options.columns.get("text", ()), cell.header]
            answers.append(
                Answer(f"It is {cell.header!r}", f"it adds to {plural(rows, 'row')}", columns={"text": headers})
            )
            others.append(cell.header)
    if answers:
        answers.append(Answer("None is", "the list has all that the user said", ignore_columns=others))
        raise ask(source, "a column beside the list of messages could be the user's last turn. Which is?", answers)


def with_last_turns(
    context: Context, source: Source, table: TextTable, messages: str, prompts: list[Cell], spare: list[Cell]
) -> tuple[str, list[Cell]]:
    """SQL for the list with the question and the answer at its end, and the cells that hold those."""
    text, response = source.schema.column("text"), table.find("response")
    used, added = prompts, [_turn(messages, "user", cell) for cell in prompts]
    if not prompts:
        spare = [cell for cell in spare if cell != response and is_shown(table, cell.header)]
        likely = [cell for cell in spare if _NAMES_A_QUESTION.fullmatch(plain(cell.header))]
        if response and spare:  # an answer that follows an answer has its question elsewhere, under any name
            is_answered = f"{member(f'({messages})[-1]', 'role')} = 'assistant' and {_is_new(messages, response)}"
            if context.value(f"select {table.any_row(is_answered)}"):
                likely += fitting(context, table, text, [cell for cell in spare if cell not in likely])
        _ask_about_questions(context, source, table, messages, likely)
    if response:
        replies = f"[json_extract({response.json}, '$.choices[0].message'), {response.json}]"
        reply = f"list_filter({replies}, lambda reply: {member('reply', 'role')} is not null)[1]"
        has_reply = rf"{reply} is not null or regexp_matches({_words(response)}, '\pL')"
        if context.value(f"select {table.any_row(has_reply)}"):
            added.append(f"coalesce({reply}, {_turn(messages, 'assistant', response)})")
            used = [*used, response]
    last = f"list_filter([{', '.join(added)}], lambda added: added is not null)"
    return f"list_concat({messages}, {last})" if added else messages, used
