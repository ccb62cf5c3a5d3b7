"""Keeps users' text from becoming a formula when a CSV file is opened in a spreadsheet."""

from failcost.sql import literal

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def inert(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value


def inert_sql(text: str) -> str:
    """`inert`, of an SQL expression."""
    return f"if({text}[1] in ({', '.join(map(literal, FORMULA_STARTS))}), '''' || {text}, {text})"
