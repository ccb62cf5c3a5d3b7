"""The published rows that the report shows, gathered by month and by mode."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from failcost.publish.monthly_sentences import has_run_rate, without_remainder
from failcost.publish.report.reading import grouped, read
from failcost.workspace.tables import UNCLASSIFIED
from failcost.workspace.warehouse import Connection

MONTHS_IN_DETAIL = 12
POOL = "any"
ALERT_ORDER = "severity != 'error', severity = 'info', month desc, code, subject"
_MOST_CASES_OF_A_MODE, _MOST_CASES = 40, 3000
_MOST_SEGMENTS = 3


@dataclass(frozen=True)
class Mode:
    """One mode's row of each table, or None where it has none."""

    name: str
    anchor: str
    description: str | None = None
    fix_cost: float | None = None
    expected_reduction: float | None = None
    rate: Any = None
    workings: Any = None
    cost: Any = None
    ordinal: Any = None
    constraint: Any = None
    trend: Any = None
    run_rate: Any = None
    fix: Any = None
    recall: dict[str, Any] = field(default_factory=dict)
    history: list[Any] = field(default_factory=list)
    cases: list[Any] = field(default_factory=list)
    earlier_cases: list[Any] = field(default_factory=list)  # in the other months of its run rate
    segments: list[Any] = field(default_factory=list)

    @property
    def titled(self) -> str:
        return f"{self.name} (“{self.description}”)" if self.description else self.name


@dataclass(frozen=True)
class Month:
    """The month that the report is about."""

    summary: Any
    rated: dict[date, Any]  # the summary of each month that has rates
    modes: list[Mode]  # priced ones by rank, then the others by count
    uncounted_constraints: list[Mode]  # with cases in this month or a later one, and no rate there. Newest first
    remainder: Any  # the row of the failures that have no mode
    uncoded_cases: list[Any]
    strata: list[Any]
    surfaces: list[Any]
    judges: list[Any]
    agreement: list[Any]
    leads: list[Any]  # of later months too
    quarter: list[Any]
    plan: list[Any]
    fixes: list[Any]

    @property
    def uncoded(self) -> list[str]:
        return [case.conversation_id for case in self.uncoded_cases]

    @property
    def cases_shown(self) -> int:
        """Of each mode."""
        return max(1, min(_MOST_CASES_OF_A_MODE, _MOST_CASES // (len(self.modes) + 1)))

    @property
    def has_run_rate(self) -> bool:
        return has_run_rate(self.summary, [mode.run_rate for mode in self.priced if mode.run_rate])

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


def read_month(connection: Connection, history: History, declared: Iterable[Any]) -> Month | None:
    """The latest month with rates, or failing that the latest."""
    if not history.summaries:
        return None
    summary = (history.rated or history.summaries)[0]
    month, rated = summary.month, {each.month: each for each in history.rated}

    def of_month(table: str, order: str = "all") -> list[Any]:
        return read(connection, table, "month = $month", order, month=month)

    fixes = read(connection, "fix_checks", order="fixed_on desc, mode")
    tables = {
        "rate": map(without_remainder, history.rates[month]),
        "workings": of_month("mode_projection"),
        "cost": map(without_remainder, history.costs[month]),
        "ordinal": of_month("ordinal_list"),
        "constraint": history.constraints[month],
        "trend": of_month("mode_trends"),
        "run_rate": of_month("run_rates"),
        "fix": fixes,
    }
    by_mode = {table: {row.mode: row for row in rows} for table, rows in tables.items()}
    about = {row.mode: {name: value for name, value in vars(row).items() if name != "mode"} for row in declared}
    recall = grouped(of_month("mode_recall"), "mode")
    segments = grouped(
        read(
            connection,
            "segment_rates",
            "month = $month and stands_out",
            "occurrences desc, segment, value",
            month=month,
        ),
        "mode",
    )
    past = grouped((without_remainder(r) for each in reversed(history.detailed) for r in history.rates[each]), "mode")
    since = min((row.since for row in by_mode["run_rate"].values()), default=month)
    order = "month desc, weight desc, conversation_id"
    cases = grouped(read(connection, "mode_cases", "month >= $since", order, since=since), "mode")

    def cases_in(name: str, day: date) -> list[Any]:
        return [case for case in cases[name] if case.month == day]

    def mode(number: int, name: str) -> Mode:
        rows = {table: found.get(name) for table, found in by_mode.items()}
        first = rows["run_rate"].since if rows["run_rate"] else month
        return Mode(
            name,
            f"mode-{number}",
            **about.get(name, {}) | rows,
            recall={row.surface: row for row in recall[name]},
            history=past[name],
            cases=cases_in(name, month),
            earlier_cases=[case for case in cases[name] if first <= case.month < month],
            segments=segments[name][:_MOST_SEGMENTS],
        )

    listed = (row.mode for rows in (history.costs, history.rates, history.constraints) for row in rows[month])
    modes = [mode(number, name) for number, name in enumerate(dict.fromkeys(listed), 1)]
    unrated = [each.month for each in history.summaries if each.month >= month and each.month not in rated]
    found = [row for day in unrated for row in history.constraints[day] if row.cases_read]
    uncounted = [
        Mode(row.mode, f"new-{n}", **about.get(row.mode, {}), constraint=row, cases=cases_in(row.mode, row.month))
        for n, row in enumerate(sorted(found, key=lambda row: (row.month, row.cases_read), reverse=True), 1)
    ]
    strongest_first = (
        "month desc, status = 'refuted', status, flag_rate / expected_flag_rate desc, segment, value, surface"
    )
    return Month(
        without_remainder(summary),
        rated,
        [each for each in modes if each.cost or each.name != UNCLASSIFIED],
        uncounted,
        next((row for row in history.rates[month] if row.mode == UNCLASSIFIED), None),
        cases_in(UNCLASSIFIED, month),
        of_month("strata"),
        of_month("surface_recall", f"surface != '{POOL}', caught desc, surface"),
        of_month("judge_quality"),
        of_month("reviewer_agreement", f"mode != '{POOL}', mode"),
        read(connection, "leads", "month >= $month", strongest_first, month=month),
        of_month("quarter_ranking", "rank, mode"),
        of_month("reading_plan", "worth_it desc, decision != 'top_rank', decision"),
        fixes,
    )
