"""Finds each declared column among a table's headers, and refuses to choose between two."""

import difflib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from failcost.errors import InputError
from failcost.inputs.cells.verdicts import as_tick
from failcost.inputs.cells.words import as_id, as_text, is_nothing
from failcost.inputs.context import Context
from failcost.inputs.declaration import Column
from failcost.inputs.formats.headers import column_named, is_shown
from failcost.inputs.formats.table import Cell, TextTable, plain
from failcost.inputs.layouts.candidates import (
    CONVERSATION_WORDS,
    NAMES_A_CONVERSATION,
    answer_with,
    candidates,
    fitting_where_filled,
)
from failcost.inputs.layouts.nesting import cells_at, item_keys, with_nested
from failcost.inputs.layouts.renamed import could_be, either_answers, first_filled
from failcost.inputs.layouts.units import refuse_other_units
from failcost.inputs.questions import Answer, ask
from failcost.inputs.schemas import FLAGS
from failcost.inputs.segments import declared, segment_cells
from failcost.inputs.source import Source
from failcost.text.formatting import some_of
from failcost.text.sql import literal

_JUDGING = ("surface", "flagged", "score")


@dataclass(frozen=True)
class Field:
    column: Column
    cell: Cell | None
    parse: Callable[[str], str] | None = None  # in place of its kind's


@dataclass(frozen=True)
class RowRule:
    """A fault in a row of typed fields. `error` is given the row's number and the value of `shown`."""

    wrong_when: str
    shown: str
    error: Callable[[int, str], InputError]


@dataclass(frozen=True)
class Layout:
    table: TextTable
    fields: Sequence[Field]
    finish: Callable[[str], str] = lambda rows: rows  # from typed fields to the input's columns
    rules: Sequence[RowRule] = ()
    understood: dict[str, str] = field(default_factory=dict)  # beyond what the fields show
    review: Callable[[str], None] | None = None  # is given SQL for the finished rows, and may refuse them
    unused: Sequence[str] = ()  # headers that `table` no longer has
    excused: str = "false"  # SQL: a row that is passed over, and not refused, if it is at fault
    has_lists: bool = False  # its finished rows are turns from lists, with the columns that `overlaps` needs


def the_file_has(table: TextTable) -> str:
    names = [header if is_shown(table, header) else "a long text" for header in table.headers]
    return f"The file has: {some_of(names, 40) or 'no header'}."


def _free_cells(source: Source, table: TextTable, column: Column) -> list[Cell]:
    """Those that stand for no other column."""
    cells = usable(source, table.cells)
    return [cell for cell in cells if (column_named(source, cell.header) or column).name == column.name]


def missing(context: Context, source: Source, table: TextTable, column: Column, name: str | None = None) -> InputError:
    answers = candidates(context, table, column, name or column.name, _free_cells(source, table, column))
    advice = f"Which is {column.name}?" if answers else f"Add it, or name it with columns.{column.name}."
    problem = f"{'no row has this path' if name and table.find(name) else 'the column is missing'}."
    problem += f" {the_file_has(table)} {advice}"
    return ask(source, problem, answers, row=table.header_row, column=name or column.name)


def usable(source: Source, cells: Iterable[Cell]) -> list[Cell]:
    options = source.options
    ignored = [*options.ignore_columns, *(header for header, means in options.marks.items() if means == "ignore")]
    return [cell for cell in cells if plain(cell.header) not in set(map(plain, ignored))]


def _is_never_filled(context: Context, table: TextTable, cell: Cell) -> bool:
    return bool(context.value(f"select {table.any_row()} and not {table.any_row(f'{cell.text} is not null')}"))


def configured(context: Context, source: Source, table: TextTable, column: Column) -> list[Cell]:
    cells, names = [], source.options.columns.get(column.name, ())
    # Files from before and after a renaming have only one of the headers.
    if source.options.combine.get(column.name) == "first_filled" and (found := [*filter(None, map(table.find, names))]):
        return found if len(found) == 1 else [first_filled(found)]
    for name in names:
        cell = table.find(name)
        # What is new in a pull may well lack a key that earlier rows had.
        is_doubtful = cell is not None and cell.is_path and not source.options.server
        if cell is None or (is_doubtful and _is_never_filled(context, table, cell)):
            raise missing(context, source, table, column, name)
        cells.append(cell)
    return cells


def only(context: Context, source: Source, table: TextTable, column: Column, cells: Sequence[Cell]) -> Cell | None:
    if len(cells) > 1:
        headers = [cell.header for cell in cells]
        problem = f"{' and '.join(map(repr, headers))} could each be {column.name}."
        if len(set(headers)) < len(headers):
            raise source.error(f"{problem} Rename one.", row=table.header_row)
        answers = [answer_with(context, table, column, cell) for cell in cells]
        answers += either_answers(context, source, table, column, cells[0], cells[1:])
        raise ask(source, f"{problem} Which is it?", answers, row=table.header_row)
    return cells[0] if cells else None


def _holds_words(context: Context, table: TextTable, cell: Cell) -> bool:
    """A column headed `conversation` holds the conversation itself as often as its id."""
    is_words = f"regexp_matches(trim({cell.text}), '^\\[|^\\{{\\s*[\"'']|\\S\\s+\\S+\\s+\\S')"
    return bool(context.value(f"select bool_or({is_words}) from (from {table.relation} limit 1000)"))


def _closer_ids(context: Context, source: Source, table: TextTable, found: Cell) -> list[Cell]:
    """Beside a key such as `metadata.session_id`, a bare `id` may be that of a request."""
    if CONVERSATION_WORDS.search(found.header):
        return []
    paths = item_keys(context, table, usable(source, table.cells))
    cells = cells_at(table, [path for path in paths if NAMES_A_CONVERSATION.search(path)])
    return fitting_where_filled(context, table, source.schema.columns[0], cells)


