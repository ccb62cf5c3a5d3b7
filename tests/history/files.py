"""Small input files. An id such as `0305-09.2` is a conversation of 5 March at 09:00."""

import pytest

from failcost.history.questions import MissingRowsError


def ids(month, count, days=28, first_day=1):
    """Spread evenly over the days, and in order of time."""
    return sorted(f"{month:02}{first_day + n % days:02}-{n // days % 24:02}.{n}" for n in range(count))


def time_of(conversation):
    return f"2026-{conversation[:2]}-{conversation[2:4]} {conversation[5:7]}:00:00"


def log(rows):
    return "conversation_id,started_at\n" + "".join(f"{each},{time_of(each)}\n" for each in rows)


def listed(rows):
    return "conversation_id\n" + "".join(f"{each}\n" for each in rows)


def sheet(passed=(), failed=(), unread=()):
    groups = ((passed, "pass"), (failed, "fail"), (unread, ""))
    return "conversation_id,verdict\n" + "".join(f"{each},{verdict}\n" for rows, verdict in groups for each in rows)


def count(intake, name, month=None, column="conversation_id"):
    rows = intake.rows(name, column)
    return len([each for each in rows if month is None or each.startswith(f"{month:02}")])


def failures(intake):
    return intake.rows("audit", "verdict").count("fail")


def asks(intake, **instructions):
    """The questions of a load, which must leave the catalog as it was."""
    catalog = intake.root / ".failcost/catalog.json"
    before = catalog.read_bytes()
    with pytest.raises(MissingRowsError) as raised:
        intake.load(**instructions)
    assert catalog.read_bytes() == before
    return [(each.source.removeprefix("inputs/"), each.month, each.missing_rows) for each in raised.value.questions]


def last_version(intake):
    return intake.last["catalog"].last_number
