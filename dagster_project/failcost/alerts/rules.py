"""How an alert is declared."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

import pandas as pd

from failcost.sampling.records import Draw
from failcost.settings import Settings

Severity = Literal["info", "warning", "error"]


@dataclass(frozen=True)
class Facts:
    """What a rule may look at."""

    table: Callable[[str], pd.DataFrame]
    settings: Settings
    today: date
    draws: list[Draw]


@dataclass(frozen=True)
class Measure:
    """Values that are expected to lie between two bounds, both allowed.

    `rows` has `month`, `value` and whatever `message` needs. It may have `subject`, and a `severity`
    that overrides the rule's. A rule leaves out rows to which it does not apply; a NULL value is a fault.
    """

    rows: pd.DataFrame
    message: Callable[[Any], str]
    at_least: float | None = None
    at_most: float | None = None


@dataclass(frozen=True)
class Rule:
    code: str
    suite: str
    severity: Severity
    measure: Callable[[Facts], Measure]

    @property
    def description(self) -> str:
        return self.measure.__doc__ or ""


def rule(suite: str, severity: Severity = "warning") -> Callable[[Callable[[Facts], Measure]], Rule]:
    """The function's name is the alert's code, and its docstring says when it is raised."""
    return lambda measure: Rule(measure.__name__, suite, severity, measure)
