"""A row of `leads` in plain words, for the alerts, the terminal and the report."""

import shlex
from typing import Any

from failcost.text.formatting import Figures, percent, plural

READ_WHAT_IS_DRAWN = "failcost review"


def where(row: Any) -> str:
    return f"the week of {row.value}" if row.segment == "week" else f"{row.segment} {row.value}"


def command_in(command: str, folder: str) -> str:
    """A lead's command, to run from outside the workspace."""
    if command == READ_WHAT_IS_DRAWN:
        return f"{command} {shlex.quote(folder)}"
    before, where, rest = command.partition(" --where ")
    return before.replace(" --month ", f" {shlex.quote(folder)} --month ") + where + rest


def lead(row: Any, show: Figures) -> str:
    """For an unconfirmed lead it ends where its command should follow."""
    said = (
        f"{row.surface} flagged {percent(row.flag_rate)} in {where(row)}, "
        f"where {percent(row.expected_flag_rate)} was expected."
    )
    outcome = row.mode or "failure"
    if row.status == "refuted":
        return f"{said} Reads refute it: most of the extra flags are not cases of {outcome}."
    if row.status == "confirmed":
        rate, baseline = show.share(row, "rate_of_conversations"), show.share(row, "baseline_rate")
        cost = "" if row.cost is None else f" It cost {show.money(row, 'cost')} there."
        return f"{said} Reads confirm it: {outcome} is at {rate} there, against {baseline}.{cost}"
    if row.command == READ_WHAT_IS_DRAWN:
        return f"{said} Conversations that bear on it are unread, or failed with no mode. Fill in their sheets, or run:"
    if row.reads_to_confirm is None:
        return f"{said} Only reads can tell whether that is real. The baseline has too few to say how many. Start with:"
    return f"{said} If that is real, about {plural(row.reads_to_confirm, 'more read')} would confirm it:"
