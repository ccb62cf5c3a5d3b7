"""Times and dates. `03/04/2026` has no value until the order of day and month is known."""

from failcost.inputs.cells.words import let, trimmed
from failcost.text.sql import literal

UNORDERED = r"^\W*(\d\d?)[/-](\d\d?)[/-](\d\d|\d{4})(\D|$)"

_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?"
_PARTS = (
    rf"^(?:(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*,? +)?(.*?)(?:(?:T|,? +(?:AT +)?)({_CLOCK}) *([AP]M)?"
    r" *(Z|UTC|GMT|[ECMP]DT|[EMP]ST|CES?T)?(?: *([+-]\d\d?(?::?\d\d)?))?)?$"
)
# CST, IST and BST each name several zones.
_ZONE_HOURS = {
    "Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2,
    "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip
_NAMED = [f"{a} {b} {year}" for m in ("%b", "%B") for a, b in ((m, "%d"), ("%d", m)) for year in ("%y", "%Y")]
_DAYS = ["%Y-%m-%d", "%d.%m.%y", "%d.%m.%Y", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日"]
_MONTHS = ["%Y-%m", "%b %Y", "%B %Y"]
_ORDERED = {
    "day_first": ["%d/%m/%y", "%d/%m/%Y", "%d-%m-%Y"],
    "month_first": ["%m/%d/%y", "%m/%d/%Y", "%m-%d-%Y"],
    None: [],
}


def to_utc(local: str, zone: str) -> str:
    return local if zone == "UTC" else f"make_timestamp(epoch_us(timezone({literal(zone)}, {local})))"


def to_local(utc: str, zone: str) -> str:
    return utc if zone == "UTC" else f"timezone({literal(zone)}, timezone('UTC', {utc}))"


def _epoch(cell: str) -> str:
    """Seconds, or their thousandths, millionths or billionths: the size tells which."""
    number = f"try_cast({cell} as double)"
    return (
        f"make_timestamp(try_cast({number} * case when {number} < 1e11 then 1e6 when {number} < 1e14 then 1e3 "
        f"when {number} < 1e17 then 1 else 1e-3 end as bigint))"
    )


def _day(text: str, order: str | None, whole_months: bool) -> str:
    spaced = rf"regexp_replace(regexp_replace({text}, '(\d)(ST|ND|RD|TH)', '\1'), '[ ,.-]+', ' ', 'g')"
    months = _MONTHS if whole_months else []
    by_name = f"try_strptime(replace({spaced}, 'SEPT ', 'SEP '), {_NAMED + months})"
    return f"coalesce(try_strptime({text}, {_ORDERED[order] + _DAYS + months}), {by_name})"


def _written(cell: str, order: str | None, whole_months: bool, result: str, from_utc: str) -> str:
    """Any spelling. `result` is SQL over `shown.clock` and `shown.minutes_east`, which may be NULL."""
    bare = rf"""upper(regexp_replace(trim({trimmed(cell)}, '"'), '\p{{Z}}', ' ', 'g'))"""
    # 20260601T093000Z, and a spreadsheet's count of days.
    unpacked = r"regexp_replace(bare_time, '^((?:19|2\d)\d\d)(\d\d)(\d\d)(T|$)', '\1-\2-\3\4')"
    unpacked = rf"regexp_replace({unpacked}, 'T(\d\d)(\d\d)(\d\d)', 'T\1:\2:\3')"
    serial = "timestamp '1899-12-30' + to_seconds(round(replace(bare_time, ',', '.')::double * 86400))"
    unpacked = (
        rf"case when regexp_full_match(bare_time, '\d{{5}}([.,]\d+)?') then ({serial})::varchar else {unpacked} end"
    )

    time = "try_cast(replace(part.clock, ',', '.') as time)"
    noon = f"if(part.half = '' or hour({time}) > 12, 0, hour({time}) % 12 - hour({time}) + if(part.half = 'PM', 12, 0))"
    since_midnight = f"if(part.clock = '', interval 0 hour, to_microseconds(epoch_us({time})) + to_hours({noon}))"
    named = " ".join(f"when '{name}' then {hours * 60}" for name, hours in _ZONE_HOURS.items())
    hhmm = r"try_cast(regexp_replace(replace(part.shift, ':', ''), '^(.\d\d?)$', '\100') as int)"
    east = f"coalesce({hhmm} // 100 * 60 + {hhmm} % 100, case part.zone {named} end)"
    shown = f"{{'clock': {_day('part.day', order, whole_months)} + {since_midnight}, 'minutes_east': {east}}}"
    parts = f"regexp_extract({unpacked}, '{_PARTS}', ['day', 'clock', 'half', 'zone', 'shift'])"
    is_epoch = r"regexp_full_match(bare_time, '(\d{9,10}|\d{12,13}|\d{15,16}|\d{18,19})(\.\d+)?|\d\.\d{9,}E\+?\d+')"
    body = f"case when {is_epoch} then {from_utc} else {let(let(parts, 'part', shown), 'shown', result)} end"
    return let(bare, "bare_time", body)


def as_time(cell: str, zone: str, order: str | None) -> str:
    """An instant in UTC. A time with no offset is on the clocks of `zone`."""
    result = f"coalesce(shown.clock - to_minutes(shown.minutes_east), {to_utc('shown.clock', zone)})"
    iso, clock = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?", f"try_cast({cell} as timestamp)"
    # The first branches are the spellings of big logs, cheapest test first.
    return f"""case
        when {cell} is null then null
        when ends_with({cell}, 'Z') and {cell} like '____-__-__T__:%' then {clock}
        when {cell} like '____-__-_____:__:__' then {to_utc(clock, zone)}
        when regexp_full_match({cell}, '{iso}[+-]\\d\\d(:\\d\\d)?')
            then make_timestamp(epoch_us(try_cast({cell} as timestamptz)))
        when regexp_full_match({cell}, '{iso}') then {to_utc(clock, zone)}
        when regexp_full_match({cell}, '\\d{{10}}(\\d{{3}})?(\\.\\d+)?') then {_epoch(cell)}
        else {_written(cell, order, False, result, _epoch("bare_time"))}
        end"""


def as_date(cell: str, zone: str, order: str | None) -> str:
    """The day as it is written, whatever its offset. A month is its first day."""
    return f"cast({_written(cell, order, True, 'shown.clock', to_local(_epoch('bare_time'), zone))} as date)"
