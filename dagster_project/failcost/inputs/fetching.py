"""Fetches a source once, so that it can be opened as often as its reading needs."""

from collections.abc import Callable
from pathlib import Path

from failcost.inputs.context import Context
from failcost.inputs.formats.opening import open_file
from failcost.inputs.formats.table import TextTable
from failcost.inputs.remote.buckets import copy_stored
from failcost.inputs.source import Source

Opener = Callable[[Source], list[TextTable]]  # the source may have other options each time


def _files(context: Context, source: Source, folder: Path) -> list[Path]:
    if source.path:
        return [source.path]
    if source.stored:
        return [copy_stored(source, source.stored, folder)]
    from failcost.inputs.remote import downloads, pulls

    return downloads.download(source, folder) if source.options.url else [pulls.pull(context, source, folder)]


def fetch(context: Context, source: Source, folder: Path) -> Opener:
    if source.options.database:
        from failcost.inputs.remote.database import run_query

        table = run_query(context.connection, source)
        return lambda _: [table]
    paths = _files(context, source, folder)
    return lambda source: [table for path in paths for table in open_file(context.connection, source, path, folder)]
