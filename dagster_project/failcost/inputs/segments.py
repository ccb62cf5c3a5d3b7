"""The columns that `segments` keeps. A row's values are stored as one text, so every landed file has the same columns.

That text has a line `name=value` for each segment that the file had, in order of name, each after a line break. A blank
is `name=`. A segment with no line was not recorded. dbt's macro `segment_value` reads the same form.
"""

from collections.abc import Mapping, Sequence

from failcost.errors import InputError
from failcost.inputs.context import Context
from failcost.inputs.declaration import Column
from failcost.inputs.formats.table import NO_CELL, Cell, TextTable
from failcost.inputs.source import Source
from failcost.text.sql import literal

SEGMENTS = Column("segments", "text", "The values of the declared segments.")
LONGEST_VALUE_BYTES = 128


def declared(source: Source) -> dict[str, Column]:
    """By name. Each is read as a column with a name that is safe in SQL."""
    return {name: Column(f"segment_{place}", "segment", "") for place, name in enumerate(sorted(source.segments))}


def segment_cells(
    context: Context, source: Source, table: TextTable, holders: Sequence[str] = ("metadata",)
) -> dict[str, Cell]:
    """By the name of their column, those that the table has: as a header, or as a key in one of `holders`."""
    headers, cells = source.segments, {}
    for name, column in declared(source).items():
        own = source.options.columns.get(name)
        places = own if own is not None else [headers[name], *(f"{holder}.{headers[name]}" for holder in holders)]
        found = [cell for place in places if (cell := table.find(place))]
        found = [c for c in found if not c.is_path or context.value(f"select {table.any_row(f'{c.text} is not null')}")]
        if len(found) == 1:
            cells[column.name] = found[0]
        elif found and own:
            joined = f"concat_ws(' ', {', '.join(cell.text for cell in found)})"
            cells[column.name] = Cell(" + ".join(cell.header for cell in found), joined)
        elif found:
            cells[column.name] = Cell(" or ".join(c.header for c in found), table.text(*(c.header for c in found)))
    return cells


def carried(source: Source, cells: Mapping[str, object]) -> dict[str, tuple[str, ...]]:
    """The `columns` setting for a table made from another, in which each segment's header is its column's name."""
    return {name: (each.name,) * (each.name in cells) for name, each in declared(source).items()}


def packed(columns: Mapping[str, Column]) -> str:
    """SQL for the stored text."""
    parts = [f"{literal(f'{chr(10)}{name}=')}, {column.name}" for name, column in columns.items()]
    return f"concat({', '.join(parts)})" if parts else NO_CELL


def value_of(segments: str, name: str) -> str:
    """SQL for one segment's value in the stored text. It is NULL where that segment was not recorded."""
    return f"string_split(string_split({segments}, {literal(f'{chr(10)}{name}=')})[2], chr(10))[1]"


def no_segment(source: Source, name: str, holds: str, row: int | None = None) -> InputError:
    problem = (
        f"this holds {holds}, so it cannot be a segment. A segment has a few short values, such as releases or "
        "channels. Take it out of `segments`, or name another column for it under `columns`."
    )
    return source.error(problem, row=row, column=name)
