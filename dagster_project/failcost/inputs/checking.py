"""Types a table's cells and checks them in the same pass. Only a fault is looked at twice."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from failcost.errors import InputError
from failcost.inputs.cells import numbers, times
from failcost.inputs.cells.words import is_empty, is_nothing
from failcost.inputs.context import Context
from failcost.inputs.formats.table import FAULT, NO_CELL
from failcost.inputs.kinds import KINDS, Conventions, in_range, typed_value
from failcost.inputs.layouts.columns import Field, Layout, RowRule
from failcost.inputs.refusals import cell_error
from failcost.inputs.segments import LONGEST_VALUE_BYTES, no_segment
from failcost.inputs.source import Source
from failcost.workspace.warehouse import Connection

_LABELS = ("intent", "surface", "reviewer")  # free text that is stored
LONGEST_LABEL_BYTES = 64


def _typed(layout: Layout, conventions: Conventions) -> str:
    """SQL with each field's value, and its cell as NAME_text."""
    cells, values = ["source_row"], []
    for each in layout.fields:
        column, cell, text = each.column, each.cell, f"{each.column.name}_text"
        kind = KINDS[column.kind]
        if cell and cell.typed and not each.parse and (value := typed_value(text, cell.typed[1], column, conventions)):
            cells.append(f"{cell.typed[0]} as {text}")
        else:
            cells.append(f"{cell.text if cell else NO_CELL} as {text}")
            parse = each.parse or (lambda text: kind.parse(text, column, conventions))  # noqa: B023
            value = parse(text) if cell or each.parse else f"null::{kind.sql_type}"
            if cell and column.kind == "fraction" and "%" in cell.header:
                value = f"if(contains({text}, '%'), {value}, null)"
        values.append(f"{value} as {column.name}")
    return f"(select *, {', '.join(values)} from (select {', '.join(cells)} from {layout.table.relation}))"


def _text(field: Field) -> str:
    return f"cast({field.column.name}_text as varchar)"


def _is_passed_over(layout: Layout) -> str:
    is_blank = " and ".join(is_empty(_text(each)) for each in layout.fields if each.cell) or "true"
    return f"{is_blank} or {layout.excused}"


def _no_sentence(source: Source, field: Field, header: str) -> RowRule:
    text, name = _text(field), field.column.name
    problem = (
        f"expected a short name, but found a long sentence, which would be stored as the {name}. "
        f"Shorten it, name another column with columns.{name}, or list this one in ignore_columns."
    )
    is_sentence = rf"if(strlen({text}) > {LONGEST_LABEL_BYTES}, regexp_matches({text}, '(\S+\s+){{7}}\S'), false)"
    return RowRule(is_sentence, "''", lambda row, _: source.error(problem, row=row, column=header))


def _no_free_text(source: Source, field: Field, header: str) -> RowRule:
    text = _text(field)
    is_long = f"strlen({text}) > {LONGEST_VALUE_BYTES} or {text} like '%{'_ %' * 7}_'"
    return RowRule(is_long, "''", lambda row, _: no_segment(source, header, "a sentence or a long text", row))


def _rules(context: Context, source: Source, layout: Layout, conventions: Conventions) -> list[RowRule]:
    rules = []
    for each in layout.fields:
        column = each.column
        if each.cell and column.name in _LABELS and source.schema.role != "table":
            rules.append(_no_sentence(source, each, each.cell.header))
        if each.cell and column.kind == "segment":
            rules.append(_no_free_text(source, each, each.cell.header))
        if not each.cell or (column.kind in ("text", "category", "names", "score", "segment") and not column.filled):
            continue
        blank = (
            ""
            if column.filled
            else f"when {column.name}_text is null then false when {is_nothing(_text(each))} then false"
        )
        wrong = f"case when {in_range(column)} then false {blank} else true end"
        rules.append(RowRule(wrong, _text(each), partial(cell_error, context, source, layout.table, each, conventions)))
    return [*rules, *layout.rules]


def checked(context: Context, source: Source, layout: Layout, conventions: Conventions) -> str:
    """SQL for the typed rows, less blank ones. It raises FAULT at a row that breaks a rule."""
    faults = " ".join(
        f"when {rule.wrong_when} then if({_is_passed_over(layout)}, false, error('{FAULT}'))"
        for rule in _rules(context, source, layout, conventions)
    )
    return f"from {_typed(layout, conventions)} where case {faults} else true end"


def first_fault(context: Context, source: Source, layout: Layout, conventions: Conventions) -> InputError | None:
    rules = _rules(context, source, layout, conventions)
    which = " ".join(
        f"when {rule.wrong_when} then {{'rule': {i}, 'shown': {rule.shown}}}" for i, rule in enumerate(rules)
    )
    query = (
        f"select source_row, case {which} end as fault from {_typed(layout, conventions)} "
        f"where if(fault is null, false, not ({_is_passed_over(layout)})) limit 1"
    )
    faults = context.rows(query)
    return next((rules[fault["rule"]].error(row, fault["shown"]) for row, fault in faults), None)


def _proven(connection: Connection, layout: Layout, kinds: Sequence[str], proofs: dict[str, str]) -> str | None:
    """The one convention that some cell proves and none contradicts."""
    cells = [each.cell.text for each in layout.fields if each.cell and each.column.kind in kinds]
    if not cells:
        return None
    tests = ", ".join(f"bool_or({proof})" for proof in proofs.values())
    query = f"select {tests} from (select unnest([{', '.join(cells)}]) as cell from {layout.table.relation})"
    proven = [name for name, shown in zip(proofs, connection.execute(query).fetchall()[0], strict=True) if shown]
    return proven[0] if len(proven) == 1 else None


def with_proven_conventions(connection: Connection, layout: Layout, conventions: Conventions) -> Conventions:
    """The conventions that the table's other cells prove: 13/04/2026 settles 03/04/2026, and 6,50 settles 1.234."""
    orders = {
        order: f"try_cast(regexp_extract(cell, '{times.UNORDERED}', {group}) as int) > 12"
        for order, group in (("day_first", 1), ("month_first", 2))
    }
    figure = numbers.digits("cell", conventions.currency)
    marks = {
        mark: f"failcost_amount({figure}, '') is not null "
        f"and regexp_matches({figure}, '[{mark}][^.,]*$') and {figure} not like '%{mark}%{mark}%'"
        for mark in ".,"
    }
    # A workbook's numbers are typed, so they prove nothing about its text.
    amounts = () if layout.table.sheet else ("amount", "fraction")
    return replace(
        conventions,
        date_order=conventions.date_order or _proven(connection, layout, ("time", "date"), orders),
        decimal=conventions.decimal or _proven(connection, layout, amounts, marks),
    )
