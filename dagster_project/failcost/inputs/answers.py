"""Writes answers into failcost.toml, and leaves the rest of it as the user wrote it."""

import shutil
from collections.abc import Sequence
from typing import Any

import tomlkit

from failcost.inputs.files import sources_of
from failcost.inputs.questions import Answer
from failcost.inputs.source import Source, toml
from failcost.settings import Settings
from failcost.settings.inputs import SourceSettings
from failcost.workspace.folder import Workspace

_ORIGIN = {"path", "url", "database", "query", "name", "headers", "server", "project", "since", "lookback_days"}


def _assign(section: Any, keys: Sequence[str], value: object) -> None:
    if len(keys) > 1 and keys[0] in section:
        section[keys[0]][keys[1]] = tomlkit.value(toml(value))
    else:
        section[keys[0]] = tomlkit.value(toml({keys[1]: value} if len(keys) > 1 else value))


def _own_entry(section: Any, source: Source) -> Any:
    """An entry of `sources` inherits nothing, so it starts with all that applied to the file."""
    entry: Any = tomlkit.table()
    copied = source.options.model_dump(include=set(SourceSettings.model_fields) - _ORIGIN, exclude_defaults=True)
    for name, value in {"path": source.name, **copied}.items():
        _assign(entry, [name], value)
    if isinstance(section.setdefault("sources", tomlkit.aot()), tomlkit.items.Array):
        entry = tomlkit.value(toml(entry.unwrap()))
    section["sources"].append(entry)
    return section["sources"][-1]


def record_answers(workspace: Workspace, asked: Sequence[Source], answers: Sequence[Answer]) -> None:
    """The answers hold for a whole section only if all its files asked. Otherwise each gets an entry of its own."""
    path, first = workspace.settings_file.resolve(), asked[0]
    text = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
    document = tomlkit.parse(text + "\n" * (text[-1:] not in "\n"))  # or an answer would join its last line
    inputs = document.setdefault("inputs", tomlkit.table(is_super_table=True))
    section = inputs.setdefault(first.schema.name, tomlkit.table())
    sharing = [source for source in sources_of(workspace, first.schema) if source.entry == first.entry]
    if len(asked) == len(sharing) or first.options.is_fetched:
        places = [section if first.entry is None else section["sources"][first.entry]]
    else:
        places = [_own_entry(section, source) for source in asked]
    for place in places:
        for keys, value in (assignment for answer in answers for assignment in answer.assignments()):
            _assign(place, keys, value)
    text = tomlkit.dumps(document)
    Settings.model_validate(tomlkit.parse(text).unwrap())
    draft = path.with_name(f".{path.name}.tmp")
    draft.write_bytes(text.encode())
    if path.exists():
        shutil.copymode(path, draft)
    draft.replace(path)
