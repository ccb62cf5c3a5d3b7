"""Every built-in alert: the monthly pipeline's, then the routing study's."""

from failcost.alerts.suites import MONTHLY_RULES
from failcost.routing import alerts

RULES = (*MONTHLY_RULES, *alerts.RULES)
# Tables that no expectation judges, and from which an alert takes a figure or an id.
TABLES_QUOTED = ("traffic_counts", "reads")
