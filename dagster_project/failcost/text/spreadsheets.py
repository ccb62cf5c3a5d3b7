"""Keeps users' text from becoming a formula when a CSV file is opened in a spreadsheet."""

from failcost.text.sql import literal

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def escape_formula(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value


def escape_formula_sql(text: str) -> str:
    """`escape_formula`, of an SQL expression."""
    return f"if({text}[1] in ({', '.join(map(literal, FORMULA_STARTS))}), '''' || {text}, {text})"
