"""The objects and lists inside a table's cells. Any row may be the first to have one, so every row is looked at."""

import json
import mmap
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from failcost.inputs.context import Context
from failcost.inputs.formats.headers import is_shown
from failcost.inputs.formats.table import Cell, TextTable

_MOST_SEARCHED = 300
_DEEPEST = 3


def _may_have(table: TextTable, opening: bytes) -> bool:
    """False if the file's bytes show that no cell has the pattern, which spares a flat log a pass."""
    if not table.scan:
        return True
    with table.scan.path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        brace = content.find(b"{")
        # In JSON the first brace opens a row, which is no cell.
        return brace >= 0 and bool(re.compile(opening).search(content, brace + 1 if table.has_free_keys else 0))


def may_have_lists(table: TextTable) -> bool:
    """Lists of objects, that is."""
    return _may_have(table, rb"\[(\s|\\n)*\{")


def _structure(cell: Cell) -> str:
    is_nested = rf"regexp_matches({cell.text}, '^(\[\s*)?\{{')"
    return f"case when {is_nested} then json_structure({cell.json}) end"


def _decoded(structure: str) -> Any:
    """A cell may be nested deeper than Python can follow, and is then only text."""
    with suppress(RecursionError):
        return json.loads(structure)
    return None


def _leaves(structure: Any, path: str, depth: int = 0) -> Iterator[tuple[str, Any]]:
    if isinstance(structure, dict) and depth < _DEEPEST:
        for key, inner in structure.items():
            yield from _leaves(inner, f"{path}.{key}", depth + 1)
    else:
        yield path, structure


def item_keys(context: Context, table: TextTable, cells: Sequence[Cell]) -> dict[str, list[str]]:
    """By header, and by each path into a cell: the keys of its items, if it ever holds a list of objects."""
    found: dict[str, dict[str, Any]] = {cell.header: {} for cell in cells}
    cells = [cell for cell in cells if not cell.typed or cell.typed[1] in ("VARCHAR", "JSON")]
    if cells and _may_have(table, rb"\{"):
        structures = ", ".join(map(_structure, cells))
        query = f"""
            select place, structure from (
                select source_row, unnest(range({len(cells)})) as place, unnest(structures) as structure
                from (select source_row, [{structures}] as structures from {table.relation})
                where list_count(structures) > 0
            )
            where structure is not null group by all order by min(source_row), place
        """
        for place, structure in context.rows(query):
            for path, leaf in _leaves(_decoded(structure), cells[place].header):
                is_of_objects = isinstance(leaf, list) and leaf and isinstance(leaf[0], dict)
                found.setdefault(path, {}).update(leaf[0] if is_of_objects else {})
    return {path: list(keys) for path, keys in found.items()}


def cells_at(table: TextTable, paths: Sequence[str]) -> list[Cell]:
    shown = [path for path in paths if is_shown(table, path)][:_MOST_SEARCHED]
    inner = map(table.find, (path for path in shown if path not in table.headers))
    return [*dict.fromkeys([*(cell for cell in table.cells if cell.header in shown), *filter(None, inner)])]


def with_nested(context: Context, table: TextTable, cells: Sequence[Cell]) -> list[Cell]:
    """The cells, and the paths into those that hold objects."""
    return cells_at(table, list(item_keys(context, table, cells)))
