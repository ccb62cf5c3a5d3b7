"""Each routing study, in the scenario that the settings select."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from markupsafe import Markup

from failcost.publish.report import charts
from failcost.publish.report.reading import read
from failcost.routing.sentences import decision_sentences, price_text
from failcost.text.formatting import money, round_to_band, whole
from failcost.workspace.warehouse import Connection

_MOST_MIXUPS, _MOST_BREAK_EVENS = 10, 12
_BEYOND_THE_RANGE = 1.2
_PRICES_LISTED = (1, 2, 5, 20, 50)


@dataclass(frozen=True)
class Units:
    """Costs are published in hand-offs, and shown as money as far as the settings allow."""

    decision: Any

    @property
    def currency(self) -> str | None:
        return self.decision.currency if self.decision.contact_cost else None

    @property
    def per_price(self) -> float:
        return self.decision.contact_cost or 1

    @property
    def per_cost(self) -> float:
        is_monthly = self.currency and self.decision.monthly_messages
        return self.per_price * (self.decision.monthly_messages / 1000 if is_monthly else 1)

    @property
    def of_cost(self) -> str:
        period = "a month" if self.currency and self.decision.monthly_messages else "per 1,000 messages"
        return f"{self.currency or 'hand-offs'} {period}"

    def price(self, price: float) -> str:
        return money(price * self.per_price, self.currency) if self.currency else f"{price_text(price)} hand-offs"

    def cost(self, cost_per_1000: float) -> str:
        return money(cost_per_1000 * self.per_cost, self.currency) if self.currency else whole(cost_per_1000)


@dataclass(frozen=True)
class StudySection:
    decision: Any
    units: Units
    sentences: list[str]
    legend: list[str]
    flips: list[float]
    standing: Any  # the advised system's row of routing_winners, at the scored price nearest the chosen one
    saving_chart: Markup | None
    cost_chart: Markup
    answered_chart: Markup
    prices: list[Any]
    break_evens: list[Any]
    mixups: list[Any]


def policy_text(policy: str) -> str:
    names = {"price": "threshold set by price", "expected_cost": "by expected cost"}
    return names.get(policy) or f"{policy.removeprefix('target_')}% accuracy target"


def _with_rounded_savings(decision: Any) -> Any:
    row = dict(vars(decision))
    for at in ("", "_at_low_price", "_at_high_price", "_over_handing_off"):
        names = [f"monthly_saving{at}{end}" for end in ("", "_low", "_high")]
        if all(row[name] is not None for name in names):
            row.update(zip(names, round_to_band(*(row[name] for name in names)), strict=True))
    return SimpleNamespace(**row)


def _flips(decision: Any, ranges: list[Any]) -> list[float]:
    """The prices inside the believed range at which the advice changes."""
    return sorted(
        {*(part.price_from for part in ranges[1:]), *([decision.break_even_price] if decision.saving_flips else [])}
    )


def _price_axis(units: Units, costs: list[Any], flips: list[float]) -> charts.PriceAxis:
    """The believed range and a little more. With none, every price that was scored."""
    row, each, scored = units.decision, units.per_price, sorted({cost.price for cost in costs})
    title = f"Cost of one wrong answer, in {units.currency or 'hand-offs'}"
    if row.price is None:
        return charts.PriceAxis(title, units.currency, scored[0] * each, scored[-1] * each)
    start = max((p for p in scored if p <= row.price_low / _BEYOND_THE_RANGE), default=min(scored[0], row.price_low))
    end = min((p for p in scored if p >= row.price_high * _BEYOND_THE_RANGE), default=max(scored[-1], row.price_high))
    believed = row.price_low * each, row.price_high * each
    return charts.PriceAxis(
        title, units.currency, start * each, end * each, believed, row.price * each, [p * each for p in flips]
    )


def _saving_chart(units: Units, axis: charts.PriceAxis) -> Markup | None:
    """The advice as a picture: one setting, held fixed, against the accuracy target."""
    row = units.decision
    if row.price is None or row.price_low == row.price_high:
        return None
    savings = [
        [price * units.per_price, *(getattr(row, f"saving_per_1000{at}{end}") for end in ("", "_low", "_high"))]
        for price, at in ((row.price_low, "_at_low_price"), (row.price, ""), (row.price_high, "_at_high_price"))
    ]
    if any(None in each for each in savings):
        return None
    line = [(price, saving * units.per_cost) for price, saving, _, _ in savings]
    band = [(price, low * units.per_cost, high * units.per_cost) for price, _, low, high in savings]
    title = "What the advised setting saves, by the cost of a wrong answer"
    return charts.against_price(title, axis, f"Saving, in {units.of_cost}", [line], currency=units.currency, band=band)


def _study(connection: Connection, decision: Any) -> StudySection:
    def rows(table: str, where: str, order: str) -> list[Any]:
        key = {name: getattr(decision, name) for name in ("evaluation", "scenario", "system")}
        return read(connection, table, f"evaluation = $evaluation and scenario = $scenario and ({where})", order, **key)

    ranges, units = rows("routing_ranges", "$system is not null", "price_from"), Units(decision)
    costs = rows("routing_costs", "system = $system or policy = 'price'", "system != $system, system, policy, price")
    flips = _flips(decision, ranges)
    axis = _price_axis(units, costs, flips)
    curves = {(row.system, row.policy): list[Any]() for row in costs}
    for row in (row for row in costs if axis.start <= row.price * units.per_price <= axis.end):
        curves[row.system, row.policy].append(row)
    # What is advised, what it is measured against, and then the other systems.
    wanted = [(decision.system, decision.policy or "price"), (decision.system, decision.accuracy_target)]
    wanted += [key for key in curves if key[0] != decision.system]
    drawn = {key: curves[key] for key in wanted if curves.get(key)}
    drawn = dict(list(drawn.items())[: len(charts.LINES)])
    cost_lines = [
        [(r.price * units.per_price, r.cost_per_1000 * units.per_cost) for r in line] for line in drawn.values()
    ]
    answered = [[(r.price * units.per_price, r.automated / r.messages) for r in line] for line in drawn.values()]
    deployed = [row for row in costs if (row.system, row.policy) == (decision.system, "price")]
    own_first = f"system != $system, system != other_system, system, policy limit {_MOST_BREAK_EVENS}"
    by_price = "by the cost of a wrong answer"
    return StudySection(
        decision,
        units,
        decision_sentences(_with_rounded_savings(decision), ranges),
        [f"{system}, {policy_text(policy)}" for system, policy in drawn],
        flips,
        next(iter(rows("routing_winners", "system = $system", f"abs(price - {decision.price or 1}) limit 1")), None),
        _saving_chart(units, axis),
        charts.against_price(
            f"Total cost, {by_price}", axis, f"Cost, in {units.of_cost}", cost_lines, currency=units.currency
        ),
        charts.against_price(
            f"Share answered, {by_price}", axis, "Share of messages answered", answered, is_share=True
        ),
        [row for row in deployed if row.price in _PRICES_LISTED],
        rows("routing_break_even", "break_even_price is not null", own_first),
        rows("routing_mixups", f"system = $system and rank <= {_MOST_MIXUPS}", "rank"),
    )


def read_studies(connection: Connection) -> list[StudySection]:
    return [_study(connection, decision) for decision in read(connection, "routing_decision", "selected")]
