"""Label sheets as people keep them: a list of modes, a column or a row for each, and many spellings of a verdict."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from failcost.inputs.cells.verdicts import NO_MODE, as_mark, as_verdict
from failcost.inputs.cells.words import FALSE, TRUE, as_boolean, as_name, as_names, is_empty, one_of, word
from failcost.inputs.context import Context
from failcost.inputs.declaration import Column
from failcost.inputs.formats.table import Cell, TextTable, plain
from failcost.inputs.layouts import marks, unread
from failcost.inputs.layouts.columns import Field, Layout, RowRule, configured, find_field, missing, spare_cells, usable
from failcost.inputs.layouts.marks import TRUE_MEANS
from failcost.inputs.layouts.overruling import ask_about_second_verdicts, is_overruled
from failcost.inputs.layouts.progress import ask_about_progress
from failcost.inputs.layouts.values import filled, is_good_news, values_in
from failcost.inputs.questions import Answer, ask
from failcost.inputs.source import Source
from failcost.text.sql import literal

# Rows that each judge one part of a conversation, such as one mode or one turn, and are rolled up later.
PART = Column("part", "text", "")
PART_HEADER = "failcost part"

_WORKSHEET = ("conversation_id", "verdict", "modes", "mode_2", "mode_3", "notes")
_MODE_LIST = re.compile(r"(failure)?modes?\d*")
_VERDICT_LIKE = re.compile(r"(?!.*(note|reason|comment|expl|date|time|conf)).*verdict.*")
_ONLY_FAIL = ("fail", "failed", "bad")
_PRESENT = ("present", "applies", "observed")


def is_worksheet(table: TextTable) -> bool:
    return all(table.named(header) for header in _WORKSHEET)


def _rivals(context: Context, source: Source, table: TextTable, cells: list[Cell]) -> list[Cell]:
    """A name as loose as `label` is no better a claim than another column's passes and fails, or yeses and noes."""
    if source.options.mode_columns is not None:
        return []
    taken = [*cells, *_list_cells(context, source, table)]
    spare = [cell for cell in spare_cells(source, table, ()) if cell not in taken]
    modes = [each.cell for each in _mode_columns(context, source, spare)]
    seen = values_in(context, table, [cell for cell in spare if cell not in modes])
    return [cell for cell, values in seen.items() if marks.could_be_verdict(cell, values)]


def _verdict_cells(context: Context, source: Source, table: TextTable) -> list[Cell]:
    """Several only where the settings list one for each reviewer, or one that overrules another."""
    column = source.schema.column("verdict")
    if is_overruled(source) and (cells := [*filter(None, map(table.find, source.options.columns.get("verdict", ())))]):
        return cells
    if cells := configured(context, source, table, column):
        return cells
    alike = [cell for cell in table.cells if _VERDICT_LIKE.fullmatch(plain(cell.header))]
    cells = usable(source, dict.fromkeys([*table.named(column.name, *column.aliases), *alike]))
    if not cells and (cells := usable(source, table.named(*column.last_resorts))):
        cells += _rivals(context, source, table, cells)
    if len(cells) > 1:
        headers = [cell.header for cell in cells]
        problem = f"{' and '.join(map(repr, headers))} could each be verdict."
        if len(set(headers)) < len(headers):
            raise source.error(f"{problem} Rename one.", row=table.header_row)
        each = Answer("Each is one reviewer's", "each has one vote", columns={"verdict": headers})
        answers = [*marks.verdict_answers(values_in(context, table, cells)), each]
        raise ask(source, f"{problem} Which is it?", answers, row=table.header_row)
    return cells


def names_labels(source: Source, table: TextTable) -> bool:
    """Whether it has a column of verdicts or of modes."""
    columns = [source.schema.column(name) for name in ("verdict", "modes")]
    names = (source.options.columns.get(c.name) or (c.name, *c.aliases, *c.last_resorts) for c in columns)
    return any(table.find(*each) for each in names)


def _own_verdicts(source: Source, cell: Cell) -> dict[str, str]:
    def either(true_means: str) -> dict[str, str]:
        return dict.fromkeys(TRUE, true_means) | dict.fromkeys(FALSE, "pass" if true_means == "fail" else "fail")

    own: dict[str, str] = {said.lower(): meaning for said, meaning in source.options.verdicts.items()}
    by_header = either(TRUE_MEANS[plain(cell.header)]) if plain(cell.header) in TRUE_MEANS else {}
    return by_header | own


