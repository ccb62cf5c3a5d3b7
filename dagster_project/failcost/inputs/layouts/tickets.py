"""Handoffs, and the tickets that stand for them. A ticket is linked by a field, a tag, or its user and time."""

import re
from dataclasses import replace

from failcost.inputs.cells.times import UNORDERED
from failcost.inputs.cells.words import FALSE, TRUE, as_text, is_nothing
from failcost.inputs.context import Context
from failcost.inputs.declaration import Column
from failcost.inputs.filters import LEFT_OUT_HEADER, kept_rows, refuse_no_rows, set_aside
from failcost.inputs.formats.table import Cell, TextTable
from failcost.inputs.layouts.candidates import answer_with, fitting
from failcost.inputs.layouts.columns import Field, Layout, find_field, missing, spare_cells, the_file_has
from failcost.inputs.layouts.values import are_ticks, filled, is_notes, rows_of, values_in
from failcost.inputs.questions import Answer, ask
from failcost.inputs.source import Source
from failcost.text.sql import literal

_HANDING_OFF = re.compile(r"(?i)escalat|hand(ed)?.?o(ff|ver)|transfer|deflect|(solved|handled|closed|answered).?by")
_ASSISTANT = re.compile(r"\b(bot|chatbot|ai|assistant|automated|automation|self.serv\w+|deflected|contained)\b")
_MOST_WORDS = 6
_LEFT_OUT = Column("left_out", "text", "")
_NO_LINK = "unlinked-"


def user_key(user: str) -> str:
    """Users are often named by their email address, so only a hash is stored."""
    return f"md5(lower({user}))"


def _link_cell(source: Source, table: TextTable, name: str, way: str) -> Cell:
    if cell := table.find(name):
        return cell
    raise source.error(
        f"link.{way} names this column, but it is missing. {the_file_has(kept_rows(table))}", column=name
    )


def _by_user(context: Context, tickets: str, hours: float) -> str:
    """A ticket that matches nobody keeps an id of its own, so that it counts as unmatched."""
    return f"""
        select
            case when seen_at >= created_at - to_seconds({hours * 3600}) then links.conversation_id
                else 'unlinked ' || md5(concat(tickets.conversation_id, created_at)) end as conversation_id,
            created_at, handed_off, ticket_id, updated_at
        from ({tickets}) as tickets
        asof left join {context.links} as links
            on {user_key("tickets.conversation_id")} = links.key and created_at >= links.seen_at
    """


def _linked(context: Context, source: Source, table: TextTable, key: Cell, what: str) -> TextTable:
    linked = set_aside(table, is_nothing(key.text), f"with no {what}")
    refuse_no_rows(context, source, table, linked)
    return linked


def _ask_which_count(context: Context, source: Source, table: TextTable, spare: list[Cell]) -> None:
    """With no column that says so, every row is a handoff, unless another column could say otherwise."""
    answers, rows = [], 0
    for cell, values in values_in(context, table, [cell for cell in spare if not is_notes(cell)]).items():
        header, said, is_named = cell.header, filled(values), _HANDING_OFF.search(cell.header)
        are_words = len(values) <= _MOST_WORDS and not are_ticks(values) and all(len(word) <= 30 for word in said)
        readings: list[tuple[str, int, dict[str, object]]] = []
        if are_ticks(values) and (len(values) > 1 or (is_named and rows_of(values, FALSE))):
            ticked, ticks = rows_of(values, TRUE), [word for word in said if word in TRUE]
            readings.append(("true", ticked, {"columns": {"handed_off": header}}))
            readings += [("not true", values.total() - ticked, {"drop": {header: ticks}})] * bool(ticks)
        elif (is_named or len(values) > 1) and are_words:
            if own := [word for word in said if _ASSISTANT.search(word.replace("_", " "))]:
                others = values.total() - rows_of(values, own)
                readings += [(f"not {' or '.join(map(repr, own))}", others, {"drop": {header: own}})] * bool(
                    others or is_named
                )
            elif len(values) > 1:
                words = [word for word in said if _HANDING_OFF.search(word)]
                readings += [(repr(word), values[word], {"keep": {header: [word]}}) for word in words]
        for what, count, settings in readings:
            rows = values.total()
            answers.append(Answer(f"Those where {header!r} is {what}", f"{count:,} of {rows:,} count", **settings))
    if answers:
        every = Answer("Every row", f"{rows:,} of {rows:,} count", columns={"handed_off": []})
        raise ask(source, "a column could say which rows reached a person. Which did?", [*answers, every])


