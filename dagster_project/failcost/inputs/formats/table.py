"""Any source as a table of text cells. Nothing is typed by guesswork."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from failcost.text.sql import literal


@lru_cache(maxsize=4096)
def plain(header: str) -> str:
    """`Conversation ID`, `conversationId` and `conversation_id (required)` are one header."""
    text = re.sub(r"(?<=\w)\s*(\(.*\)|\[\w+\])\s*$", "", unicodedata.normalize("NFKC", header))
    return re.sub(r"[\W_]+", "", text.lower())


def pointer(keys: Iterable[str]) -> str:
    """A JSON pointer, in which no key can be taken for syntax."""
    return literal("".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys))


@dataclass(frozen=True)
class Cell:
    header: str
    text: str  # SQL
    typed: tuple[str, str] | None = None  # SQL and type, where the file has types
    nested: str | None = None  # SQL for the cell as JSON, where that is not its text

    @property
    def json(self) -> str:
        return self.nested or f"try_cast({self.text} as json)"

    def at(self, *keys: str) -> str:
        """SQL for the text at a path inside the cell. Dotted keys may be nested or flat."""
        pointers = dict.fromkeys([pointer(keys), pointer([".".join(keys)]), pointer([keys[0], ".".join(keys[1:])])])
        return f"coalesce({', '.join(f'json_extract_string({self.json}, {each})' for each in pointers)})"


NO_CELL = "cast(null as varchar)"


@dataclass(frozen=True)
class TextTable:
    relation: str  # SQL; it has a column source_row
    cells: tuple[Cell, ...]
    header_row: int | None = None
    sheet: str | None = None
    decimal: str | None = None  # where the format settles it
    hasty: bool = False  # read by DuckDB alone, so a fault in it may be only a loose layout
    skipped: Mapping[str, str] = field(default_factory=dict)  # why -> SQL that counts those rows

    @property
    def headers(self) -> list[str]:
        return [cell.header for cell in self.cells]

    def named(self, *names: str) -> list[Cell]:
        wanted = set(map(plain, names))
        return [cell for cell in self.cells if plain(cell.header) in wanted]

    def find(self, *names: str) -> Cell | None:
        """The first of these that is a header, or a dotted path into a cell that holds JSON."""
        for name in names:
            if found := [cell for cell in self.cells if cell.header == name] or self.named(name):
                return found[0]
            parts = name.split(".")
            for cut in range(len(parts) - 1, 0, -1):
                if holders := self.named(".".join(parts[:cut])):
                    return Cell(name, holders[0].at(*parts[cut:]))
        return None

    def text(self, *names: str) -> str:
        """SQL for the first of these cells that is filled."""
        found = [f"nullif({cell.text}, '')" for name in names if (cell := self.find(name))]
        return f"coalesce({', '.join(found)})" if found else NO_CELL

    def without(self, condition: str, why: str | None = None) -> "TextTable":
        counted = {why: f"select count(*) from {self.relation} where {condition}"} if why else {}
        relation = f"(from {self.relation} where not coalesce({condition}, false))"
        return replace(self, relation=relation, skipped={**self.skipped, **counted})

    def select(self, cells: Mapping[str, str], rest: str = "") -> "TextTable":
        """A table of these cells alone, by header."""
        columns = "".join(f", cast({sql} as varchar) as f{i}" for i, sql in enumerate(cells.values()))
        relation = f"(select source_row{columns} from {self.relation} {rest})"
        return replace(self, relation=relation, cells=tuple(Cell(header, f"f{i}") for i, header in enumerate(cells)))
