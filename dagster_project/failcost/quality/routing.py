"""Alerts on a routing study."""

from failcost.quality.rules import Rule

RULES: tuple[Rule, ...] = ()
