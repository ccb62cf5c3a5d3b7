"""The monthly rows, gathered by month and by mode."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from failcost.publish.monthly_sentences import REMAINDER, without_remainder
from failcost.publish.report.reading import grouped, read
from failcost.workspace.warehouse import Connection

MONTHS_IN_DETAIL = 12
POOL = "any"
ALERT_ORDER = "severity != 'error', severity = 'info', month desc, code, subject"


@dataclass(frozen=True)
class Mode:
    """One mode's row of each table, or None where it has none."""

    name: str
    anchor: str
    description: str | None
    rate: Any
    workings: Any
    cost: Any
    ordinal: Any
    constraint: Any
    trend: Any
    run_rate: Any
    recall: dict[str, Any]
    history: list[Any]


@dataclass(frozen=True)
class Month:
    """The month that the report is about."""

    summary: Any
    modes: list[Mode]  # priced ones by rank, then the others by count
    surfaces: list[Any]
    quarter: list[Any]
    plan: list[Any]
    fixes: list[Any]
    remainder: Any  # the row of the failures that have no mode
    uncoded: list[str]

    @property
    def priced(self) -> list[Mode]:
        return [mode for mode in self.modes if mode.cost]

    @property
    def unpriced(self) -> list[Mode]:
        return [mode for mode in self.modes if mode.ordinal]

    @property
    def constraints(self) -> list[Mode]:
        return [mode for mode in self.modes if mode.constraint]


@dataclass(frozen=True)
class History:
    summaries: list[Any]  # newest first
    detailed: list[date]
    rates: dict[date, list[Any]]
    costs: dict[date, list[Any]]  # beyond the detailed months, only the contenders for the top rank
    constraints: dict[date, list[Any]]

    @property
    def rated(self) -> list[Any]:
        return [summary for summary in self.summaries if summary.method]


def read_history(connection: Connection) -> History:
    summaries = read(connection, "monthly_summary", order="month desc")
    detailed = [summary.month for summary in summaries if summary.method][:MONTHS_IN_DETAIL]
    since = min(detailed, default=date.min)
    rates = read(connection, "mode_rates", "month >= $since", "occurrences desc, mode", since=since)
    costs = read(connection, "cost_ranking", "month >= $since or best_rank = 1", "rank, mode", since=since)
    constraints = read(connection, "constraint_list", "month >= $since", since=since)
    return History(summaries, detailed, *(grouped(rows, "month") for rows in (rates, costs, constraints)))


def read_month(connection: Connection, history: History, descriptions: Mapping[str, str]) -> Month | None:
    """The latest month with rates, or failing that the latest."""
    if not history.summaries:
        return None
    summary = (history.rated or history.summaries)[0]
    month = summary.month

    def of_month(table: str, order: str = "all") -> list[Any]:
        return read(connection, table, "month = $month", order, month=month)

    tables = (
        map(without_remainder, history.rates[month]),
        of_month("mode_projection"),
        map(without_remainder, history.costs[month]),
        of_month("ordinal_list"),
        history.constraints[month],
        of_month("mode_trends"),
        of_month("run_rates"),
    )
    by_mode = [{row.mode: row for row in rows} for rows in tables]
    names = dict.fromkeys(
        row.mode for rows in (history.costs, history.rates, history.constraints) for row in rows[month]
    )
    recall = grouped(of_month("mode_recall"), "mode")
    past = grouped((row for each in reversed(history.detailed) for row in history.rates[each]), "mode")
    modes = []
    for number, name in enumerate(names, 1):
        rate, workings, cost, ordinal, constraint, trend, run_rate = (rows.get(name) for rows in by_mode)
        by_surface = {row.surface: row for row in recall[name]}
        about = (name, f"mode-{number}", descriptions.get(name))
        modes.append(Mode(*about, rate, workings, cost, ordinal, constraint, trend, run_rate, by_surface, past[name]))
    return Month(
        without_remainder(summary),
        [mode for mode in modes if mode.cost or mode.name != REMAINDER],
        of_month("surface_recall", f"surface != '{POOL}', caught desc, surface"),
        of_month("quarter_ranking", "rank, mode"),
        of_month("reading_plan", "worth_it desc, decision != 'top_rank', decision"),
        read(connection, "fix_checks", order="fixed_on desc, mode"),
        next((row for row in history.rates[month] if row.mode == REMAINDER), None),
        [case.conversation_id for case in of_month("mode_cases") if case.mode == REMAINDER],
    )
