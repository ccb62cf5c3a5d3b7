"""A key that is renamed partway through a file leaves two columns, each filled where the other is blank."""

import re
from collections.abc import Sequence

from failcost.inputs.cells.words import as_boolean, as_text, is_nothing
from failcost.inputs.context import Context
from failcost.inputs.declaration import Column
from failcost.inputs.formats.headers import column_named
from failcost.inputs.formats.table import Cell, TextTable
from failcost.inputs.questions import Answer
from failcost.inputs.source import Source

_SAMPLE_ROWS = 1000  # most columns disagree at once, which spares reading them to the end
_ALSO_CALLED = {"intent": ("intent.*", "topic.*", "categor.*")}
# Such a key says why a cell is blank, or what came in its place.
_IN_ITS_PLACE = re.compile(r"(?i)error|exception|reason|refusal|skip|tool|function|attach|image|audio|^failcost ")


def _said(cell: Cell) -> str:
    return f"if({is_nothing(cell.text)}, null, {as_text(cell.text)})"


def first_filled(cells: Sequence[Cell]) -> Cell:
    return Cell(" or ".join(cell.header for cell in cells), f"coalesce({', '.join(map(_said, cells))})")


def could_be(table: TextTable, column: Column, cell: Cell) -> bool:
    """A sheet's rows share one header, so there only a likely name is worth a look at the rows."""
    names = "|".join((column.name, *column.aliases, *_ALSO_CALLED.get(column.name, ())))
    is_likely = re.search(rf"((?i:^|[\W_])|(?=[A-Z]))(?i:{names})$", cell.header)
    return bool(table.has_free_keys or is_likely) and not _IN_ITS_PLACE.search(cell.header)


def _are_alike(context: Context, table: TextTable, *cells: Cell) -> bool:
    """Whether both hold words, both hold objects, or both hold values such as numbers, times and ticks."""
    is_value = rf"regexp_full_match(said, '[-+]?[\d.][\d\W_TZe]*') or {as_boolean('said')} is not null"
    form = f"case when said[1] in ('[', '{{') then 'object' when {is_value} then 'value' else 'words' end"
    samples = (
        f"select {_said(c)} as said from {table.relation} where said not null limit {_SAMPLE_ROWS}" for c in cells
    )
    return bool(context.rows(" intersect ".join(f"select {form} from ({sample})" for sample in samples)))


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
        if either > filled
        if column.filled or column_named(source, other.header) or _are_alike(context, table, cell, other)
    ]
