"""SQL for the segments of conversations whose facts are at hand."""

from datetime import date

from failcost.errors import FailcostError
from failcost.inputs.cells.words import as_category, as_name, as_segment
from failcost.text.formatting import some_of
from failcost.text.sql import literal
from failcost.workspace.warehouse import Connection

_BUILT_IN = {"intent": "intent", "week": "strftime(date_trunc('week', started_on), '%Y-%m-%d')"}


def with_segments(facts: str) -> str:
    """Each row of `facts` once for every segment, with `segment` and `value`."""
    built_in = [f"select *, '{name}' as segment, {value} as value from {facts}" for name, value in _BUILT_IN.items()]
    declared = f"select facts.*, segment, value from {facts} as facts join int_segment_values using (segments)"
    return f"({' union all '.join([*built_in, declared])})"


def as_stored(connection: Connection, segment: str, value: str) -> tuple[str, str]:
    """A segment and its value as they were typed, in the spelling that the logs are stored in."""
    name, typed = as_name(literal(segment)), literal(value)
    stored = f"case {name} when 'intent' then {as_category(typed)} else {as_segment(typed)} end"
    ((segment, tidy),) = connection.execute(f"select coalesce({name}, ''), coalesce({stored}, '(none)')").fetchall()
    return segment, value if value in ("(none)", "(not recorded)") else tidy


def in_segment(connection: Connection, month: date, segment: str, value: str) -> str:
    """A condition on facts. A segment or a value that the month does not have is refused."""
    held = connection.execute(
        f"select segment, list(value order by conversations desc, value) from segment_traffic where month = '{month}' "
        "group by segment order by segment"
    )
    values = dict(held.fetchall())
    if not values:
        raise FailcostError(f"{month:%Y-%m} has no conversations.")
    if segment not in values:
        raise FailcostError(f"There is no segment {segment!r}. The segments are: {some_of(list(values))}.")
    if value not in values[segment]:
        raise FailcostError(f"{month:%Y-%m} has no {segment} {value!r}. It has: {some_of(values[segment])}.")
    if segment in _BUILT_IN:
        return f"{_BUILT_IN[segment]} = {literal(value)}"
    keys = f"select segments from int_segment_values where segment = {literal(segment)} and value = {literal(value)}"
    return f"segments in ({keys})"
