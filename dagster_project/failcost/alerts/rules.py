"""How an alert is declared: as Great Expectations expectations on a table, and words for the rows that fail them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Literal, NamedTuple

import pandas as pd

from failcost.alerts.conditions import RowCondition
from failcost.settings import Settings

Severity = Literal["info", "warning", "error"]


@dataclass(frozen=True)
class Facts:
    """What a rule may look at. It uses `table` only to word an alert."""

    table: Callable[[str], pd.DataFrame]
    settings: Settings
    today: date


class Alert(NamedTuple):
    month: Any  # None when it belongs to no month
    subject: str
    message: str
    severity: Severity | None = None  # in place of its rule's


Wording = Callable[[pd.DataFrame], Iterable[Alert]]


@dataclass(frozen=True)
class Expectation:
    table: str
    type: str  # Great Expectations' name for it
    kwargs: dict[str, Any]
    conditions: Sequence[RowCondition] = ()
    wording: Wording = field(default=lambda rows: ())

    @property
    def column(self) -> str:
        return self.kwargs.get("column") or self.kwargs["column_B"]

    def where(self, *conditions: RowCondition) -> "Expectation":
        """Only rows that meet every condition are judged."""
        return replace(self, conditions=conditions)

    def otherwise(self, wording: Wording) -> "Expectation":
        """`wording` is given the rows that fail, and gives their alerts."""
        return replace(self, wording=wording)

    def otherwise_each(self, alert: Callable[[Any], Alert]) -> "Expectation":
        return self.otherwise(lambda rows: map(alert, rows.itertuples()))

    def configuration(self) -> dict[str, Any]:
        """As a suite's JSON has it. Rules are plain data, so that declaring one does not import the library."""
        conditions = [condition.configuration for condition in self.conditions]
        together = conditions[0] if len(conditions) == 1 else {"type": "and", "conditions": conditions}
        return {"type": self.type, "kwargs": self.kwargs | ({"row_condition": together} if conditions else {})}


@dataclass(frozen=True)
class Expect:
    """`Expect("monthly_summary", "audit_size").at_least(1)`"""

    table: str
    column: str

    def _to(self, kind: str, **kwargs: object) -> Expectation:
        return Expectation(self.table, f"expect_column_values_to_{kind}", {"column": self.column, **kwargs})

    def at_least(self, value: float) -> Expectation:
        return self._to("be_between", min_value=value)

    def at_most(self, value: float) -> Expectation:
        return self._to("be_between", max_value=value)

    def below(self, value: float) -> Expectation:
        return self._to("be_between", max_value=value, strict_max=True)

    def always(self, *values: object) -> Expectation:
        return self._to("be_in_set", value_set=list(values))

    def never(self, *values: object) -> Expectation:
        return self._to("not_be_in_set", value_set=list(values))

    def known(self) -> Expectation:
        return self._to("not_be_null")

    def at_most_column(self, other: str) -> Expectation:
        kwargs = {"column_A": other, "column_B": self.column, "or_equal": True}
        return Expectation(self.table, "expect_column_pair_values_a_to_be_greater_than_b", kwargs)


Expectations = Sequence[Expectation]


@dataclass(frozen=True)
class Rule:
    code: str
    severity: Severity
    expectations: Callable[[Facts], Expectations]

    @property
    def description(self) -> str:
        return " ".join((self.expectations.__doc__ or "").split())

    @property
    def tables(self) -> list[str]:
        facts = Facts(lambda name: pd.DataFrame(), Settings(), date.min)
        return list(dict.fromkeys(expectation.table for expectation in self.expectations(facts)))


def rule(severity: Severity = "warning") -> Callable[[Callable[[Facts], Expectations]], Rule]:
    """The function's name is the alert's code, and its docstring says when it is raised."""
    return lambda expectations: Rule(expectations.__name__, severity, expectations)


def row_of(facts: Facts, table: str, month: Any) -> Any:
    """A month's row of a table that has one for each."""
    rows = facts.table(table)
    return next(rows[rows["month"] == month].itertuples())
