"""Fills the templates. Everything is escaped, and a page may load nothing."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any
from urllib.parse import quote

import jinja2

from failcost.publish import monthly_sentences
from failcost.publish.report import charts, pictures
from failcost.publish.report.chain import chain, stratum_lines, working
from failcost.publish.report.decision import decide
from failcost.publish.report.months import ALERT_ORDER, POOL, read_history, read_month
from failcost.publish.report.reading import grouped, read
from failcost.publish.report.routing import policy_text, read_studies
from failcost.publish.report.terms import with_terms
from failcost.routing.sentences import threshold_text
from failcost.settings import Settings
from failcost.text import formatting, leads
from failcost.text.formatting import Figures
from failcost.workspace.warehouse import Connection

DECLARED_MODES = "select distinct mode, description, fix_cost, expected_reduction from mode_months"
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
    "working": working,
    "in_address": lambda text: quote(text, safe=""),
    "threshold": threshold_text,
    "policy": policy_text,
    "month": lambda day: f"{day:%B %Y}",
}
_TEMPLATES.globals |= {
    "sentences": monthly_sentences,
    "pictures": pictures,
    "leads": leads,
    "LINES": charts.LINES,
    "stratum_lines": stratum_lines,
    "chain": chain,
    "by": grouped,
    "POOL": POOL,
}


def _render(template: str, **values: Any) -> str:
    return _INVISIBLE.sub(" ", _TEMPLATES.get_template(template).render(values))


def render_report(connection: Connection, published_at: datetime, declared: Iterable[Any] = ()) -> str:
    """`connection` holds the published tables. `declared` has rows of DECLARED_MODES."""
    history = read_history(connection)
    month = read_month(connection, history, declared)
    show = Figures(month.summary.currency if month else "")
    alerts = grouped(read(connection, "alerts", order=ALERT_ORDER), "month")
    later = [each for each in history.summaries if month and each.month > month.summary.month]
    current = [each.month for each in later] + ([month.summary.month] if month else []) + [None]
    html = _render(
        "report.html",
        published_at=published_at,
        show=show,
        history=history,
        month=month,
        later=later,
        decision=month and decide(month, show),
        rankings=month and pictures.draw_rankings(month, show),
        alerts=alerts,
        current_alerts=[alert for each in current for alert in alerts[each]],
        studies=read_studies(connection),
    )
    return with_terms(html, month.summary.confidence if month else Settings().confidence)


def render_validations(connection: Connection, suite_results: list[dict[str, Any]]) -> str:
    """Great Expectations' results, each with the alerts that it raised."""
    alerts = grouped(read(connection, "alerts", order=ALERT_ORDER), "code")
    return _render("validations.html", suites=suite_results, alerts=alerts)
