"""Types a table's cells and checks them in the same pass. Only a fault is looked at twice."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from failcost.errors import InputError
from failcost.inputs.cells import numbers, times
from failcost.inputs.cells.words import FALSE, ROUNDED_ID, TRUE, is_empty, is_nothing
from failcost.inputs.formats.table import NO_CELL
from failcost.inputs.kinds import KINDS, Conventions, expected, in_range, typed_value
from failcost.inputs.layouts.columns import Field, Layout, RowRule
from failcost.inputs.source import Source, toml, toml_key
from failcost.workspace.warehouse import Connection

FAULT = "failcost: a row is at fault"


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


def _is_blank_row(layout: Layout) -> str:
    return " and ".join(is_empty(_text(each)) for each in layout.fields if each.cell) or "true"


def _cell_error(source: Source, field: Field, conventions: Conventions, row: int, cell: str) -> InputError:
    column, header, cell = field.column, field.cell.header if field.cell else "", (cell or "").strip()
    found = f"found {cell[:60]!r}" if cell else "the cell is blank"
    problem, setting = f"expected {expected(column)}, but {found}.", None
    figure = re.sub(r"[^\d.,]", "", cell)
    if column.kind == "id" and re.fullmatch(ROUNDED_ID, cell):
        problem = f"a spreadsheet has rounded this id to {cell}. Format the column as text and paste the ids again."
    elif not cell:
        problem, setting = f"{problem} Fill it, or leave such rows out.", f'drop.{toml_key(header)} = ""'
    elif column.kind in ("time", "date") and re.match(times.UNORDERED, cell) and not conventions.date_order:
        problem = f'{cell[:40]} could have its day or its month first. Say which: "day_first" or "month_first".'
        setting = 'date_order = "day_first"'
    elif column.kind == "amount" and figure and (code := numbers.other_currency(cell, conventions.currency)):
        problem = f"{cell[:40]} is not in the workspace's currency, {conventions.currency}. Convert it, or set that."
        return InputError(
            source.name, problem, row=row, column=header, setting=f"# Above any section:\ncurrency = {toml(code)}"
        )
    elif column.kind == "amount" and re.fullmatch(numbers.AMBIGUOUS, figure) and not conventions.decimal:
        problem = f'{cell[:40]} could have a decimal mark or a thousands mark. Give the decimal one: "." or ",".'
        setting = 'decimal = "."'
    elif column.kind == "verdict" and (said := cell.lower().removesuffix(".0")) in (*TRUE, *FALSE):
        yes, no = next((p for p in (("1", "0"), ("true", "false"), ("yes", "no"), ("y", "n")) if said in p), (said, ""))
        problem = f"{cell} could mean pass or fail. Say which."
        setting = f'verdicts = {{ {toml(yes)} = "fail"' + (f', {toml(no)} = "pass" }}' if no else " }")
    elif column.kind == "verdict":
        problem += ' Say whether it means "pass", "fail" or "unread".'
        setting = f'verdicts = {{ {toml(cell[:60])} = "fail" }}'
    elif column.kind == "fraction" and "%" in header and "%" not in cell:
        problem = f"under this header {cell[:40]} could be a fraction or a percentage. Write it with a % sign."
    return source.error(problem, row=row, column=header, setting=setting)


def _rules(source: Source, layout: Layout, conventions: Conventions) -> list[RowRule]:
    rules = []
    for each in layout.fields:
        column = each.column
        if not each.cell or (column.kind in ("text", "category", "names") and not column.filled):
            continue
        blank = (
            ""
            if column.filled
            else f"when {column.name}_text is null then false when {is_nothing(_text(each))} then false"
        )
        wrong = f"case when {in_range(column)} then false {blank} else true end"
        rules.append(RowRule(wrong, _text(each), partial(_cell_error, source, each, conventions)))
    return [*rules, *layout.rules]


def checked(source: Source, layout: Layout, conventions: Conventions) -> str:
    """SQL for the typed rows, less blank ones. It raises FAULT at a row that breaks a rule."""
    faults = " ".join(
        f"when {rule.wrong_when} then if({_is_blank_row(layout)}, false, error('{FAULT}'))"
        for rule in _rules(source, layout, conventions)
    )
    return f"from {_typed(layout, conventions)} where case {faults} else true end"


def first_fault(connection: Connection, source: Source, layout: Layout, conventions: Conventions) -> InputError | None:
    rules = _rules(source, layout, conventions)
    which = " ".join(
        f"when {rule.wrong_when} then {{'rule': {i}, 'shown': {rule.shown}}}" for i, rule in enumerate(rules)
    )
    query = (
        f"select source_row, case {which} end as fault from {_typed(layout, conventions)} "
        f"where if(fault is null, false, not ({_is_blank_row(layout)})) limit 1"
    )
    faults = connection.execute(query).fetchall()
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
        mark: f"regexp_full_match({figure}, '{form}') and not regexp_full_match({figure}, '{numbers.AMBIGUOUS}')"
        for mark, form in ((".", numbers.WITH_POINT), (",", numbers.WITH_COMMA))
    }
    # A workbook's numbers are typed, so they prove nothing about its text.
    amounts = () if layout.table.sheet else ("amount", "fraction")
    return replace(
        conventions,
        date_order=conventions.date_order or _proven(connection, layout, ("time", "date"), orders),
        decimal=conventions.decimal or _proven(connection, layout, amounts, marks),
    )
