"""Published rows in plain words, for the terminal and the report. No pandas: printing must start fast."""

from collections.abc import Sequence
from typing import Any

from failcost.text.formatting import Figures, listed, percent

FLOOR = "what the automatic flags miss of this mode is unchecked, so the figure may leave cases out."
FRAGILE = "one read conversation carries over half of the figure."


def failure_rate(summary: Any, show: Figures) -> str:
    rate = show.share(summary, "failure_rate")
    return (
        f"{rate.point} of conversations failed{f' ({rate.band})' if rate.band else ''}: "
        f"{summary.audit_failures:,} of {summary.audit_size:,} in the random audit."
    )


def confidence(summary: Any) -> str:
    return f"Bands are at {percent(summary.confidence)} confidence."


def total_cost(summary: Any, show: Figures) -> str:
    cost = show.money(summary, "cost")
    return f"All priced modes: {cost.point} a month{f' ({cost.band})' if cost.band else ''}."


def contenders(ranking: Sequence[Any]) -> list[str]:
    """The modes that the bands allow to be the costliest."""
    return [row.mode for row in ranking if row.best_rank == 1]


def too_close_to_call(ranking: Sequence[Any]) -> str | None:
    names = contenders(ranking)
    return f"The top rank is too close to call between {listed(names)}." if len(names) > 1 else None
