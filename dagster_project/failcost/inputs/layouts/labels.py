"""Label sheets as people keep them: a list of modes, a column or a row for each, and many spellings of a verdict."""

import re
from collections.abc import Callable
from functools import partial

from failcost.inputs.cells.verdicts import as_verdict
from failcost.inputs.cells.words import FALSE, TRUE, as_name, as_names, is_empty, one_of, word
from failcost.inputs.context import Context
from failcost.inputs.declaration import Column
from failcost.inputs.formats.table import Cell, TextTable, plain
from failcost.inputs.layouts.columns import (
    Field,
    Layout,
    configured,
    find_field,
    missing,
    only,
    spare_cells,
    usable,
    words_in,
)
from failcost.inputs.source import Source, toml
from failcost.text.sql import literal

# Rows that each judge one part of a conversation, such as one mode or one turn, and are rolled up later.
PART = Column("part", "text", "")
PART_HEADER = "failcost part"

_MODE_LIST = re.compile(r"(failure)?modes?\d*")
_VERDICT_LIKE = re.compile(r"(?!.*(note|reason|comment|expl|date|time|conf)).*verdict.*")
_TRUE_MEANS = {"failed": "fail", "fail": "fail", "isfailure": "fail", "passed": "pass", "pass": "pass"}
_NO_MODE = (
    "no_failure",
    "no_failures",
    "no_issue",
    "no_issues",
    "no_error",
    "no_mode",
    "nothing",
    "pass",
    "passed",
    "ok",
    "good",
)
_ONLY_FAIL = ("fail", "failed", "bad")
_NOT_MODES = {"reviewed", "read", "done", "checked", "flagged", "escalated", "handedoff", "handoff", "turns"}
_PRESENT = ("present", "applies", "observed")


def _verdict_cells(source: Source, table: TextTable) -> list[Cell]:
    """Several only where the settings list one for each reviewer."""
    column = source.schema.column("verdict")
    if cells := configured(source, table, column):
        return cells
    alike = [cell for cell in table.cells if _VERDICT_LIKE.fullmatch(plain(cell.header))]
    cells = usable(source, dict.fromkeys([*table.named(column.name, *column.aliases), *alike]))
    cells = cells or usable(source, table.named(*column.last_resorts))
    cell = only(source, table, column, cells, ", or list them all if each is one reviewer's")
    return [cell] if cell else []


def _verdict_parser(source: Source, cell: Cell) -> Callable[[str], str]:
    def either(true_means: str) -> dict[str, str]:
        return dict.fromkeys(TRUE, true_means) | dict.fromkeys(FALSE, "pass" if true_means == "fail" else "fail")

    own: dict[str, str] = {said.lower(): meaning for said, meaning in source.options.verdicts.items()}
    by_header = either(_TRUE_MEANS[plain(cell.header)]) if plain(cell.header) in _TRUE_MEANS else {}
    return partial(as_verdict, own_words=by_header | own)


def _mode_name(header: str) -> str:
    return re.sub(r"(?i)^(failure[ _])?mode\s*[:.]\s*", "", header)


def _mode_columns(context: Context, source: Source, spare: list[Cell]) -> dict[Cell, str]:
    """Each column that stands for one mode, and the mode's name."""
    known = {plain(mode): mode for mode in context.known_modes}
    listed = set(map(plain, source.options.mode_columns or ()))
    return {
        cell: known.get(plain(name), name)
        for cell in spare
        if plain(name := _mode_name(cell.header)) in known or plain(cell.header) in listed or name != cell.header
    }


def _unknown_ticks(context: Context, source: Source, table: TextTable, spare: list[Cell], passed: str) -> list[str]:
    """Headers of further columns of ticks. One that is ticked on a pass is no mode."""
    cells = [cell for cell in spare if plain(cell.header) not in _NOT_MODES]
    on_passes = words_in(context, table.without(f"not coalesce({passed}, false)"), cells)
    return [
        cell.header
        for cell, seen, on_pass in zip(cells, words_in(context, table, cells), on_passes, strict=True)
        if seen <= {*TRUE, *FALSE} and seen & set(TRUE) and not on_pass & set(TRUE)
    ]


def _refuse_rounded_ids(context: Context, source: Source, table: TextTable, cell: Cell) -> None:
    """A spreadsheet keeps 15 digits, and may write the rest as zeros."""
    long_ids = f"(select source_row, {cell.text} as id from {table.relation} where regexp_full_match(id, '\\d{{18,}}'))"
    rounded = "count(distinct id) > 1 and bool_and(regexp_full_match(id, '\\d{15}0+'))"
    query = f"select min(source_row), min_by(id, source_row) from {long_ids} having {rounded}"
    for row, example in context.connection.execute(query).fetchall():
        problem = f"a spreadsheet has rounded {example} and the other ids to 15 digits."
        raise source.error(f"{problem} Format the column as text and paste the ids again.", row=row, column=cell.header)


def _refuse_failures_alone(context: Context, source: Source, table: TextTable, ticks: list[Cell], passed: str) -> None:
    """Where only failures are ticked, blanks may be passes. Left unread, they would make the failure rate 100%."""
    blank = " and ".join(is_empty(cell.text) for cell in ticks)
    zeros = " or ".join(one_of(word(cell.text), FALSE) for cell in ticks)
    ticked = " or ".join(f"coalesce({one_of(word(cell.text), TRUE)}, false)" for cell in ticks)
    no_pass = f"count(*) filter ({passed} or (({zeros}) and not ({ticked}))) = 0"
    query = f"select count_if({blank}) > 0 and count_if({ticked}) > 0 and ({no_pass}) from {table.relation}"
    if context.connection.execute(query).fetchall()[0][0]:
        raise source.error(
            "failures are ticked and no row is marked as a pass, so blank rows could be passes or unread. "
            'Put 0 on each pass, or say which they are: "pass" or "unread".',
            setting='blank_rows = "pass"',
        )


