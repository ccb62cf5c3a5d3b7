"""Puts a failure into words, by its type."""

import errno
import sqlite3
from concurrent.futures import BrokenExecutor

import duckdb

from failcost.errors import FailcostError
from failcost.workspace.folder import Workspace

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def _has_no_room(workspace: Workspace) -> bool:
    """dbt and DuckDB's transactions do not pass on the system's error, so the disk is asked directly."""
    probe = workspace.private / "probe"
    try:
        probe.write_bytes(bytes(1_000_000))
    except OSError as error:
        return error.errno in _NO_ROOM
    finally:
        probe.unlink(missing_ok=True)
    return False


class DbtError(FailcostError):
    """A model or a test failed. dbt passes on only the database's words, and they can quote a stored value."""

    def __init__(self, node: str, message: str | None) -> None:
        self.node = node
        super().__init__(f"dbt could not build {node}: {message}")

    @property
    def summary(self) -> str:
        return f"dbt could not build {self.node}. `failcost run` says why."


def explained(error: Exception, workspace: Workspace) -> Exception:
    """A lack of disk or memory as an error that says so. Any other error as it is."""
    if isinstance(error, FailcostError) and not isinstance(error, DbtError):
        return error
    ran_out_in_dbt = isinstance(error, DbtError) and "Out of Memory Error:" in str(error)
    if ran_out_in_dbt or isinstance(error, duckdb.OutOfMemoryException | MemoryError):
        return FailcostError(
            "The run needs more memory. Raise resources.memory_limit_gb in failcost.toml, or use a larger machine."
        )
    if isinstance(error, BrokenExecutor):
        return FailcostError("A process of the run was killed. If memory ran out, lower resources.memory_limit_gb.")
    cause = getattr(error, "orig", error)  # SQLAlchemy's wrapper, under Dagster's run history
    is_full = isinstance(cause, OSError) and cause.errno in _NO_ROOM
    is_full |= isinstance(cause, sqlite3.Error) and cause.sqlite_errorcode == sqlite3.SQLITE_FULL
    if is_full or _has_no_room(workspace):
        return FailcostError(f"Could not write in {workspace.root}. Is the disk full?")
    if isinstance(error, duckdb.IOException):  # a failed write frees its space, so the disk may have room again
        return FailcostError(f"DuckDB could not read or write a file. Is the disk full? {str(error).splitlines()[0]}")
    return error


def cause_to_store(error: Exception) -> str:
    """For Dagster's history and notifications. An error that failcost did not word could hold anything."""
    return error.summary if isinstance(error, FailcostError) else unexpected(type(error).__name__)


def unexpected(error_name: str) -> str:
    return f"It stopped on {error_name}. `failcost run --verbose` shows more."
