"""Fills the templates. Everything is escaped, and a page may load nothing."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import jinja2

from failcost.publish import monthly_sentences
from failcost.publish.report import charts
from failcost.publish.report.chain import chain
from failcost.publish.report.decision import constraint_state, decide
from failcost.publish.report.months import ALERT_ORDER, POOL, read_history, read_month
from failcost.publish.report.rankings import MODES_DRAWN, draw_rankings
from failcost.publish.report.reading import grouped, read
from failcost.publish.report.routing import policy_text, read_studies
from failcost.routing.sentences import price_text, threshold_text
from failcost.text import formatting
from failcost.text.formatting import Figures
from failcost.workspace.warehouse import Connection

# Control characters, and the overrides with which a name would turn the figures after it back to front.
_INVISIBLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("failcost.publish.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "percent": formatting.percent,
    "whole": formatting.whole,
    "plural": formatting.plural,
    "listed": formatting.listed,
    "price": price_text,
    "threshold": threshold_text,
    "policy": policy_text,
    "month": lambda day: f"{day:%B %Y}",
}
_TEMPLATES.globals |= {
    "sentences": monthly_sentences,
    "over_months": charts.over_months,
    "chain": chain,
    "by": grouped,
    "constraint_state": constraint_state,
    "POOL": POOL,
    "MODES_DRAWN": MODES_DRAWN,
}


def _render(template: str, **values: Any) -> str:
    return _INVISIBLE.sub(" ", _TEMPLATES.get_template(template).render(values))


def render_report(connection: Connection, published_at: datetime, descriptions: Mapping[str, str]) -> str:
    """`connection` holds the published tables. `descriptions` says what each mode looks like."""
    history = read_history(connection)
    month = read_month(connection, history, descriptions)
    show = Figures(month.summary.currency if month else "")
    alerts = grouped(read(connection, "alerts", order=ALERT_ORDER), "month")
    later = [each for each in history.summaries if month and each.month > month.summary.month]
    current = [each.month for each in later] + ([month.summary.month] if month else []) + [None]
    return _render(
        "report.html",
        published_at=published_at,
        show=show,
        history=history,
        month=month,
        later=later,
        decision=month and decide(month, show),
        rankings=month and draw_rankings(month, show),
        alerts=alerts,
        current_alerts=[alert for each in current for alert in alerts[each]],
        studies=read_studies(connection),
    )


def render_validations(connection: Connection, suite_results: list[dict[str, Any]]) -> str:
    """Great Expectations' results, each with the alerts that it raised."""
    alerts = grouped(read(connection, "alerts", order=ALERT_ORDER), "code")
    return _render("validations.html", suites=suite_results, alerts=alerts)
