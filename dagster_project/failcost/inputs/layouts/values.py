"""What a column's values suggest that it is. This decides only whether to ask, never what a row means."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from failcost.inputs.cells.verdicts import FAIL, PASS, UNREAD, verdict_word
from failcost.inputs.cells.words import FALSE, TRUE, is_nothing
from failcost.inputs.context import Context
from failcost.inputs.formats.table import Cell, TextTable, plain

Values = Counter[str]  # rows by value, in lower case and cut short. A blank is "".

LONGEST_VALUE = 80
_SAMPLE_ROWS = 20_000
_MOST_VALUES = 200
_FEW_VALUES = 8
_MOST_GRADES = 12
_FEWEST_TICKS = 5
# True under such a header is no sign of failure.
_GOOD_NEWS = (
    "(^|_|is)(pass|passed|ok|good|correct|helpful|resolved|success|successful|thumbs_?up|safe|accurate|relevant"
    "|grounded|faithful|satisfied|liked|valid|solved|useful|polite|acceptable)(_|$)"
)
_NEGATION = "(^|_)(not|no|non|never)_"
_JUDGING = re.compile(
    "rating|stars|grade|csat|vote|thumb|feedback|sentiment|judge|result|verdict|label|outcome|quality|score"
)
_NOTES = re.compile(r"(?i)note|comment|reason|expl|remark|detail|descr|text|transcript|critique")


def _count(context: Context, relation: str, cells: Sequence[Cell]) -> dict[Cell, Values]:
    found: dict[Cell, Values] = {cell: Counter() for cell in cells}
    if not cells:
        return found
    texts = ", ".join(f"left({cell.text}, {LONGEST_VALUE})" for cell in cells)
    query = f"""
        with each_cell as (select unnest(range({len(cells)})) as place, unnest([{texts}]) as cell from {relation}),
        spelt as (select place, cell, count(*) as rows from each_cell group by all)
        select place, if({is_nothing("cell")}, '', {verdict_word("cell")}) as said, sum(rows) as total
        from spelt group by place, said
        qualify row_number() over (partition by place order by total desc, said) <= {_MOST_VALUES}
        order by place, total desc, said
    """
    for place, said, rows in context.rows(query):
        found[cells[place]][said] = rows
    return found


def values_in(context: Context, table: TextTable, cells: Sequence[Cell]) -> dict[Cell, Values]:
    """The commonest values of each column. One that starts with few of them, or with none, is read to its end."""
    counted = {} if context.counted is None else context.counted
    new = [cell for cell in cells if (table.relation, cell.text) not in counted]
    found = _count(context, f"(from {table.relation} limit {_SAMPLE_ROWS})", new)
    unsettled = [cell for cell in new if found[cell].total() == _SAMPLE_ROWS and len(found[cell]) <= 4 * _FEW_VALUES]
    for cell, values in (found | _count(context, table.relation, unsettled)).items():
        counted[table.relation, cell.text] = values
    return {cell: counted[table.relation, cell.text] for cell in cells}


def filled(values: Values) -> list[str]:
    return [value for value in values if value]


def rows_of(values: Values, words: Iterable[str]) -> int:
    return sum(values[word] for word in set(words))


def opening(value: str) -> str:
    """`[FAIL] (0.0) wrong total` opens with `[fail`."""
    return match[0] if value not in (*PASS, *FAIL) and (match := re.match(r"\W*\w+", value)) else value


def verdict_of(value: str) -> str | None:
    said = opening(value)
    said = said if said in (*PASS, *FAIL) else re.sub(r"^\W+", "", said)
    return "pass" if said in PASS else "fail" if said in FAIL else "unread" if said and said in UNREAD else None


def _are_most(values: Values, words: Iterable[str]) -> bool:
    return 2 * rows_of(values, words) >= rows_of(values, filled(values)) > 0


def are_ticks(values: Values) -> bool:
    return bool(filled(values)) and set(filled(values)) <= {*TRUE, *FALSE}


def are_mostly_true(values: Values) -> bool:
    """Failures are rare, so such a column may well be good news. A few rows show nothing."""
    ticked = rows_of(values, TRUE)
    return ticked >= _FEWEST_TICKS and 2 * ticked > values.total()


def are_verdicts(cell: Cell, values: Values) -> bool:
    said = [value for value in filled(values) if verdict_of(value) in ("pass", "fail")]
    return _are_most(values, said) and not is_notes(cell)


def are_marks(cell: Cell, values: Values) -> bool:
    """Ticks, perhaps with a few other words among them, or marks of some other kind on some of the rows."""
    said = filled(values)
    others = [value for value in said if value not in (*TRUE, *FALSE)]
    if not said or len(said) > _FEW_VALUES or any(value[0].isdigit() for value in others):
        return False
    are_signs = len(said) <= 3 and not any(map(str.isalnum, "".join(said)))
    is_one_word = len(said) == 1 and "" in values and len(said[0]) <= 20 and not is_notes(cell)
    return _are_most(values, (*TRUE, *FALSE)) or are_signs or is_one_word


def are_ratings(cell: Cell, values: Values) -> bool:
    is_named_so = bool(_JUDGING.search(plain(cell.header))) and not is_notes(cell)
    return is_named_so and 1 < len(filled(values)) <= _MOST_GRADES


def are_classes(cell: Cell, values: Values) -> bool:
    """Two or three words in any language, such as `like` and `dislike`. A few rows show nothing."""
    return 1 < len(filled(values)) <= 3 and values.total() >= 2 * _FEWEST_TICKS and not is_notes(cell)


def is_notes(cell: Cell) -> bool:
    return bool(_NOTES.search(cell.header))


def is_good_news(header: str) -> bool:
    name = re.sub(r"[\W_]+", "_", header.lower())
    return bool(re.search(_GOOD_NEWS, name)) and not re.search(_NEGATION, name)


def names_good_news(name: str) -> str:
    """The same in SQL, for a name in snake case."""
    return f"(regexp_matches({name}, '{_GOOD_NEWS}') and not regexp_matches({name}, '{_NEGATION}'))"
