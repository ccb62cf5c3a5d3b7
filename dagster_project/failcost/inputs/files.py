"""Which sources make up an input, and which files belong to none."""

import difflib
import glob
import os
import re
from collections.abc import Collection
from pathlib import Path

from failcost.errors import InputError
from failcost.inputs.declaration import InputSchema
from failcost.inputs.formats.names import SUFFIXES, format_suffix, without_copy_mark
from failcost.inputs.formats.table import plain
from failcost.inputs.source import Source, toml
from failcost.settings.inputs import SourceSettings
from failcost.workspace.folder import Workspace

_NOT_DATA = re.compile(
    r"(?i)(\.|~\$|_success|_metadata|_common_metadata|readme).*|thumbs\.db|desktop\.ini|__macosx|manifests"
    r"|.*(\.(md|crc|tmp|part|partial|crdownload|bak|swp)|~|:zone\.identifier)"
)


def display_name(workspace: Workspace, path: Path) -> str:
    return (path.relative_to(workspace.root) if path.is_relative_to(workspace.root) else path).as_posix()


def _refuse(error: OSError) -> None:
    raise error


def files_under(path: Path) -> list[Path]:
    """A file, or every file in a folder, less hidden, temporary and lock files."""
    if not path.is_dir():
        return [] if _NOT_DATA.fullmatch(path.name) or not path.exists() else [path]
    found = []
    for folder, subfolders, names in os.walk(path, followlinks=True, onerror=_refuse):
        subfolders[:] = [name for name in subfolders if not _NOT_DATA.fullmatch(name)]
        found += [Path(folder, name) for name in names if not _NOT_DATA.fullmatch(name)]
    return sorted(found)


def files_at(workspace: Workspace, pattern: str) -> list[Path]:
    """What a `path` setting names: a file, a folder or a pattern."""
    exact = workspace.root / Path(pattern).expanduser()
    matches = [exact] if exact.exists() else glob.glob(pattern, root_dir=workspace.root, recursive=True)  # noqa: PTH207
    return sorted({file for match in matches for file in files_under(Path(os.path.normpath(workspace.root / match)))})


def input_named(entry: Path, names: Collection[str]) -> str | None:
    """`Audit.csv`, `conversation.csv`, `audit (1).csv` and `audit.2026-06.csv` each name an input."""
    stem = plain(without_copy_mark(entry.name).split(".")[0]).removesuffix("s")
    return next((name for name in names if plain(name).removesuffix("s") == stem), None)


def _entries(workspace: Workspace) -> list[Path]:
    return sorted(workspace.inputs.iterdir()) if workspace.inputs.is_dir() else []


def all_options(workspace: Workspace) -> list[SourceSettings]:
    return [each for options in workspace.settings.inputs.values() for each in options.all_sources]


def configured_files(workspace: Workspace) -> set[Path]:
    return {file for options in all_options(workspace) if options.path for file in files_at(workspace, options.path)}


def sources_of(workspace: Workspace, schema: InputSchema) -> list[Source]:
    """`inputs/NAME.<ext>`, every file under `inputs/NAME/`, and what the settings add."""
    own, section = workspace.settings.input(schema.name), f"[inputs.{schema.name}]"
    by_name = [entry for entry in _entries(workspace) if input_named(entry, [schema.name])]
    files: dict[Path, tuple[SourceSettings, str]] = {f: (own, section) for e in by_name for f in files_under(e)}
    sources = []
    for options in own.all_sources:
        if options is not own:
            key, value = ("path", options.path) if options.path else ("name", options.name)
            section = f"# Under the [[inputs.{schema.name}.sources]] with {key} = {toml(value)}:"
        if options.path:
            files |= dict.fromkeys(files_at(workspace, options.path), (options, section))
        elif options.is_remote:
            name = f"{'url' if options.url else 'database'}:{options.name or schema.name}"
            sources.append(Source(schema, name, options, section, workspace.root))
    for path, (options, section) in sorted(files.items()):
        if format_suffix(path) not in SUFFIXES:
            problem = f"failcost reads {', '.join(SUFFIXES)} files, gzipped or not. Convert it, or move it away."
            raise InputError(display_name(workspace, path), problem)
        sources.append(Source(schema, display_name(workspace, path), options, section, workspace.root, path))
    return sources


def stray_files(workspace: Workspace, inputs: Collection[str]) -> list[str]:
    """What lies in inputs/ and is not read. One whose name is close to an input's is an error."""
    strays, configured = [], configured_files(workspace)
    for entry in _entries(workspace):
        unread = set() if input_named(entry, inputs) else set(files_under(entry)) - configured
        if not unread:
            continue
        shown, stem = display_name(workspace, entry), entry.name.split(".")[0].lower()
        likely = [name for name in inputs if plain(name).removesuffix("s") in plain(stem)]
        likely = difflib.get_close_matches(stem, inputs, 1, 0.75) or likely
        if likely and any(format_suffix(file) in SUFFIXES for file in unread):
            advice = f"If it holds {likely[0]}, move it into inputs/{likely[0]}/; if not, out of inputs/."
            raise InputError(shown, f"no input has this name. {advice}")
        strays.append(shown)
    return strays
