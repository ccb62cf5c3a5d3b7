"""Times and dates. `03/04/2026` has no value until the order of day and month is known."""

from failcost.inputs.cells.words import let, trimmed
from failcost.text.sql import literal

UNORDERED = r"^\W*(\d\d?)[/-](\d\d?)[/-](\d\d|\d{4})(\D|$)"

# Only cuts a cell into its day, its clock and its zone. DuckDB's strptime reads each.
_PARTS = r"^(.*?)(?:(?:T|,? +(?:AT +)?)(\d\d?:[\d:.,]+|\d{6}) *([AP]M)? *\(?([A-Z]*) *([+-][\d:]+)?\)?(?: \(.*\))?)?$"
_CLOCKS = ["%H:%M", "%H:%M:%S", "%H:%M:%S.%n", "%H%M%S", "%I:%M%p", "%I:%M:%S%p", "%I:%M:%S.%n%p", "%H:%M%p"]
# CST, IST and BST each name several zones.
_ZONE_HOURS = {
    "Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2,
    "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip
_NAMED = [f"{a} {b} {year}" for m in ("%b", "%B") for a, b in ((m, "%d"), ("%d", m)) for year in ("%y", "%Y")]
_DAYS = ["%Y-%m-%d", "%d.%m.%y", "%d.%m.%Y", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y年%m月%d日"]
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
    noise = r"^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*|(\d)(?:ST|ND|RD|TH)|(SEP)T\b"
    words = rf"trim(regexp_replace(regexp_replace({text}, '{noise}', '\1\2', 'g'), '[ ,.-]+', ' ', 'g'))"
    formats = _ORDERED[order] + _DAYS + _NAMED + _MONTHS * whole_months
    return f"try_strptime(if(regexp_matches({text}, '[A-Z]'), {words}, {text}), {formats})"


def _written(cell: str, order: str | None, whole_months: bool, result: str, from_utc: str) -> str:
    """Any spelling. `result` is SQL over `shown.clock` and `shown.east`, the offset, which may be NULL."""
    bare = rf"""upper(regexp_replace(trim({trimmed(cell)}, '"'), '\p{{Z}}', ' ', 'g'))"""
    clock = f"try_strptime(replace(coalesce(nullif(part.clock, ''), '0:00'), ',', '.') || part.half, {_CLOCKS})"
    named = " ".join(f"when '{name}' then '{hours:+03}'" for name, hours in _ZONE_HOURS.items())
    offset = rf"if(part.shift = '', case part.zone {named} end, regexp_replace(part.shift, '^(.)(\d(:|$))', '\10\2'))"
    east = f"to_seconds(-epoch(try_strptime('1970 ' || {offset}, '%Y %z')))"
    local = f"{_day('part.day', order, whole_months)} + ({clock} - timestamp '1900-01-01')"
    is_zone_known = f"part.zone || part.shift = '' or {east} is not null"
    shown = f"{{'clock': if({is_zone_known}, ({local})::timestamp, null), 'east': {east}}}"
    parts = f"regexp_extract(bare_time, '{_PARTS}', ['day', 'clock', 'half', 'zone', 'shift'])"
    # A spreadsheet counts days.
    number = "try_cast(replace(bare_time, ',', '.') as double)"
    serial = f"{{'clock': timestamp '1899-12-30' + to_seconds(round({number} * 86400)), 'east': null::interval}}"
    shown = f"if({number} between 10000 and 99999, {serial}, {let(parts, 'part', shown)})"
    is_epoch = r"regexp_full_match(bare_time, '(\d{9,10}|\d{12,13}|\d{15,16}|\d{18,19})(\.\d+)?|\d\.\d{9,}E\+?\d+')"
    return let(bare, "bare_time", f"case when {is_epoch} then {from_utc} else {let(shown, 'shown', result)} end")


def as_time(cell: str, zone: str, order: str | None) -> str:
    """An instant in UTC. A time with no offset is on the clocks of `zone`."""
    result = f"coalesce(shown.clock - shown.east, {to_utc('shown.clock', zone)})"
    iso, clock = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?", f"try_cast({cell} as timestamp)"
    whole = f"try_cast({cell} as bigint)"
    # The first branches are the spellings of big logs, cheapest test first.
    return f"""case
        when {cell} is null then null
        when {cell} like '20%-%T%Z' then {clock}
        when strlen({cell}) in (10, 13) and not contains({cell}, '.') and {whole} between {10**9} and {10**13}
            then make_timestamp({whole} * if({whole} < {10**11}, {10**6}, {10**3}))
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
