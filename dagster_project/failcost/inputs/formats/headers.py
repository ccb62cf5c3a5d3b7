"""Which row of a sheet is its header, and which headers are fit to be stored."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from failcost.inputs.declaration import Column
from failcost.inputs.formats.table import TextTable, plain
from failcost.inputs.source import Source

HEADER_SEARCH_ROWS = 100
_MAX_NAME_LENGTH = 64
_VALUE = re.compile(r"[\W\d_]+|\W*\d{1,4}[-/.]\d\d?[-/.]\d.*")  # a number or a date


def spellings(source: Source, column: Column) -> set[str]:
    own = source.options.columns.get(column.name, ())
    return set(map(plain, (column.name, *column.aliases, *column.last_resorts, *own)))


def column_named(source: Source, header: str) -> Column | None:
    return next((column for column in source.schema.columns if plain(header) in spellings(source, column)), None)


def segment_headers(source: Source) -> list[set[str]]:
    """For each declared segment, the headers under which it lies, or under which a path to it starts."""
    places = (source.options.columns.get(name) or [header] for name, header in source.segments.items())
    return [{plain(part) for place in each for part in (place, place.split(".")[0])} for each in places]


def columns_named(source: Source) -> Callable[[Sequence[str]], int]:
    """Counts the input's columns that a row names. One alone counts only if it is the first."""
    each_column = [spellings(source, column) for column in source.schema.columns]
    known = set().union(*each_column)

    def count(row: Sequence[str]) -> int:
        cells = {plain(cell) for cell in row if 0 < len(cell) < 200}
        if cells.isdisjoint(known):
            return 0
        named = sum(bool(cells & each) for each in each_column)
        return named if cells & each_column[0] or named > 1 else 0

    return count


def is_name(header: str) -> bool:
    return len(header) <= _MAX_NAME_LENGTH and "\n" not in header


def is_shown(table: TextTable, header: str) -> bool:
    """A key of JSON may be what somebody said."""
    return is_name(header) and not (table.has_free_keys and len(header.split()) > 3)


def _ranks(source: Source, top: Sequence[Sequence[str]]) -> list[tuple[int, bool, bool, int]]:
    """A header names the input's columns, or else is a row of names that is as wide as the rows below it."""
    count, widths = columns_named(source), Counter(len(row) for row in top if any(row))
    usual = max(widths, key=lambda width: (widths[width], width), default=0)

    counts = list(map(count, top))

    def rank(row: Sequence[str], named: int) -> tuple[int, bool, bool, int]:
        cells = [cell for cell in row if cell.strip()] if named == max(counts) else []
        is_names = bool(cells) and not cells[0].startswith("#") and not any(map(_VALUE.fullmatch, cells))
        return named, is_names, bool(named) or len(row) >= usual > 1, 0 if named else min(len(cells), 2)

    return list(map(rank, top, counts))


def header_rank(source: Source, top: Sequence[Sequence[str]]) -> tuple[object, ...]:
    """Compares ways of splitting a file. In the right one the header is early, and as wide as the other rows."""
    ranks = _ranks(source, top)
    index = ranks.index(max(ranks))
    return *ranks[index], -index, len(top[index])


def find_header(source: Source, top: Sequence[Sequence[str]]) -> int:
    ranks = _ranks(source, top)
    named, is_names, *_ = best = max(ranks)
    if not (named or is_names):
        first = source.schema.columns[0].name
        raise source.error(f"it has no header. Add a first row that names its columns, such as {first}.")
    return ranks.index(best)
