"""One place that rows come from: a file, a URL or a query."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from failcost.errors import InputError
from failcost.inputs.declaration import InputSchema
from failcost.settings.inputs import SourceSettings


def toml(value: object) -> str:
    """A string or a list of strings as a TOML value."""
    return json.dumps(value, ensure_ascii=False)


def toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else toml(name)


@dataclass(frozen=True)
class Source:
    schema: InputSchema
    name: str  # as messages and `source_file` show it; never holds a secret
    options: SourceSettings
    section: str  # the TOML header under which its options stand
    folder: Path  # the workspace, from which relative addresses start
    path: Path | None = None

    def error(
        self, problem: str, *, row: int | None = None, column: str | None = None, setting: str | None = None
    ) -> InputError:
        return InputError(self.name, problem, row=row, column=column, setting=setting and f"{self.section}\n{setting}")
