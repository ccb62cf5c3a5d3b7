"""What a run prints of a routing study."""

from typing import Any

from failcost.cli.terminal import heading, paragraph, table
from failcost.routing.sentences import decision_sentences, price_text, threshold_text
from failcost.text.formatting import percent, plural, whole
from failcost.text.sql import literal
from failcost.workspace.published import rows
from failcost.workspace.warehouse import Connection


def _print_prices(connection: Connection, decision: Any) -> None:
    same = " and ".join(f"{key} = {literal(getattr(decision, key))}" for key in ("evaluation", "scenario", "system"))
    body = [
        (
            price_text(row.price),
            threshold_text(row.threshold)
            + ("" if row.second_threshold is None else f", then {threshold_text(row.second_threshold)}"),
            percent(row.automated / row.messages),
            whole(row.wrong),
            whole(row.cost_per_1000),
        )
        for row in rows(
            connection,
            f"from routing_costs where {same} and policy = 'price' and price in (1, 2, 5, 20, 50) order by price",
        )
    ]
    headers = ("Price of a wrong\nanswer, in hand-offs", f"Threshold for\n{decision.system}", "Answered", "Wrong")
    table((*headers, "Cost per 1,000,\nin hand-offs"), body, (0, 2, 3, 4))


def print_routing(connection: Connection) -> None:
    for decision in rows(connection, "from routing_decision where selected order by evaluation"):
        name = "" if decision.evaluation == "default" else f", {decision.evaluation}"
        heading(
            f"Routing{name}: {plural(decision.systems, 'system')} on {plural(decision.messages, 'test message')}, "
            f"scenario {decision.scenario}"
        )
        if decision.price is None:
            _print_prices(connection, decision)
        own = f"evaluation = {literal(decision.evaluation)} and scenario = {literal(decision.scenario)}"
        ranges = rows(connection, f"from routing_ranges where {own} order by price_from")
        for sentence in decision_sentences(decision, ranges):
            paragraph(sentence)
