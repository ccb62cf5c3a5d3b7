"""One place that rows come from: a file, a URL, a query or a tracing tool."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from failcost.errors import InputError
from failcost.inputs.declaration import InputSchema
from failcost.settings.inputs import SourceSettings


def toml(value: object) -> str:
    if isinstance(value, dict):
        return (
            f"{{ {', '.join(f'{toml_key(key)} = {toml(each)}' for key, each in value.items() if each is not None)} }}"
        )
    return json.dumps(value, ensure_ascii=False)


def toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else toml(name)


@dataclass(frozen=True)
class StoredFile:
    """A file in a bucket or on another machine, as its listing describes it."""

    path: str
    size_bytes: int
    modified_ns: int
    checksum: int  # changes when the file does


@dataclass(frozen=True)
class Source:
    schema: InputSchema
    name: str  # as messages and `source_file` show it; never holds a secret
    options: SourceSettings
    section: str  # the TOML header under which its options stand
    folder: Path  # the workspace, from which relative addresses start
    path: Path | None = None
    entry: int | None = None  # its place under `sources`, unless its options are the input's own
    is_alone: bool = True  # no other file has the same options
    stored: StoredFile | None = None
    segments: Mapping[str, str] = field(default_factory=dict)  # its input's, each name with its header
    editor_row: Callable[[int], int] = int  # see TextTable

    def error(self, problem: str, *, row: int | None = None, column: str | None = None) -> InputError:
        return InputError(self.name, problem, row=row and self.editor_row(row), column=column)


def with_options(source: Source, **changes: object) -> Source:
    return replace(source, options=source.options.model_copy(update=changes))