def labels_layout(context: Context, source: Source, table: TextTable) -> Layout:
    schema, options = source.schema, source.options
    fields = [find_field(source, table, schema.column(name)) for name in ("conversation_id", "reviewer", "labelled_at")]
    part = table.find(PART_HEADER)
    verdicts = [
        Field(Column(f"verdict_{i}", "verdict", ""), cell, _verdict_parser(source, cell))
        for i, cell in enumerate(_verdict_cells(source, table))
    ]
    list_cells = configured(source, table, schema.column("modes"))
    list_cells = list_cells or [
        cell for cell in usable(source, table.cells) if _MODE_LIST.fullmatch(plain(cell.header))
    ]
    lists = [
        Field(Column(f"modes_{i}", "names", ""), cell, partial(as_names, known=context.known_modes))
        for i, cell in enumerate(list_cells)
    ]
    present = Field(Column("present", "boolean", ""), table.find(*_PRESENT) if lists else None)
    fields += [*verdicts, *lists, present, Field(PART, part)]

    mode_cells = _mode_columns(context, source, spare_cells(source, table, fields))
    ticks = [Field(Column(f"tick_{i}", "boolean", ""), cell) for i, cell in enumerate(mode_cells)]
    fields += ticks
    said = [each.parse(each.cell.text) for each in verdicts if each.parse and each.cell]
    passed = " or ".join(f"{verdict} = 'pass'" for verdict in said) or "false"
    if options.mode_columns is None and (ticks or not lists):
        unknown = _unknown_ticks(context, source, table, spare_cells(source, table, fields), passed)
        if unknown:
            raise source.error(
                f"{', '.join(map(repr, unknown))} may each be a failure mode, but the modes input has no such name. "
                "List those that are, or give an empty list.",
                row=table.header_row,
                setting=f"mode_columns = {toml(unknown)}",
            )
    is_audit = schema.column("verdict").required
    if not (ticks or (verdicts if is_audit else lists) or part or present.cell):
        raise missing(source, table, schema.column("verdict" if is_audit else "modes"))
    if fields[0].cell:
        _refuse_rounded_ids(context, source, table, fields[0].cell)
    marks = [*mode_cells, *(e.cell for e in verdicts if e.cell and _TRUE_MEANS.get(plain(e.cell.header)) == "fail")]
    if is_audit and marks and not options.blank_rows and not part:
        _refuse_failures_alone(context, source, table, marks, f"coalesce({passed}, false)")

    finish = partial(_labels, source, verdicts, lists, dict(zip(ticks, mode_cells.values(), strict=True)))
    shown = {"verdict": verdicts, "modes": [*lists, *ticks]}
    understood = {name: ", ".join(e.cell.header for e in each if e.cell) for name, each in shown.items() if each}
    return Layout(table, fields, finish, understood=understood)


def _labels(source: Source, verdicts: list[Field], lists: list[Field], ticks: dict[Field, str], rows: str) -> str:
    """SQL with one verdict and one list of modes on each row."""
    written = f"flatten([{', '.join(['[]::varchar[]', *(each.column.name for each in lists)])}])"
    ticked = ", ".join(f"if({tick.column.name}, {as_name(literal(mode))}, null)" for tick, mode in ticks.items())
    named = f"list_filter(written, lambda name: not {one_of('name', _NO_MODE + _ONLY_FAIL)})"
    votes = [f"nullif({each.column.name}, 'unread')" for each in verdicts] or ["null::varchar"]
    reviewers = [literal(each.cell.header) for each in verdicts if each.cell] if len(verdicts) > 1 else ["reviewer"]

    def typed_as(*words: str) -> str:
        return " or ".join(one_of(word(f"{each.column.name}_text"), words) for each in lists) or "false"

    return f"""
        with listed as (
            select *, {written} as written, [{", ".join(votes)}] as votes,
                list_sort(list_distinct(if(present is false, [], {named}) || [{ticked}]::varchar[])) as found
            from ({rows})
        ),
        implied as (
            select *, case
                when len(found) > 0 then 'fail'
                when list_has_any(written, {list(_ONLY_FAIL)}) then 'fail'
                when present is false or list_has_any(written, {list(_NO_MODE)}) or {typed_as("none")} then 'pass'
                when coalesce({", ".join([*(tick.column.name for tick in ticks), "null"])}) is not null then 'pass'
                -- On a sheet whose verdicts are in use, a dash beside a blank verdict says nothing.
                when ({typed_as("n/a", "na", "-", "--", chr(8211), chr(8212))}) and max(list_count(votes)) over () = 0
                    then 'pass'
                when {source.options.blank_rows == "pass"} then 'pass'
                end as otherwise
            from listed
        ),
        each_vote as (
            select *, unnest(votes) as vote, unnest([{", ".join(reviewers)}]) as voter,
                generate_subscripts(votes, 1) as position
            from implied
        )
        select conversation_id, coalesce(vote, otherwise) as verdict,
            -- Modes that reviewers share belong to those who failed the conversation.
            if(vote = 'pass' and list_contains(votes, 'fail'), [], found) as modes,
            voter as reviewer, labelled_at, source_row,
            if(present is null, part, array_to_string(written, ';')) as part
        from each_vote
        where vote is not null or (list_count(votes) = 0 and position = 1)
    """