def _has_ticks(source: Source, verdict: Field) -> bool:
    is_named_so = bool(verdict.cell and plain(verdict.cell.header) in TRUE_MEANS)
    return is_named_so or any(said.lower() in TRUE for said in source.options.verdicts)


def _ticks_only_passes(context: Context, source: Source, table: TextTable, cell: Cell) -> bool:
    own = {said.lower(): means for said, means in source.options.verdicts.items()}
    said = filled(values_in(context, table, [cell])[cell])
    return bool(said) and all(w in TRUE and own.get(w, TRUE_MEANS.get(plain(cell.header))) == "pass" for w in said)


def _no_sentence_as_mode(context: Context, source: Source, field: Field) -> RowRule:
    """A mode's name is published, and a sentence may quote a customer. Words joined by _ or - are no sentence."""
    name, header = field.column.name, field.cell.header if field.cell else None
    is_long = "(len(string_split(mode, '_')) >= 6 or length(mode) > 100)"
    is_joined = f"length(mode) <= 100 and contains(replace(lower({name}_text), '-', '_'), mode)"
    is_sentence = f"{is_long} and not ({is_joined}) and not {one_of('mode', context.known_modes)}"
    problem = (
        "expected a mode's name, but found a sentence, which would be stored and published. Move it to a column of "
        "notes. If it is a mode's name, list it in the modes input."
    )
    return RowRule(
        f"len(list_filter({name}, lambda mode: {is_sentence})) > 0",
        "''",
        lambda row, _: source.error(problem, row=row, column=header),
    )


def _mode_name(header: str) -> str:
    return re.sub(r"(?i)^(failure[ _])?mode\s*[:.]\s*", "", header)


def _mode_columns(context: Context, source: Source, spare: list[Cell]) -> dict[Field, str]:
    """Each column that stands for one mode, and the mode's name."""
    options, found = source.options, {}
    known = {plain(mode): mode for mode in context.known_modes}
    meanings = {plain(header): "failure" for header in options.mode_columns or () if not is_good_news(header)}
    meanings |= {plain(header): means for header, means in options.marks.items()}
    for i, cell in enumerate(spare):
        name, means = _mode_name(cell.header), meanings.get(plain(cell.header))
        if means or plain(name) in known or name != cell.header:
            name = f"not {name}" if means == "success" else name
            parse = partial(as_mark, own_words=options.mark_words, is_good_news=means == "success")
            found[Field(Column(f"tick_{i}", "boolean", ""), cell, parse)] = known.get(plain(name), name)
    return found


def _refuse_rounded_ids(context: Context, source: Source, table: TextTable, cell: Cell) -> None:
    """A spreadsheet keeps 15 digits, and may write the rest as zeros."""
    long_ids = f"(select source_row, {cell.text} as id from {table.relation} where regexp_full_match(id, '\\d{{18,}}'))"
    rounded = "count(distinct id) > 1 and bool_and(regexp_full_match(id, '\\d{15}0+'))"
    query = f"select min(source_row), min_by(id, source_row) from {long_ids} having {rounded}"
    for row, example in context.connection.execute(query).fetchall():
        problem = f"a spreadsheet has rounded {example} and the other ids to 15 digits."
        raise source.error(f"{problem} Format the column as text and paste the ids again.", row=row, column=cell.header)


def _list_cells(context: Context, source: Source, table: TextTable) -> list[Cell]:
    named = configured(context, source, table, source.schema.column("modes"))
    return named or [cell for cell in usable(source, table.cells) if _MODE_LIST.fullmatch(plain(cell.header))]


def _read(field: Field) -> str:
    assert field.cell and field.parse
    return f"({field.parse(field.cell.text)})"


def _no_modes(context: Context, source: Source) -> tuple[list[str], list[str]]:
    """The words among the modes that mean a pass, and all that are no mode."""
    own = unread.own_words(context, source)
    passes = [*NO_MODE, *(said for said, means in own.items() if means == "pass")]
    return passes, [*passes, *_ONLY_FAIL, *(said for said, means in own.items() if means == "unread")]