def _ask_about_versions(
    context: Context, source: Source, table: TextTable, column: Column, cells: list[Cell], otherwise: str
) -> None:
    """A ticket's versions may disagree. Its id brings them together, and their times say which counts."""
    if cells and column.name not in source.options.columns:
        answers = [answer_with(context, table, column, cell) for cell in cells]
        answers.append(Answer("None is", otherwise, columns={column.name: []}))
        raise ask(
            source, f"a column could be {column.name}, which decides between a ticket's versions. Which is?", answers
        )


def tickets_layout(context: Context, source: Source, table: TextTable) -> Layout:
    schema, link = source.schema, source.options.link
    id_column = schema.column("conversation_id")
    created, counts, ticket, updated = (
        find_field(context, source, kept_rows(table), schema.column(name))
        for name in ("created_at", "handed_off", "ticket_id", "updated_at")
    )
    understood = {}
    if link is None:
        identity = find_field(context, source, kept_rows(table), id_column)
    elif link.user:
        cell = _link_cell(source, table, link.user, "user")
        if not created.cell:
            raise missing(context, source, kept_rows(table), created.column)
        table = _linked(context, source, table, cell, "user")
        identity, created = (
            Field(id_column, cell, as_text),
            replace(created, column=replace(created.column, filled=True)),
        )
        understood["conversation_id"] = f"the latest of the user in {cell.header}, within {link.hours:g} hours"
    elif link.tag:
        tags = find_field(context, source, table, replace(schema.column("tags"), required=True)).cell
        assert tags is not None
        pattern = literal(rf"""(?:^|[\s,;"'\[])(?i:{re.escape(link.tag)})([^\s,;"'\]]+)""")
        ids = f"regexp_extract_all({tags.text}, {pattern}, 1)"
        table = table.unnested(f"if(len({ids}) > 0, {ids}, [null])", "tagged_id")
        cell = Cell(tags.header, "tagged_id")
        table = _linked(context, source, table, cell, f"{link.tag} tag")
        identity = Field(id_column, cell)
        understood["conversation_id"] = f"what follows {link.tag} in {tags.header}"
    else:
        cell = _link_cell(source, table, link.field or "", "field")
        table = _linked(context, source, table, cell, cell.header)
        identity = Field(id_column, cell)

    fields = [identity, created, counts, ticket, updated]
    every_row, table = table, kept_rows(table)
    spare = [] if source.options.format else spare_cells(source, table, fields)
    if not (counts.cell or "handed_off" in source.options.columns):
        _ask_which_count(context, source, table, [cell for cell in spare if cell not in table.named("tags", "tag")])
    is_filtered = bool(source.options.keep or source.options.drop)  # so versions may disagree, as with `counts`
    if (counts.cell or is_filtered) and not (updated.cell or "updated_at" in source.options.columns):
        times = fitting(context, table, updated.column, spare)
        _ask_about_versions(context, source, table, updated.column, times, "the last version to arrive counts")
    if (updated.cell or is_filtered) and not ticket.cell:
        keys = [cell for cell in table.named("id", "key", "number", "ticket") if cell in spare]
        _ask_about_versions(context, source, table, ticket.column, keys, "a ticket is known by its conversation")

    left_out, excused = every_row.find(LEFT_OUT_HEADER), "false"
    if left_out and identity.cell:
        # One that has lost its link gets an id of its own, and overrules the version that had a link.
        own_id = f"'{_NO_LINK}' || md5({ticket.cell.text if ticket.cell else 'null'})"
        linked = f"if({left_out.text} is not null and {is_nothing(identity.cell.text)}, {own_id}, {identity.cell.text})"
        fields[0] = replace(identity, cell=Cell(identity.cell.header, linked))
        # A filter is how faulty rows are left out. A date that needs `date_order` is no fault, but a question.
        dates = (f"regexp_matches(concat({name}_text), '{UNORDERED}')" for name in ("created_at", "updated_at"))
        is_open = "false" if source.options.date_order else " or ".join(dates)
        excused = f"(left_out is not null and not ({is_open}))"

    def finish(rows: str) -> str:
        handed_off = f"if(left_out is null, coalesce(handed_off, {counts.cell is None}), null)"
        is_version = "ticket_id is not null or (created_at is not null and updated_at is not null)"
        rows = f"select * replace ({handed_off} as handed_off) from ({rows}) where left_out is null or {is_version}"
        return _by_user(context, rows, link.hours) if link and link.user else rows

    return Layout(every_row, [*fields, Field(_LEFT_OUT, left_out)], finish, understood=understood, excused=excused)
