"""Each kind of column: its SQL type, and SQL that gives a cell's value, or NULL when it has none."""

from collections.abc import Callable
from dataclasses import dataclass

from failcost.inputs.cells import numbers, times, words
from failcost.inputs.cells.verdicts import as_verdict
from failcost.inputs.cells.words import as_name
from failcost.inputs.declaration import Column, KindName

_PLACEHOLDERS = ("tbd", "tbc", "todo", "to do", "pending", "unknown", "unsigned", "nobody", "no", "?", "??", "???")


@dataclass(frozen=True)
class Conventions:
    """What a cell does not say about itself."""

    time_zone: str = "UTC"
    currency: str = "USD"
    date_order: str | None = None
    decimal: str | None = None


@dataclass(frozen=True)
class Kind:
    sql_type: str
    expected: str
    parse: Callable[[str, Column, Conventions], str]
    bounds: str | None = None


def _unless_tidy(cell: str, tidy: str) -> str:
    """Checking that a name is tidy is several times cheaper than tidying it."""
    is_tidy = f"strlen({cell}) > 4 and regexp_full_match({cell}, '[a-z0-9]+(_[a-z0-9]+)*') and {cell} != 'undefined'"
    return f"case when {is_tidy} then {cell} else {tidy} end"


def _text(cell: str, column: Column, _: Conventions) -> str:
    is_open = f"{words.is_nothing(cell)} or {words.one_of(words.word(cell), _PLACEHOLDERS)}"
    return f"if({is_open}, null, {words.as_text(cell)})" if column.vouches else words.as_text(cell)


def _choice(cell: str, choices: tuple[str, ...]) -> str:
    tidied = words.let(as_name(cell), "chosen", f"if({words.one_of('chosen', choices)}, chosen, null)")
    return f"case when {words.one_of(cell, choices)} then {cell} else {tidied} end"


FIRST_YEAR, LAST_YEAR = 1990, 2199
YEARS = f"between '{FIRST_YEAR}-01-01' and '{LAST_YEAR + 1}-01-01'"

KINDS: dict[KindName, Kind] = {
    "id": Kind("varchar", "an id", lambda cell, *_: words.as_id(cell)),
    "text": Kind("varchar", "text", _text),
    "name": Kind("varchar", "a name with a letter or digit in it", lambda cell, *_: _unless_tidy(cell, as_name(cell))),
    "names": Kind("varchar[]", "names separated by ;", lambda cell, *_: words.as_names(cell)),
    "category": Kind("varchar", "text", lambda cell, *_: _unless_tidy(cell, words.as_category(cell))),
    "time": Kind(
        "timestamp",
        "a time such as 2026-06-01T09:30:00Z",
        lambda cell, _, how: times.as_time(cell, how.time_zone, how.date_order),
        YEARS,
    ),
    "date": Kind(
        "date",
        "a date such as 2026-06-01",
        lambda cell, _, how: times.as_date(cell, how.time_zone, how.date_order),
        "between '1900-01-01' and '9999-12-31'",
    ),
    "amount": Kind(
        "double",
        "an amount of 0 or more",
        lambda cell, _, how: numbers.as_amount(cell, how.decimal, how.currency),
        "between 0 and 1e15",
    ),
    "number": Kind("double", "a number", lambda cell, *_: numbers.as_number(cell), "between -1e308 and 1e308"),
    "score": Kind("double", "a number or a label", lambda cell, *_: numbers.as_number(cell)),
    "segment": Kind("varchar", "text", lambda cell, *_: words.as_segment(cell)),
    "fraction": Kind(
        "double",
        "a fraction from 0 to 1, such as 0.05, or a percentage, such as 5%",
        lambda cell, *_: numbers.as_number(cell),
        "between 0 and 1",
    ),
    "boolean": Kind("boolean", "true or false", lambda cell, *_: words.as_boolean(cell)),
    "verdict": Kind("varchar", "pass or fail", lambda cell, *_: as_verdict(cell, {})),
    "choice": Kind("varchar", "one of", lambda cell, column, _: _choice(cell, column.choices)),
}


def expected(column: Column) -> str:
    return " ".join([KINDS[column.kind].expected, ", ".join(column.choices)]).strip()


def in_range(column: Column) -> str:
    """SQL that is true when the column's value is usable."""
    return f"{column.name} {KINDS[column.kind].bounds or 'is not null'}"


def typed_value(cell: str, sql_type: str, column: Column, conventions: Conventions) -> str | None:
    """The value of a cell that its file already types, with no trip through text."""
    if column.kind == "time" and sql_type.startswith("TIMESTAMP"):
        if sql_type.endswith("TIME ZONE"):
            return f"make_timestamp(epoch_us({cell}))"
        return times.to_utc(f"cast({cell} as timestamp)", conventions.time_zone)
    if KINDS[column.kind].sql_type == "double" and sql_type == "DOUBLE":
        return f"if(isnan({cell}), null, {cell})"
    return None
