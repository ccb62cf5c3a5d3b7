"""Dagster's event log for a workspace."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import sqlalchemy
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage

_BUSY_TIMEOUT_SECONDS = 60


class PooledEventLog(ConsolidatedSqliteEventLogStorage):
    """Dagster's SQLite log builds an engine and syncs the disk for every event, which is a third of a small run."""

    @cached_property
    def _engine(self) -> sqlalchemy.Engine:
        engine = sqlalchemy.create_engine(self._conn_string, connect_args={"timeout": _BUSY_TIMEOUT_SECONDS})
        # In write-ahead mode this risks only the last events on power loss, never the file.
        sqlalchemy.event.listen(
            engine, "connect", lambda connection, _: connection.execute("pragma synchronous = normal")
        )
        return engine

    @contextmanager
    def _connect(self) -> Iterator[sqlalchemy.Connection]:
        with self._engine.begin() as connection:
            yield connection

    def dispose(self) -> None:
        self._engine.dispose()
