"""A key that is renamed partway through a file leaves two columns, each filled where the other is blank."""

from collections.abc import Sequence

from failcost.inputs.cells.words import as_text, is_nothing
from failcost.inputs.context import Context
from failcost.inputs.declaration import Column
from failcost.inputs.formats.table import Cell, TextTable
from failcost.inputs.questions import Answer
from failcost.inputs.source import Source

_SAMPLE_ROWS = 1000  # most columns disagree at once, which spares reading them to the end


def _said(cell: Cell) -> str:
    return f"if({is_nothing(cell.text)}, null, {as_text(cell.text)})"


def first_filled(cells: Sequence[Cell]) -> Cell:
    return Cell(" or ".join(cell.header for cell in cells), f"coalesce({', '.join(map(_said, cells))})")


def _compared(context: Context, relation: str, cell: Cell, others: Sequence[Cell]) -> dict[Cell, tuple[int, int, int]]:
    """Those that never disagree with `cell`, each with the rows that `cell` fills, that either does, and all rows."""
    if not others:
        return {}
    own = _said(cell)
    tests = [f"count_if({own} != {said}), count(coalesce({own}, {said}))" for said in map(_said, others)]
    filled, rows, *counts = context.rows(f"select count({own}), count(*), {', '.join(tests)} from {relation}")[0]
    found = zip(others, counts[::2], counts[1::2], strict=True)
    return {other: (filled, either, rows) for other, differing, either in found if not differing}


def either_answers(
    context: Context, source: Source, table: TextTable, column: Column, cell: Cell, others: Sequence[Cell]
) -> list[Answer]:
    """For each of `others` that fills some of the cell's blanks, and agrees with it wherever both are filled."""
    is_combined = source.options.combine.get(column.name) == "first_filled"
    headers = source.options.columns.get(column.name) or [cell.header]
    if len(headers) > 1 and not is_combined:
        return []
    possible = _compared(context, f"(from {table.relation} limit {_SAMPLE_ROWS})", cell, others)
    return [
        Answer(
            f"It is {cell.header!r} or {other.header!r}, whichever is filled",
            f"{either:,} of {rows:,} rows have one, and {filled:,} without {other.header!r}",
            columns={column.name: [*headers, other.header]},
            combine={column.name: "first_filled"},
        )
        for other, (filled, either, rows) in _compared(context, table.relation, cell, list(possible)).items()
        if either > filled and (filled or column.filled)  # an optional column may simply be unused
    ]
