"""The columns that could stand for one that is missing, each with what it would give."""

import difflib
import re
from collections.abc import Sequence

from failcost.inputs.cells.times import as_time
from failcost.inputs.cells.words import as_id, as_text, is_nothing
from failcost.inputs.context import Context
from failcost.inputs.declaration import Column
from failcost.inputs.formats.table import Cell, TextTable, plain
from failcost.inputs.kinds import YEARS
from failcost.inputs.layouts.nesting import with_nested
from failcost.inputs.questions import Answer
from failcost.text.formatting import plural

_SAMPLE_ROWS = 1000
_MOST_OFFERED = 6
_CONVERSATION = "conv(ersation)?|session|thread|chat|dialog(ue)?"
CONVERSATION_WORDS = re.compile(f"(?i){_CONVERSATION}")
NAMES_A_CONVERSATION = re.compile(rf"(?i)({_CONVERSATION})[\W_]*(id|uuid|key|ref)?$")
_ID_WORDS = re.compile(r"(?i)(^|[\W_])(id|ref|key|no)\b|(?-i:Id|ID)|hash|uuid|ticket|trace|conv|session|thread|chat")


def _time(cell: str) -> str:
    return f"coalesce({as_time(cell, 'UTC', 'day_first')}, {as_time(cell, 'UTC', 'month_first')})"


def fitting(context: Context, table: TextTable, column: Column, cells: Sequence[Cell]) -> list[Cell]:
    """A blank or constant column is never an id, and nor is one of times, lists or sentences."""
    has_other = r"bool_or(regexp_matches(cell, '\s|^-?0?\.\d|^(true|false)$'))"
    is_id = f"count({as_id('cell')}) >= count(*) / 2 and not {has_other}"
    is_time = f"count(*) filter ({_time('cell')} {YEARS}) >= count(*) / 2"
    fits = {
        "id": f"{is_id} and (count(distinct cell) > 1 or count(*) = 1) and not ({is_time} and min(cell) like '%-%')",
        "time": is_time,
        "role": "count(distinct cell) between 2 and 8 and max(length(cell)) <= 20 and min(cell) >= 'A'",
        "text": "count(*) filter (cell like '% %' and cell not like '[%' and cell not like '{%') >= count(*) / 3"
        f" and not {is_time}",
    }.get(column.name if column.name in ("role", "text") else column.kind)
    if not (fits and cells):
        return []
    each_cell = f"unnest(range({len(cells)})) as place, unnest([{', '.join(as_text(c.text) for c in cells)}]) as cell"
    sample = f"(select {each_cell} from (from {table.relation} limit {_SAMPLE_ROWS}))"
    found = [
        cells[place] for (place,) in context.rows(f"select place from {sample} group by 1 having {fits} order by 1")
    ]
    if column.kind == "id":
        found = [cell for cell in found if _ID_WORDS.search(cell.header)] or found
        found.sort(key=lambda cell: not CONVERSATION_WORDS.search(cell.header))
    return found


def fitting_where_filled(context: Context, table: TextTable, column: Column, cells: Sequence[Cell]) -> list[Cell]:
    """For keys that may come late in a file."""
    return [cell for cell in cells if fitting(context, table.without(is_nothing(cell.text)), column, [cell])]


def answer_with(context: Context, table: TextTable, column: Column, cell: Cell) -> Answer:
    if column.kind == "id":
        ids = context.value(f"select count(distinct {as_id(cell.text)}) from {table.relation}")
        result = plural(ids, column.name.removesuffix("_id"))
    else:
        query = f"select distinct left({cell.text}, 30) as cell from (from {table.relation} limit {_SAMPLE_ROWS})"
        examples = context.rows(f"from ({query}) where cell is not null order by 1 limit 3")
        result = f"values such as {', '.join(repr(example) for (example,) in examples)}" if examples else "all blank"
    return Answer(f"It is {cell.header!r}", result, columns={column.name: cell.header})


def candidates(context: Context, table: TextTable, column: Column, name: str, free: Sequence[Cell]) -> list[Answer]:
    """`name` is what was looked for, and `free` the cells that stand for no other column."""
    cells = with_nested(context, table, free)
    found = fitting(context, table, column, cells)
    if column.kind not in ("id", "time"):
        by_name = {plain(cell.header): cell for cell in cells}
        found = [by_name[close] for close in difflib.get_close_matches(plain(name), by_name, 2, 0.6)] + found
    return [answer_with(context, table, column, cell) for cell in list(dict.fromkeys(found))[:_MOST_OFFERED]]
