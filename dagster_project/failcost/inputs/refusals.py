"""Why a cell cannot be read, and the question to ask where it could be read in several ways."""

import re

from failcost.errors import InputError
from failcost.inputs.cells import numbers, times
from failcost.inputs.cells.verdicts import verdict_word
from failcost.inputs.cells.words import NOT_AN_ID, ROUNDED_ID, as_boolean, is_nothing
from failcost.inputs.context import Context
from failcost.inputs.filters import kept_rows
from failcost.inputs.formats.table import TextTable, plain
from failcost.inputs.kinds import Conventions, expected
from failcost.inputs.layouts.columns import Field, other_names
from failcost.inputs.questions import Answer, ask
from failcost.inputs.source import Source, toml
from failcost.text.sql import literal

_TRUE_ROWS = {"flags": "flagged", "handoffs": "count"}
_LONGEST_WORD = 30


def _date_orders(context: Context, cell: str) -> list[Answer]:
    answers = []
    for order in ("day_first", "month_first"):
        if day := context.value(f"select {times.as_date(literal(cell), 'UTC', order)}"):
            answers.append(Answer(order.replace("_", " ").capitalize(), f"{day.day} {day:%B %Y}", date_order=order))
    return answers


def _decimal_marks(figure: str) -> list[Answer]:
    values = numbers.readings(figure)
    answers = [Answer(f"{mark!r} is the decimal mark", f"{value:g}", decimal=mark) for mark, value in values.items()]
    return answers if len(set(values.values())) > 1 else []


def _leave_out(context: Context, table: TextTable, field: Field) -> list[Answer]:
    """Not offered where it would leave nothing."""
    assert field.cell is not None
    blank, rows = context.rows(f"select count_if({is_nothing(field.cell.text)}), count(*) from {table.relation}")[0]
    answer = Answer("Leave such rows out", f"{rows - blank:,} of {rows:,} rows stay", drop={field.cell.header: ""})
    return [answer] if blank < rows and table.find(field.cell.header) else []


def _meanings(context: Context, source: Source, table: TextTable, field: Field, said: str) -> list[Answer]:
    """Of a word such as `unsure` in a column of true and false."""
    assert field.cell is not None
    header, text, options = field.cell.header, field.cell.text, source.options
    word = context.value(f"select {verdict_word(literal(said))}")
    counts = (
        f"count_if({(field.parse or as_boolean)(text)}), count_if({verdict_word(text)} = {literal(word)}), count(*)"
    )
    true, unsure, rows = (count or 0 for count in context.rows(f"select {counts} from {table.relation}")[0])
    is_good_news = any(plain(own) == plain(header) and means == "success" for own, means in options.marks.items())

    def result(part: int, whole: int) -> str:
        return f"{part:,} of {whole:,} {_TRUE_ROWS[source.schema.name]}"

    answers = [
        Answer(f"The same as {yes}", result(true + unsure * (tick != is_good_news), rows), mark_words={word: tick})
        for yes, tick in (("yes", True), ("no", False))
    ]
    if table.find(header) and not options.format and "*" not in said:  # in a filter, * is any text
        dropped = {header: [*options.drop.get(header, ()), said]}
        answers.append(Answer("Not judged, so leave such rows out", result(true, rows - unsure), drop=dropped))
    return answers


def cell_error(
    context: Context, source: Source, table: TextTable, field: Field, how: Conventions, row: int, cell: str | None
) -> InputError:
    column, header, cell = field.column, field.cell.header if field.cell else "", (cell or "").strip()
    problem = f"expected {expected(column)}, but {f'found {cell[:60]!r}' if cell else 'the cell is blank'}."
    table = kept_rows(table)
    figure, answers = re.sub(r"[^\d.,]", "", cell), []
    if column.kind == "id" and re.fullmatch(ROUNDED_ID, cell):
        problem = f"a spreadsheet has rounded this id to {cell}. Format the column as text and paste the ids again."
    elif column.kind == "id" and re.fullmatch(NOT_AN_ID, cell):
        problem = f"expected an id, but found a list or a text. Name the ids' column with columns.{column.name}."
    elif not cell:
        # The headers of an export's own making cannot be named in a setting.
        answers = [] if source.options.format else _leave_out(context, table, field)
        problem += " Fill it, or leave such rows out." if answers else " Fill it."
        if field.cell and not source.options.format:
            renamed = other_names(context, source, table, column, field.cell)
            problem += " Or has the column another name on some rows?" * bool(renamed)
            answers = renamed + answers
    elif column.kind == "boolean" and source.schema.name in _TRUE_ROWS:
        if len(cell) <= _LONGEST_WORD and not cell.startswith("#"):  # #REF! is a spreadsheet's error
            problem, answers = f"{problem} What does it mean?", _meanings(context, source, table, field, cell)
    elif column.kind in ("time", "date") and re.match(times.UNORDERED, cell) and not how.date_order:
        answers = _date_orders(context, cell)
        problem = f"{cell[:40]} could have its day or its month first. Which is it?" if answers else problem
    elif column.kind == "amount" and figure and (code := numbers.other_currency(cell, how.currency)):
        problem = f"{cell[:40]} is not in the workspace's currency, {how.currency}. Convert it, or set that."
        setting = f"# Above any section:\ncurrency = {toml(code)}"
        return InputError(source.name, problem, row=row, column=header, setting=setting)
    elif column.kind == "amount" and not how.decimal and (answers := _decimal_marks(figure)):
        problem = f"{cell[:40]} could have a decimal mark or a thousands mark. Which is it?"
    elif column.kind == "fraction" and "%" in header and "%" not in cell:
        problem = f"under this header {cell[:40]} could be a fraction or a percentage. Write it with a % sign."
    return ask(source, problem, answers, row=row, column=header)