def _ask_what_counts(
    context: Context,
    source: Source,
    table: TextTable,
    fields: Sequence[Field],
    verdicts: list[Field],
    lists: list[Field],
    ticks: list[Field],
    may_lack_passes: bool,
) -> None:
    """Whether the columns that are not read say that some rows are unread, or give them another verdict."""
    spare, cells = spare_cells(source, table, fields), {each.column.name: each.cell for each in fields if each.cell}
    votes = {each.cell.header: f"nullif({_read(each)}, 'unread')" for each in verdicts if each.cell}
    is_mode = f"lambda name: not {one_of('name', set(_no_modes(context, source)[1]) - set(_ONLY_FAIL))}"
    modes = [*(f"len(list_filter({_read(each)}, {is_mode})) > 0" for each in lists), *map(_read, ticks)]
    is_present = f"{as_boolean(cells['present'].text)} is not false" if "present" in cells else "true"
    has_mode = f"coalesce(({' or '.join(modes) or 'false'}) and {is_present}, false)"
    said = [*(f"not {is_empty(e.cell.text)}" for e in lists if e.cell), *(f"{_read(e)} is not null" for e in ticks)]
    blank = {"pass": "false", "fail": "true"}.get(source.options.blank_rows or "", "null")
    by_modes = f"case when {has_mode} then true when {' or '.join(said) or 'false'} then false else {blank} end"

    def fails(by: Sequence[str]) -> str:
        """NULL on a blank row."""
        any_fail = f"list_contains([{', '.join(by)}]::varchar[], 'fail')"
        verdict = f"coalesce({', '.join([*by, 'null::varchar'])})"
        return (
            f"case {verdict} when 'fail' then true when 'pass' then {has_mode} and not {any_fail} else {by_modes} end"
        )

    boxes = [each.cell for each in (*ticks, *(v for v in verdicts if _has_ticks(source, v))) if each.cell]
    # Nothing is prefilled in a tool's export or in a drawn worksheet.
    if boxes or not (source.options.format or is_worksheet(table)):
        one_vote = [f"least({', '.join(votes.values())})"] if votes and not is_overruled(source) else [*votes.values()]
        is_ticked = " or ".join(f"{as_boolean(cell.text)} is true" for cell in boxes)
        is_a_no = " or ".join(f"{as_boolean(cell.text)} is false" for cell in boxes)
        is_typed = " or ".join([*(f"{_read(e)} = 'fail'" for e in verdicts if e.cell not in boxes), "false"])
        is_unticked = f"({is_a_no} or {blank}) and not ({is_ticked}) and ({is_typed}) is not true" if boxes else "false"
        failure = f"if({is_unticked}, 'unticked', 'fail')"
        state = f"case {fails(one_vote)} when true then {failure} when false then 'pass' else 'blank' end"
        signatures = [cells[name] for name in ("reviewer", "labelled_at") if name in cells]
        ask_about_progress(
            context, source, table, spare, signatures, state, has_boxes=bool(boxes), may_lack_passes=may_lack_passes
        )
    if votes and not source.options.format:
        ask_about_second_verdicts(
            context, source, table, spare, votes, _own_verdicts(source, cells["verdict_0"]), fails
        )


