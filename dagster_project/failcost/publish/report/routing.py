"""Each routing study, in the scenario that the settings select."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from markupsafe import Markup

from failcost.publish.report import charts
from failcost.publish.report.reading import grouped, read
from failcost.routing.sentences import decision_sentences
from failcost.text.formatting import percent, round_to_band
from failcost.text.sql import literal
from failcost.workspace.warehouse import Connection

_MOST_CURVES, _MOST_MIXUPS, _MOST_BREAK_EVENS = 6, 10, 12
_HAND_OFF_EVERYTHING_PER_1000 = 1000


@dataclass(frozen=True)
class StudySection:
    decision: Any
    sentences: list[str]
    legend: list[str]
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


def _study(connection: Connection, decision: Any) -> StudySection:
    def rows(table: str, where: str, order: str) -> list[Any]:
        key = {name: getattr(decision, name) for name in ("evaluation", "scenario", "system")}
        return read(connection, table, f"evaluation = $evaluation and scenario = $scenario and ({where})", order, **key)

    deployed_first = f"system != $system, system, policy != {literal(decision.policy or 'price')}, policy, price"
    costs = rows("routing_costs", "system = $system or policy = 'price'", deployed_first)
    lines = [
        (f"{system}, {policy_text(policy)}", line)
        for system, of_system in grouped(costs, "system").items()
        for policy, line in grouped(of_system, "policy").items()
    ][:_MOST_CURVES]
    believed = None if decision.price is None else (decision.price_low, decision.price_high)
    # A fixed target's cost grows without limit, and would flatten the curves that matter.
    highest = min(max(row.cost_per_1000 for row in costs), _HAND_OFF_EVERYTHING_PER_1000)
    highest = max(highest, *(row.cost_per_1000 for row in costs if row.policy == "price"))
    cost_lines = [[(row.price, row.cost_per_1000) for row in line] for _, line in lines]
    answered_lines = [[(row.price, row.automated / row.messages) for row in line] for _, line in lines]
    deployed = [row for row in costs if (row.system, row.policy) == (decision.system, "price")]
    own_first = f"system != $system, system != other_system, system, policy limit {_MOST_BREAK_EVENS}"
    return StudySection(
        decision,
        decision_sentences(
            _with_rounded_savings(decision), rows("routing_ranges", "$system is not null", "price_from")
        ),
        [name for name, _ in lines],
        charts.against_price("Cost of 1,000 messages against price", cost_lines, believed, highest, charts.compact),
        charts.against_price("Share of messages answered against price", answered_lines, believed, 1, percent),
        [row for row in deployed if row.price in (1, 2, 5, 20, 50)],
        rows("routing_break_even", "break_even_price is not null", own_first),
        rows("routing_mixups", f"system = $system and rank <= {_MOST_MIXUPS}", "rank"),
    )


def read_studies(connection: Connection) -> list[StudySection]:
    return [_study(connection, decision) for decision in read(connection, "routing_decision", "selected")]
