"""Which sources make up an input, and which files belong to none."""

import difflib
import glob
import os
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path, PurePosixPath

from failcost.errors import InputError
from failcost.inputs.declaration import InputSchema
from failcost.inputs.formats.names import REVIEW_SUFFIX, SUFFIXES, format_suffix, is_data, without_copy_mark
from failcost.inputs.formats.table import plain
from failcost.inputs.remote.buckets import stored_files
from failcost.inputs.source import Source, toml, with_options
from failcost.settings.inputs import SourceSettings
from failcost.workspace.folder import Workspace

_RARELY_USED = ("flagged_at", "flagged", "created_at", "handed_off", "ticket_id", "updated_at", "labelled_at")
_LONGEST_TEMPLATE = 500


def template_header(schema: InputSchema) -> str:
    return ",".join(c.name for c in schema.columns if c.landed and c.name not in _RARELY_USED) + "\n"


def _is_failcosts_own(schema: InputSchema, path: Path) -> bool:
    """The reading page's labels, or a file of `failcost init` that is still empty."""
    if path.name == f"{schema.name}.csv" and path.stat().st_size < _LONGEST_TEMPLATE:
        return path.read_bytes().strip() == template_header(schema).strip().encode()
    return schema.role == "label" and path.name.endswith(REVIEW_SUFFIX)


def display_name(workspace: Workspace, path: Path) -> str:
    return (path.relative_to(workspace.root) if path.is_relative_to(workspace.root) else path).as_posix()


def _refuse(error: OSError) -> None:
    raise error


def files_under(path: Path) -> list[Path]:
    """A file, or every file in a folder, less hidden, temporary and lock files."""
    if not path.is_dir():
        return [path] if is_data(path.name) and path.exists() else []
    found = []
    for folder, subfolders, names in os.walk(path, followlinks=True, onerror=_refuse):
        subfolders[:] = [name for name in subfolders if is_data(name)]
        found += [Path(folder, name) for name in names if is_data(name)]
    return sorted(found)


def files_at(workspace: Workspace, pattern: str) -> list[Path]:
    """What a `path` setting names: a file, a folder or a pattern on this machine."""
    if "://" in pattern:
        return []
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


def _origins(workspace: Workspace, schema: InputSchema) -> list[Source]:
    """The input's own section of the settings, and each of its `sources`."""
    own = workspace.settings.input(schema.name)
    origins = [Source(schema, "", own, f"[inputs.{schema.name}]", workspace.root)]
    for entry, options in enumerate(own.sources):
        key, value = ("path", options.path) if options.path else ("name", options.name)
        section = f"# Under the [[inputs.{schema.name}.sources]] with {key} = {toml(value)}:"
        origins.append(Source(schema, "", options, section, workspace.root, entry=entry))
    return [replace(origin, segments=own.segment_headers) for origin in origins]


def sources_of(workspace: Workspace, schema: InputSchema) -> list[Source]:
    """`inputs/NAME.<ext>`, every file under `inputs/NAME/`, and what the settings add. A later entry takes a file."""
    origins, fetched = _origins(workspace, schema), []
    by_name = [
        file for entry in _entries(workspace) if input_named(entry, [schema.name]) for file in files_under(entry)
    ]
    files: dict[str, Source] = {}
    for origin in origins:
        options = origin.options
        paths = by_name * (origin.entry is None) + (files_at(workspace, options.path) if options.path else [])
        # A file in inputs/ is read as a file, even where the input is also fetched.
        local = with_options(origin, url=None, database=None, server=None)
        files |= {(name := display_name(workspace, path)): replace(local, name=name, path=path) for path in paths}
        if options.is_fetched:
            kind = "url" if options.url else "database" if options.database else options.format
            fetched.append(replace(origin, name=f"{kind}:{options.name or schema.name}"))
        elif options.is_remote:
            listing = stored_files(replace(origin, name=f"the path of {schema.name}"))
            files |= {name: replace(origin, name=name, stored=stored) for name, stored in listing.items()}
    for name in files:
        if format_suffix(PurePosixPath(name)) not in SUFFIXES:
            problem = f"failcost reads {', '.join(SUFFIXES)} files, gzipped or not. Convert it, or move it away."
            raise InputError(name, problem)
    # Its own files lie among the team's, whose settings do not describe them.
    own = [name for name, source in files.items() if source.path and _is_failcosts_own(schema, source.path)]
    sizes = Counter(source.entry for name, source in files.items() if name not in own)
    files |= {name: replace(files[name], options=SourceSettings()) for name in own}
    return [*fetched, *(replace(source, is_alone=sizes[source.entry] == 1) for _, source in sorted(files.items()))]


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
