"""SQL that turns a text cell into a typed value, or into NULL when it is not one."""

from collections.abc import Callable
from dataclasses import dataclass

from failcost.sources.schema import Column, KindName
from failcost.sql import literal


@dataclass(frozen=True)
class Kind:
    sql_type: str
    expected: str
    parse: Callable[[str, Column, str], str]  # cell, column, time zone


def as_name(cell: str) -> str:
    """`Asks Again` and `asks-again` are `asks_again`."""
    return rf"nullif(trim(regexp_replace(lower({cell}), '[^\pL\pM\pN]+', '_', 'g'), '_'), '')"


def _names(cell: str) -> str:
    each = f"list_transform(string_split({cell}, ';'), lambda part: {as_name('part')})"
    return f"list_sort(list_distinct({each}))"


def _number(cell: str, condition: str) -> str:
    value = f"try_cast({cell} as double)"
    return f"case when isfinite({value}) and {value} {condition} then {value} end"


def _time(cell: str, zone: str) -> str:
    """An instant in UTC. A time with no offset is on the clocks of `zone`."""
    instant = f"timezone('UTC', try_cast({cell} as timestamptz))"
    local = f"try_cast({cell} as timestamp)"
    if zone != "UTC":
        local = f"timezone('UTC', timezone({literal(zone)}, {local}))"
    value = rf"case when regexp_matches({cell}, ':\d\d(\.\d+)? ?([+-]\d|[A-Z])') then {instant} else {local} end"
    return f"case when {value} between timestamp '1990-01-01' and timestamp '2200-01-01' then {value} end"


def _choice(cell: str, choices: tuple[str, ...]) -> str:
    return f"case when lower({cell}) in ({', '.join(map(literal, choices))}) then lower({cell}) end"


KINDS: dict[KindName, Kind] = {
    "id": Kind("varchar", "an id", lambda cell, *_: cell),
    "text": Kind("varchar", "text", lambda cell, *_: cell),
    "name": Kind("varchar", "a name with a letter or digit in it", lambda cell, *_: as_name(cell)),
    "names": Kind("varchar[]", "names separated by ;", lambda cell, *_: _names(cell)),
    "time": Kind("timestamp", "a time such as 2026-06-01T09:30:00Z", lambda cell, _, zone: _time(cell, zone)),
    "date": Kind("date", "a date such as 2026-06-01", lambda cell, *_: f"try_cast({cell} as date)"),
    "amount": Kind("double", "an amount of 0 or more", lambda cell, *_: _number(cell, ">= 0")),
    "number": Kind("double", "a number", lambda cell, *_: _number(cell, "is not null")),
    "fraction": Kind("double", "a fraction from 0 to 1", lambda cell, *_: _number(cell, "between 0 and 1")),
    "boolean": Kind("boolean", "true or false", lambda cell, *_: f"try_cast({cell} as boolean)"),
    "verdict": Kind("varchar", "pass or fail", lambda cell, *_: _choice(cell, ("pass", "fail"))),
    "choice": Kind("varchar", "one of", lambda cell, column, _: _choice(cell, column.choices)),
}


def expected(column: Column) -> str:
    return " ".join([KINDS[column.kind].expected, ", ".join(column.choices)]).strip()
