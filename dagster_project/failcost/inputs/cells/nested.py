"""Cells that hold a list or an object: as JSON, or as pandas writes one to CSV."""

import ast
import json
import re
from functools import lru_cache

from failcost.text.sql import literal

PYTHON_STARTS = ("{'", "[{'", "['")
# NumPy prints an array of objects with no commas between them. Strings are matched only to be passed over.
_GAP = re.compile(r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|(?<=\})\s+(?=\{)""")


class _Literals(ast.NodeTransformer):
    """NumPy's `array([...])` is its list, and what else is no literal, such as `nan`, is nothing."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        return self.visit(node.args[0]) if len(node.args) == 1 else ast.Constant(None)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(None)


@lru_cache(maxsize=256)
def python_as_json(text: str | None) -> str | None:
    """Nothing in the text is run."""
    text = _GAP.sub(lambda found: found[1] or ",", text or "")
    try:
        return json.dumps(ast.literal_eval(_Literals().visit(ast.parse(text, mode="eval"))), default=str)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None


def as_json(cell: str) -> str:
    is_python = " or ".join(f"starts_with({cell}, {literal(start)})" for start in PYTHON_STARTS)
    return f"case when {is_python} then failcost_python_as_json({cell})::json else try_cast({cell} as json) end"
