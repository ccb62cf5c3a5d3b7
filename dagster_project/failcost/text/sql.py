"""Quoting, so that users' text stays text in SQL."""

import glob
from pathlib import Path


def literal(text: str | Path) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def exact_path(path: Path) -> str:
    """DuckDB reads a path as a pattern."""
    return literal(glob.escape(str(path)))
