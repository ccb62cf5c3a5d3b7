"""The `keep` and `drop` settings."""

from collections.abc import Sequence

from failcost.inputs.cells.words import is_nothing, word
from failcost.inputs.formats.table import TextTable
from failcost.inputs.source import Source, toml
from failcost.text.formatting import some_of
from failcost.text.sql import literal


def _matches(cell: str, patterns: Sequence[str]) -> str:
    def one(pattern: str) -> str:
        escaped = "".join({"*": "%", "%": "!%", "_": "!_", "!": "!!"}.get(c, c) for c in pattern.lower().strip())
        return f"{word(cell)} like {literal(escaped)} escape '!'" if escaped else is_nothing(cell)

    return f"coalesce({' or '.join(map(one, patterns))}, false)"


def filtered(source: Source, table: TextTable) -> TextTable:
    for verb, filters, negation in (("keep", source.options.keep, "not"), ("drop", source.options.drop, "")):
        for name, patterns in filters.items():
            if not (cell := table.find(name)):
                raise source.error(
                    f"`{verb}` names this column, but the file has: {some_of(table.headers, 40)}.", column=name
                )
            table = table.without(f"{negation} {_matches(cell.text, patterns)}", f"by {verb}.{name} = {toml(patterns)}")
    return table
