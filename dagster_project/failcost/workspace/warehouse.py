"""DuckDB connections, and the private database in which a run builds."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from failcost.text.sql import identifier, literal

if TYPE_CHECKING:
    import pandas as pd

Connection = duckdb.DuckDBPyConnection

# dbt opens the same file in this process, which DuckDB allows only under the same configuration.
CONNECT_CONFIG = {"autoinstall_known_extensions": False}
_OTHER_GB = 1.4  # a run's three Python processes, and what DuckDB does not count


def connect(path: Path | str = ":memory:", *, read_only: bool = False) -> Connection:
    """A connection in UTC that never downloads anything."""
    connection = duckdb.connect(path, read_only=read_only, config={**CONNECT_CONFIG})
    connection.execute("set global TimeZone = 'UTC'; set enable_progress_bar = false")
    return connection


def limit_memory(connection: Connection, limit_gb: float | None) -> None:
    """DuckDB would take 80% of the machine or the container, which in a small one leaves Python too little."""
    if not limit_gb:
        own = "reset memory_limit; select parse_formatted_bytes(current_setting('memory_limit')) / 1e9"
        ((own_gb,),) = connection.execute(own).fetchall()
        limit_gb = min(own_gb, max(own_gb / 0.8 - _OTHER_GB, own_gb / 4))
    connection.execute(f"set memory_limit = '{limit_gb}GB'")


class Warehouse:
    """Raw views, dbt's models and the Python assets' tables, kept from run to run."""

    def __init__(self, path: Path, memory_limit_gb: float | None = None) -> None:
        self.path = self._home = path
        self._working: tempfile.TemporaryDirectory[str] | None = None
        # DuckDB and dbt read a path with ? or # as a URL, so the work is done on a copy with a plainer one.
        if {"?", "#"} & set(str(path)):
            self._working = tempfile.TemporaryDirectory()
            self.path = Path(self._working.name, path.name)
            if path.exists():
                shutil.copyfile(path, self.path)
        self._memory_limit_gb = memory_limit_gb
        self.connection = self._connect()

    def _connect(self) -> Connection:
        connection = connect(self.path)
        connection.execute(f"set temp_directory = {literal(self._home.with_name('spill'))}")
        limit_memory(connection, self._memory_limit_gb)
        return connection

    @contextmanager
    def released(self) -> Iterator[None]:
        """Lets another process write to it. `connection` is a new one afterwards."""
        self.connection.close()
        yield
        self.connection = self._connect()

    def read(self, table: str) -> "pd.DataFrame":
        """A small table, in a fixed order. Traffic-sized tables must not come through here."""
        return self.connection.execute(f"from {identifier(table)} order by all").df()

    def write(self, table: str, frame: "pd.DataFrame") -> None:
        self.connection.register("written_frame", frame)
        self.connection.execute(f"create or replace table {identifier(table)} as from written_frame")
        self.connection.unregister("written_frame")

    def count(self, relation: str) -> int:
        return int(self.connection.execute(f"select count(*) from {relation}").fetchall()[0][0])

    def close(self) -> None:
        self.connection.close()
        if self._working:
            Path(shutil.move(self.path, self._home.with_suffix(".partial"))).replace(self._home)
            self._working.cleanup()
