"""Any source as a table of text cells. Nothing is typed by guesswork."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from failcost.errors import InputError
from failcost.inputs.cells.nested import as_json
from failcost.inputs.source import Source
from failcost.text.sql import exact_path, literal

FAULT = "failcost: a row is at fault"
_REMARK, _NO_LETTER = re.compile(r"(?<=\w)\s*(\(.*\)|\[\w+\])\s*$"), re.compile(r"[\W_]+")


@lru_cache(maxsize=4096)
def plain(header: str) -> str:
    """`Conversation ID`, `conversationId` and `conversation_id (required)` are one header."""
    text = unicodedata.normalize("NFKC", header)
    return _NO_LETTER.sub("", (_REMARK.sub("", text) if "(" in text or "[" in text else text).lower())


def pointer(keys: Iterable[str]) -> str:
    """A JSON pointer, in which no key can be taken for syntax."""
    return literal("".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys))


@dataclass(frozen=True)
class Cell:
    header: str
    text: str  # SQL
    typed: tuple[str, str] | None = None  # SQL and type, where the file has types
    nested: str | None = None  # SQL for the cell as JSON, where that is not its text
    is_path: bool = False  # into another cell, so perhaps no row has it

    @property
    def json(self) -> str:
        return self.nested or as_json(self.text)

    def at(self, *keys: str) -> str:
        """SQL for the text at a path inside the cell. Dotted keys may be nested or flat."""
        ways = [keys, [".".join(keys)], *[[keys[0], ".".join(keys[1:])]] * (len(keys) > 2)]
        pointers = dict.fromkeys(map(pointer, ways))
        return f"list_any_value(json_extract_string({self.json}, [{', '.join(pointers)}]))"


NO_CELL = "cast(null as varchar)"


@dataclass(frozen=True)
class Scan:
    """A call that reads a file and gives only text. Files with equal scans can be read by one call."""

    function: str
    options: str  # SQL
    path: Path = field(compare=False)
    first_row: int = field(default=1, compare=False)

    def of(self, paths: Iterable[Path]) -> str:
        return f"{self.function}([{', '.join(map(exact_path, paths))}], {self.options})"

    @property
    def numbered(self) -> str:
        return f"(select *, row_number() over () + {self.first_row - 1} as source_row from {self.of([self.path])})"


@dataclass(frozen=True)
class TextTable:
    relation: str  # SQL; it has a column source_row
    cells: tuple[Cell, ...]
    header_row: int | None = None
    sheet: str | None = None
    decimal: str | None = None  # where the format settles it
    skipped: Mapping[str, str] = field(default_factory=dict)  # why -> SQL that counts those rows
    has_free_keys: bool = False  # its headers are the keys of objects, which may be anything
    scan: Scan | None = None  # where `relation` reads its file by `scan.numbered`
    is_reply: bool = False  # from an API, and known to be its last page
    editor_row: Callable[[int], int] = int  # from source_row to the number that an editor shows
    uneven_row: Callable[[Source], InputError | None] = lambda _: None  # finds the row at which `relation` raises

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
                    return Cell(name, holders[0].at(*parts[cut:]), is_path=True)
        return None

    def text(self, *names: str) -> str:
        """SQL for the first of these cells that is filled."""
        found = [f"nullif({cell.text}, '')" for name in names if (cell := self.find(name))]
        return f"coalesce({', '.join(found)})" if found else NO_CELL

    def without(self, condition: str, why: str | None = None) -> "TextTable":
        counted = {why: f"select count(*) from {self.relation} where {condition}"} if why else {}
        relation = f"(from {self.relation} where not coalesce({condition}, false))"
        return replace(self, relation=relation, skipped={**self.skipped, **counted})

    def noting(self, condition: str, why: str) -> "TextTable":
        """For rows that stay, but will count for nothing."""
        return replace(self, skipped=self.without(condition, why).skipped)

    def select(self, cells: Mapping[str, str], rest: str = "") -> "TextTable":
        """A table of these cells alone, by header."""
        columns = "".join(f", cast({sql} as varchar) as f{i}" for i, sql in enumerate(cells.values()))
        relation = f"(select source_row{columns} from {self.relation} {rest})"
        return replace(self, relation=relation, cells=tuple(Cell(header, f"f{i}") for i, header in enumerate(cells)))

    def with_cells(self, cells: Mapping[str, str]) -> "TextTable":
        """These cells, by header, take the place of any of the same name."""
        others = [cell for cell in self.cells if cell not in self.named(*cells)]
        return replace(self, cells=(*(Cell(header, text) for header, text in cells.items()), *others))

    def unnested(self, items: str, name: str) -> "TextTable":
        """A row for each item of a SQL list, which becomes the column `name`."""
        return replace(self, relation=f"(select *, unnest({items}) as {name} from {self.relation})")

    def any_row(self, condition: str = "true") -> str:
        return f"(select count(*) > 0 from (from {self.relation} where {condition} limit 1))"


EMPTY = TextTable("(select 0::bigint as source_row limit 0)", ())
