"""The row conditions of Great Expectations, which choose the rows that an expectation judges."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

_OPERATORS = {"==": operator.eq, "<": operator.lt, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class RowCondition:
    configuration: dict[str, Any]
    holds: Callable[[pd.DataFrame], pd.Series]  # for showing the values that were judged


def value(column: str, comparison: str, parameter: Any) -> RowCondition:
    return RowCondition(
        {"type": "comparison", "column": {"name": column}, "operator": comparison, "parameter": parameter},
        lambda rows: _OPERATORS[comparison](rows[column], parameter),
    )


def below_column(column: str, other: str) -> RowCondition:
    return RowCondition(
        {"type": "column_comparison", "column": {"name": column}, "operator": "<", "other_column": {"name": other}},
        lambda rows: rows[column] < rows[other],
    )


def known(column: str) -> RowCondition:
    return RowCondition(
        {"type": "nullity", "column": {"name": column}, "is_null": False}, lambda rows: rows[column].notna()
    )