def labels_layout(context: Context, source: Source, table: TextTable) -> Layout:
    context = replace(context, counted={})  # several questions look at the same columns
    schema, options, part = source.schema, source.options, table.find(PART_HEADER)
    fields = [
        find_field(context, source, table, schema.column(n)) for n in ("conversation_id", "reviewer", "labelled_at")
    ]
    verdicts = [
        Field(Column(f"verdict_{i}", "verdict", ""), cell, partial(as_verdict, own_words=_own_verdicts(source, cell)))
        for i, cell in enumerate(_verdict_cells(context, source, table))
    ]
    lists = [
        Field(Column(f"modes_{i}", "names", ""), cell, partial(as_names, known=context.known_modes))
        for i, cell in enumerate(_list_cells(context, source, table))
    ]
    present = Field(Column("present", "boolean", ""), table.find(*_PRESENT) if lists else None)
    fields += [*verdicts, *lists, present, Field(PART, part)]
    ticks = _mode_columns(context, source, spare_cells(source, table, fields))
    fields += ticks
    spare = spare_cells(source, table, fields)

    is_audit = schema.column("verdict").required
    # A verdict column that says "fail" could as well say "pass". A column of ticks has only blanks to say it with.
    only_ticks = ticks or any(_has_ticks(source, each) for each in verdicts)
    may_lack_passes = is_audit and not (options.blank_rows or part) and bool(only_ticks or not verdicts)

    if verdicts or lists or ticks:
        _ask_what_counts(context, source, table, fields, verdicts, lists, list(ticks), may_lack_passes)
    if "modes" not in options.columns and not part:
        unread.ask_about_more_modes(context, source, table, spare, [each.cell for each in lists if each.cell])
    if not verdicts and "verdict" not in options.columns:
        marks.ask_for_verdict(context, source, table, spare, bool(lists or ticks or part))
    marks.ask_about_words(context, source, table, [*verdicts, *ticks])
    if ticks or options.mode_columns or not (lists and verdicts):
        said = [f"{each.parse(each.cell.text)} = 'pass'" for each in verdicts if each.parse and each.cell]
        passed = f"coalesce({' or '.join(said) or 'false'}, false)"
        marks.ask_about_marks(context, source, table, spare, passed)
        marks.ask_which_way(context, source, table, {e.cell: name for e, name in ticks.items() if e.cell}, passed)
    if not (ticks or lists or part or (is_audit and verdicts)):
        raise missing(context, source, table, schema.column("verdict" if is_audit else "modes"))
    if fields[0].cell:
        _refuse_rounded_ids(context, source, table, fields[0].cell)

    finish = partial(_labels, context, source, verdicts, lists, ticks)
    shown = {"verdict": verdicts, "modes": [*lists, *ticks]}
    understood = {name: ", ".join(e.cell.header for e in each if e.cell) for name, each in shown.items() if each}

    def review(labels: str) -> None:
        if lists:
            unread.ask_about_names(context, source, labels)
        if may_lack_passes:
            lone = verdicts[0].cell if len(verdicts) == 1 else None
            ticks_passes = bool(lone and _ticks_only_passes(context, source, table, lone))
            marks.ask_about_blanks(context, source, labels, ticks_passes)

    rules = [_no_sentence_as_mode(context, source, each) for each in lists]
    return Layout(table, fields, finish, rules, understood, review)


def _labels(
    context: Context, source: Source, verdicts: list[Field], lists: list[Field], ticks: dict[Field, str], rows: str
) -> str:
    """SQL with one verdict and one list of modes on each row."""
    written = f"flatten([{', '.join(['[]::varchar[]', *(each.column.name for each in lists)])}])"
    ticked = ", ".join(f"if({tick.column.name}, {as_name(literal(mode))}, null)" for tick, mode in ticks.items())
    passes, no_modes = _no_modes(context, source)
    named = f"list_filter(written, lambda name: not {one_of('name', no_modes)})"
    votes = [f"nullif({each.column.name}, 'unread')" for each in verdicts] or ["null::varchar"]
    counted = [f"coalesce({', '.join(votes)})"] if is_overruled(source) else votes
    reviewers = [literal(each.cell.header) for each in verdicts if each.cell] if len(counted) > 1 else ["reviewer"]

    def typed_as(*words: str) -> str:
        return " or ".join(one_of(word(f"{each.column.name}_text"), words) for each in lists) or "false"

    return f"""
        with listed as (
            select *, {written} as written, [{", ".join(counted)}] as votes,
                list_contains([{", ".join(votes)}], 'fail') as has_fail,
                list_sort(list_distinct(if(present is false, [], {named}) || [{ticked}]::varchar[])) as found
            from ({rows})
        ),
        implied as (
            select *, case
                when len(found) > 0 then 'fail'
                when list_has_any(written, {list(_ONLY_FAIL)}) then 'fail'
                when present is false or list_has_any(written, {passes}) or {typed_as("none")} then 'pass'
                when coalesce({", ".join([*(tick.column.name for tick in ticks), "null"])}) is not null then 'pass'
                -- On a sheet whose verdicts are in use, a dash beside a blank verdict says nothing.
                when ({typed_as("n/a", "na", "-", "--", chr(8211), chr(8212))}) and max(list_count(votes)) over () = 0
                    then 'pass'
                when coalesce(len(written), 0) = 0 then nullif('{source.options.blank_rows or "unread"}', 'unread')
                end as otherwise
            from listed
        ),
        each_vote as (
            select *, unnest(votes) as vote, unnest([{", ".join(reviewers)}]) as voter,
                generate_subscripts(votes, 1) as position
            from implied
        )
        select conversation_id, coalesce(vote, otherwise) as verdict,
            -- A row's modes belong to those who failed the conversation, and are overruled with them.
            if(vote = 'pass' and has_fail, [], found) as modes,
            vote, voter as reviewer, labelled_at, source_row,
            if(present is null, part, array_to_string(written, ';')) as part
        from each_vote
        where vote is not null or (list_count(votes) = 0 and position = 1)
    """