def find_cell(context: Context, source: Source, table: TextTable, column: Column) -> Cell | None:
    """The cell that the settings name, or that has the column's name or an alias. Several named cells are joined."""
    cells, is_id = configured(context, source, table, column), column.kind == "id"
    if len(cells) > 1:
        parts = [(as_id if is_id else as_text)(cell.text) for cell in cells]
        joined = f" || {literal(source.options.id_separator if is_id else ' ')} || ".join(parts)
        # A missing part must show as a fault, and not as a blank row.
        partly = f"if(coalesce({', '.join(cell.text for cell in cells)}) is null, null, '#missing!')"
        return Cell(" + ".join(cell.header for cell in cells), f"coalesce({joined}, {partly})")
    if source.options.columns.get(column.name) == ():
        return None
    taken = {plain(header) for headers in source.options.columns.values() for header in headers}
    for names in ((column.name,), column.aliases, column.last_resorts):
        cells = cells or [cell for cell in usable(source, table.named(*names)) if plain(cell.header) not in taken]
    if is_id:
        cells = [
            cell for cell in cells if plain(cell.header) != "conversation" or not _holds_words(context, table, cell)
        ]
        if column.name == "conversation_id" and cells and column.name not in source.options.columns:
            cells += _closer_ids(context, source, table, cells[0])
    return only(context, source, table, column, cells)


def _may_be_one_of_several_judges(context: Context, source: Source, table: TextTable, column: Column) -> bool:
    """Beside a lone score or flag, another column may be a surface of its own, which the flags' layout asks."""
    if source.schema is not FLAGS or column.name in source.options.columns:
        return False
    found = [name for name in _JUDGING if find_cell(context, source, table, FLAGS.column(name))]
    return found == [column.name]


def other_names(context: Context, source: Source, table: TextTable, column: Column, cell: Cell) -> list[Answer]:
    """An answer for each column that could be this one under another name, and fills some of its blanks."""
    free = [other for other in _free_cells(source, table, column) if other != cell and is_shown(table, other.header)]
    if column.filled:  # a row is at fault, so there is time to look everywhere
        blank = table.without(f"not {is_nothing(cell.text)}")
        free = with_nested(context, blank, free)
        likely = free if column.kind == "name" else fitting_where_filled(context, blank, column, free)
    else:
        explained = table.named(*source.options.marks, *source.options.cutoffs)
        free = [other for other in spare_cells(source, table, ()) if other in free and other not in explained]
        likely = [other for other in free if source.schema.role == "log" and could_be(table, column, other)]
        if likely and _may_be_one_of_several_judges(context, source, table, column):
            likely = []
    named = [other for other in free if column_named(source, other.header)]
    return either_answers(context, source, table, column, cell, list(dict.fromkeys(named + likely)))


def find_field(context: Context, source: Source, table: TextTable, column: Column) -> Field:
    cell, options = find_cell(context, source, table, column), source.options
    if cell is None and column.required:
        raise missing(context, source, table, column)
    if (
        cell
        and not (column.filled or options.format)
        and (answers := other_names(context, source, table, column, cell))
    ):
        others = [*options.ignore_columns, *(answer.settings["columns"][column.name][-1] for answer in answers)]
        alone = Answer(f"It is {cell.header!r} alone", "its blanks stay blank", ignore_columns=others)
        question = f"another column is filled where this one is blank. Is that {column.name} too?"
        raise ask(source, question, [*answers, alone], column=cell.header)
    has_own_words = cell and column.kind == "boolean" and options.mark_words
    return Field(column, cell, partial(as_tick, own_words=options.mark_words) if has_own_words else None)


def spare_cells(source: Source, table: TextTable, fields: Iterable[Field]) -> list[Cell]:
    """Cells that no field, filter or setting speaks for."""
    options = source.options
    named = [*(h for headers in options.columns.values() for h in headers), *options.keep, *options.drop]
    used = set(map(plain, [*named, *(each.cell.header for each in fields if each.cell)]))
    return [cell for cell in usable(source, table.cells) if plain(cell.header) not in used]


def _refuse_misspellings(context: Context, source: Source, table: TextTable, fields: Sequence[Field]) -> None:
    spare = {plain(cell.header): cell for cell in spare_cells(source, table, fields)}
    absent = [each.column for each in fields if not each.cell and each.column.name not in source.options.columns]
    for column in (column for column in absent if column.landed):
        for cell in map(spare.__getitem__, difflib.get_close_matches(plain(column.name), spare, 1, 0.87)):
            other = Answer("It is something else", f"no {column.name} is read", columns={column.name: []})
            answers = [answer_with(context, table, column, cell), other]
            raise ask(
                source, f"this looks like {column.name}. Is it?", answers, row=table.header_row, column=cell.header
            )


def plain_layout(context: Context, source: Source, table: TextTable) -> Layout:
    columns = [column for column in source.schema.columns if column.name != "user_id" or context.links_users]
    fields = [find_field(context, source, table, column) for column in columns]
    cells = segment_cells(context, source, table)
    fields += [Field(each, cells[each.name]) for each in declared(source).values() if each.name in cells]
    _refuse_misspellings(context, source, table, fields)
    needed = source.schema.needs_one_of
    if needed and not any(each.cell for each in fields if each.column.name in needed):
        raise missing(context, source, table, source.schema.column(needed[0]), " or ".join(needed))
    if amounts := [each.cell for each in fields if each.cell and each.column.kind == "amount"]:
        refuse_other_units(context, source, table, amounts, spare_cells(source, table, fields))
    return Layout(table, fields)
