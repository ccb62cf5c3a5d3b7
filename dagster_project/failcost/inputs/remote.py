"""Sources that are fetched on every run: a query on a database, or a file at a URL."""

import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from failcost.inputs.context import Context
from failcost.inputs.formats.grid import Row, cell_text, check_width, load_rows, scratch_table
from failcost.inputs.formats.limits import MAX_DOWNLOAD_BYTES, MB
from failcost.inputs.formats.names import SUFFIXES, format_suffix, is_gzipped
from failcost.inputs.formats.opening import Care, open_file
from failcost.inputs.formats.table import TextTable
from failcost.inputs.formats.text import head
from failcost.inputs.source import Source

_BATCH_ROWS = 10_000
_TIMEOUT_SECONDS = 30
_VARIABLE = re.compile(r"\$\{(\w+)\}")


def _address(source: Source, template: str) -> str:
    """The template with each ${NAME} taken from the environment."""

    def value(variable: re.Match[str]) -> str:
        if not (text := os.environ.get(variable[1], "")):
            raise source.error(f"the environment variable {variable[1]} is not set.")
        return quote(text, safe="") if "@" in template[variable.end() :] and variable.start() else text

    return _VARIABLE.sub(value, template)


def _without_secrets(error: Exception, template: str, address: str) -> str:
    """The first line of a library's message, less all that came from the environment or could be a password."""
    secrets = {address, *(os.environ[name] for name in _VARIABLE.findall(template))}
    secrets.update(re.findall(r"://[^/:]*:(.+)@", address), re.findall(r"[?&;][^=&;]+=([^&;]{4,})", address))
    # An @ in a password makes its tail look like the host.
    secrets.update([part for secret in secrets - {address} if "@" in secret for part in secret.split("@")])
    text = str(getattr(error, "orig", None) or error) or type(error).__name__
    for secret in sorted({form for s in secrets for form in (s, unquote(s), quote(s, safe="")) if form}, key=len)[::-1]:
        text = text.replace(secret, "***")
    return text.strip().splitlines()[0]


def _query(context: Context, source: Source, address: str) -> list[TextTable]:
    import sqlalchemy

    url = sqlalchemy.make_url(address)
    options: dict[str, object] = {"yield_per": _BATCH_ROWS, "no_parameters": True}
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "postgresql":
        url = url.set(query={"connect_timeout": str(_TIMEOUT_SECONDS), **url.query})
        options["postgresql_readonly"] = True
    if url.get_backend_name() == "sqlite" and url.database and "uri" not in url.query:
        file = (source.folder / url.database).as_uri()
        url = url.set(database=file, query={"mode": "ro", "uri": "true"})
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    with engine.connect() as database:
        result = database.execution_options(**options).exec_driver_sql((source.options.query or "").strip().rstrip(";"))
        headers = list(result.keys())
        check_width(source, headers)
        rows: Iterator[Row] = (
            (number, [v if type(v) is str else cell_text(v) for v in row]) for number, row in enumerate(result, 1)
        )
        return [replace(load_rows(context.connection, headers, rows), decimal=".")]


def _download(context: Context, source: Source, address: str) -> list[TextTable]:
    from urllib.request import urlopen

    parts = urlsplit(address)
    if parts.scheme not in ("http", "https"):
        raise source.error("the url must start with https:// or http://.")
    named = PurePosixPath(parts.path)
    suffix = format_suffix(named) if format_suffix(named) in SUFFIXES else ".csv"
    with tempfile.TemporaryDirectory() as folder, urlopen(address, timeout=_TIMEOUT_SECONDS) as response:
        suffix = ".json" if suffix == ".csv" and "json" in response.headers.get_content_type() else suffix
        path = Path(folder, f"download{suffix}{'.gz' * is_gzipped(named)}")
        with path.open("wb") as file:
            while block := response.read(MB):
                file.write(block)
                if file.tell() + (response.length or 0) > MAX_DOWNLOAD_BYTES:
                    raise source.error(f"it is over the limit of {MAX_DOWNLOAD_BYTES // MB:,} MB for a download.")
        if response.length:
            raise source.error("the download broke off midway. Run again.")
        if head(path, 200).lstrip().lower().startswith((b"<!doctype", b"<html")):
            raise source.error("it is a web page, such as a sign-in form. Use a link that downloads the sheet as CSV.")
        tables = open_file(context.connection, source, path, Care.FULL)
        return [
            replace(table, relation=scratch_table(context.connection, f"from {table.relation}")) for table in tables
        ]


def open_remote(context: Context, source: Source) -> list[TextTable]:
    from sqlalchemy.exc import SQLAlchemyError

    template = source.options.url or source.options.database or ""
    address = _address(source, template)
    try:
        return (_download if source.options.url else _query)(context, source, address)
    except ImportError as error:
        extra = " Install it with: pip install 'failcost[postgres]'" if "psycopg" in str(error) else ""
        problem = f"its database driver is missing ({error}).{extra}"
    except (SQLAlchemyError, HTTPException, OSError, ValueError) as error:
        problem = f"it could not be fetched: {_without_secrets(error, template, address)}"
    # Raised out here, so that no log can show the library's error as its cause.
    raise source.error(problem)
