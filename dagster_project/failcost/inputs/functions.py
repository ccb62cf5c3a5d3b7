"""The Python functions that a reading's SQL calls."""

from collections.abc import Callable
from typing import Any

import duckdb
from duckdb.func import SPECIAL

from failcost.inputs import turns
from failcost.inputs.cells.nested import python_as_json
from failcost.inputs.cells.numbers import amount
from failcost.workspace.warehouse import Connection

_TURNS = "struct(role varchar, text varchar)[]"
# By name: the function, how many texts it takes, and what it returns.
_FUNCTIONS: dict[str, tuple[Callable[..., Any], int, str]] = {
    "failcost_amount": (amount, 2, "double"),
    "failcost_python_as_json": (python_as_json, 1, "varchar"),
    "failcost_turns": (turns.of_message, 1, _TURNS),
    "failcost_exchange": (turns.of_trace, 2, _TURNS),
}


def register_functions(connection: Connection) -> bool:
    """Returns whether they were missing."""
    try:
        connection.execute("describe select failcost_amount('', '')")
    except duckdb.CatalogException:
        for name, (function, texts, returned) in _FUNCTIONS.items():
            parameters: list[Any] = ["varchar"] * texts
            connection.create_function(name, function, parameters, connection.sqltype(returned), null_handling=SPECIAL)
        return True
    return False
