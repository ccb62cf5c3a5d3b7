"""Published rows in plain words, for the terminal and the report. No pandas: printing must start fast."""

import math
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from failcost.text.formatting import Figures, listed, percent, plural, some_of

FLOOR = "only what the automatic flags caught. What they miss of this mode is unchecked."
BASES = {
    "floor": FLOOR,
    "projection": "takes the flags to catch this mode as well as they catch any other, so it may be high or low.",
    "provisional": "rests on very few audit reads.",
}
FRAGILE = "one read conversation carries over half of the figure."


def failure_rate(summary: Any, show: Figures) -> str:
    rate = show.share(summary, "failure_rate")
    said = f"{rate.point} of conversations failed{f' ({rate.band})' if rate.band else ''}"
    if summary.steered:
        return f"{said}, by the reads of both arms, each weighted by how it was drawn."
    if not math.isclose(summary.failure_rate * summary.audit_size, summary.audit_failures, abs_tol=0.01):
        return f"{said}, by the audit's {summary.audit_size:,} reads, weighted by their votes and how they were drawn."
    return f"{said}: {summary.audit_failures:,} of {summary.audit_size:,} in the random audit."


def confidence(summary: Any) -> str:
    return f"Bands are at {percent(summary.confidence)} confidence."


def is_part(summary: Any) -> bool:
    return bool(summary.days_covered < summary.days or (summary.covered_conversations or 0) < summary.conversations)


def period(summary: Any) -> str:
    return "in this part of the month" if is_part(summary) else "a month"


def coverage(summary: Any) -> str:
    """Empty for a whole month of whole logs."""
    said = []
    if summary.days_covered < summary.days:
        said.append(f"This is part of a month: the logs cover {summary.days_covered} of its {summary.days} days.")
    if summary.method and summary.covered_conversations < summary.conversations:
        said.append(
            f"The figures cover {summary.covered_conversations:,} of the {summary.conversations:,} conversations. "
            "The others arrived after the audit was chosen."
        )
    if summary.sample_rate < 1:
        said.append(f"Counts and costs are scaled up from logs of {percent(summary.sample_rate)} of the traffic.")
    return " ".join(said)


def without_remainder(row: Any) -> Any:
    """A row whose high ends have only its share of the failures with no mode. `remainder` shows all those once."""
    shown = dict(vars(row))
    for coded, ends in (
        ("occurrences", ("occurrences", "occurrences_pace", "rate_of_conversations")),
        ("cost", ("cost", "cost_pace")),
    ):
        if shown.get(f"{coded}_high") and shown.get(f"coded_{coded}_high") is not None:
            share = shown[f"coded_{coded}_high"] / shown[f"{coded}_high"]
            shown |= {f"{name}_high": shown[f"{name}_high"] * share for name in ends}
    return SimpleNamespace(**shown)


def remainder(rate: Any, ids: Sequence[str], show: Figures) -> str:
    return (
        f"{show.count(rate, 'occurrences')} of the failures have no mode yet. The figures and bands here take them to "
        "divide as the others do. If they do not, one mode could be up to that many above its high end. "
        f"To find out, give a mode to {some_of(ids)}."
    )


def total_cost(summary: Any, show: Figures) -> str:
    cost = show.money(summary, "cost")
    total = f"All priced modes: {cost.point} {period(summary)}{f' ({cost.band})' if cost.band else ''}."
    pace = f" At that pace a whole month costs {show.money(summary, 'cost_pace')}." if is_part(summary) else ""
    return f"{total}{pace} {summary.cost_changes or ''}".rstrip()


def has_run_rate(summary: Any, run_rates: Sequence[Any]) -> bool:
    """One whole month's run rate is that month's own figure."""
    return any(row.cost is not None and (row.months > 1 or is_part(summary)) for row in run_rates)


def window(run_rate: Any) -> str:
    return f"{plural(run_rate.months, 'month')} from {run_rate.since:%B %Y}"


def awaiting_reads(ranking: Sequence[Any]) -> str | None:
    names = [row.mode for row in ranking if row.awaits_reads]
    return f"Not recommended again until reads after its fix show it: {listed(names)}." if names else None


def contenders(ranking: Sequence[Any]) -> list[str]:
    """The modes that the bands allow to be the costliest."""
    return [row.mode for row in ranking if row.best_rank == 1]


def open_top_rank(ranking: Sequence[Any]) -> str | None:
    """`ranking` is costliest first. It says what would have to be true for the nearest rival to be the costliest."""
    names = contenders(ranking)
    if len(names) < 2:
        return None
    said = f"The reads do not settle the top rank between {listed(names)}."
    rivals = [row for row in ranking if row.best_rank == 1 and row.break_even_recall is not None]
    rival = max(rivals, key=lambda row: row.break_even_recall, default=None)
    if rival and not rival.break_even_recall:
        said += f" No flagged read had {rival.mode}, so only the audit can say how much of it the flags miss."
    elif rival:
        said += f" {rival.mode} would cost most if the flags catch under {percent(rival.break_even_recall, 2)} of it."
    return said
